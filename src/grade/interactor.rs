//! Runs a program in talk with an interactor, and decides whether a delay was the interactor's.

use super::{
    judge_program::JudgeProgram,
    protocol::Ruling,
    records::Key,
    runner::Runner,
    shortfall::{shortfall, size},
    task::Task,
};
use crate::assignment::{Credit, Protocol};
use crate::build::Program;
use crate::model::{Ending, Exchange, Limits, Result, Run, Speaker, Stop, Text, Verdict};
use crate::sandbox::{Attempt, Dialogue, Settled};
use crate::store::{Record, Row};
use serde::{Deserialize, Serialize};
use std::time::Duration;

/// An interactor that was waiting for the program ends well within this once the program has.
const LAST_WORDS: Duration = Duration::from_secs(2);
/// Enough to tell that there is a log.
const UNJUDGED_LOG_BYTES: u64 = 200;

pub struct Interaction {
    /// The student's.
    pub run: Run,
    pub talk: Talk,
}

#[derive(Serialize, Deserialize)]
pub struct Talk {
    #[serde(rename = "ruling")]
    pub ruling: Ruling,
    #[serde(rename = "judge_ended_first")]
    pub judge_ended_first: bool,
    #[serde(rename = "transcript")]
    pub transcript: Vec<Exchange>,
    /// What a testlib interactor wrote. Of a log that no checker judges, only the start.
    #[serde(rename = "log", default)]
    pub log: Text,
}

/// The interactor took the program's output, so the talk has that place in the row.
impl Record for Interaction {
    fn to_row(&self) -> Row<'_> {
        Row {
            output: serde_json::to_vec(&self.talk).unwrap_or_default().into(),
            ..self.run.to_row()
        }
    }

    fn from_row(mut row: Row) -> Option<Self> {
        let talk = serde_json::from_slice(&std::mem::take(&mut row.output)).ok()?;
        Some(Self { run: Run::from_row(row)?, talk })
    }
}

/// The recorded interaction of the run with this `key`, or else a new one.
pub fn interact(
    runner: &Runner,
    interactor: &JudgeProgram,
    program: &Program,
    task: &Task,
    limits: Limits,
    key: Key,
) -> Result<Interaction> {
    let key = key.and_answer(task)?.and(|| Ok(*interactor.program.identity.as_bytes()))?;
    let mut key = interactor.extend_key(key, task, program)?;
    let is_log_judged = !runner.assignment.judge.checkers().is_empty();
    if is_log_judged {
        key = key.and(|| Ok("whole log"))?;
    }
    if let Some(recorded) = runner.records.recall(key) {
        return Ok(recorded);
    }
    // A log that the machine cut short would fail only later, at the checker.
    let passes = |it: &Interaction| {
        it.talk.ruling.credit() == Credit::Full
            && !is_log_judged
            && shortfall(&it.run, &limits, task.case.exit_code, false).is_none()
    };
    let Settled { value: interaction, is_certain } = runner.sandbox.settle(
        |attempt| interact_once(attempt, runner, interactor, program, task, limits),
        passes,
    )?;
    if is_certain && interaction.talk.ruling.verdict != Verdict::GraderFault {
        runner.records.record(key, &interaction);
    }
    Ok(interaction)
}

fn interact_once(
    attempt: &Attempt,
    runner: &Runner,
    interactor: &JudgeProgram,
    program: &Program,
    task: &Task,
    limits: Limits,
) -> Result<Interaction> {
    let is_log_judged = !runner.assignment.judge.checkers().is_empty();
    let mut judge_limits = runner.staff_limits();
    // Its wall-clock limit must outlast the student's.
    judge_limits.cpu = judge_limits.cpu.max(limits.cpu * 2);
    let (judge, folder) = interactor.prepare(runner, task, Some(program), b"", judge_limits)?;
    let student = runner.commands.of_case(program, task.case, &[], limits)?;
    let dialogue = attempt.converse(&student, &judge, &|end| interactor.accepts(end))?;
    let mut ruling = interactor.ruling(&dialogue.judge, &judge_limits, &folder);
    if ruling.verdict != Verdict::GraderFault
        && let Some(cause) = judges_delay(&dialogue, &limits)
    {
        ruling = Ruling::fault(cause.into());
    }
    let log = match interactor.protocol {
        Protocol::Testlib if ruling.credit() != Credit::Nothing => folder.log(if is_log_judged {
            judge_limits.output_bytes + 1
        } else {
            UNJUDGED_LOG_BYTES
        }),
        _ => Vec::new(),
    };
    let ended_by_itself = matches!(dialogue.student.ending, Ending::Exited(_));
    if ended_by_itself && log.len() as u64 > judge_limits.output_bytes {
        let most = size(judge_limits.output_bytes);
        ruling = Ruling::fault(format!("the interactor wrote a log of more than {most}"));
    }
    let Dialogue { student: mut run, judge_ended_first, transcript, .. } = dialogue;
    runner.warn_of_timing(&run);
    run.stderr = program.names.tidy(&run.stderr);
    Ok(Interaction { run, talk: Talk { ruling, judge_ended_first, transcript, log: Text(log) } })
}

/// Why a program that ran out of time while waiting was kept waiting by the interactor.
fn judges_delay(dialogue: &Dialogue, limits: &Limits) -> Option<&'static str> {
    let waited = dialogue.student.ending == Ending::Stopped(Stop::Wall)
        && dialogue.student.cpu <= limits.cpu
        && !dialogue.judge_ended_first
        && !limits.are_short();
    let owed_a_reply = !dialogue.student_mid_line
        && dialogue.transcript.last().is_none_or(|last| last.from == Speaker::Student);
    if waited && dialogue.judge.cpu > limits.wall() / 2 {
        Some("the interactor was so slow that the program ran out of time waiting for it")
    } else if waited && owed_a_reply && dialogue.judge_spoke_late {
        Some("the interactor's output arrived only when it ended; it must flush after each line")
    } else if waited && owed_a_reply && dialogue.judge.wall > dialogue.student.wall + LAST_WORDS {
        Some("the interactor stalled: it was neither reading nor answering")
    } else {
        None
    }
}
