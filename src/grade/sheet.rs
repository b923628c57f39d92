//! One submission while it is graded.

use super::submission::Work;
use crate::build::{BuildFailure, Built, Program};
use crate::model::{BuildReport, Ending, Guess, ItemResult, Obstacle, Result, Status, Verdict};
use crate::project::Project;
use std::sync::{Arc, OnceLock};

pub struct Sheet {
    pub status: Status,
    pub reason: Option<String>,
    pub obstacle: Option<Obstacle>,
    pub build: Option<BuildReport>,
    /// Those of its build; the project has the others.
    pub guesses: Vec<Guess>,
    /// Under harnesses, the first of its programs.
    pub program: Option<Arc<Program>>,
    /// Under harnesses, the program of each case; `None` where that does not compile.
    pub programs: Vec<Option<Arc<Program>>>,
    /// Empty where there is no program.
    pub cases: Vec<OnceLock<Marked>>,
    /// How its runs were stopped for their time, even when they ran alone.
    pub confirmed: Vec<Ending>,
}

pub struct Marked {
    pub result: ItemResult,
    pub ending: Option<Ending>,
    /// A time-out that needs no further try.
    pub settled: bool,
}

impl Marked {
    pub fn timed_out(&self) -> bool {
        self.result.verdict == Verdict::TimeLimit
    }
}

impl Sheet {
    /// `built` is the outcome of its build, if the work is a project.
    pub fn new(work: &Work, built: Option<Result<Built>>, cases: usize) -> Self {
        match (built, work) {
            (Some(Ok(Built::Ready(program))), _) => Self {
                status: Status::Graded,
                reason: None,
                obstacle: None,
                build: Some(program.report.clone()),
                guesses: program.guesses.clone(),
                program: Some(program),
                programs: Vec::new(),
                cases: std::iter::repeat_with(OnceLock::new).take(cases).collect(),
                confirmed: Vec::new(),
            },
            (
                Some(Ok(Built::Failed(BuildFailure { obstacle, reason, report, guesses, .. }))),
                _,
            ) => Self {
                obstacle: Some(obstacle),
                build: Some(*report),
                guesses,
                ..Self::blank(Status::BuildFailed, &reason)
            },
            (Some(Ok(Built::NoProgram(kind, reason))), _) => Self::without_program(kind, &reason),
            (Some(Err(error)), _) => Self::blank(Status::GraderFault, &error.to_string()),
            (None, Work::NoProgram(kind, reason)) => Self::without_program(*kind, reason),
            (None, Work::Unreadable(error)) => Self::blank(Status::GraderFault, &error.to_string()),
            (None, Work::Missing | Work::Project(_)) => {
                Self::blank(Status::Missing, "nothing was handed in")
            }
        }
    }

    /// For calls and unit tests. Each case has its program, or else its mark for not compiling.
    pub fn harnessed(project: &Project, cases: Vec<Result<Arc<Program>, Box<Marked>>>) -> Self {
        let programs: Vec<_> = cases.iter().map(|it| it.as_ref().ok().cloned()).collect();
        let mut guesses = Vec::new();
        for program in programs.iter().flatten() {
            let of_harness = program.harnessed.iter().flat_map(|it| it.guesses());
            for guess in
                of_harness.chain(&program.guesses).filter(|it| !project.guesses().contains(it))
            {
                guesses.extend((!guesses.contains(guess)).then(|| guess.clone()));
            }
        }
        let program = programs.iter().flatten().next().cloned();
        Self {
            status: Status::Graded,
            reason: None,
            obstacle: None,
            build: program.as_ref().map(|it| it.report.clone()),
            guesses,
            program,
            programs,
            confirmed: Vec::new(),
            cases: cases
                .into_iter()
                .map(|it| it.err().map_or_else(OnceLock::new, |marked| OnceLock::from(*marked)))
                .collect(),
        }
    }

    pub fn program_of(&self, case: usize) -> Option<&Arc<Program>> {
        self.programs.get(case).unwrap_or(&self.program).as_ref()
    }

    fn without_program(obstacle: Obstacle, reason: &str) -> Self {
        Self { obstacle: Some(obstacle), ..Self::blank(Status::NoProgram, reason) }
    }

    fn blank(status: Status, reason: &str) -> Self {
        Self {
            status,
            reason: Some(reason.into()),
            obstacle: None,
            build: None,
            guesses: Vec::new(),
            program: None,
            programs: Vec::new(),
            cases: Vec::new(),
            confirmed: Vec::new(),
        }
    }
}
