//! Errors that end a command. A student's failure is never one of these: it is a verdict.

use std::{fmt::Display, path::Path};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A message names the file, the line where there is one, the cause and what to do.
#[derive(Debug, Clone, thiserror::Error)]
pub enum Error {
    /// The command line, the assignment or an input file is wrong.
    #[error("{0}")]
    Invalid(String),
    /// The grader or its machine failed; no student is marked down for it.
    #[error("{0}")]
    Fault(String),
    #[error("interrupted")]
    Interrupted,
}

impl Error {
    /// Something is wrong with a file that the user supplied.
    pub fn in_file(path: &Path, cause: impl Display) -> Self {
        Self::Invalid(format!("{}: {cause}", path.display()))
    }

    pub fn at_line(path: &Path, line: usize, cause: impl Display) -> Self {
        Self::Invalid(format!("{}:{line}: {cause}", path.display()))
    }

    pub fn unreadable(path: &Path, cause: impl Display) -> Self {
        Self::in_file(path, format!("cannot be read: {cause}"))
    }

    pub fn unwritable(path: &Path, cause: impl Display) -> Self {
        Self::Fault(format!(
            "cannot write {}: {cause}; check the folder's permissions and free space",
            path.display()
        ))
    }
}
