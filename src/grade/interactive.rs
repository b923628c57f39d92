//! Judges a run that talks with an interactor, and decides whose fault a failure is.

use super::{
    Grader, Judged, Task,
    checker::{Examiner, Ruling},
    memory::Key,
};
use crate::model::{Ending, Exchange, Hint, Limits, Result, Run, Speaker, Stop, Verdict};
use crate::program::Program;
use crate::sandbox::Dialogue;
use serde::{Deserialize, Serialize};
use std::time::Duration;

/// An interactor that was waiting for the program ends well within this once the program has.
const LAST_WORDS: Duration = Duration::from_secs(2);

/// Recorded in place of the student's output.
#[derive(Serialize, Deserialize)]
struct Talk {
    ruling: Ruling,
    judge_ended_first: bool,
    transcript: Vec<Exchange>,
}

impl Grader<'_> {
    pub(super) fn judge_dialogue(
        &self,
        interactor: &Examiner,
        program: &Program,
        task: &Task,
        limits: Limits,
        key: Key,
    ) -> Result<Judged> {
        let key = key.and_answer(task)?.and(|| Ok(*interactor.program.identity().as_bytes()))?;
        let key = key.and(|| Ok(interactor.manner(task)))?;
        let recalled = self.memory.recall(key).and_then(|mut run| {
            Some((serde_json::from_slice(&std::mem::take(&mut run.stdout)).ok()?, run))
        });
        let (talk, run): (Talk, Run) = match recalled {
            Some(recalled) => recalled,
            None => self.converse(interactor, program, task, limits, key)?,
        };
        // A rejection that came first explains whatever the program did afterwards.
        let is_decided = talk.ruling.verdict == Verdict::GraderFault
            || run.ending == Ending::Stopped(Stop::Cancelled)
            || (talk.judge_ended_first
                && talk.ruling.credit() == crate::assignment::Credit::Nothing);
        let own_failure = self.fell_short(program, task, &run, &limits).filter(|_| !is_decided);
        let mut judged = own_failure.unwrap_or_else(|| Judged::ruled(&run, talk.ruling));
        if judged.hint.as_ref().is_some_and(|hint| hint.kind == "waiting")
            && !talk.judge_ended_first
        {
            let text = "Your program and the judge were waiting for each other. End each line \
                        with a newline and flush the output before you read the reply.";
            judged.hint = Some(Hint { kind: "waiting".into(), text: text.into() });
        }
        if let Some(failure) = &mut judged.failure {
            failure.transcript = talk.transcript;
        }
        Ok(judged)
    }

    fn converse(
        &self,
        interactor: &Examiner,
        program: &Program,
        task: &Task,
        limits: Limits,
        key: Key,
    ) -> Result<(Talk, Run)> {
        let mut judge_limits = self.staff_limits();
        // Its wall-clock limit must outlast the student's.
        judge_limits.cpu = judge_limits.cpu.max(limits.cpu * 2);
        let (judge, desk) = self.summon(interactor, task, b"", judge_limits)?;
        let student = self.command(program, &task.case.args, Some(task.case), limits)?;
        let dialogue = self.sandbox.converse(&student, &judge, &|end| interactor.accepts(end))?;
        let mut ruling = interactor.ruling(&dialogue.judge, &judge_limits, &desk);
        if ruling.verdict != Verdict::GraderFault
            && let Some(cause) = judges_delay(&dialogue, &limits)
        {
            ruling = Ruling::fault(cause.into());
        }
        let Dialogue { student: mut run, judge_ended_first, transcript, .. } = dialogue;
        run.stderr = program.tidy(&run.stderr);
        let talk = Talk { ruling, judge_ended_first, transcript };
        if talk.ruling.verdict != Verdict::GraderFault {
            let stdout = serde_json::to_vec(&talk).unwrap_or_default();
            self.memory.record(key, &Run { stdout, ..run.clone() });
        }
        Ok((talk, run))
    }
}

/// Why a program that ran out of time while waiting was kept waiting by the interactor.
fn judges_delay(dialogue: &Dialogue, limits: &Limits) -> Option<&'static str> {
    let waited = dialogue.student.ending == Ending::Stopped(Stop::Wall)
        && dialogue.student.cpu <= limits.cpu
        && !dialogue.judge_ended_first;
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
