//! The options that `grade` and `merge` share: the gradebook and the exceptions.

use crate::class::{Document, ExceptionFiles, GradebookFile, OutFolder, out_folder::EXCEPTIONS};
use crate::model::Result;
use std::path::PathBuf;

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Gradebook and exceptions")]
pub struct PaperworkFlags {
    /// The LMS's export, or any CSV of students; a filled copy is written as gradebook.csv
    #[arg(long, value_name = "FILE")]
    gradebook: Option<PathBuf>,
    /// The heading of the column to fill [default: the only assignment]
    #[arg(long, value_name = "NAME", requires = "gradebook")]
    column: Option<String>,
    /// The heading of the column that holds the students' ids [default: the LMS's own]
    #[arg(long, value_name = "NAME", requires = "gradebook")]
    id_column: Option<String>,
    /// The late penalty, extensions, overrides and repaired copies [default: exceptions in --out]
    #[arg(long, value_name = "DIR")]
    pub exceptions: Option<PathBuf>,
    /// Let an unchanged submission keep a higher score from the last grading
    #[arg(long)]
    pub never_lower: bool,
}

impl PaperworkFlags {
    pub fn files(&self) -> Vec<PathBuf> {
        self.gradebook.iter().chain(&self.exceptions).cloned().collect()
    }

    pub fn gradebook(&self) -> Result<Option<GradebookFile>> {
        let Some(path) = &self.gradebook else { return Ok(None) };
        let (column, id_column) = (self.column.clone(), self.id_column.clone());
        Ok(Some(GradebookFile { document: Document::read(path)?, column, id_column }))
    }

    /// `None` where no folder was named, and the one in `out` is absent or blank.
    pub fn exceptions(&self, out: &OutFolder) -> Result<Option<ExceptionFiles>> {
        let default = out.path(EXCEPTIONS);
        let inside = default.exists().then(|| ExceptionFiles::read(&default)).transpose()?;
        let inside = match inside {
            Some(files) if !files.are_blank()? => Some(files),
            _ => None,
        };
        let Some(named) = &self.exceptions else { return Ok(inside) };
        let mut files = ExceptionFiles::read(named)?;
        if inside.is_some() && named.canonicalize().ok() != default.canonicalize().ok() {
            let note =
                format!("{} was not applied, since --exceptions was given", default.display());
            files.unread.push(note);
        }
        Ok(Some(files))
    }
}
