//! Reads the sheets in `exceptions/marks/`, and gives each row to its student.

use super::{
    rubric::{Criterion, Rubric},
    scoring::{FilledRow, StudentMarks},
};
use crate::class::{
    exceptions::Directory,
    sheet::{self, Document, Row, Sheet, label},
};
use crate::files::{base_name, extension, is_among};
use crate::language::is_litter;
use crate::model::{Error, Points, Result, did_you_mean, some_of};
use serde::{Deserialize, Serialize};
use std::{fs, path::Path};

const MOST_SHEETS: usize = 1000;
const LONGEST_COMMENT: usize = 20_000;

/// As they were read.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct MarkSheets {
    #[serde(rename = "sheets")]
    documents: Vec<Document>,
    /// Files beside them that are no sheets.
    #[serde(rename = "unread")]
    unread: Vec<String>,
}

/// The column of each thing that is read.
struct Columns {
    id: usize,
    comment: Option<usize>,
    /// One for each criterion; a marker may have only some.
    marks: Vec<Option<usize>>,
}

impl MarkSheets {
    /// There are none if the `folder` is absent.
    pub fn read(folder: &Path) -> Result<Self> {
        let (mut sheets, unreadable) = (Self::default(), |cause| Error::unreadable(folder, cause));
        if !folder.is_dir() {
            return Ok(sheets);
        }
        let paths = fs::read_dir(folder).map_err(unreadable)?.map(|entry| Ok(entry?.path()));
        let mut paths = paths.collect::<Result<Vec<_>, _>>().map_err(unreadable)?;
        if paths.len() > MOST_SHEETS {
            return Err(Error::in_file(
                folder,
                format!("holds more than the limit of {MOST_SHEETS} files"),
            ));
        }
        paths.sort();
        for path in paths {
            let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
            if name.starts_with('.') || name.starts_with("readme") || is_litter(&name) {
                continue;
            } else if is_among("csv tsv txt", &extension(&name)) {
                sheets.documents.push(Document::read(&path)?);
            } else {
                sheets
                    .unread
                    .push(format!("{} was not read: save a sheet of marks as CSV", path.display()));
            }
        }
        Ok(sheets)
    }

    pub fn is_empty(&self) -> bool {
        self.documents.is_empty()
    }

    /// Their names, less the extension.
    pub fn names(&self) -> impl Iterator<Item = String> {
        self.documents.iter().map(name_of)
    }

    pub fn add(&mut self, other: &Self) {
        for document in &other.documents {
            self.documents.extend((!self.documents.contains(document)).then(|| document.clone()));
        }
    }

    /// What the staff should know of files that count for nothing.
    pub fn notes(&self, rubric: &Rubric) -> Vec<String> {
        let idle = self.documents.iter().filter(|_| rubric.0.is_empty());
        let idle =
            idle.map(|it| format!("{} was not read: no rubric is graded", it.path().display()));
        self.unread.iter().cloned().chain(idle).collect()
    }

    /// The marks of each student in the `directory`. Unless that `is_complete`, a row that names
    /// nobody in it is let be.
    pub fn share_out(
        &self,
        rubric: &Rubric,
        directory: &Directory,
        is_complete: bool,
    ) -> Result<Vec<StudentMarks>> {
        let mut class = vec![StudentMarks::blank(rubric); directory.ids.len()];
        for document in self.documents.iter().filter(|_| !rubric.0.is_empty()) {
            if document.text()?.trim().is_empty() {
                continue;
            }
            let wanted =
                format!("the headings id,{},comment", Vec::from_iter(rubric.names()).join(","));
            let sheet = Sheet::read(document, &|row, _| row.find(&["id"]).is_some(), &wanted)?;
            let columns = Columns::of(&sheet, rubric)?;
            for row in &sheet.rows {
                let (id, place) = (row.cell(columns.id), place_of(&sheet, row));
                let refuse = |cause: String| Error::Invalid(format!("{place}: {cause}"));
                match directory.find(id).map_err(refuse)? {
                    Some(owner) => (columns.read(row, rubric))
                        .and_then(|read| {
                            class[owner].add_row(rubric, name_of(document), &place, read)
                        })
                        .map_err(|cause| refuse(format!("for {id}, {cause}")))?,
                    // A blank row may be that of someone who has left the class.
                    None if columns.are_blank_in(row) || !is_complete => {}
                    None => return Err(refuse(unknown(id, directory))),
                }
            }
        }
        Ok(class)
    }
}

