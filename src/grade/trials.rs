//! Builds and runs throwaway copies of a program, one step at a time, so that a worker may ask.
//!
//! A trial takes shortcuts, and never decides a score. What it finds is confirmed by a grading.

use super::{
    grader::Grader,
    harnessed::{Fitted, fit_one},
    judged::Judged,
    misfits::judge_misfit,
    pace::Pace,
    task::Task,
};
use crate::assignment::{Case, Credit, Suite};
use crate::build::{Built, Fit, Profile, Program};
use crate::language::{Piece, edits::EDIT_VARIABLE};
use crate::model::{BuildReport, Error, Result, Verdict};
use crate::project::{Form, Project};
use crate::sandbox::remove_tree;
use std::{borrow::Cow, collections::HashMap, sync::Arc, time::Duration};

pub struct Trials<'a> {
    pub grader: &'a Grader<'a>,
    /// The cases and unit tests. More may be added.
    pub tasks: Vec<Task<'a>>,
    /// Each with the `program` of its cases.
    pieces: Vec<(&'a Option<String>, Piece)>,
}

/// What one copy was built into. Its folders go with the last clone.
#[derive(Clone)]
pub struct Programs {
    built: Arc<BuiltPrograms>,
    /// Which of the edits that it can hold is in force.
    pub(super) choice: Choice,
}

#[derive(Clone, Copy)]
pub(super) enum Choice {
    AsBuilt,
    Switched(usize),
    /// Its source was replaced where it lies.
    Rewritten(usize),
}

/// By the name of each call or test file, or by `None` for a whole program. An error is the
/// judgement of a piece that could not be built.
struct BuiltPrograms(HashMap<Option<String>, Result<Arc<Program>, Box<Judged>>>);

impl Drop for BuiltPrograms {
    fn drop(&mut self) {
        for folder in self.0.values().flatten().flat_map(|it| &it.home.folders) {
            remove_tree(folder).ok();
        }
    }
}

impl Programs {
    pub fn all(&self) -> impl Iterator<Item = &Program> {
        self.built.0.values().flatten().map(|it| &**it)
    }

    pub(super) fn choosing(&self, choice: Choice) -> Self {
        Self { built: self.built.clone(), choice }
    }

    fn of(&self, case: &Case) -> Result<Cow<'_, Program>, Box<Judged>> {
        let built = self.built.0.get(&case.piece.as_ref().map(|it| it.name.clone()));
        let none = || Box::new(Judged::without_run(Verdict::Skipped, None));
        let program = built.ok_or_else(none)?.as_ref().map_err(Clone::clone)?;
        Ok(match self.choice {
            Choice::AsBuilt => Cow::Borrowed(program),
            Choice::Switched(it) => {
                Cow::Owned(program.with_variable(EDIT_VARIABLE, &it.to_string()))
            }
            Choice::Rewritten(it) => Cow::Owned(program.with_identity_for(&it.to_le_bytes())),
        })
    }
}

/// The programs, or the report of a build that failed.
pub type Tried = Result<Programs, Box<BuildReport>>;

impl<'a> Trials<'a> {
    /// `suite` has only cases and unit tests, and `grader` must record no runs.
    pub fn new(grader: &'a Grader<'a>, suite: &'a Suite) -> Result<Self> {
        let mut pieces: Vec<(_, Piece)> = Vec::new();
        for case in &suite.cases {
            if case.piece.as_ref().map(|it| &it.name) != pieces.last().map(|it| &it.1.name) {
                let piece = grader.staff.functions.piece_of(case);
                pieces.extend(piece.map(|it| (&case.rules.program, it)));
            }
        }
        Ok(Self { grader, tasks: grader.preparation.tasks(suite)?, pieces })
    }

    /// The indices of the tasks that run the same program as the task `like`.
    pub fn same_part(&self, like: usize) -> impl Iterator<Item = usize> {
        let part = self.tasks[like].case.part();
        (0..self.tasks.len()).filter(move |&it| self.tasks[it].case.part() == part)
    }

