//! Canvas: `name_[LATE_]user_attachment_file`, all in one folder. A quiz's files are
//! `nameUSER_question_number_attachment_file`.

use super::{names::is_number, roster::Roster};
use crate::class::{download::Top, student::Student};
use crate::files::extension;
use crate::language::FileKind;
use crate::model::some_of;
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
    /// Under anonymous grading, an id that holds for this assignment alone.
    user: String,
    anonymous: bool,
    /// In a quiz, the question that the file answers.
    question: Option<String>,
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
        (anonymous || is_number(&user)).then_some(Entry {
            name,
            late,
            user,
            anonymous,
            question: None,
            attachment,
            file,
        })
    };
    (1..parts.len()).filter_map(reading).collect()
}

fn quiz_reading(entry: &str, roster: Roster) -> Option<Entry> {
    let (who, rest) = entry.split_once("_question_")?;
    let [question, attachment, file] = rest.splitn(3, '_').collect::<Vec<_>>()[..] else {
        return None;
    };
    // In `doe_101_9001_question_1_2_a.c` the word is a part of the student's own file's name.
    let is_an_assignments = !readings(&format!("{who}_question")).is_empty();
    if is_an_assignments || !is_number(question) || !is_number(attachment) {
        return None;
    }
    // The name may end in digits too, so the gradebook's names say where the id begins.
    let digits = who.trim_end_matches(|letter: char| letter.is_ascii_digit()).len();
    let mut cuts =
        (digits..who.len()).map(|at| who.split_at(at)).filter(|it| !it.1.starts_with('0'));
    let is_on_roster = |(name, user): &(&str, &str)| {
        roster(user).is_some_and(|listed| sorted_letters(listed) == sorted_letters(name))
    };
    let (name, user) = cuts.clone().find(is_on_roster).or_else(|| cuts.next())?;
    Some(Entry {
        name: name.into(),
        late: false,
        user: user.into(),
        anonymous: false,
        question: Some(question.into()),
        attachment: Some(attachment.into()),
        file: file.into(),
    })
}

/// What a quiz keeps of a name, in whichever order the name's parts stand.
fn sorted_letters(name: &str) -> Vec<u8> {
    let mut letters = name.to_ascii_lowercase().into_bytes();
    letters.retain(u8::is_ascii_alphanumeric);
    letters.sort_unstable();
    letters
}

fn parse(entry: &str, roster: Roster) -> Option<Entry> {
    if let Some(answer) = quiz_reading(entry, roster) {
        return Some(answer);
    }
    let readings = readings(entry);
    let is_long = |entry: &Entry| {
        entry.user.len() > 2 && entry.attachment.as_ref().is_none_or(|number| number.len() > 2)
    };
    // In `team_7_10234_998880_a.c` the short number is a part of the name.
    let long = readings.iter().position(is_long);
    let on_roster = |at: &usize| roster(&readings[*at].user).is_some();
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
    let entries: Vec<_> = files.filter_map(|top| parse(&top.name, &|_| None)).collect();
    let mut names = HashMap::new();
    let numbers: HashSet<_> =
        entries.iter().map(|entry| (&entry.user, &entry.attachment)).collect();
    let one_name_each = entries.iter().all(|e| *names.entry(&e.user).or_insert(&e.name) == &e.name);
    let all_alike = entries.len() > 1 && numbers.len() == 1;
    if one_name_each && !all_alike { entries.len() } else { 0 }
}

