//! Brightspace: `user-folder - name - date`, as a folder for each attempt or before each file's name.

use super::{
    attempts::{self, Attempts},
    names::is_number,
};
use crate::archive::{Content, without_extension};
use crate::class::{
    download::{Download, Top},
    sheet,
    student::Student,
};
use crate::files::base_name;
use crate::language::is_litter;
use crate::model::Result;
use jiff::{civil::DateTime, tz::TimeZone};
use regex_lite::Regex;
use std::{
    collections::{BTreeMap, BTreeSet, HashMap, HashSet},
    sync::LazyLock,
};

/// Brightspace's own list of the submissions and their comments.
pub const INDEX: &str = "index.html";
/// One site leaves no blank before the dash.
const SEPARATOR: &str = "- ";
/// A shorter number is taken for a part of the name, as in `Group 12`.
const SHORTEST_NUMBER: usize = 4;

pub struct Entry<'a> {
    /// Brightspace's internal number, which no export holds.
    user: &'a str,
    /// The number of the assignment.
    folder: &'a str,
    /// The name, to which some sites add a student number or a user name.
    who: &'a str,
    date: &'a str,
    /// Empty for the folder of an attempt.
    file: &'a str,
}

/// A name and a file's name may both hold ` - `, so the date tells where the fields end.
pub fn parse(top: &Top) -> Option<Entry<'_>> {
    let (numbers, rest) = top.name.split_once(SEPARATOR)?;
    let (user, folder) = numbers.trim_end().split_once('-')?;
    if !(is_number(user) && is_number(folder)) {
        return None;
    }
    rest.match_indices(SEPARATOR).find_map(|(at, _)| {
        let after = &rest[at + SEPARATOR.len()..];
        let (date, file) = match after.split_once(SEPARATOR) {
            Some(fields) => fields,
            None if top.is_folder => (after, ""),
            None => (without_extension(after), top.name.as_str()),
        };
        let (who, date) = (rest[..at].trim(), date.trim());
        looks_like_a_date(date).then_some(Entry { user, folder, who, date, file })
    })
}

/// In any language: a year, and the clock after it.
fn looks_like_a_date(field: &str) -> bool {
    static YEAR_AND_CLOCK: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"20\d\d\D.*\d\s?[h:._]?\s?\d\d\D*(\(\d+\))?$").expect("the pattern is fixed")
    });
    YEAR_AND_CLOCK.is_match(field)
}

/// Reads `Mar 3, 2025 901 AM` and `3 mars 2025 21 h 01`. A file's name cannot hold the colon.
fn time(date: &str) -> Option<DateTime> {
    static CLOCK: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^(.*) (\d\d?)(?: ?h ?|[:._])?(\d\d)(?: ?([ap])\.? ?(m)\.?)?$")
            .expect("the pattern is fixed")
    });
    let text = date.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase();
    let mut with_colon = String::new();
    CLOCK.captures(&text)?.expand("$1 $2:$3 $4$5", &mut with_colon);
    sheet::local_time(&with_colon, &TimeZone::UTC, false).ok()
}

pub fn students(download: &Download, notes: &mut Vec<String>) -> Result<Vec<Student>> {
    let mut by_user = BTreeMap::<_, Vec<_>>::new();
    for (top, entry) in download.tops.iter().filter_map(|top| Some((top, parse(top)?))) {
        by_user.entry(entry.user).or_default().push((top, entry));
    }
    let folders: HashSet<_> = by_user.values().flatten().map(|(_, entry)| entry.folder).collect();
    if folders.len() > 1 {
        notes.push("the numbers in the download's names are of more than one assignment".into());
    }
    let repeated = by_user.values().filter(|entries| entries.len() > 1).flatten();
    let inside = files_in(download, repeated.map(|(top, _)| *top).filter(|top| top.is_folder))?;
    Ok(by_user.values().flat_map(|entries| last_attempt(entries, &inside)).collect())
}

/// The names of the files in each of these folders.
fn files_in<'a>(
    download: &Download,
    folders: impl Iterator<Item = &'a Top>,
) -> Result<HashMap<String, Vec<String>>> {
    let wanted: HashSet<_> = folders.map(|top| top.name.as_str()).collect();
    let mut files = HashMap::<_, Vec<_>>::new();
    if !wanted.is_empty() {
        download.each(&|top| wanted.contains(top), &mut |top, rest, content| {
            if !matches!(content, Content::Folder) && !rest.split('/').any(is_litter) {
                files.entry(top.to_owned()).or_default().push(base_name(rest).to_owned());
            }
            Ok(())
        })?;
    }
    Ok(files)
}