    /// The ordinary build, for the part of the task `like`.
    pub fn build(&self, project: &Project, like: usize) -> Result<Tried> {
        let (builder, mut built) = (&self.grader.builder, HashMap::new());
        match self.tasks[like].case.part() {
            (_, false) => {
                for build in builder.schedule(&[project], Profile::Ordinary) {
                    match builder.build_scheduled(&build)? {
                        Built::Ready(program) => built.insert(None, Ok(program)),
                        Built::Failed(failure) => return Ok(Err(failure.report)),
                        Built::NoProgram(..) => return Ok(Err(Box::default())),
                    };
                }
            }
            (program, true) => {
                let own = self.pieces.iter().filter(|it| it.0 == program);
                let pieces: Vec<_> = own.map(|it| it.1.clone()).collect();
                let fits = match fit_one(builder, project, &pieces, None)? {
                    Fitted::Pieces(fits) => fits,
                    Fitted::Failed(failure) => return Ok(Err(failure.report)),
                };
                for (piece, fit) in pieces.iter().zip(fits) {
                    let program = match fit {
                        Fit::Ready(program) => Ok(program),
                        Fit::Misfit(it) => Err(Box::new(judge_misfit(&it, project, piece))),
                    };
                    built.insert(Some(piece.name.clone()), program);
                }
            }
        }
        Ok(Ok(Programs { built: Arc::new(BuiltPrograms(built)), choice: Choice::AsBuilt }))
    }

    /// Like [`Self::build`], with more compiler `flags`, and outside the cache.
    pub fn build_copy(&self, mut copy: Project, like: usize, flags: &str) -> Result<Tried> {
        if let Form::Source(source) = &mut copy.form {
            source.code.is_throwaway = true;
            source.code.flags.extend(flags.split_whitespace().map(str::to_owned));
        }
        // An edit may break a build in a way that looks like the assignment's fault.
        match self.build(&copy, like) {
            Err(Error::Fault(_) | Error::Invalid(_)) => Ok(Err(Box::default())),
            tried => tried,
        }
    }

    /// The run is stopped at the CPU time `most`, or at the case's own limit.
    pub fn run(&self, programs: &Programs, task: usize, most: Duration) -> Result<Judged> {
        let task = &self.tasks[task];
        let program = match programs.of(task.case) {
            Ok(program) => program,
            Err(unbuilt) => return Ok(*unbuilt),
        };
        let fault = |cause| Judged::without_run(Verdict::GraderFault, cause);
        match self.grader.judge.judge_some(Pace::Trial(most), &program, &[task]) {
            Ok(mut judged) => Ok(judged.pop().flatten().unwrap_or_else(|| fault(None))),
            Err(Error::Fault(cause)) => Ok(fault(Some(cause))),
            Err(error) => Err(error),
        }
    }

    /// Like [`Self::run`], for all that it writes to standard error.
    pub fn stderr_of(&self, programs: &Programs, task: usize, most: Duration) -> Result<Vec<u8>> {
        let task = &self.tasks[task];
        let Ok(program) = programs.of(task.case) else { return Ok(Vec::new()) };
        match self.grader.judge.stderr_of(Pace::Trial(most), &program, task) {
            Err(Error::Fault(_)) => Ok(Vec::new()),
            stderr => Ok(stderr?.unwrap_or_default()),
        }
    }
}

pub fn has_passed(judged: &Judged) -> bool {
    judged.verdict == Verdict::Passed
        && !matches!(judged.credit, Credit::Share(_) | Credit::Nothing)
}

/// The time of a run for [`patience`], which a program that sleeps needs too.
pub fn time_taken(cpu: Duration, wall: Duration) -> Duration {
    cpu.max(wall / 3)
}

/// When to stop an edited copy, where the program itself took `cpu`, and `quickest` on any case.
/// The work may take ten times as long, since the copy is not optimised; the start does not.
pub fn patience(cpu: Duration, quickest: Duration) -> Duration {
    (quickest * 3 + cpu.saturating_sub(quickest) * 10).max(Duration::from_millis(20))
}
