//! The rows of a gradebook, and the one column that is filled.

use super::{
    columns::{self, Columns},
    file::GradebookFile,
    person::{Person, loose},
};
use crate::class::{
    layout::Layout,
    sheet::{self, Row, Sheet, label},
};
use crate::model::{Points, Result};
use std::collections::HashMap;

const FOOTERS: &[&str] = &["total", "totals", "average", "classaverage", "mean", "median"];

pub struct Gradebook {
    pub(super) sheet: Sheet,
    pub(super) columns: Columns,
    pub(super) class: Layout,
    /// By each id of a row, loosely spelled.
    names: HashMap<String, String>,
}

pub struct Filled {
    pub bytes: Vec<u8>,
    /// One line on what was written.
    pub summary: String,
}

/// What becomes of one cell.
#[derive(Default)]
pub struct Entry {
    /// `None` leaves it as it is.
    value: Option<Points>,
    pub warning: Option<String>,
}

impl Entry {
    pub fn left(warning: String) -> Self {
        Self { value: None, warning: Some(warning) }
    }
}

impl Gradebook {
    pub fn read(file: &GradebookFile, class: Layout) -> Result<Self> {
        let (sheet, columns) = columns::read(file, class)?;
        let mut gradebook = Self { sheet, columns, class, names: HashMap::new() };
        for row in &gradebook.sheet.rows {
            gradebook.points(row)?;
            let ids: Vec<_> =
                gradebook.ids_in(row).map(|id| (loose(id), gradebook.name_in(row))).collect();
            gradebook.names.extend(ids);
        }
        Ok(gradebook)
    }

    /// The name in the row that has this id.
    pub fn name_of(&self, id: &str) -> Option<&str> {
        self.names.get(&loose(id)).map(String::as_str)
    }

    /// The rows that name somebody, each under the first id that it has in these columns.
    pub fn persons(&self, id_columns: &[usize]) -> Vec<Person<'_>> {
        let rows = self.sheet.rows.iter().filter(|row| !columns::is_points_row(row));
        let persons = rows.map(|row| {
            let mut ids = id_columns.iter().map(|&column| self.id_in(row, column));
            let (id, name) = (ids.find(|id| !id.is_empty()).unwrap_or(""), self.name_in(row));
            Person { row, id, name, submissions: Vec::new(), doubted: Vec::new() }
        });
        persons.filter(|person| !person.id.is_empty() || !person.name.is_empty()).collect()
    }

    pub fn is_worksheet(&self) -> bool {
        self.columns.source == Layout::Moodle
    }

    /// Moodle wants feedback for each member of a team, under their own number.
    pub fn participant<'a>(&self, person: &Person<'a>) -> Option<&'a str> {
        Some(self.id_in(person.row, self.columns.participant?)).filter(|id| !id.is_empty())
    }

    /// All that the staff may call this person in a file of exceptions.
    pub fn names_for(&self, person: &Person) -> Vec<String> {
        let others = columns::IDS.iter().filter_map(|name| self.sheet.header.find(&[name]));
        let cells = others.map(|column| person.row.cell(column)).chain([person.name.as_str()]);
        cells.filter(|cell| !cell.is_empty()).map(str::to_owned).collect()
    }

    /// Canvas adds a student for teachers to try things as, and people add rows of totals.
    pub fn is_real(&self, person: &Person) -> bool {
        let name = if person.id.is_empty() { &person.name } else { person.id };
        let is_footer = FOOTERS.contains(&label(name).trim_end_matches(':'))
            || !name.contains(char::is_alphanumeric);
        let is_test = self.columns.source == Layout::Canvas
            && matches!(&*person.name, "Student, Test" | "Test Student");
        !(is_test || (is_footer && person.submissions.is_empty()))
    }

    /// The score, scaled to the column's points.
    pub fn entry(&self, person: &Person, score: &Points, max_score: &Points) -> Result<Entry> {
        let old = person.row.cell(self.columns.target);
        if matches!(label(old).as_str(), "ex" | "excused" | "exempt") {
            return Ok(Entry::left(format!("is excused in the gradebook; {old:?} was left there")));
        }
        let points = self.points(person.row)?;
        let value = points.as_ref().map_or(score.clone(), |points| &(score * points) / max_score);
        let is_above = points.is_some_and(|most| value > most);
        let locked = self.sheet.header.find(&["Grade can be changed"]);
        let warning = if locked.is_some_and(|column| label(person.row.cell(column)) == "no") {
            Some("Moodle will skip this grade, which is locked".into())
        } else if is_above && self.is_worksheet() {
            Some("Moodle will skip this grade, which is above the maximum".into())
        } else if is_above && self.columns.source == Layout::Brightspace {
            Some(
                "Brightspace may cut this grade to the maximum, unless the item can exceed it"
                    .into(),
            )
        } else {
            None
        };
        Ok(Entry { value: Some(value.rounded()), warning })
    }

    /// The entries come in the order of the rows.
    pub fn fill(&self, entries: &[(&Row, Entry)]) -> Filled {
        let target = self.columns.target;
        let (mut values, mut replaced) = (Vec::new(), 0);
        for (row, value) in entries.iter().filter_map(|(row, e)| Some((*row, e.value.as_ref()?))) {
            replaced += usize::from(sheet::number(row.cell(target)).is_ok_and(|old| old != *value));
            let mark = if self.columns.decimal_comma { "," } else { "." };
            values.push((row, value.to_string().replace('.', mark)));
        }
        let heading = self.sheet.header.cell(target);
        let row = values.first().map(|it| it.0).or(entries.first().map(|it| it.0));
        let points = row.and_then(|row| self.points(row).ok().flatten());
        let mut summary =
            format!("{} of {} rows filled in {heading:?}", values.len(), entries.len());
        summary += &match points {
            Some(points) => format!(", out of {points}"),
            None => ", not scaled: the column states no points".into(),
        };
        if replaced > 0 {
            summary += &format!("; {replaced} held another score before");
        }
        Filled { bytes: self.sheet.with_values(target, &values), summary }
    }

    fn id_in<'a>(&self, row: &'a Row, column: usize) -> &'a str {
        let cell = row.cell(column);
        match self.columns.source {
            _ if self.columns.participant == Some(column) => {
                columns::participant(cell).unwrap_or("")
            }
            Layout::Brightspace => cell.trim_start_matches('#'),
            _ => cell,
        }
    }

    fn name_in(&self, row: &Row) -> String {
        let parts: Vec<_> = self.columns.names.iter().map(|&column| row.cell(column)).collect();
        parts.join(" ").trim().to_owned()
    }

    pub fn ids_in<'a>(&self, row: &'a Row) -> impl Iterator<Item = &'a str> {
        self.columns.ids.iter().map(|&column| self.id_in(row, column)).filter(|id| !id.is_empty())
    }

    /// A column of no points is one for extra credit, to which nothing can be scaled.
    fn points(&self, row: &Row) -> Result<Option<Points>> {
        let own = self.columns.row_points.map(|column| row.cell(column));
        let points = match own.filter(|_| self.ids_in(row).next().is_some()) {
            Some(cell) => Some(columns::points_in(&self.sheet, row, cell)?),
            None => self.columns.points.clone(),
        };
        Ok(points.filter(|points| !points.is_zero()))
    }
}