fn name_of(document: &Document) -> String {
    document.path().file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// A comment with line breaks takes several lines of the file, but one row of a spreadsheet.
fn place_of(sheet: &Sheet, row: &Row) -> String {
    format!("{}:{}: row {}", sheet.path.display(), row.line, row.number)
}

fn unknown(id: &str, directory: &Directory) -> String {
    match directory.team_of(id) {
        _ if id.is_empty() => "has marks but no id; add the id, or remove the row".into(),
        Some(team) => format!("{id} is in team {team}; name the team"),
        None => format!(
            "nobody in the class is called {id}; mend the id or remove the row{}",
            directory.suggest(id)
        ),
    }
}

fn mark(Criterion { name, most, .. }: &Criterion, cell: &str) -> Result<Option<Points>, String> {
    match sheet::number(cell) {
        _ if cell.is_empty() => Ok(None),
        Ok(mark) if mark >= Points::zero() && mark <= *most => Ok(Some(mark)),
        Ok(_) => Err(format!("{name} is {cell}, which is out of range; give 0 to {most}")),
        Err(cause) => Err(format!("{name} {cell:?} {cause}; give 0 to {most}")),
    }
}

fn comment(cell: &str) -> Result<String, String> {
    match cell.chars().count() > LONGEST_COMMENT {
        true => {
            Err(format!("the comment is longer than the limit of {LONGEST_COMMENT} characters"))
        }
        // Word and Google Sheets break a line inside a cell with U+000B and U+2028.
        false => Ok(cell
            .replace("\r\n", "\n")
            .replace(['\r', '\u{b}', '\u{2028}'], "\n")
            .replace('\t', "    ")),
    }
}

impl Columns {
    fn are_blank_in(&self, row: &Row) -> bool {
        self.marks.iter().chain([&self.comment]).flatten().all(|&at| row.cell(at).is_empty())
    }

    fn read(&self, row: &Row, rubric: &Rubric) -> Result<FilledRow, String> {
        let cell = |column: Option<usize>| column.map_or("", |at| row.cell(at));
        let marks = rubric.0.iter().zip(&self.marks).map(|(it, at)| mark(it, cell(*at)));
        Ok(FilledRow {
            marks: marks.collect::<Result<_, _>>()?,
            comment: comment(cell(self.comment))?,
        })
    }

    fn of(sheet: &Sheet, rubric: &Rubric) -> Result<Self> {
        let (header, known) =
            (&sheet.header, Vec::from_iter(rubric.names().chain(["id", "comment"])));
        let refuse =
            |cause: String| Err(Error::Invalid(format!("{}: {cause}", place_of(sheet, header))));
        for (column, heading) in header.cells().enumerate() {
            if known.iter().any(|it| label(it) == label(heading)) {
                if header.find(&[heading]) != Some(column) {
                    return refuse(format!("two columns are called `{heading}`; remove one"));
                }
            } else if looks_meant_for_us(sheet, column, &known) {
                let (advice, all) =
                    (did_you_mean(heading, known.iter().copied()), Vec::from_iter(rubric.names()));
                return refuse(format!(
                    "`{heading}` is no criterion of the rubric, which has {}; start the heading of a column of your own with #{advice}",
                    some_of(&all)
                ));
            }
        }
        Ok(Self {
            id: header.find(&["id"]).unwrap_or_default(),
            comment: header.find(&["comment"]),
            marks: rubric.names().map(|name| header.find(&[name])).collect(),
        })
    }
}

/// Other columns are the markers' own, such as a name or a total.
fn looks_meant_for_us(sheet: &Sheet, column: usize, known: &[&str]) -> bool {
    let heading = label(sheet.header.cell(column));
    let is_near = |name: &&str| {
        name.len() > 2 && strsim::osa_distance(&label(base_name(name)), &heading) <= 1
    };
    let has_numbers = sheet.rows.iter().any(|row| sheet::number(row.cell(column)).is_ok());
    let is_own =
        heading.is_empty() || heading.starts_with('#') || is_among("name total sum", &heading);
    !is_own && (heading.contains('/') || has_numbers || known.iter().any(is_near))
}
