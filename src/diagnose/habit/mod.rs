//! Names the habit behind a failed run. The source only says what a program may do, so each hint
//! also needs something that the run did.

mod failed_run;
mod files;
mod pause;
mod reading;

use crate::language::Mishap;
use crate::model::{Hint, HintKind, Verdict};
pub use failed_run::FailedRun;
use files::{file_for_stream, missing_file, redirection, unopened_file};
use pause::{pause_prompt, read_after_answer};
use reading::{missed_flush, read_too_much, second_reader, second_sure_reader, stuck_loop};

pub fn habit_hint(failed: &FailedRun) -> Option<Hint> {
    let crashed_at = failed.crash.and_then(|it| it.location.as_ref());
    let stderr = String::from_utf8_lossy(&failed.run.stderr);
    match failed.crash.and_then(|_| failed.program.clues.habits.mishap(&stderr)) {
        Some(Mishap::Known(cause)) => Some(cause.at(crashed_at)),
        Some(Mishap::NoFile(path)) => {
            redirection(failed).or_else(|| Some(missing_file(failed, &path).at(crashed_at)))
        }
        Some(Mishap::EndOfInput) => read_after_answer(failed, crashed_at)
            .or_else(|| redirection(failed))
            .or_else(|| second_reader(failed))
            .or_else(|| read_too_much(failed, crashed_at)),
        None => {
            pause_prompt(failed).or_else(|| is_unexplained(failed).then(|| by_signs(failed))?)
        }
    }
}

/// A hint that mends the output, or that names the exit code, already is the whole cause.
fn is_unexplained(failed: &FailedRun) -> bool {
    use HintKind::{Computing, Crash, MissingLines, NoOutput, StopsEarly};
    matches!(
        failed.usual_hint,
        None | Some(NoOutput | StopsEarly | MissingLines | Crash | Computing)
    )
}

fn by_signs(failed: &FailedRun) -> Option<Hint> {
    let may_be_misread = failed.verdict == Verdict::WrongAnswer && failed.crash.is_none();
    let misreading = || second_sure_reader(failed).or_else(|| missed_flush(failed));
    redirection(failed)
        .or_else(|| file_for_stream(failed))
        .or_else(|| unopened_file(failed))
        .or_else(|| stuck_loop(failed))
        .or_else(|| may_be_misread.then(misreading)?)
}
