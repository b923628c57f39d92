//! One program under test, as it is named on the command line.

use crate::model::{Error, Result};
use crate::project::Source;
use std::{ffi::OsString, path::PathBuf};

#[derive(Debug, Clone, clap::Args)]
pub struct Subject {
    /// A source file, an executable, a folder or an archive
    #[arg(value_name = "SUBMISSION")]
    pub submission: Option<PathBuf>,
    /// A command to run instead, as you would type it
    #[arg(last = true, value_name = "COMMAND", conflicts_with = "submission")]
    pub command: Vec<OsString>,
}

impl Subject {
    pub fn source(&self) -> Result<Source> {
        match &self.submission {
            Some(path) => match path.canonicalize() {
                Ok(_) => Ok(Source::Path(path.clone())),
                Err(cause) => Err(Error::unreadable(
                    path,
                    format!("{cause}; check the name, or put a command after `--`"),
                )),
            },
            None if self.command.is_empty() => Err(Error::Invalid(
                "name the program: a source file, an executable, a folder, or a command after `--`"
                    .into(),
            )),
            None => {
                let folder =
                    std::env::current_dir().map_err(|it| Error::unreadable(".".as_ref(), it))?;
                Ok(Source::Command { argv: self.command.clone(), folder })
            }
        }
    }

    /// As it was typed.
    pub fn label(&self) -> String {
        match &self.submission {
            Some(path) => path.display().to_string(),
            None => self.command.join(" ".as_ref()).display().to_string(),
        }
    }

    /// A folder's name, or a file's less its extension.
    pub fn id(&self) -> String {
        let Some(path) = &self.submission else { return self.label() };
        let real = path.canonicalize().unwrap_or_default();
        let name =
            if real.is_dir() { path.file_name().or(real.file_name()) } else { path.file_stem() };
        name.unwrap_or_default().display().to_string()
    }
}
