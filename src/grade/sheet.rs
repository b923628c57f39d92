//! One submission while it is graded.

use super::submission::Work;
use crate::assignment::Credit;
use crate::build::{BuildFailure, Built, Program};
use crate::model::{BuildReport, Ending, ItemResult, Result, Status};
use std::sync::{Arc, OnceLock};

pub struct Sheet {
    pub status: Status,
    pub reason: Option<String>,
    pub build: Option<BuildReport>,
    pub program: Option<Arc<Program>>,
    /// Empty where there is no program.
    pub cases: Vec<OnceLock<Marked>>,
}

pub struct Marked {
    pub result: ItemResult,
    pub ending: Option<Ending>,
    /// A time-out that needs no further try.
    pub settled: bool,
    /// Boxed because a class has tens of thousands of these, and it is rare.
    pub partial: Option<Box<Credit>>,
}

impl Sheet {
    /// `built` is the outcome of its build, if the work is a project.
    pub fn new(work: &Work, built: Option<Result<Built>>, cases: usize) -> Self {
        match (built, work) {
            (Some(Ok(Built::Ready(program))), _) => Self {
                status: Status::Graded,
                reason: None,
                build: Some(program.report.clone()),
                program: Some(program),
                cases: std::iter::repeat_with(OnceLock::new).take(cases).collect(),
            },
            (Some(Ok(Built::Failed(BuildFailure { reason, report, .. }))), _) => {
                Self { build: Some(report), ..Self::blank(Status::BuildFailed, &reason) }
            }
            (Some(Ok(Built::NoProgram(reason))), _) => Self::blank(Status::NoProgram, &reason),
            (Some(Err(error)), _) => Self::blank(Status::GraderFault, &error.to_string()),
            (None, Work::NoProgram(reason)) => Self::blank(Status::NoProgram, reason),
            (None, Work::Unreadable(error)) => Self::blank(Status::GraderFault, &error.to_string()),
            (None, Work::Missing | Work::Project(_)) => {
                Self::blank(Status::Missing, "nothing was handed in")
            }
        }
    }

    fn blank(status: Status, reason: &str) -> Self {
        Self { status, reason: Some(reason.into()), build: None, program: None, cases: Vec::new() }
    }
}
