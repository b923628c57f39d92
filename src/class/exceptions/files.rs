//! The files of a folder of exceptions.

use super::{
    late::{self, LatePolicy},
    scoring::Exceptions,
    tables,
};
use crate::class::sheet::Document;
use crate::language::is_litter;
use crate::model::{Error, Result};
use serde::{Deserialize, Serialize};
use std::{
    fs,
    path::{Path, PathBuf},
};

const LATE: &str = "late.toml";
const EXTENSIONS: &str = "extensions.csv";
const OVERRIDES: &str = "overrides.csv";
/// It is read apart, since sheets add up where the other files replace each other.
pub const MARKS: &str = "marks";
pub const REPAIRED: &str = "repaired";

/// As they were read.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct ExceptionFiles {
    #[serde(rename = "late")]
    late: Option<Document>,
    #[serde(rename = "extensions")]
    extensions: Option<Document>,
    #[serde(rename = "overrides")]
    overrides: Option<Document>,
    #[serde(skip)]
    pub(super) repaired: Option<PathBuf>,
    /// Files that are none of these, and may be a misnamed one.
    #[serde(rename = "unread")]
    pub unread: Vec<String>,
}

impl PartialEq for ExceptionFiles {
    fn eq(&self, other: &Self) -> bool {
        self.late == other.late
            && self.extensions == other.extensions
            && self.overrides == other.overrides
    }
}

impl ExceptionFiles {
    pub fn read(folder: &Path) -> Result<Self> {
        let mut files = Self::default();
        let unreadable = |cause| Error::unreadable(folder, cause);
        for entry in fs::read_dir(folder).map_err(unreadable)? {
            let path = entry.map_err(unreadable)?.path();
            let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
            match name.as_str() {
                LATE => files.late = Some(Document::read(&path)?),
                EXTENSIONS => files.extensions = Some(Document::read(&path)?),
                OVERRIDES => files.overrides = Some(Document::read(&path)?),
                REPAIRED => files.repaired = Some(path).filter(|path| holds_work(path)),
                MARKS if path.is_dir() && path.ends_with(MARKS) => {}
                _ if name.starts_with('.') || name.starts_with("readme") || is_litter(&name) => {}
                _ => files.unread.push(format!(
                    "{} was not read: exceptions go in {LATE}, {EXTENSIONS}, {OVERRIDES}, \
                     {MARKS}/ and {REPAIRED}/",
                    path.display()
                )),
            }
        }
        files.unread.sort();
        Ok(files)
    }

    /// Makes a folder of blank forms, whole or not at all, by way of `draft`.
    pub fn start(folder: &Path, draft: &Path) -> Result<()> {
        let write = || {
            fs::create_dir_all(draft.join(REPAIRED))?;
            fs::write(draft.join(LATE), late::FORM)?;
            fs::write(draft.join(EXTENSIONS), tables::EXTENSION_COLUMNS.join(",") + "\n")?;
            fs::write(draft.join(OVERRIDES), tables::OVERRIDE_COLUMNS.join(",") + "\n")?;
            fs::rename(draft, folder)
        };
        write().map_err(|cause| Error::unwritable(folder, cause))
    }

    pub fn parse(&self) -> Result<Exceptions> {
        let late = LatePolicy::read(self.late.as_ref())?;
        let mut lines = Vec::new();
        if let Some(document) = &self.extensions {
            lines.extend(tables::extensions(document, &late.zone)?);
        }
        if let Some(document) = &self.overrides {
            lines.extend(tables::overrides(document)?);
        }
        Ok(Exceptions { late, lines })
    }

    /// Whether they hold no more than the blank forms.
    pub fn are_blank(&self) -> Result<bool> {
        let Exceptions { late, lines } = self.parse()?;
        Ok(self.repaired.is_none() && self.unread.is_empty() && lines.is_empty() && !late.is_set())
    }
}

fn holds_work(folder: &Path) -> bool {
    let is_work = |name: &str| !name.starts_with('.') && !is_litter(name);
    fs::read_dir(folder).map_or(true, |all| {
        all.flatten().any(|entry| is_work(&entry.file_name().to_string_lossy()))
    })
}
