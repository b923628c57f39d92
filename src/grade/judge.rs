//! Says what one program's run of one case was worth.

use super::{
    checker,
    interactor::{Interaction, interact},
    judge_program::JudgeProgram,
    judged::{Judged, evidence},
    records::Key,
    runner::{Observed, Runner},
    shortfall::shortfall,
    staff::Staff,
    task::Task,
};
use crate::assignment::{Checker, Credit, Judge};
use crate::build::Program;
use crate::model::{Ending, Failure, HintKind, Limits, MIB, Result, Run, Stop, Verdict};
use crate::{compare, diagnose};
use std::sync::Arc;

/// Whether other runs may be going on, which can slow this one.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Load {
    Shared,
    Alone,
}

pub struct CaseJudge<'a> {
    runner: Arc<Runner<'a>>,
    method: Method,
}

enum Method {
    Compare,
    Checkers(Vec<JudgeProgram>),
    Interactor(JudgeProgram),
}

impl<'a> CaseJudge<'a> {
    /// Builds the checkers or the interactor.
    pub fn new(runner: Arc<Runner<'a>>, staff: &Staff) -> Result<Self> {
        let build = |checker: &Checker, role: &'static str| {
            let program = staff.build(&checker.source, role)?;
            Ok(JudgeProgram { program, protocol: checker.protocol, role })
        };
        let method = match &runner.assignment.judge {
            Judge::Compare => Method::Compare,
            Judge::Checkers(all) => {
                Method::Checkers(all.iter().map(|it| build(it, "checker")).collect::<Result<_>>()?)
            }
            Judge::Interactor(it) => Method::Interactor(build(it, "interactor")?),
        };
        Ok(Self { runner, method })
    }

    /// A time-out here may be the fault of a busy machine: judge it again alone before it counts.
    pub fn judge(&self, program: &Program, task: &Task) -> Result<Judged> {
        self.judge_under(Load::Shared, program, task)
    }

    pub(super) fn judge_under(&self, load: Load, program: &Program, task: &Task) -> Result<Judged> {
        let runner = &*self.runner;
        let limits = runner.limits_for(program, task);
        let mut key = runner.records.key(program, task, &limits)?;
        if load == Load::Alone {
            key = key.and(|| Ok("alone"))?;
        }
        let checkers = match &self.method {
            Method::Interactor(it) => {
                return self.judge_interaction(it, program, task, limits, key);
            }
            Method::Checkers(all) => Some(all),
            Method::Compare => None,
        };
        let Observed { run, is_as_expected } =
            runner.observe(program, task, limits, key, checkers.is_some())?;
        if let Some(judged) = self.fell_short(program, task, &run, &limits) {
            return Ok(judged);
        }
        match checkers {
            Some(all) => Ok(Judged::ruled(&run, checker::ask_all(runner, all, task, &run.stdout)?)),
            None if is_as_expected => Ok(Judged::of(&run, Verdict::Passed, None)),
            None => compare_output(program, task, &run),
        }
    }

    fn judge_interaction(
        &self,
        interactor: &JudgeProgram,
        program: &Program,
        task: &Task,
        limits: Limits,
        key: Key,
    ) -> Result<Judged> {
        let Interaction { run, talk } =
            interact(&self.runner, interactor, program, task, limits, key)?;
        // A rejection that came first explains whatever the program did afterwards.
        let is_decided = talk.ruling.verdict == Verdict::GraderFault
            || run.ending == Ending::Stopped(Stop::Cancelled)
            || (talk.judge_ended_first && talk.ruling.credit() == Credit::Nothing);
        let own_failure = self.fell_short(program, task, &run, &limits).filter(|_| !is_decided);
        let mut judged = own_failure.unwrap_or_else(|| Judged::ruled(&run, talk.ruling));
        let was_waiting = judged.hint.as_ref().is_some_and(|hint| hint.kind == HintKind::Waiting);
        if was_waiting && !talk.judge_ended_first {
            judged.hint = Some(diagnose::deadlock_hint());
        }
        if let Some(failure) = &mut judged.failure {
            failure.transcript = talk.transcript;
        }
        Ok(judged)
    }

    /// The judgement of a run that failed whatever it printed.
    fn fell_short(
        &self,
        program: &Program,
        task: &Task,
        run: &Run,
        limits: &Limits,
    ) -> Option<Judged> {
        let out_of_memory =
            run.ending != Ending::Exited(0) && diagnose::ran_out_of_memory(&run.stderr);
        let (verdict, reason) = shortfall(run, limits, task.case.exit_code, out_of_memory)?;
        let is_right = || {
            !matches!(self.method, Method::Interactor(_))
                && task.expected_bytes <= MIB
                && task.expected().is_ok_and(|expected| {
                    !expected.is_empty()
                        && compare::matches(&task.case.comparison, &expected, &run.stdout)
                })
        };
        let crash = diagnose::read_crash(program, &run.stderr);
        let hint = match &crash {
            Some(crash) => Some(diagnose::crash_hint(program, crash)),
            None => diagnose::ending_hint(verdict, program, run, limits, is_right),
        };
        Some(Judged { hint, crash, ..Judged::of(run, verdict, Some(evidence(run, reason))) })
    }
}

fn compare_output(program: &Program, task: &Task, run: &Run) -> Result<Judged> {
    let (expected, rule) = (task.expected()?, &task.case.comparison);
    let Some(mismatch) = compare::mismatch(rule, &expected, &run.stdout) else {
        return Ok(Judged::of(run, Verdict::Passed, None));
    };
    let base = evidence(run, mismatch.reason());
    let failure = Failure { mismatch: Some(mismatch), stdout: None, ..base };
    let lost_a_thread = diagnose::lost_a_thread(&run.stderr);
    let crash = lost_a_thread.then(|| diagnose::read_crash(program, &run.stderr)).flatten();
    let hint = match &crash {
        Some(crash) => Some(diagnose::crash_hint(program, crash)),
        None => diagnose::output_hint(rule, &expected, &run.stdout, &run.stderr, &task.input()?),
    };
    Ok(Judged { hint, crash, ..Judged::of(run, Verdict::WrongAnswer, Some(failure)) })
}
