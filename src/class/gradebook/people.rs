//! Matches submissions to the rows of a gradebook. In doubt it matches nothing, and says so.

use super::{Gradebook, columns};
use crate::class::{
    layout::{Layout, moodle::is_team_name},
    sheet::{Row, label},
    student::Student,
};
use crate::model::{Error, Result};
use std::collections::HashMap;
use unicode_normalization::UnicodeNormalization;

/// A row that names somebody.
pub struct Person<'a> {
    pub row: &'a Row,
    pub id: &'a str,
    pub name: String,
    /// The submissions that claim it, by their place in the class; more than one is a conflict.
    pub submissions: Vec<usize>,
}

/// An id without what a spreadsheet or a typist changes: letter case, leading zeros, a mail domain.
pub fn loose(id: &str) -> String {
    let id = id.trim().trim_start_matches(['\'', '=', '@']).trim_matches('"').to_lowercase();
    let whole = id.strip_suffix(".0").or(id.strip_suffix(".00")).unwrap_or(&id);
    let mut groups = whole.split([',', '.', '\'', ' ', '\u{A0}', '\u{202F}']);
    let digits: String = groups.clone().collect();
    if digits.bytes().all(|b| b.is_ascii_digit()) && groups.by_ref().skip(1).all(|g| g.len() == 3) {
        return format!("{:0>1}", digits.trim_start_matches('0'));
    }
    id.split('@').next().unwrap_or_default().to_owned()
}

