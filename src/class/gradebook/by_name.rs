//! Matches Brightspace's download to a gradebook. The download's ids are in no export, so a student
//! is found by a student number or user name where the site adds one, and otherwise by name.

use super::{
    columns,
    person::{Person, letters, loose},
    table::Gradebook,
};
use crate::class::student::Student;
use std::collections::{BTreeSet, HashMap, HashSet};

type Rows = BTreeSet<usize>;

pub fn people<'a>(book: &'a Gradebook, students: &[Student]) -> Vec<Person<'a>> {
    let mut people = book.persons(&book.columns.ids);
    let index = Index::of(book, &people);
    let has_numbers = students.iter().any(|student| index.may_hold_number(student));
    let mut bearers = HashMap::<_, HashSet<_>>::new();
    for student in students {
        let user = student.alias.as_ref().unwrap_or(&student.id);
        bearers.entry(letters(name(student))).or_default().insert(user);
    }
    for (at, student) in students.iter().enumerate() {
        let by_id = index.by_id(book, student, &people);
        let key = letters(name(student));
        let by_name = index.names.get(&key).cloned().unwrap_or_default();
        // Whose number is in no row is not the namesake who has another number.
        let is_name_enough = bearers[&key].len() == 1 && !(has_numbers && student.number.is_some());
        let is_sure = !by_id.is_empty() || is_name_enough;
        let rows = if by_id.is_empty() { by_name } else { by_id };
        let is_one_person =
            rows.iter().map(|&row| people[row].id).collect::<HashSet<_>>().len() == 1;
        for row in rows {
            let Person { submissions, doubted, .. } = &mut people[row];
            if is_sure && is_one_person { submissions } else { doubted }.push(at);
        }
    }
    people
}

fn name(student: &Student) -> &str {
    student.record.name.as_deref().unwrap_or_default()
}

/// The rows by each of their ids, and by their names in either order.
#[derive(Default)]
struct Index {
    ids: HashMap<String, Rows>,
    names: HashMap<String, Rows>,
    id_shapes: HashSet<String>,
}

impl Index {
    fn of(book: &Gradebook, people: &[Person]) -> Self {
        let mut index = Self::default();
        for (row, person) in people.iter().enumerate() {
            for id in book.ids_in(person.row) {
                index.ids.entry(loose(id)).or_default().insert(row);
                index.id_shapes.insert(shape(id));
            }
            for name in spellings(book, person).into_iter().filter(|name| !name.is_empty()) {
                index.names.entry(name).or_default().insert(row);
            }
        }
        index
    }

    fn rows_of(&self, id: &str) -> impl Iterator<Item = usize> + use<'_> {
        self.ids.get(&loose(id)).into_iter().flatten().copied()
    }

    /// Whether the gradebook has ids of the kind that this student's number is.
    fn may_hold_number(&self, student: &Student) -> bool {
        let is_held =
            |it: &str| self.rows_of(it).count() > 0 || self.id_shapes.contains(&shape(it));
        student.number.as_deref().is_some_and(is_held)
    }

    /// An id counts only where the row's name does not speak against it.
    fn by_id(&self, book: &Gradebook, student: &Student, people: &[Person]) -> Rows {
        let user = student.alias.as_deref().unwrap_or(&student.id);
        let Some(name) = student.record.name.as_deref() else {
            // The staff named this file themselves.
            return self.rows_of(user).collect();
        };
        // Brightspace's own number equals a student number only by chance.
        let is_own_column = |&column: &usize| !columns::is_brightspaces(&book.sheet.header, column);
        let is_mapped = book.columns.is_stated && book.columns.ids.iter().all(is_own_column);
        let ids = student.number.as_deref().into_iter().chain(is_mapped.then_some(user));
        let fits =
            |person: &Person| name.is_empty() || person.name.is_empty() || person.is_called(name);
        let numbered = ids.flat_map(|id| self.rows_of(id)).filter(|&row| fits(&people[row]));
        // A user name such as `ann` may be another's first name, so all the rest must be the name.
        let words: Vec<_> = name.split_whitespace().collect();
        let logins = (0..words.len()).flat_map(|at| {
            let rest = letters(&[&words[..at], &words[at + 1..]].concat().concat());
            let named = self.names.get(&rest);
            self.rows_of(words[at]).filter(move |row| named.is_some_and(|rows| rows.contains(row)))
        });
        numbered.chain(logins).collect()
    }
}

/// A site shows either the given name or the family name first.
fn spellings(book: &Gradebook, person: &Person) -> [String; 2] {
    let (one, other) = match book.columns.names[..] {
        [first, last] => (person.row.cell(first), person.row.cell(last)),
        _ => person.name.split_once(',').unwrap_or((&person.name, "")),
    };
    [letters(one) + &letters(other), letters(other) + &letters(one)]
}

/// `a0000` of `S1234`.
fn shape(id: &str) -> String {
    id.chars().map(|letter| if letter.is_ascii_digit() { '0' } else { 'a' }).collect()
}
