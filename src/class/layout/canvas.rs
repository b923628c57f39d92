//! Canvas: `name_[LATE_]user_attachment_file`, all in one folder.

use super::names::is_number;
use crate::class::{download::Top, student::Student};
use regex_lite::Regex;
use std::{
    collections::{BTreeMap, HashMap, HashSet},
    fs, io,
    path::Path,
    sync::LazyLock,
};

#[derive(Debug, PartialEq)]
struct Entry {
    name: String,
    late: bool,
    user: String,
    /// `None` for typed text or a link.
    attachment: Option<String>,
    file: String,
}

/// Every way to read the name, from the left.
fn readings(entry: &str) -> Vec<Entry> {
    let parts: Vec<_> = entry.split('_').collect();
    let reading = |at: usize| {
        let (before, [user, next, file @ ..]) = parts.split_at(at) else { return None };
        let (anonymous, before) = match before {
            ["anon"] | ["LATE", "anon"] => (true, &before[..at - 1]),
            _ => (false, before),
        };
        let (late, name) = match before {
            [name @ .., "LATE"] => (true, name),
            [name @ .., "late"] if !name.is_empty() => (true, name),
            _ => (false, before),
        };
        let (attachment, file) = match (*next, file.join("_")) {
            ("text.html" | "link.html", file) if file.is_empty() => (None, next.to_string()),
            (_, file) if is_number(next) && !file.is_empty() => (Some(next.to_string()), file),
            _ => return None,
        };
        let (name, user) = (name.join("_"), user.to_string());
        (anonymous || is_number(&user)).then_some(Entry { name, late, user, attachment, file })
    };
    (1..parts.len()).filter_map(reading).collect()
}

fn parse(entry: &str, known: &dyn Fn(&str) -> bool) -> Option<Entry> {
    let readings = readings(entry);
    let is_long = |entry: &Entry| {
        entry.user.len() > 2 && entry.attachment.as_ref().is_none_or(|number| number.len() > 2)
    };
    // In `team_7_10234_998880_a.c` the short number is a part of the name.
    let long = readings.iter().position(is_long);
    let on_roster = |at: &usize| known(&readings[*at].user);
    let best = long.filter(on_roster).or((0..readings.len()).find(on_roster)).or(long);
    readings.into_iter().nth(best.unwrap_or(0))
}

pub fn is_upload(top: &Top) -> bool {
    !readings(&top.name).is_empty()
}

/// How many entries are Canvas's. In `ann_2025_01_hw.c` and `bo_2025_01_hw.c` the numbers are
/// nobody's ids, and to take them so would make one student of two.
pub fn count(tops: &[Top]) -> usize {
    let files = tops.iter().filter(|top| !top.is_folder);
    let entries: Vec<_> = files.filter_map(|top| parse(&top.name, &|_| false)).collect();
    let mut names = HashMap::new();
    let numbers: HashSet<_> =
        entries.iter().map(|entry| (&entry.user, &entry.attachment)).collect();
    let one_name_each = entries.iter().all(|e| *names.entry(&e.user).or_insert(&e.name) == &e.name);
    let all_alike = entries.len() > 1 && numbers.len() == 1;
    if one_name_each && !all_alike { entries.len() } else { 0 }
}

pub fn students(tops: &[Top], known: &dyn Fn(&str) -> bool) -> Vec<Student> {
    let mut students = BTreeMap::new();
    for top in tops {
        let Some(Entry { name, late, user, attachment, file }) = parse(&top.name, known) else {
            continue;
        };
        let student = students.entry(user.clone()).or_insert(Student::new(&user, Some(&name)));
        student.record.late |= late;
        // Two uploads of one name must not overwrite each other.
        let clashes = student.uploads.iter().any(|upload| upload.place == file);
        student.add_upload(&top.name, if clashes { &top.name } else { &file });
        if let Some(attachment) = attachment.filter(|_| is_number(&user)) {
            // Canvas takes the first two numbers for the ids, so the name must hold none.
            let name = name.replace('_', "");
            let name = if name.is_empty() || is_number(&name) { format!("s{name}") } else { name };
            student.feedback_name = Some(format!("{name}_{user}_{attachment}_feedback.txt"));
        }
    }
    students.into_values().collect()
}

