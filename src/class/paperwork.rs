//! The staff's files and choices, none of which changes what is run.

use super::{
    exceptions::{ExceptionFiles, MARKS},
    gradebook::GradebookFile,
    history::History,
    marks::MarkSheets,
    out_folder::{EXCEPTIONS, OutFolder},
    sheet::Document,
};
use crate::model::Result;
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

#[derive(Clone, Serialize, Deserialize)]
pub struct Paperwork {
    #[serde(rename = "gradebook")]
    pub gradebook: Option<GradebookFile>,
    #[serde(rename = "exceptions")]
    pub exceptions: ExceptionFiles,
    #[serde(rename = "never_lower")]
    pub never_lower: bool,
    #[serde(rename = "marks", default)]
    pub marks: MarkSheets,
    #[serde(rename = "markers", default)]
    pub markers: Vec<String>,
}

/// Where the command line says that they are.
#[derive(Debug, Clone)]
pub struct PaperworkSources {
    pub gradebook: Option<PathBuf>,
    pub column: Option<String>,
    pub id_column: Option<String>,
    pub exceptions: Option<PathBuf>,
    pub never_lower: bool,
    pub markers: Vec<String>,
}

impl PaperworkSources {
    pub fn files(&self) -> Vec<PathBuf> {
        self.gradebook.iter().chain(&self.exceptions).cloned().collect()
    }

    pub fn read(&self, out: &OutFolder) -> Result<Paperwork> {
        if self.never_lower {
            // The refusal should not wait for the end of a long run.
            History::last(out, true)?;
        }
        let (gradebook, exceptions) =
            (self.gradebook()?, self.exceptions(out)?.unwrap_or_default());
        let (marks, markers) = (MarkSheets::read(&self.marks_folder(out))?, self.markers.clone());
        Ok(Paperwork { gradebook, exceptions, never_lower: self.never_lower, marks, markers })
    }

    /// Where sheets of marks are read from, and blank ones are left.
    pub fn marks_folder(&self, out: &OutFolder) -> PathBuf {
        self.exceptions.clone().unwrap_or_else(|| out.path(EXCEPTIONS)).join(MARKS)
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
        let is_used = inside.is_some() || default.join(MARKS).is_dir();
        if is_used && named.canonicalize().ok() != default.canonicalize().ok() {
            let note =
                format!("{} was not applied, since --exceptions was given", default.display());
            files.unread.push(note);
        }
        Ok(Some(files))
    }
}
