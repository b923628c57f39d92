//! Ways of reading that work only while someone types, or only on Windows.

use super::failed_run::{FailedRun, SEARCHED_BYTES};
use crate::language::{Cause, Deed, Sign, Takes};
use crate::model::{Hint, HintKind, Location, Verdict};

/// So much input cannot keep a loop reading until the output limit.
const SMALL_INPUT: usize = 16 << 10;

fn has_several_lines(failed: &FailedRun) -> bool {
    failed.input.trim_ascii().contains(&b'\n')
}

pub fn second_reader(failed: &FailedRun) -> Option<Hint> {
    second_of_readers(failed, |_| true)
}

/// Without a crash to show it, both readers must be certain to run.
pub fn second_sure_reader(failed: &FailedRun) -> Option<Hint> {
    second_of_readers(failed, |it| it.flow.is_sure)
}

fn second_of_readers(failed: &FailedRun, counts: fn(&&Sign) -> bool) -> Option<Hint> {
    let readers = failed.signs().filter(counts).filter_map(|sign| match sign.deed {
        Deed::MakesReader(name) => Some((sign, name)),
        _ => None,
    });
    let readers: Vec<_> = readers.collect();
    let repeated = readers.iter().find(|(sign, _)| sign.flow.repeats);
    let (sign, name) =
        repeated.or(readers.get(1)).filter(|_| has_several_lines(failed) && !failed.is_typed())?;
    let words = format!(
        "makes a second `{name}` for standard input, but the first has already taken the input; \
             make one, and use it everywhere"
    );
    Some(Cause::new(HintKind::SecondReader, words).at(Some(&sign.location)))
}

pub fn read_too_much(failed: &FailedRun, crashed_at: Option<&Location>) -> Option<Hint> {
    let words = "asks for more input than this case types; check when the program should stop \
                 asking, and how much it takes from each line";
    failed.is_typed().then(|| Cause::new(HintKind::ReadsTooMuch, words).at(crashed_at))
}

pub fn missed_flush(failed: &FailedRun) -> Option<Hint> {
    let is_number_read =
        |it: &&Sign| matches!(it.deed, Deed::Reads(Takes::Integers | Takes::Numbers));
    let mut after_number = failed.signs().skip_while(|it| !is_number_read(it));
    let flush = after_number.find(|it| it.deed == Deed::FlushesInput { is_missed: true })?;
    (flush.flow.is_sure && has_several_lines(failed)).then(|| flushes_nothing(flush))
}

/// A loop that fails to read, takes nothing, and tries again.
pub fn stuck_loop(failed: &FailedRun) -> Option<Hint> {
    matches!(failed.verdict, Verdict::OutputLimit | Verdict::TimeLimit).then_some(())?;
    let retried =
        failed.signs().find(|it| it.flow.is_retried && matches!(it.deed, Deed::Reads(_)))?;
    let words = if let Some(word) = word_that_nothing_takes(failed) {
        let is_flush =
            |it: &&Sign| it.flow.is_retried && matches!(it.deed, Deed::FlushesInput { .. });
        if let Some(flush) = failed.signs().find(is_flush) {
            return Some(flushes_nothing(flush));
        }
        format!(
            "keeps failing to read the same input, \"{word}\"; check whether the read worked, and if not, skip that input or stop"
        )
    } else {
        // The one loop reads in each round, and there were more rounds than there is input.
        let is_only_loop = failed.signs().filter(|it| it.deed == Deed::Loops).count() == 1;
        let has_outrun =
            failed.verdict == Verdict::OutputLimit && failed.input.len() <= SMALL_INPUT;
        (is_only_loop && has_outrun && retried.flow.is_sure).then_some(())?;
        "keeps trying to read when no input is left that it can take; stop when a read fails".into()
    };
    Some(Cause::new(HintKind::StuckOnInput, words).at(Some(&retried.location)))
}

/// Each read of text that is done once may take one line that is no row of numbers.
fn word_that_nothing_takes(failed: &FailedRun) -> Option<String> {
    let (mut numbers, mut text_reads) = (Takes::Integers, 0);
    for sign in failed.signs() {
        match sign.deed {
            Deed::Discards | Deed::Reads(Takes::Anything) | Deed::ReadsOrStops(Takes::Anything) => {
                (!sign.flow.repeats).then_some(())?;
                text_reads += 1;
            }
            Deed::Reads(takes) | Deed::ReadsOrStops(takes) => numbers = numbers.max(takes),
            _ => {}
        }
    }
    let is_taken = |word: &str| {
        let digits = word.strip_prefix(['-', '+']).unwrap_or(word);
        digits.bytes().all(|it| it.is_ascii_digit())
            || numbers == Takes::Numbers && word.parse::<f64>().is_ok()
    };
    let input = String::from_utf8_lossy(&failed.input[..failed.input.len().min(SEARCHED_BYTES)]);
    let mut words =
        input.lines().filter_map(|line| line.split_whitespace().find(|it| !is_taken(it)));
    Some(words.nth(text_reads)?.chars().take(40).collect())
}

fn flushes_nothing(sign: &Sign) -> Hint {
    let words = "counts on `fflush(stdin)` to drop the rest of a line, which it does only on \
                 Windows; read up to the end of the line instead";
    Cause::new(HintKind::FlushesInput, words).at(Some(&sign.location))
}
