//! `extensions.csv` and `overrides.csv`: a row for each decision about one student.

use crate::class::sheet::{self, Document, Row, Sheet, label};
use crate::model::{Points, Result};
use jiff::{civil::DateTime, tz::TimeZone};

pub const EXTENSION_COLUMNS: [&str; 4] = ["id", "deadline", "days", "reason"];
pub const OVERRIDE_COLUMNS: [&str; 5] = ["id", "score", "adjust", "days_late", "reason"];

pub struct Line {
    /// The file and the line.
    pub place: String,
    pub id: String,
    pub decision: Decision,
    pub reason: String,
}

pub enum Decision {
    Extension(Extension),
    Score(Points),
    /// Keeps the score out of the gradebook.
    Hold,
    Adjust(Points),
    DaysLate(usize),
}

#[derive(Clone, Copy)]
pub enum Extension {
    Until(DateTime),
    Days(usize),
}

pub fn extensions(document: &Document, zone: &TimeZone) -> Result<Vec<Line>> {
    lines(document, &EXTENSION_COLUMNS, &|cells| {
        let until = cells.read("deadline", |cell| sheet::local_time(cell, zone, true))?;
        match (until.map(Extension::Until), cells.read("days", days)?.map(Extension::Days)) {
            (Some(one), None) | (None, Some(one)) => Ok(vec![Decision::Extension(one)]),
            _ => Err("an extension needs either a deadline or days".into()),
        }
    })
}

pub fn overrides(document: &Document) -> Result<Vec<Line>> {
    lines(document, &OVERRIDE_COLUMNS, &|cells| {
        let score = cells.read("score", |cell| match sheet::number(cell) {
            _ if label(cell) == "hold" => Ok(Decision::Hold),
            Ok(score) if score < Points::zero() => {
                Err("is negative; to take points off, use adjust")
            }
            score => score.map(Decision::Score),
        })?;
        let adjust = cells.read("adjust", sheet::number)?.map(Decision::Adjust);
        let days_late = cells.read("days_late", days)?.map(Decision::DaysLate);
        let decisions: Vec<_> = [score, adjust, days_late].into_iter().flatten().collect();
        if decisions.is_empty() {
            return Err("an override needs a score, an adjust or days_late".into());
        }
        if cells.get("reason").is_empty() {
            return Err("an override needs a reason, which the student will read".into());
        }
        Ok(decisions)
    })
}

fn days(cell: &str) -> Result<usize, &'static str> {
    let whole = sheet::number(cell)?.fraction().parse::<u16>();
    whole.map(usize::from).map_err(|_| "is not a whole number of days")
}

struct Cells<'a> {
    header: &'a Row,
    row: &'a Row,
}

impl Cells<'_> {
    fn get(&self, column: &str) -> &str {
        self.header.find(&[column]).map_or("", |at| self.row.cell(at))
    }

    fn read<T>(
        &self,
        column: &str,
        parse: impl Fn(&str) -> Result<T, &'static str>,
    ) -> Result<Option<T>, String> {
        let cell = Some(self.get(column)).filter(|cell| !cell.is_empty());
        cell.map(|it| parse(it).map_err(|cause| format!("{column} {it:?} {cause}"))).transpose()
    }
}

type Decide<'a> = &'a dyn Fn(&Cells) -> Result<Vec<Decision>, String>;

fn lines(document: &Document, columns: &[&str], decide: Decide) -> Result<Vec<Line>> {
    if document.text()?.trim().is_empty() {
        return Ok(Vec::new());
    }
    let wanted = format!("the headings {}", columns.join(","));
    let sheet = Sheet::read(document, &|row, _| row.find(&["id"]).is_some(), &wanted)?;
    refuse_unread_headings(&sheet, columns)?;
    let mut lines = Vec::new();
    for row in &sheet.rows {
        let cells = Cells { header: &sheet.header, row };
        let (id, reason) = (cells.get("id"), cells.get("reason"));
        if id.is_empty() {
            return Err(sheet.error(row, "has no id"));
        }
        let place = format!("{}:{}", sheet.path.display(), row.line);
        for decision in decide(&cells).map_err(|cause| sheet.error(row, cause))? {
            lines.push(Line {
                place: place.clone(),
                id: id.into(),
                decision,
                reason: reason.into(),
            });
        }
    }
    Ok(lines)
}

/// Other columns are the staff's own, unless they look meant for us.
fn refuse_unread_headings(sheet: &Sheet, columns: &[&str]) -> Result<()> {
    let headings: Vec<_> = sheet.header.cells().map(label).collect();
    for column in columns {
        let near = |it: &&String| column.len() > 4 && strsim::osa_distance(it, &label(column)) == 1;
        let cause = match headings.iter().filter(|it| **it == label(column)).count() {
            0 => headings.iter().find(near).map(|it| format!("did you mean `{column}` by `{it}`?")),
            1 => None,
            _ => Some(format!("two columns are called `{column}`")),
        };
        cause.map_or(Ok(()), |cause| Err(sheet.error(&sheet.header, cause)))?;
    }
    Ok(())
}
