//! Matches submissions to the rows of a gradebook. In doubt it matches nothing, and says so.

use super::{
    by_name,
    person::{Person, letters, loose},
    table::Gradebook,
};
use crate::class::{
    layout::{Layout, moodle::is_team_name},
    sheet::label,
    student::Student,
};
use crate::model::{Error, Result};
use std::collections::HashMap;

/// Uses the column of ids that matches most of the class.
pub fn people<'a>(book: &'a Gradebook, students: &[Student]) -> Result<Vec<Person<'a>>> {
    let matched =
        |people: &Vec<Person>| people.iter().filter(|p| !p.submissions.is_empty()).count();
    let people = if book.class == Layout::Brightspace {
        by_name::people(book, students)
    } else {
        let ways = book.columns.ids.iter().rev().map(|&column| matched_by(book, column, students));
        ways.max_by_key(matched).unwrap_or_default()
    };
    if matched(&people) > 0 || people.iter().any(|person| !person.doubted.is_empty()) {
        return Ok(people);
    }
    let name = students.iter().find_map(|student| student.record.name.as_deref()).unwrap_or("");
    let theirs = students.first().map_or("", |student| &student.id);
    Err(Error::in_file(
        &book.sheet.path,
        match people.first() {
            None => "lists no students".to_owned(),
            _ if book.class == Layout::Moodle && !book.is_worksheet() => {
                "lacks the numbers in Moodle's download; give the assignment's offline \
                 grading worksheet, not the course's grade export"
                    .to_owned()
            }
            _ if students.iter().any(|student| student.is_anonymous) => {
                "cannot be matched to an anonymous download; grade without --gradebook, or post the \
                 grades in Canvas and download again"
                    .to_owned()
            }
            Some(person) if book.class == Layout::Brightspace && person.name.is_empty() => {
                "has no names, and Brightspace's download knows students by name; export it again \
                 with Last Name and First Name"
                    .to_owned()
            }
            Some(person) if book.class == Layout::Brightspace => format!(
                "matches no submission: its names are like {:?} and theirs like {name:?}; check \
                 that it is this class's export",
                person.name
            ),
            Some(Person { id, .. }) => format!(
                "matches no submission: its ids are like {id:?} and theirs like {theirs:?}; \
             check that it is this class's export, or name the right column with --id-column"
            ),
        },
    ))
}

fn matched_by<'a>(book: &'a Gradebook, column: usize, students: &[Student]) -> Vec<Person<'a>> {
    let mut people = book.persons(&[column]);
    let (mut exactly, mut loosely) = (HashMap::<_, Vec<_>>::new(), HashMap::<_, Vec<_>>::new());
    for (at, person) in people.iter().enumerate().filter(|(_, person)| !person.id.is_empty()) {
        exactly.entry(person.id).or_default().push(at);
        loosely.entry(loose(person.id)).or_default().push(at);
    }
    let by_participant = book.class == Layout::Moodle && book.columns.participant == Some(column);
    let mut claims = Vec::new();
    for (index, student) in students.iter().enumerate() {
        let ids = || [&student.id].into_iter().chain(&student.alias);
        let exact = ids().find_map(|id| exactly.get(id.as_str()));
        let is_one_id =
            |rows: &&Vec<usize>| rows.iter().all(|&r| people[r].id == people[rows[0]].id);
        let near = || ids().find_map(|id| loosely.get(&loose(id))).filter(is_one_id);
        let mut rows = exact.or_else(near).cloned().unwrap_or_default();
        if student.is_anonymous && book.columns.source == Layout::Canvas {
            // An anonymous id can be all digits, and equal a user's id by chance.
            rows.clear();
        } else if by_participant {
            rows = participants(book, student, rows, &people);
        } else if let (Layout::Moodle, Some(name)) = (book.class, &student.record.name) {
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
    book: &Gradebook,
    student: &Student,
    numbered: Vec<usize>,
    people: &[Person],
) -> Vec<usize> {
    let Some(name) = student.record.name.as_deref() else { return numbered };
    let folder = letters(name);
    let group = book.sheet.header.find(&["Group"]);
    let all = |is_it: &dyn Fn(&Person) -> bool| -> Vec<usize> {
        (0..people.len()).filter(|&at| is_it(&people[at])).collect()
    };
    // `Team 1-1` and `Team 11` have the same letters, so only the very name tells them apart.
    let team_in = |column: usize| {
        let team = |at: usize| people[at].row.cell(column);
        let mut members = all(&|person| {
            let cell = person.row.cell(column);
            !cell.is_empty() && letters(cell) == folder
        });
        if members.iter().any(|&at| team(at) != team(members[0])) {
            members.retain(|&at| team(at).replace('_', " ") == name);
        }
        members
    };
    let in_group = group.map(team_in);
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
    let mut teams = (0..book.sheet.header.cells().count()).map(team_in);
    if let Some(members) = teams.find(|members| !members.is_empty() && !folder.is_empty()) {
        return members;
    }
    let status = book.sheet.header.find(&["Status"]);
    let handed_in = |&at: &usize| {
        status.is_none_or(|column| !label(people[at].row.cell(column)).starts_with("nosubmission"))
    };
    numbered.into_iter().filter(|at| !is_team_name(name) && handed_in(at)).collect()
}

/// Whether the submission is a Moodle team's, and this person's row names that team.
pub fn is_member(book: &Gradebook, person: &Person, student: &Student) -> bool {
    let Some(folder) = student.record.name.as_deref() else { return false };
    let names_it = |cell: &str| !cell.is_empty() && letters(cell) == letters(folder);
    let is_their_own = person.name == folder || person.id == student.id && person.is_called(folder);
    match book.sheet.header.find(&["Group"]) {
        Some(column) => names_it(person.row.cell(column)),
        None => !is_their_own && person.row.cells().any(names_it),
    }
}

/// Whether Moodle's number alone joined them, under a name that is not theirs.
pub fn is_doubtful(book: &Gradebook, person: &Person, folder: &str) -> bool {
    let is_member = person.row.cells().any(|cell| letters(cell) == letters(folder));
    book.class == Layout::Moodle
        && book.is_worksheet()
        && !(is_member || person.name.is_empty() || person.is_called(folder))
}
