//! A pause that keeps a console's window open after the answer.

use super::failed_run::{FailedRun, SEARCHED_BYTES};
use crate::compare::matches;
use crate::language::{Cause, Deed};
use crate::model::{Ending, Hint, HintKind, Location};

fn is_right(failed: &FailedRun, output: &[u8]) -> bool {
    failed.expected.is_some_and(|it| !it.is_empty() && matches(failed.comparison, it, output))
}

/// The output before its last line, and that line.
fn split_last_line<'a>(failed: &'a FailedRun) -> (&'a [u8], &'a [u8]) {
    let output = failed.run.stdout.trim_ascii_end();
    output.split_at(output.iter().rposition(|&it| it == b'\n').map_or(0, |at| at + 1))
}

/// The output before a last line that asks for a key, and that is not expected.
fn before_pause_prompt<'a>(failed: &'a FailedRun) -> Option<&'a [u8]> {
    let (before, line) = split_last_line(failed);
    let (start, end) = find_prompt(line)?;
    let is_expected =
        failed.expected.is_some_and(|it| memchr::memmem::find(it, &line[start..end]).is_some());
    (!is_expected).then(|| &failed.run.stdout[..before.len() + start])
}

pub fn pause_prompt(failed: &FailedRun) -> Option<Hint> {
    let is_only_fault =
        failed.run.ending == Ending::Exited(0) && is_right(failed, before_pause_prompt(failed)?);
    let text = "Your output is right, but then the program asks for a key before it ends. \
                    Remove that message and the pause.";
    is_only_fault.then(|| Hint::new(HintKind::FinalPause, text))
}

pub fn read_after_answer(failed: &FailedRun, crashed_at: Option<&Location>) -> Option<Hint> {
    let discards =
        failed.signs().any(|it| Some(&it.location) == crashed_at && it.deed == Deed::Discards);
    let ((before, last_line), before_prompt) =
        (split_last_line(failed), before_pause_prompt(failed));
    let has_answered = [&failed.run.stdout, before]
        .into_iter()
        .chain(before_prompt)
        .any(|it| is_right(failed, it));
    let last_line = String::from_utf8_lossy(last_line).to_lowercase();
    let says_so = before_prompt.is_some()
        && ["exit", "quit", "close"].iter().any(|it| last_line.contains(it));
    let words = "waits for Enter after the answer, when the input has ended; remove that pause \
                     and any message for it";
    let is_pause = has_answered && (discards || before_prompt.is_some()) || discards && says_so;
    is_pause.then(|| Cause::new(HintKind::FinalPause, words).at(crashed_at))
}

/// Where "Press Enter" or the like stands in a line.
fn find_prompt(line: &[u8]) -> Option<(usize, usize)> {
    let lower = line.get(..line.len().min(SEARCHED_BYTES))?.to_ascii_lowercase();
    let find = |word: &str| memchr::memmem::rfind(&lower, word.as_bytes());
    let start = find("please press ").or(find("press ")).or(find("hit "))?;
    let key =
        ["enter", "key", "return"].into_iter().find_map(|it| find(it).filter(|&at| at > start))?;
    Some((start, key + "key".len()))
}
