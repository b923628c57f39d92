//! Whose deadline counts, the staff's or the LMS's, and by how many days a student missed it.

use super::{late::LatePolicy, tables::Extension};
use crate::class::{gradebook::Standing, sheet};
use crate::model::Record;
use jiff::civil::DateTime;
use std::collections::BTreeMap;

pub struct Deadlines<'a> {
    policy: &'a LatePolicy,
    /// The due date in most rows of the gradebook, which is the assignment's own.
    usual: Option<DateTime>,
}

pub struct Lateness {
    pub days: usize,
    /// What the LMS changed of the staff's deadline, in words for the student.
    pub from_the_lms: Option<String>,
}

impl<'a> Deadlines<'a> {
    pub fn new(policy: &'a LatePolicy, class: impl Iterator<Item = Standing>) -> Self {
        let mut deadlines = Self { policy, usual: None };
        let mut counts = BTreeMap::<_, usize>::new();
        for due in class.filter_map(|standing| deadlines.read(&standing.due?)) {
            *counts.entry(due).or_default() += 1;
        }
        deadlines.usual = counts.into_iter().max_by_key(|(_, count)| *count).map(|(due, _)| due);
        deadlines
    }

    pub fn are_in_the_gradebook(&self) -> bool {
        self.usual.is_some()
    }

    /// Says so if the staff and the LMS disagree on the whole class's deadline.
    pub fn disagreement(&self) -> Option<String> {
        let (stated, usual) = (clock(self.policy.deadline?), clock(self.usual?));
        (stated != usual).then(|| {
            format!(
                "the deadline is {stated} in late.toml, and {usual} in most rows of the worksheet; \
                 for those rows the later counts"
            )
        })
    }

    /// `members` has one for each row of the submission. A team has its members' latest deadline.
    pub fn lateness(
        &self,
        record: &mut Record,
        members: &[Standing],
        granted: Option<Extension>,
    ) -> Lateness {
        let end = |it: &&Standing| self.read(it.extended_until.as_ref().or(it.due.as_ref())?);
        let nothing = Standing::default();
        let standing = members.iter().max_by_key(end).unwrap_or(&nothing);
        if granted.is_none() && members.iter().any(|member| end(&member) != end(&standing)) {
            record.attention.push("has members with different deadlines; the latest counts".into());
        }
        let in_the_lms = standing.extended_until.as_ref().filter(|_| granted.is_none());
        let in_the_lms =
            in_the_lms.and_then(|cell| self.read_or_list(cell, "an extension", record));
        let mut from_the_lms = in_the_lms.map(|time| format!("Extension until {}", clock(time)));
        let extension = granted.or(in_the_lms.map(Extension::Until));
        let deadline = match extension {
            Some(Extension::Until(time)) => Some(time),
            _ => {
                let (due, stated) = (self.due(standing, record), self.policy.deadline);
                let own = due.filter(|due| stated.is_some_and(|it| clock(it) != clock(*due)));
                from_the_lms = own.map(|due| format!("Your due date in the LMS is {}", clock(due)));
                due
            }
        };
        let cell = record.submitted.clone().unwrap_or_default();
        let time = sheet::local_time(&cell, &self.policy.zone, false);
        let days = match (deadline, time) {
            (Some(deadline), Ok(time)) => self.policy.days_begun(time.duration_since(deadline)),
            (Some(_), Err(_)) if !cell.is_empty() => {
                let note = format!("has a time that cannot be read, {cell:?}; set days_late");
                record.attention.push(note);
                self.marked(standing, record)
            }
            // With no time to hold against it, an extension is taken to have been kept.
            _ if matches!(extension, Some(Extension::Until(_))) => 0,
            _ => self.marked(standing, record),
        };
        let allowed = if let Some(Extension::Days(days)) = extension { days } else { 0 };
        Lateness { days: days.saturating_sub(allowed), from_the_lms }
    }

    /// A row's due date is that student's deadline. The staff's can only move the class's later.
    fn due(&self, standing: &Standing, record: &mut Record) -> Option<DateTime> {
        let Some(cell) = &standing.due else { return self.policy.deadline };
        let due = Some(self.read_or_list(cell, "a due date", record)?);
        if due < self.usual { due } else { due.max(self.policy.deadline) }
    }

    /// By the LMS's own word. Where that is too rough to tell, the student gets the benefit.
    fn marked(&self, standing: &Standing, record: &mut Record) -> usize {
        let Some(span) = &standing.late_by else { return record.late.into() };
        let [least, most] = [span.start(), span.end()].map(|it| self.policy.days_begun(*it));
        if self.policy.percent(least).0 != self.policy.percent(most).0 {
            let note = "may be a day later than was charged, since Moodle's status drops the \
                        minutes; set the deadline in late.toml, or days_late";
            record.attention.push(note.into());
        }
        least
    }

    fn read(&self, cell: &str) -> Option<DateTime> {
        sheet::local_time(cell, &self.policy.zone, true).ok()
    }

    fn read_or_list(&self, cell: &str, what: &str, record: &mut Record) -> Option<DateTime> {
        let note = || format!("has {what} that cannot be read, {cell:?}; add it to extensions.csv");
        let time = self.read(cell);
        record.attention.extend(time.is_none().then(note));
        time
    }
}

pub fn clock(time: DateTime) -> String {
    time.strftime("%Y-%m-%d %H:%M").to_string()
}
