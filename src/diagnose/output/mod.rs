//! Names the one cause that explains a whole mismatch.
//!
//! Each guess undoes its cause and compares again. That is not enough: a wrong answer can be a
//! prefix or a shuffle of the right one by chance, so each guess also says when to keep silent.

mod amount;
mod attempt;
mod characters;
mod numbers;
mod order;
mod surplus;
#[cfg(test)]
mod tests;

use crate::model::{Comparison, Hint, HintKind};
use attempt::{Attempt, MOST_REWRITTEN};

/// `None` if the outputs match, or if no single cause is sure.
pub fn output_hint(
    comparison: &Comparison,
    expected: &[u8],
    stdout: &[u8],
    stderr: &[u8],
    input: &[u8],
) -> Option<Hint> {
    let input = &input[..input.len().min(MOST_REWRITTEN)];
    let bytes = Attempt { comparison, expected, actual: stdout, input };
    if bytes.is_mended_by(stdout) {
        return None;
    }
    let hint = amount::wrong_stream(&bytes, stderr).or_else(|| amount::no_output(&bytes));
    // The other guesses take the expected text for a whole output.
    if !comparison.mode.expects_whole_text() {
        return hint;
    }
    let hint = hint
        .or_else(|| characters::spacing(&bytes))
        .or_else(|| characters::letter_case(&bytes))
        .or_else(|| by_rewriting(&bytes))
        .or_else(|| amount::stops_early(&bytes))
        .or_else(|| amount::goes_on(&bytes))?;
    if hint.kind == HintKind::Whitespace && is_another_picture(expected, stdout) {
        return order::lines(&bytes.as_text().filter(|_| stdout.len() <= MOST_REWRITTEN)?);
    }
    Some(hint).filter(|it| it.kind != HintKind::Whitespace || !has_moved_marks(expected, stdout))
}

/// In a picture, `** **` for `****` is another shape. `* * * *` for it is only another spacing.
fn has_moved_marks(expected: &[u8], actual: &[u8]) -> bool {
    fn runs(text: &[u8]) -> impl Iterator<Item = usize> {
        text.split(u8::is_ascii_whitespace).map(<[u8]>::len).filter(|&length| length > 0)
    }
    let is_spaced = |text| runs(text).all(|length| length == 1);
    let is_solid =
        |text: &[u8]| text.split(|&byte| byte == b'\n').all(|line| runs(line).count() < 2);
    let is_respaced = |spaced, solid| is_spaced(spaced) && is_solid(solid);
    let is_picture = has_one_mark(expected)
        || expected.iter().all(|it| it.is_ascii() && !it.is_ascii_alphanumeric());
    is_picture
        && !runs(expected).eq(runs(actual))
        && !is_respaced(expected, actual)
        && !is_respaced(actual, expected)
}

fn has_one_mark(text: &[u8]) -> bool {
    let mut marks = text.iter().filter(|it| !it.is_ascii_whitespace());
    marks.next().is_some_and(|first| marks.all(|it| it == first))
}

/// Two shapes of as many stars differ only in whitespace, but that is not the mistake.
fn is_another_picture(expected: &[u8], actual: &[u8]) -> bool {
    fn rows(text: &[u8]) -> impl Iterator<Item = usize> {
        let marks = |line: &[u8]| line.iter().filter(|it| !it.is_ascii_whitespace()).count();
        text.split(|&byte| byte == b'\n').map(marks).filter(|&marks| marks > 0)
    }
    has_one_mark(expected)
        && rows(actual).any(|marks| marks > 1)
        && rows(actual).nth(1).is_some()
        && !rows(expected).eq(rows(actual))
}

fn by_rewriting(bytes: &Attempt<[u8]>) -> Option<Hint> {
    if bytes.expected.len().max(bytes.actual.len()) > MOST_REWRITTEN {
        return None;
    }
    if let Some(hint) = characters::invisible(bytes) {
        return Some(hint);
    }
    let text = bytes.as_text()?;
    let guesses = [
        numbers::format,
        characters::expected_odd_space,
        characters::separators,
        characters::punctuation,
        surplus::extra_text,
        surplus::missing_text,
        order::lines,
        order::values,
        amount::repeated,
        amount::one_value,
        characters::wording,
    ];
    guesses.iter().find_map(|guess| guess(&text))
}
