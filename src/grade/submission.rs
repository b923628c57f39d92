//! What is to be graded, and how.

use crate::build::Profile;
use crate::model::{CancelToken, Error, Obstacle};
use crate::project::{Project, ResolveError, Resolved};

#[derive(Debug, Clone)]
pub struct Submission {
    pub id: String,
    pub work: Work,
}

#[derive(Debug, Clone)]
pub enum Work {
    Project(Project),
    /// Something was handed in, and this is why it cannot be run.
    NoProgram(Obstacle, String),
    /// We could not read it, which is not its author's fault.
    Unreadable(Error),
    Missing,
}

impl Work {
    pub fn nothing_to_run(reason: String) -> Self {
        Self::NoProgram(Obstacle::NothingToRun, reason)
    }
}

impl From<Resolved<Project>> for Work {
    fn from(resolved: Resolved<Project>) -> Self {
        match resolved {
            Ok(project) => Self::Project(project),
            Err(ResolveError::NoProgram(kind, reason)) => Self::NoProgram(kind, reason),
            Err(ResolveError::Error(error)) => Self::Unreadable(error),
        }
    }
}

impl Submission {
    pub fn project(&self) -> Option<&Project> {
        match &self.work {
            Work::Project(project) => Some(project),
            _ => None,
        }
    }
}

#[derive(Debug, Clone, Default)]
pub struct Options {
    /// Skips the cases after a submission's first failure.
    pub fail_fast: bool,
    pub profile: Profile,
    /// Leaves crashes unexplained, which saves a second build.
    pub verdicts_only: bool,
    /// Also grades the reference like a student, and says in the results where it fails.
    pub tries_reference: bool,
    /// The names of cases to start with.
    pub first: Vec<String>,
    /// Ends the grading with [`Error::Interrupted`], once the runs under way have ended.
    pub cancel: CancelToken,
}
