//! Why there is nothing to build.

use crate::model::{Error, Obstacle};
use std::{fmt::Display, path::Path};

#[derive(Debug, Clone)]
pub enum ResolveError {
    /// With the reason, in words for the student.
    NoProgram(Obstacle, String),
    /// Ours, or the command line's.
    Error(Error),
}

impl From<Error> for ResolveError {
    fn from(error: Error) -> Self {
        Self::Error(error)
    }
}

impl ResolveError {
    /// For a folder of the assignment's own, where any refusal is the assignment's mistake.
    pub fn about(self, path: &Path) -> Error {
        match self {
            Self::NoProgram(_, reason) => Error::in_file(path, reason),
            Self::Error(error) => error,
        }
    }
}

pub type Resolved<T> = Result<T, ResolveError>;

pub fn no_program<T>(reason: impl Into<String>) -> Resolved<T> {
    Err(ResolveError::NoProgram(Obstacle::NothingToRun, reason.into()))
}

/// A file that the grader may not read is no fault of its author's.
pub fn unreadable(path: &Path, cause: impl Display) -> ResolveError {
    let path = path.display();
    Error::Fault(format!("cannot read {path}: {cause}; check its permissions")).into()
}