/// One student; or, if the dates do not say which attempt is the last, one for each attempt.
fn last_attempt(entries: &[(&Top, Entry)], inside: &HashMap<String, Vec<String>>) -> Vec<Student> {
    let mut attempts = Attempts::new();
    for (top, entry) in entries {
        let Some(time) = time(entry.date) else { return every_attempt(entries) };
        let in_folder = inside.get(&top.name).into_iter().flatten().map(String::as_str);
        let own = (!top.is_folder).then_some(entry.file);
        attempts.entry(time).or_default().extend(in_folder.chain(own));
    }
    let mut student = Student::default();
    let chosen = attempts::choose(&mut student, &attempts);
    vec![with_entries(student, entries.iter().filter(|(_, entry)| time(entry.date) == chosen))]
}

fn every_attempt(entries: &[(&Top, Entry)]) -> Vec<Student> {
    let dates: BTreeSet<_> = entries.iter().map(|(_, entry)| entry.date).collect();
    let students = dates.iter().map(|&date| {
        let own = entries.iter().filter(|(_, entry)| entry.date == date);
        let mut student = with_entries(Student::default(), own);
        student.record.submitted = Some(date.to_owned());
        if dates.len() > 1 {
            let id = format!("{} ({date})", student.id);
            student.alias = Some(std::mem::replace(&mut student.id, id));
            let note = "has attempts whose dates cannot be read; remove all but the last";
            student.record.attention.push(note.into());
        }
        student
    });
    students.collect()
}

fn with_entries<'a>(
    mut student: Student,
    entries: impl Iterator<Item = &'a (&'a Top, Entry<'a>)>,
) -> Student {
    for (top, entry) in entries {
        let (number, name) = number_and_name(entry.who);
        student.id = entry.user.to_owned();
        student.number = number.map(str::to_owned);
        student.record.name = Some(name);
        let clashes = student.uploads.iter().any(|upload| upload.place == entry.file);
        student.add_upload(&top.name, if clashes { &top.name } else { entry.file });
    }
    student
}

/// The student number is a word with a digit in it, before or after the name.
fn number_and_name(who: &str) -> (Option<&str>, String) {
    let is_own_field = |word: &str| who.split(SEPARATOR).any(|field| field.trim() == word);
    let words = who.split_whitespace().map(|word| word.trim_matches(['-', ',', '(', ')']));
    let number = words
        .filter(|word| word.contains(|letter: char| letter.is_ascii_digit()))
        .find(|word| word.len() >= SHORTEST_NUMBER || is_own_field(word));
    let name = number.map_or(who.to_owned(), |number| who.replacen(number, "", 1));
    (number, name.replace("()", "").trim_matches([' ', '-', ',']).to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_of_name_gives_its_number_name_and_file() {
        for (fields, number, name, file) in [
            ("A B - Mar 29, 2018 1205 PM - HW - 6.zip", None, "A B", "HW - 6.zip"),
            ("A B - C - Mar 29, 2018 905 AM - a.c", None, "A B - C", "a.c"),
            ("20201234 - A B- Mar 29, 2018 1205 PM - a.c", Some("20201234"), "A B", "a.c"),
            ("A B - 20201234 - Mar 29, 2018 1205 PM - a.c", Some("20201234"), "A B", "a.c"),
            ("ab01 A B - 2018-03-29 1205 - a.c", Some("ab01"), "A B", "a.c"),
            ("Group 12 - 2018年3月29日 下午1205 - a.c", None, "Group 12", "a.c"),
        ] {
            let top = Top { name: format!("13394-80551 - {fields}"), ..Top::default() };
            let entry = parse(&top).unwrap();
            assert_eq!((number_and_name(entry.who), entry.file), ((number, name.into()), file));
        }
        assert!(parse(&Top { name: "2025-01 - A B - hw.c".into(), ..Top::default() }).is_none());
    }

    #[test]
    fn a_time_has_no_colon_and_a_month_of_any_known_language() {
        for (date, meant) in [
            ("Mar 3, 2025 901 AM", "2025-03-03T09:01:00"),
            ("Dec 31, 2024 1205 AM", "2024-12-31T00:05:00"),
            ("Sept. 1, 2025 1205\u{202F}PM", "2025-09-01T12:05:00"),
            ("3 March 2025 005", "2025-03-03T00:05:00"),
            ("3 févr. 2025 21 h 01", "2025-02-03T21:01:00"),
            ("3 mrt 2025 2101", "2025-03-03T21:01:00"),
            ("3 de dic de 2025 901 p. m.", "2025-12-03T21:01:00"),
            ("03.10.2025 2101", "2025-10-03T21:01:00"),
        ] {
            assert!(looks_like_a_date(date), "{date}");
            assert_eq!(time(date).map(|it| it.to_string()).as_deref(), Some(meant), "{date}");
        }
        for date in ["3 marraskuuta 2025 2101", "3-4-2025 2101", "Mar 3, 2025 1301 PM"] {
            assert_eq!(time(date), None, "{date}");
        }
    }
}
