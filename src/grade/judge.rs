//! Runs one program on one case and says what that was worth.

use super::{Grader, Task, checker::Ruling, memory::Key, outcome};
use crate::assignment::Credit;
use crate::compare;
use crate::model::{Ending, Excerpt, Failure, Hint, Limits, MIB, Result, Run, Stop, Verdict};
use crate::program::Program;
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
    pub failure: Option<Failure>,
}

/// Whether other runs may be going on, which can slow this one.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Company {
    Shared,
    Alone,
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
            failure,
        }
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

impl Grader<'_> {
    /// A time-out here may be the fault of a busy machine: judge it again alone before it counts.
    pub fn judge(&self, program: &Program, task: &Task) -> Result<Judged> {
        self.judge_in(Company::Shared, program, task)
    }

    pub(super) fn judge_in(
        &self,
        company: Company,
        program: &Program,
        task: &Task,
    ) -> Result<Judged> {
        let limits = self.limits_for(program, task);
        let mut key = self.memory.key(program, task, &limits)?;
        if company == Company::Alone {
            key = key.and(|| Ok("alone"))?;
        }
        if let Some(interactor) = &self.interactor {
            return self.judge_dialogue(interactor, program, task, limits, key);
        }
        let (run, as_expected) = self.observe(program, task, limits, key)?;
        if let Some(judged) = self.fell_short(program, task, &run, &limits) {
            return Ok(judged);
        }
        if !self.checkers.is_empty() {
            return Ok(Judged::ruled(&run, self.consult_checkers(task, &run.stdout)?));
        }
        if as_expected {
            return Ok(Judged::of(&run, Verdict::Passed, None));
        }
        let (expected, rule) = (task.expected()?, &task.case.comparison);
        let Some(mismatch) = compare::mismatch(rule, &expected, &run.stdout) else {
            return Ok(Judged::of(&run, Verdict::Passed, None));
        };
        let base = evidence(&run, mismatch.reason());
        let failure = Failure { mismatch: Some(mismatch), stdout: None, ..base };
        // A thread that dies leaves the exit code 0.
        let lost_a_thread = memchr::memmem::find(&run.stderr, b"Exception in thread").is_some();
        let hint = match lost_a_thread.then(|| program.explain(&run.stderr)).flatten() {
            None => compare::hint(rule, &expected, &run.stdout, &run.stderr, &task.input()?),
            crash => crash,
        };
        Ok(Judged { hint, ..Judged::of(&run, Verdict::WrongAnswer, Some(failure)) })
    }

    pub(super) fn limits_for(&self, program: &Program, task: &Task) -> Limits {
        let mut limits = self.limits;
        limits.cpu = limits.cpu.mul_f64(program.time_factor());
        if program.is_sanitized() {
            // The checks take time and memory that are not the program's.
            limits.cpu *= 5;
            limits.memory_bytes = limits.memory_bytes * 3 + 256 * MIB;
        }
        if !self.assignment.output_limit_stated {
            // Room for the right answer with CRLF and blanks at its line ends.
            limits.output_bytes = limits.output_bytes.max(task.expected_bytes * 2 + MIB);
        }
        limits
    }

    /// The run, and whether it printed the very bytes of a large expected output.
    fn observe(
        &self,
        program: &Program,
        task: &Task,
        limits: Limits,
        key: Key,
    ) -> Result<(Run, bool)> {
        if let Some(run) = self.memory.recall(key) {
            return Ok((run, false));
        }
        let forecast = task.forecast()?.filter(|_| self.checkers.is_empty());
        // Such a run is recorded without its output, so only for this expected output.
        let matched_key = forecast.as_ref().map(|_| key.and_answer(task)).transpose()?;
        if let Some(run) = matched_key.and_then(|key| self.memory.recall(key)) {
            return Ok((run, true));
        }
        let command = self.command(program, &task.case.args, Some(task.case), limits)?;
        let (mut run, matched) =
            self.sandbox.run_against(&command, &task.input()?, forecast.as_ref())?;
        if !run.stderr.is_empty() {
            run.stderr = program.tidy(&run.stderr);
        }
        self.memory.record(matched_key.filter(|_| matched).unwrap_or(key), &run);
        Ok((run, matched))
    }

    /// The judgement of a run that failed whatever it printed.
    pub(super) fn fell_short(
        &self,
        program: &Program,
        task: &Task,
        run: &Run,
        limits: &Limits,
    ) -> Option<Judged> {
        let out_of_memory =
            run.ending != Ending::Exited(0) && program.ran_out_of_memory(&run.stderr);
        let (verdict, reason) =
            outcome::shortfall(run, limits, task.case.exit_code, out_of_memory)?;
        let hint = program
            .explain(&run.stderr)
            .or_else(|| self.advice(verdict, program, task, run, limits));
        Some(Judged { hint, ..Judged::of(run, verdict, Some(evidence(run, reason))) })
    }

    fn advice(
        &self,
        verdict: Verdict,
        program: &Program,
        task: &Task,
        run: &Run,
        limits: &Limits,
    ) -> Option<Hint> {
        let is_right = || {
            self.interactor.is_none()
                && task.expected_bytes <= MIB
                && task.expected().is_ok_and(|expected| {
                    !expected.is_empty()
                        && compare::matches(&task.case.comparison, &expected, &run.stdout)
                })
        };
        let (kind, text) = match (verdict, run.ending) {
            (Verdict::TimeLimit, Ending::Stopped(Stop::Wall)) if run.cpu <= limits.cpu => (
                "waiting",
                "Your program was waiting, not computing. Remove any sleep or pause, and look for \
                 threads or processes that wait for each other.",
            ),
            (Verdict::TimeLimit, Ending::Stopped(_)) if is_right() => (
                "computing",
                "Your output is right, but the program went on computing. Make it stop at the end \
                 of the input.",
            ),
            (Verdict::TimeLimit, _) => (
                "computing",
                "Your program was computing when time ran out. Look for a loop that never ends on \
                 this input, or a method that is too slow for it.",
            ),
            (Verdict::MemoryLimit, _) if outcome::overflowed_stack(run, limits) => (
                "stack_overflow",
                "Function calls filled the memory. Look for a recursion that never reaches its \
                 base case.",
            ),
            (Verdict::Crashed, Ending::Exited(_)) if run.stderr.is_empty() && is_right() => (
                "exit_code",
                if program.is_native() {
                    "Your output is right, but the program must end with exit code 0: declare \
                     `int main` and `return 0`."
                } else {
                    "Your output is right, but the program must end with exit code 0."
                },
            ),
            _ => return None,
        };
        Some(Hint { kind: kind.into(), text: text.into() })
    }
}

fn evidence(run: &Run, reason: String) -> Failure {
    Failure {
        reason,
        stdout: (!run.stdout.is_empty()).then(|| Excerpt::head(&run.stdout, STDOUT_SHOWN)),
        stderr: (!run.stderr.is_empty()).then(|| Excerpt::tail(&run.stderr, STDERR_SHOWN)),
        ..Failure::default()
    }
}