/// Takes off the `-1` that Canvas adds to a name it has seen before, and records what it did.
///
/// A name stays where another file mentions it, or where two files would end up with one name.
pub fn restore_names(folder: &Path, student: &mut Student) -> io::Result<()> {
    let mut names = Vec::new();
    for entry in fs::read_dir(folder)? {
        names.push(entry?.file_name().to_string_lossy().into_owned());
    }
    names.sort();
    let plain: Vec<_> = names.iter().map(|name| without_suffix(name)).collect();
    let mut renames = Vec::new();
    for (name, restored) in names.iter().zip(&plain).filter(|(name, plain)| name != plain) {
        let mut others = names.iter().filter(|other| *other != name);
        if others.any(|other| mentions(&fs::read(folder.join(other)).unwrap_or_default(), name)) {
            continue;
        }
        match names.iter().zip(&plain).find(|(other, plain)| *other != name && *plain == restored) {
            None => renames.push((name, restored)),
            Some((other, _)) if other < name || other == restored => {
                let advice = "to grade just one, put it in repaired/";
                let note = format!("{other} and {name} may be two versions; {advice}");
                student.record.attention.push(note.clone());
                student.version_notes.push(note);
            }
            Some(_) => {}
        }
    }
    for (from, to) in renames {
        fs::rename(folder.join(from), folder.join(to))?;
        student.record.renamed.push(format!("{from} -> {to}"));
    }
    Ok(())
}

/// Without its extension a name counts only as a module or an object file: `top-1` is also a sum.
fn mentions(text: &[u8], name: &str) -> bool {
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    let forms = [
        name.to_owned(),
        format!("{stem}.o"),
        format!("\"{stem}\""),
        format!("'{stem}'"),
        format!("./{stem}"),
    ];
    !text.contains(&0) && forms.iter().any(|it| memchr::memmem::find(text, it.as_bytes()).is_some())
}

fn without_suffix(name: &str) -> String {
    static SUFFIX: LazyLock<Regex> = LazyLock::new(|| {
        let uuid = "[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}";
        Regex::new(&format!(r"^(.+?)-(?:{uuid}|[1-9][0-9]?)((?:\.[A-Za-z][^.-]*)*)$"))
            .expect("the pattern is fixed")
    });
    SUFFIX.replace(name, "$1$2").into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_of_name_gives_its_user_and_file() {
        for (entry, user, late, file) in [
            ("doe_10234_998877_Main.java", "10234", false, "Main.java"),
            ("doe_LATE_10234_998878_a_b.c", "10234", true, "a_b.c"),
            ("doe_jo_late_10234_998878_a.c", "10234", true, "a.c"),
            ("LATE_anon_Xy3aB_998879_a.c", "Xy3aB", true, "a.c"),
            ("team_7_10234_998880_src.zip", "10234", false, "src.zip"),
            ("2025001_10234_998880_a.c", "10234", false, "a.c"),
            ("doe_10234_998877_20251234_a.c", "10234", false, "20251234_a.c"),
            ("doe_7_12_1_a.c", "7", false, "1_a.c"),
            ("doe_10234_text.html", "10234", false, "text.html"),
        ] {
            let read = parse(entry, &|_| false).unwrap();
            assert_eq!((&*read.user, read.late, &*read.file), (user, late, file), "{entry}");
        }
        assert_eq!(parse("team_101_10234_998880_a.c", &|id| id == "10234").unwrap().user, "10234");
    }

    #[test]
    fn the_suffix_stands_before_the_whole_extension() {
        for (given, meant) in [
            ("a-1.tar.gz", "a.tar.gz"),
            ("hw.1-1.cpp", "hw.1.cpp"),
            ("hw-3-2.v2.cpp", "hw-3.v2.cpp"),
            ("Makefile-1", "Makefile"),
            ("Main-0a1b2c3d-0000-4000-8000-123456789012.java", "Main.java"),
            ("hw-2025.c", "hw-2025.c"),
        ] {
            assert_eq!(without_suffix(given), meant);
        }
    }
}
