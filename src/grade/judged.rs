//! What one run of one case was worth.

use super::protocol::Ruling;
use crate::assignment::Credit;
use crate::build::Program;
use crate::diagnose::memory_hint;
use crate::language::Crash;
use crate::model::{Ending, Excerpt, Failure, Hint, Run, Verdict};
use std::time::Duration;

const STDOUT_SHOWN: usize = 400;
const STDERR_SHOWN: usize = 1000;

#[derive(Debug, Clone)]
pub struct Judged {
    pub verdict: Verdict,
    pub credit: Credit,
    /// `None` where nothing ran.
    pub ending: Option<Ending>,
    pub cpu: Duration,
    pub wall: Duration,
    pub memory_kib: u64,
    pub hint: Option<Hint>,
    /// What `hint` puts into words, if the program crashed and said where.
    pub crash: Option<Crash>,
    pub failure: Option<Failure>,
}

impl Judged {
    pub(super) fn without_run(verdict: Verdict, reason: Option<String>) -> Self {
        Self {
            verdict,
            credit: Credit::Nothing,
            ending: None,
            cpu: Duration::ZERO,
            wall: Duration::ZERO,
            memory_kib: 0,
            hint: None,
            crash: None,
            failure: reason.map(|reason| Failure { reason, ..Failure::default() }),
        }
    }

    pub(super) fn of(run: &Run, verdict: Verdict, failure: Option<Failure>) -> Self {
        Self {
            verdict,
            credit: if verdict == Verdict::Passed { Credit::Full } else { Credit::Nothing },
            ending: Some(run.ending),
            cpu: run.cpu,
            wall: run.wall,
            memory_kib: run.memory_kib,
            hint: None,
            crash: None,
            failure,
        }
    }

    /// For a run in which valgrind found a leak or a memory error, whatever else it did.
    pub(super) fn by_valgrind(program: &Program, run: &Run) -> Option<Self> {
        let (hint, reason) = memory_hint(program, &run.stderr)?;
        let failure = Failure { reason, ..Failure::default() };
        Some(Self { hint: Some(hint), ..Self::of(run, Verdict::Crashed, Some(failure)) })
    }

    pub(super) fn ruled(run: &Run, ruling: Ruling) -> Self {
        let credit = ruling.credit();
        let Ruling { verdict, reason, message, staff_message, .. } = ruling;
        let failure = (credit != Credit::Full || verdict != Verdict::Passed).then(|| Failure {
            message,
            staff_message,
            ..evidence(run, reason)
        });
        Self { credit, ..Self::of(run, verdict, failure) }
    }
}

pub fn evidence(run: &Run, reason: String) -> Failure {
    Failure {
        reason,
        stdout: (!run.stdout.is_empty()).then(|| Excerpt::head(&run.stdout, STDOUT_SHOWN)),
        stderr: (!run.stderr.is_empty()).then(|| Excerpt::tail(&run.stderr, STDERR_SHOWN)),
        ..Failure::default()
    }
}
