//! Moodle: `Name_participant_assignsubmission_plugin`, as a folder or before each file's name.

use super::is_number;
use crate::class::{download::Top, student::Student};
use std::collections::BTreeMap;

pub struct Entry<'a> {
    name: &'a str,
    /// Of the participant or the team; the default team has none.
    number: Option<&'a str>,
    plugin: &'a str,
    file: &'a str,
}

pub fn parse(entry: &str) -> Option<Entry<'_>> {
    let (who, what) = entry.split_once("_assignsubmission_")?;
    let (name, number) = match who.rsplit_once('_') {
        Some((name, number)) if is_number(number) => (name, Some(number)),
        _ => (who, None),
    };
    let (plugin, file) = what.split_once('_').unwrap_or((what, ""));
    Some(Entry { name, number, plugin, file })
}

pub fn students(tops: &[Top]) -> Vec<Student> {
    let mut by_owner = BTreeMap::<_, Vec<_>>::new();
    for (top, entry) in tops.iter().filter_map(|top| Some((top, parse(&top.name)?))) {
        by_owner.entry((entry.number, entry.name)).or_default().push((top, entry));
    }
    let students = by_owner.into_iter().map(|((number, name), entries)| {
        let mut student = Student::new(number.unwrap_or(name), Some(name));
        student.feedback_name = number.map(|number| feedback_name(name, number));
        let has_files = entries.iter().any(|(_, entry)| entry.plugin == "file");
        for (top, entry) in entries.iter().filter(|(_, e)| !has_files || e.plugin == "file") {
            student.add_upload(&top.name, entry.file);
        }
        student
    });
    students.collect()
}

pub fn feedback_name(name: &str, participant: &str) -> String {
    let name = name.replace(['_', '/', '\\'], " ");
    // Under blind marking the worksheet has no names.
    let name = if name.trim().is_empty() { "Participant" } else { &name };
    format!("{name}_{participant}_assignsubmission_file_/feedback.txt")
}
