//! Asks checkers whether an output is right.

use super::{
    judge_program::JudgeProgram, protocol::Ruling, runner::Runner, shortfall::last_words,
    task::Task,
};
use crate::assignment::Protocol;
use crate::model::{Result, Verdict};

/// The first objection, or else the acceptance that carries a score.
pub fn ask_all(
    runner: &Runner,
    checkers: &[JudgeProgram],
    task: &Task,
    output: &[u8],
) -> Result<Ruling> {
    let mut accepted = Ruling::plain(Verdict::Passed, String::new());
    for checker in checkers {
        let ruling = ask(runner, checker, task, output)?;
        if ruling.verdict != Verdict::Passed {
            return Ok(ruling);
        } else if ruling.score.is_some() {
            accepted = ruling;
        }
    }
    Ok(accepted)
}

fn ask(runner: &Runner, checker: &JudgeProgram, task: &Task, output: &[u8]) -> Result<Ruling> {
    let limits = runner.staff_limits();
    let key = runner.records.key(&checker.program, task, &limits)?.and_answer(task)?;
    let key = key.and(|| Ok(checker.arguments_fingerprint(task)))?.and(|| Ok(output))?;
    if let Some(ruling) = runner.records.recall(key) {
        return Ok(ruling);
    }
    let as_file = checker.protocol == Protocol::Testlib;
    let (command, folder) =
        checker.prepare(runner, task, if as_file { output } else { b"" }, limits)?;
    let run = runner.sandbox.run(&command, if as_file { b"" } else { output })?;
    let mut ruling = checker.ruling(&run, &limits, &folder);
    // Home-made checkers often just print their reason.
    if ruling.message.is_none() && ruling.staff_message.is_none() {
        ruling.staff_message = last_words(&run.stderr).or_else(|| last_words(&run.stdout));
    }
    if ruling.verdict != Verdict::GraderFault {
        runner.records.record(key, &ruling);
    }
    Ok(ruling)
}
