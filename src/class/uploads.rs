//! Names the entries of the zip of feedback. What might reach another person is left out and listed.

use super::{
    gradebook::{self, Gradebook, Person},
    layout::{Layout, moodle},
    student::Student,
};
use crate::model::{SubmissionResult, some_of};
use std::collections::HashMap;

const LEFT_OUT: &str = "gets no feedback from upload.zip in current Moodle, since no group number is \
                        sure to reach this team alone; attach the feedback by hand";

/// A submission, and who is to get its feedback.
pub struct Recipient<'a> {
    pub student: &'a Student,
    pub result: &'a mut SubmissionResult,
    pub rows: &'a [&'a Person<'a>],
    /// It has a score, and is not on hold.
    pub is_ready: bool,
}

/// Each entry's name, with the id whose feedback it holds.
pub type Uploads = Vec<(String, String)>;

pub fn uploads(
    layout: Layout,
    book: Option<&Gradebook>,
    class: &mut [Recipient],
    notes: &mut Vec<String>,
) -> Uploads {
    let mut uploads = match (layout, book.filter(|book| book.is_worksheet())) {
        (Layout::Moodle, Some(worksheet)) => by_worksheet(worksheet, class, notes),
        // One team's name shows that all the numbers are teams', whatever the others are called.
        (Layout::Moodle, None) if class.iter().any(|it| is_named_as_a_team(it.student)) => {
            let note = "no upload.zip: no feedback for teams without the worksheet; give it with \
                        --gradebook";
            notes.push(note.into());
            Vec::new()
        }
        _ => class.iter().filter(|it| it.is_ready).filter_map(Recipient::own_entry).collect(),
    };
    uploads.sort();
    uploads.dedup_by(|a, b| a.0 == b.0);
    uploads
}

impl<'a> Recipient<'a> {
    fn own_entry(&self) -> Option<(String, String)> {
        Some((self.student.feedback_name.clone()?, self.student.id.clone()))
    }

    fn folder(&self) -> &'a str {
        self.student.record.name.as_deref().unwrap_or_default()
    }
}

fn is_named_as_a_team(student: &Student) -> bool {
    student.record.name.as_deref().is_some_and(moodle::is_team_name)
}

/// Current Moodle reads the number in a team's entry as a group's, and older Moodle as a
/// participant's. Each passes over a number that it does not know. So an entry is written only if
/// the other reading leads to nobody, or to the same team.
fn by_worksheet(book: &Gradebook, class: &mut [Recipient], notes: &mut Vec<String>) -> Uploads {
    let numbers = Numbers::of(book, class);
    let (mut uploads, mut by_group_alone) = (Vec::new(), Vec::new());
    for (index, recipient) in class.iter_mut().enumerate().filter(|(_, it)| it.is_ready) {
        let (id, rows) = (&recipient.student.id, recipient.rows);
        if rows.is_empty() || rows.iter().any(|person| person.submissions.len() > 1) {
            continue;
        }
        let members = rows.iter().filter_map(|it| Some((it.name.as_str(), book.participant(it)?)));
        let members = members.filter(|(_, number)| numbers.is_no_other_group(number, index));
        let mut entries: Vec<_> = members.collect();
        let reaches_each_member = entries.len() == rows.len();
        if numbers.groups.get(id) == Some(&index) && numbers.is_no_other_participant(id, index) {
            // A member whose number is the group's is served by this entry under both readings.
            entries.retain(|(_, number)| number != id);
            entries.push((recipient.folder(), id));
            by_group_alone.extend((!reaches_each_member).then(|| recipient.folder().to_owned()));
        } else if numbers.has_teams {
            recipient.result.record.attention.push(LEFT_OUT.into());
        }
        let names = entries.iter().map(|(name, number)| moodle::feedback_name(name, number));
        uploads.extend(names.map(|name| (name, id.clone())));
    }
    if !by_group_alone.is_empty() {
        notes.push(format!(
            "an older Moodle, which finds teams by participant, will leave out feedback for {}; \
             if the upload's summary counts too few students, attach it by hand",
            some_of(&by_group_alone)
        ));
    }
    uploads
}

/// Whom each number would reach, by their place in the class.
struct Numbers {
    groups: HashMap<String, usize>,
    participants: HashMap<String, usize>,
    has_teams: bool,
    /// A team that handed in nothing has no folder, and so its number may be any.
    are_all_groups_known: bool,
}

impl Numbers {
    fn of(book: &Gradebook, class: &[Recipient]) -> Self {
        let (mut groups, mut participants) = (HashMap::new(), HashMap::new());
        let (mut has_teams, mut are_all_groups_known) = (false, true);
        for (index, recipient) in class.iter().enumerate() {
            let (student, rows) = (recipient.student, recipient.rows);
            let is_team = rows.iter().any(|person| gradebook::is_member(book, person, student));
            has_teams |= is_team;
            are_all_groups_known &= is_team || rows.is_empty();
            // A folder that fits no row may be a team's too.
            if (is_team || rows.is_empty()) && student.id.parse::<u64>().is_ok() {
                groups.insert(student.id.clone(), index);
            }
            let numbers = rows.iter().filter_map(|person| book.participant(person));
            participants.extend(numbers.map(|number| (number.to_owned(), index)));
        }
        Self { groups, participants, has_teams, are_all_groups_known }
    }

    fn is_no_other_group(&self, number: &str, own: usize) -> bool {
        let team = self.groups.get(number);
        !self.has_teams || team.map_or(self.are_all_groups_known, |team| *team == own)
    }

    fn is_no_other_participant(&self, number: &str, own: usize) -> bool {
        self.participants.get(number).is_none_or(|team| *team == own)
    }
}
