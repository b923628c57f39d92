//! Blackboard: `Title_user_attempt_TIME_file`, with a receipt `Title_user_attempt_TIME.txt`.

use super::{
    attempts::{self, Attempts},
    names::shared_start,
};
use crate::archive::Content;
use crate::class::{
    download::{Download, Top},
    student::Student,
};
use crate::model::{Result, decode};
use jiff::civil::DateTime;
use std::{
    collections::{BTreeMap, HashMap},
    io::Read,
};

const TIME_LENGTH: usize = "2025-03-04-23-58-01".len();
const LONGEST_RECEIPT: u64 = 1 << 20;

pub struct Entry<'a> {
    /// The title and the user name, which both may hold `_`.
    owner: &'a str,
    /// "attempt", in the course's language.
    word: &'a str,
    time: DateTime,
    /// `None` for the receipt.
    file: Option<&'a str>,
}

pub fn parse(entry: &str) -> Option<Entry<'_>> {
    entry.match_indices('_').find_map(|(at, _)| {
        let (time, after) = entry[at + 1..].split_at_checked(TIME_LENGTH)?;
        let time = DateTime::strptime("%Y-%m-%d-%H-%M-%S", time).ok()?;
        let file = if after == ".txt" { None } else { Some(after.strip_prefix('_')?) };
        let (owner, word) = entry[..at].rsplit_once('_')?;
        Some(Entry { owner, word, time, file })
    })
}

/// How many entries are Blackboard's; other tools put times into names too.
pub fn count(tops: &[Top]) -> usize {
    let entries: Vec<_> = tops.iter().filter_map(|top| parse(&top.name)).collect();
    let is_sure = entries.iter().any(|entry| entry.file.is_none() || entry.word == "attempt");
    if is_sure { entries.len() } else { 0 }
}

#[derive(Default)]
struct Receipts {
    /// By owner: the name and the user name.
    people: HashMap<String, (String, String)>,
    /// By entry: what the student called the file.
    original_names: HashMap<String, String>,
}

impl Receipts {
    /// Labels are translated, so only the shape of a line is used.
    fn add(&mut self, owner: &str, text: &str) {
        let first = text.lines().next().and_then(|line| line.split_once(':'));
        let person = first.and_then(|(_, who)| who.trim().strip_suffix(')')?.rsplit_once('('));
        if let Some((name, user)) = person.filter(|(_, user)| owner.ends_with(&format!("_{user}")))
        {
            self.people.insert(owner.into(), (name.trim().into(), user.into()));
        }
        let values: Vec<_> =
            text.lines().filter_map(|l| Some(l.split_once(':')?.1.trim())).collect();
        for (original, entry) in values.iter().zip(values.iter().skip(1)) {
            // A student's comment is in the receipt too, and must not rename another's file.
            let is_own = parse(entry).is_some_and(|entry| entry.owner == owner);
            if is_own && !original.is_empty() && !original.contains(['/', '\\']) {
                self.original_names.insert(entry.to_string(), original.to_string());
            }
        }
    }
}

pub fn students(download: &Download) -> Result<Vec<Student>> {
    let mut receipts = Receipts::default();
    let is_receipt = |top: &str| parse(top).is_some_and(|entry| entry.file.is_none());
    download.each(&is_receipt, &mut |top, _, content| {
        let mut bytes = Vec::new();
        // Without its receipt an attempt is still known by the names of its files.
        if let (Content::File { data, .. }, Some(entry)) = (content, parse(top))
            && data.take(LONGEST_RECEIPT).read_to_end(&mut bytes).is_ok()
        {
            receipts.add(entry.owner, &decode(&bytes, None).text);
        }
        Ok(())
    })?;

    let mut by_owner = BTreeMap::<_, Vec<_>>::new();
    for (top, entry) in download.tops.iter().filter_map(|top| Some((top, parse(&top.name)?))) {
        by_owner.entry(entry.owner).or_default().push((top, entry));
    }
    let owners: Vec<_> = by_owner.keys().copied().collect();
    let stated = owners.iter().find_map(|o| o.strip_suffix(&receipts.people.get(*o)?.1));
    let title = stated.unwrap_or(shared_start(&owners, '_'));
    let students = by_owner.iter().map(|(owner, entries)| {
        let student = match receipts.people.get(*owner) {
            Some((name, user)) => Student::new(user, Some(name)),
            None => Student::new(owner.strip_prefix(title).unwrap_or(owner), None),
        };
        with_last_attempt(student, entries, &receipts)
    });
    Ok(students.collect())
}

fn with_last_attempt(mut student: Student, entries: &[(&Top, Entry)], all: &Receipts) -> Student {
    let mut attempts = Attempts::new();
    for (_, entry) in entries {
        attempts.entry(entry.time).or_default().extend(entry.file);
    }
    let graded = attempts::choose(&mut student, &attempts);
    let files = entries.iter().filter_map(|(top, e)| Some((&top.name, e.time, e.file?)));
    for (top, _, file) in files.filter(|(_, time, _)| Some(*time) == graded) {
        let original = all.original_names.get(top).map(String::as_str);
        let is_free = |name: &&str| student.uploads.iter().all(|upload| upload.place != *name);
        let place = [original, Some(file)].into_iter().flatten().find(is_free).unwrap_or(top);
        student.add_upload(top, place);
    }
    student
}
