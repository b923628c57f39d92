//! The blank sheets that a grading leaves for the markers.

use super::{rubric::Rubric, scoring::StudentMarks, sheets::MarkSheets};
use crate::model::{Error, Result, Status, SubmissionResult, natural_order, spreadsheet_text};
use std::{fs, io::Write, path::Path};

const ONLY_SHEET: &str = "marks";

pub struct NewSheet {
    pub name: String,
    rows: Vec<Vec<String>>,
}

/// A sheet for each of the `markers` who has none, or one for all if there is no sheet. They share
/// the students who are nobody's yet, in the order of the report; those get the sheet's name.
pub fn new_sheets(
    rubric: &Rubric,
    known: &MarkSheets,
    markers: &[String],
    results: &[SubmissionResult],
    marks: &mut [StudentMarks],
) -> Vec<NewSheet> {
    let is_same = |a: &str, b: &str| a.to_lowercase() == b.to_lowercase();
    let mut names: Vec<&str> = Vec::new();
    for marker in markers.iter().filter(|it| !known.names().any(|name| is_same(&name, it))) {
        names.extend((!names.iter().any(|it| is_same(it, marker))).then_some(&**marker));
    }
    names.extend((markers.is_empty() && known.is_empty()).then_some(ONLY_SHEET));
    let is_open = |&at: &usize| {
        let is_taken =
            marks[at].sheets.iter().any(|name| markers.iter().any(|it| is_same(it, name)));
        results[at].status != Status::Missing && marks[at].rows.is_empty() && !is_taken
    };
    let mut open: Vec<_> = (0..results.len()).filter(is_open).collect();
    let label =
        |at: usize| results[at].record.name.as_ref().unwrap_or(&results[at].id).to_lowercase();
    open.sort_by(|a, b| natural_order(&label(*a), &label(*b)));

    let header: Vec<_> =
        ["id"].into_iter().chain(rubric.names()).chain(["comment"]).map(str::to_owned).collect();
    let start = |share: usize| (share * open.len()).div_ceil(names.len());
    let sheet = |(share, name): (usize, &&str)| {
        let mut rows = vec![header.clone()];
        for &student in &open[start(share)..start(share + 1)] {
            marks[student].sheets.push((*name).into());
            let mut row = vec![String::new(); header.len()];
            row[0] = spreadsheet_text(&results[student].id);
            rows.push(row);
        }
        NewSheet { name: format!("{name}.csv"), rows }
    };
    names.iter().enumerate().map(sheet).collect()
}

impl NewSheet {
    /// Never over a file that is there.
    pub fn write_into(&self, folder: &Path) -> Result<()> {
        let path = folder.join(&self.name);
        let write = || {
            fs::create_dir_all(folder)?;
            let mut file =
                tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))?;
            // Without a byte order mark, Excel misreads UTF-8.
            if !self.rows.iter().flatten().all(|cell| cell.is_ascii()) {
                file.write_all("\u{feff}".as_bytes())?;
            }
            let mut table = csv::Writer::from_writer(file);
            self.rows.iter().try_for_each(|row| table.write_record(row))?;
            let file = table.into_inner().map_err(|it| it.into_error())?;
            file.persist_noclobber(&path).map(drop).map_err(|it| it.error)
        };
        write().map_err(|cause| Error::unwritable(&path, cause))
    }
}