impl Gradebook {
    /// Uses the column of ids that matches most of the class.
    pub fn people(&self, students: &[Student]) -> Result<Vec<Person<'_>>> {
        let matched =
            |people: &Vec<Person>| people.iter().filter(|p| !p.submissions.is_empty()).count();
        let ways = self.columns.ids.iter().rev().map(|&column| self.matched_by(column, students));
        let people = ways.max_by_key(matched).unwrap_or_default();
        if matched(&people) > 0 {
            return Ok(people);
        }
        let theirs = students.first().map_or("", |student| &student.id);
        Err(Error::in_file(
            &self.sheet.path,
            match people.first() {
                None => "lists no students".to_owned(),
                _ if self.class == Layout::Moodle && !self.is_worksheet() => {
                    "lacks the numbers in Moodle's download; give the assignment's offline \
                     grading worksheet, not the course's grade export"
                        .to_owned()
                }
                Some(Person { id, .. }) => format!(
                    "matches no submission: its ids are like {id:?} and theirs like {theirs:?}; \
                 check that it is this class's export, or name the right column with --id-column"
                ),
            },
        ))
    }

    pub(super) fn id_in<'a>(&self, row: &'a Row, column: usize) -> &'a str {
        let cell = row.cell(column);
        let is_worded = self.columns.participant == Some(column);
        if is_worded { columns::participant(cell).unwrap_or("") } else { cell }
    }

    pub(super) fn name_in(&self, row: &Row) -> String {
        let parts: Vec<_> = self.columns.names.iter().map(|&column| row.cell(column)).collect();
        parts.join(" ").trim().to_owned()
    }

    fn matched_by(&self, column: usize, students: &[Student]) -> Vec<Person<'_>> {
        let rows = self.sheet.rows.iter().filter(|row| !columns::is_points_row(row));
        let mut people: Vec<_> = rows
            .map(|row| (row, self.id_in(row, column), self.name_in(row)))
            .filter(|(_, id, name)| !id.is_empty() || !name.is_empty())
            .map(|(row, id, name)| Person { row, id, name, submissions: Vec::new() })
            .collect();
        let (mut exactly, mut loosely) = (HashMap::<_, Vec<_>>::new(), HashMap::<_, Vec<_>>::new());
        for (at, person) in people.iter().enumerate().filter(|(_, person)| !person.id.is_empty()) {
            exactly.entry(person.id).or_default().push(at);
            loosely.entry(loose(person.id)).or_default().push(at);
        }
        let by_participant =
            self.class == Layout::Moodle && self.columns.participant == Some(column);
        let mut claims = Vec::new();
        for (index, student) in students.iter().enumerate() {
            let ids = || [&student.id].into_iter().chain(&student.alias);
            let exact = ids().find_map(|id| exactly.get(id.as_str()));
            let is_one_id =
                |rows: &&Vec<usize>| rows.iter().all(|&r| people[r].id == people[rows[0]].id);
            let near = || ids().find_map(|id| loosely.get(&loose(id))).filter(is_one_id);
            let mut rows = exact.or_else(near).cloned().unwrap_or_default();
            if by_participant {
                rows = self.participants(student, rows, &people);
            } else if let (Layout::Moodle, Some(name)) = (self.class, &student.record.name) {
                // A participant's number holds for one assignment, and equals another id by chance.
                rows.retain(|&at| people[at].name.is_empty() || people[at].is_called(name));
            }
            claims.extend(rows.into_iter().map(|row| (row, index)));
        }
        for (row, index) in claims {
            people[row].submissions.push(index);
        }
        people
    }

    /// A Moodle team's folder bears the team's number, which may be some other person's too.
    fn participants(
        &self,
        student: &Student,
        numbered: Vec<usize>,
        people: &[Person],
    ) -> Vec<usize> {
        let Some(name) = student.record.name.as_deref() else { return numbered };
        let folder = letters(name);
        let group = self.sheet.header.find(&["Group"]);
        let all = |is_it: &dyn Fn(&Person) -> bool| -> Vec<usize> {
            (0..people.len()).filter(|&at| is_it(&people[at])).collect()
        };
        let in_group =
            group.map(|column| all(&|person| letters(person.row.cell(column)) == folder));
        if let Some(members) = in_group.filter(|members| !members.is_empty()) {
            return members;
        }
        if numbered.iter().any(|&at| people[at].is_called(name)) {
            return numbered;
        }
        if group.is_some() || people.iter().any(|person| letters(&person.name) == folder) {
            return Vec::new();
        }
        // The column of teams has a name that we do not know.
        let members = all(&|person| person.row.cells().any(|cell| letters(cell) == folder));
        if !members.is_empty() && !folder.is_empty() {
            return members;
        }
        let status = self.sheet.header.find(&["Status"]);
        let handed_in = |&at: &usize| {
            status.is_none_or(|column| {
                !label(people[at].row.cell(column)).starts_with("nosubmission")
            })
        };
        numbered.into_iter().filter(|at| !is_team_name(name) && handed_in(at)).collect()
    }

    /// Whether Moodle's number alone joined them, under a name that is not theirs.
    pub fn is_doubtful(&self, person: &Person, folder: &str) -> bool {
        let is_member = person.row.cells().any(|cell| letters(cell) == letters(folder));
        self.class == Layout::Moodle
            && self.is_worksheet()
            && !(is_member || person.name.is_empty() || person.is_called(folder))
    }
}

impl Person<'_> {
    /// One word in common is enough beside the number: a preferred name differs in the others.
    fn is_called(&self, folder: &str) -> bool {
        let words = |name: &str| -> Vec<String> {
            let words = name.split(|it: char| !it.is_alphabetic());
            words.filter(|word| word.len() > 1).map(letters).collect()
        };
        let (own, blind) = (words(&self.name), format!("{}{}", letters(folder), self.id));
        let theirs = words(folder);
        let shared = own.iter().filter(|word| theirs.contains(word)).count();
        self.row.cells().any(|cell| letters(cell) == blind)
            || letters(&self.name) == letters(folder)
            || shared > usize::from(is_team_name(folder))
    }
}

/// Moodle drops punctuation from the names of folders.
fn letters(name: &str) -> String {
    name.to_lowercase().nfc().filter(|letter| letter.is_alphanumeric()).collect()
}
