//! Asks checkers whether an output is right.

use super::{
    judge_program::JudgeProgram, protocol::Ruling, runner::Runner, shortfall::last_words,
    task::Task,
};
use crate::assignment::{Credit, Protocol};
use crate::build::Program;
use crate::model::{Limits, Result, Verdict};
use crate::sandbox::{Attempt, Settled};
use std::time::Duration;

/// What is put before the checkers.
#[derive(Clone, Copy)]
pub struct Answer<'a> {
    pub task: &'a Task<'a>,
    pub output: &'a [u8],
    /// `None` where no program printed it. Such a ruling is not recorded.
    pub program: Option<&'a Program>,
}

pub fn ask_all(runner: &Runner, checkers: &[JudgeProgram], answer: Answer) -> Result<Ruling> {
    ask_within(runner.staff_limits(), runner, checkers, answer)
}

/// Whether they give full marks to an output that answers nothing.
pub fn accept_nonsense(runner: &Runner, checkers: &[JudgeProgram], task: &Task) -> Result<bool> {
    // Nonsense may hang a checker, and nobody's grade waits for this.
    let limits = Limits { cpu: Duration::from_secs(1), ..runner.staff_limits() };
    let nonsense =
        Answer { task, output: b"casemark tries the checker with this line\n", program: None };
    Ok(ask_within(limits, runner, checkers, nonsense)?.credit() == Credit::Full)
}

/// The first objection, or else the acceptance that carries a score.
fn ask_within(
    limits: Limits,
    runner: &Runner,
    checkers: &[JudgeProgram],
    answer: Answer,
) -> Result<Ruling> {
    let named = &answer.task.case.checker_name;
    let chosen = checkers.iter().find(|it| named.is_some() && it.name == *named);
    let mut accepted = Ruling::plain(Verdict::Passed, String::new());
    for checker in chosen.map_or(checkers, std::slice::from_ref) {
        let ruling = recall_or_ask(limits, runner, checker, answer)?;
        if ruling.verdict != Verdict::Passed {
            return Ok(ruling);
        } else if ruling.score.is_some() {
            accepted = ruling;
        }
    }
    Ok(accepted)
}

fn recall_or_ask(
    limits: Limits,
    runner: &Runner,
    checker: &JudgeProgram,
    answer: Answer,
) -> Result<Ruling> {
    let Answer { task, output, program: Some(program) } = answer else {
        return Ok(ask(limits, runner, checker, answer)?.value);
    };
    let key = runner.records.key(&checker.program, task, &limits)?.and_answer(task)?;
    let key = checker.extend_key(key, task, program)?.and(|| Ok(output))?;
    if let Some(ruling) = runner.records.recall(key) {
        return Ok(ruling);
    }
    let Settled { value: ruling, is_certain } = ask(limits, runner, checker, answer)?;
    if is_certain && ruling.verdict != Verdict::GraderFault {
        runner.records.record(key, &ruling);
    }
    Ok(ruling)
}

fn ask(
    limits: Limits,
    runner: &Runner,
    checker: &JudgeProgram,
    answer: Answer,
) -> Result<Settled<Ruling>> {
    // The machine's trouble could turn a ruling either way, so an acceptance is doubted too.
    runner.sandbox.settle(|attempt| ask_once(attempt, limits, runner, checker, answer), |_| false)
}

fn ask_once(
    attempt: &Attempt,
    limits: Limits,
    runner: &Runner,
    checker: &JudgeProgram,
    answer: Answer,
) -> Result<Ruling> {
    let Answer { task, output, program } = answer;
    let as_file = checker.protocol == Protocol::Testlib;
    let (command, folder) =
        checker.prepare(runner, task, program, if as_file { output } else { b"" }, limits)?;
    let run = attempt.run(&command, if as_file { b"" } else { output })?;
    let mut ruling = checker.ruling(&run, &limits, &folder);
    // Home-made checkers often just print their reason.
    if ruling.message.is_none() && ruling.staff_message.is_none() {
        ruling.staff_message = last_words(&run.stderr).or_else(|| last_words(&run.stdout));
    }
    Ok(ruling)
}