pub fn students(tops: &[Top], roster: Roster, notes: &mut Vec<String>) -> Vec<Student> {
    let mut by_user = BTreeMap::<_, Vec<_>>::new();
    for (top, entry) in tops.iter().filter_map(|top| Some((top, parse(&top.name, roster)?))) {
        by_user.entry(entry.user.clone()).or_default().push((top, entry));
    }
    let entries = by_user.values().flatten();
    let questions: HashSet<_> = entries.filter_map(|(_, entry)| entry.question.as_ref()).collect();
    if !questions.is_empty() {
        notes
            .push("a quiz gets no upload.zip; hand back the files in feedback/ another way".into());
    }
    if questions.len() > 1 {
        let count = questions.len();
        notes.push(format!(
            "the files answer {count} questions of a quiz, and each student's were graded as one \
             program; to grade one question, remove the others' files"
        ));
    }
    let (mut students, mut unreadable) = (Vec::new(), Vec::new());
    for (user, entries) in &by_user {
        let mut student = Student::new(user, entries.first().map(|(_, entry)| &*entry.name));
        for (top, Entry { late, anonymous, file, .. }) in entries {
            student.record.late |= late;
            student.is_anonymous |= anonymous;
            // Two uploads of one name must not overwrite each other.
            let clashes = student.uploads.iter().any(|upload| upload.place == *file);
            student.add_upload(&top.name, if clashes { &top.name } else { file });
        }
        let named =
            entries.iter().filter_map(|(_, it)| Some((Opens::of(&it.file), feedback_name(it)?)));
        let best = named.max_by_key(|(opens, _)| *opens);
        match best {
            Some((Opens::Never, _)) => unreadable.push(user),
            None if questions.is_empty() => {
                let note = "gets no feedback from upload.zip, since Canvas ties it to an uploaded \
                            file; attach the feedback by hand";
                student.record.attention.push(note.into());
            }
            _ => {}
        }
        student.feedback_name = best.map(|(_, name)| name);
        students.push(student);
    }
    if !unreadable.is_empty() {
        notes.push(format!(
            "Canvas shows feedback under an upload's name, and {} uploaded no text file; tell them \
             to open the feedback as text",
            some_of(&unreadable)
        ));
    }
    students
}

/// Whether text opens as text under a file's name, which is the name that feedback is shown under.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Opens {
    Never,
    Perhaps,
    InAnEditor,
    Anywhere,
}

impl Opens {
    fn of(file: &str) -> Self {
        match (&*extension(file), FileKind::of(file)) {
            ("txt", _) => Self::Anywhere,
            (_, FileKind::Source | FileKind::Header | FileKind::ProjectFile) => Self::InAnEditor,
            ("md" | "tex" | "rst" | "html", _) => Self::Perhaps,
            ("jar" | "ipynb", _)
            | (_, FileKind::Document | FileKind::Archive | FileKind::Product) => Self::Never,
            _ => Self::Perhaps,
        }
    }
}

/// `None` where Canvas would take no feedback: for typed text, a link, or a quiz.
fn feedback_name(entry: &Entry) -> Option<String> {
    let attachment = entry.attachment.as_ref().filter(|_| entry.question.is_none())?;
    // Canvas takes the first two numbers for the ids, so the name must hold none.
    let name = match entry.name.replace('_', "") {
        _ if entry.anonymous => "anon".into(),
        name if name.is_empty() || name == "anon" || is_number(&name) => format!("s{name}"),
        name => name,
    };
    Some(format!("{name}_{}_{attachment}_feedback.txt", entry.user))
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
            ("van_birch_bo1002_question_55_9002_a_b.c", "1002", false, "a_b.c"),
            ("1002_question_55_9002_a.c", "1002", false, "a.c"),
            ("doe_10234_998877_question_1_2_a.c", "10234", false, "question_1_2_a.c"),
            ("doe_10234_998877_hw1_question_1_2_a.c", "10234", false, "hw1_question_1_2_a.c"),
            ("doe_10234_text.html", "10234", false, "text.html"),
        ] {
            let read = parse(entry, &|_| None).unwrap();
            assert_eq!((&*read.user, read.late, &*read.file), (user, late, file), "{entry}");
        }
        assert_eq!(
            parse("team_101_10234_998880_a.c", &|id| (id == "10234").then_some("")).unwrap().user,
            "10234"
        );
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
