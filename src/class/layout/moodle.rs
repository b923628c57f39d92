//! Moodle: `Name_participant_assignsubmission_plugin`, as a folder or before each file's name.

use super::names::is_number;
use crate::class::{download::Top, student::Student};
use std::collections::BTreeMap;

const TEAM_WORDS: &[&str] = &[
    "team", "group", "equipe", "équipe", "equipo", "groep", "groupe", "grupa", "grupo", "grupp",
    "gruppe", "gruppo",
];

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
        // Under a team's number the feedback would reach whichever person has that number.
        let participant = number.filter(|_| !is_team_name(name));
        student.feedback_name = participant.map(|number| feedback_name(name, number));
        let has_files = entries.iter().any(|(_, entry)| entry.plugin == "file");
        for (top, entry) in entries.iter().filter(|(_, e)| !has_files || e.plugin == "file") {
            student.add_upload(&top.name, entry.file);
        }
        student
    });
    students.collect()
}

/// As `Team A` or `Group7`, but not the older `Group A-Jane Doe`, which bears a person's number.
pub fn is_team_name(name: &str) -> bool {
    let name = name.to_lowercase();
    let is_members = name.split_once('-').is_some_and(|(_, person)| person.trim().contains(' '));
    !is_members && name.split(|it: char| !it.is_alphabetic()).any(|it| TEAM_WORDS.contains(&it))
}

pub fn feedback_name(name: &str, participant: &str) -> String {
    let name = name.replace(['_', '/', '\\'], " ");
    // Under blind marking the worksheet has no names.
    let name = if name.trim().is_empty() { "Participant" } else { &name };
    format!("{name}_{participant}_assignsubmission_file_/feedback.txt")
}
