//! Output that is right as far as it goes, but too little or too much.

use super::attempt::{Attempt, MOST_REWRITTEN, found, quote};
use crate::{
    compare::{Rules, is_space},
    model::{Hint, HintKind},
};
use memchr::memchr_iter;

fn is_blank(text: &[u8]) -> bool {
    text.iter().all(|&byte| is_space(byte))
}

pub fn wrong_stream(attempt: &Attempt<[u8]>, stderr: &[u8]) -> Option<Hint> {
    if is_blank(stderr) || attempt.actual.len() > MOST_REWRITTEN {
        return None;
    }
    let part = if is_blank(attempt.actual) {
        attempt.is_mended_by(stderr).then_some("Your answer")?
    } else {
        let orders = [[attempt.actual, stderr], [stderr, attempt.actual]];
        let mended = orders.iter().any(|parts| attempt.is_mended_by(parts.concat()));
        mended.then_some("Part of your answer")?
    };
    found(
        HintKind::WrongStream,
        format!("{part} went to standard error. Print it to standard output."),
    )
}

pub fn no_output(attempt: &Attempt<[u8]>) -> Option<Hint> {
    if !is_blank(attempt.actual) || is_blank(attempt.expected) {
        return None;
    }
    let what = if attempt.actual.is_empty() { "nothing" } else { "only blanks" };
    let advice = "Check that it reaches the code that prints the answer, on standard output.";
    found(HintKind::NoOutput, format!("Your program printed {what} for this input. {advice}"))
}

pub fn stops_early(attempt: &Attempt<[u8]>) -> Option<Hint> {
    let rules = Rules::of(attempt.comparison);
    let (expected, actual) = (rules.body(attempt.expected), rules.body(attempt.actual));
    let (e, a) = rules.first_difference(expected, actual)?;
    let (right, rest) = expected.split_at(e);
    if a < actual.len() || !is_break(right, rest) {
        return None;
    }
    let extent = if ends_line(right, rest) {
        format!("after line {} of {}", lines(right), lines(expected))
    } else if has_tokens(right, 2) {
        format!("part of the way through line {}", lines(right))
    } else {
        return None;
    };
    let advice = "Check where your loops end, and for an early return.";
    found(
        HintKind::StopsEarly,
        format!("Your output is right so far, but stops {extent}. {advice}"),
    )
}

pub fn goes_on(attempt: &Attempt<[u8]>) -> Option<Hint> {
    let rules = Rules::of(attempt.comparison);
    let (expected, actual) = (rules.body(attempt.expected), rules.body(attempt.actual));
    let (e, a) = rules.first_difference(expected, actual)?;
    let (right, rest) = actual.split_at(a);
    let is_sentence = !ends_line(right, rest) && right.last().is_some_and(u8::is_ascii_alphabetic);
    if e < expected.len() || !is_break(right, rest) || !has_tokens(right, 3) || is_sentence {
        return None;
    }
    let rest = rest.trim_ascii_start();
    let rest = String::from_utf8_lossy(&rest[..rest.len().min(200)]);
    let next = quote(rest.lines().next()?);
    let text = format!("Your output has all that is expected, but goes on with {next}.");
    found(HintKind::ExtraOutput, text + " Stop after the answer: check where your loops end.")
}

/// `12` does not stop early for `123`, nor `No` for `Not`.
fn is_break(before: &[u8], after: &[u8]) -> bool {
    let between_tokens = before.last().into_iter().chain(after.first()).any(|&it| is_space(it));
    between_tokens && !is_blank(before) && !is_blank(after)
}

fn ends_line(before: &[u8], after: &[u8]) -> bool {
    let behind = before.iter().rev().take_while(|&&byte| is_space(byte));
    behind.chain(after.iter().take_while(|&&byte| is_space(byte))).any(|&byte| byte == b'\n')
}

fn has_tokens(text: &[u8], least: usize) -> bool {
    text.split(|&byte| is_space(byte)).filter(|it| !it.is_empty()).nth(least - 1).is_some()
}

fn lines(text: &[u8]) -> usize {
    memchr_iter(b'\n', text.trim_ascii_end()).count() + 1
}

pub fn repeated(attempt: &Attempt<str>) -> Option<Hint> {
    let answer = attempt.expected.trim();
    // `11` is not `1` twice, and `abab` may be a wrong string.
    let may_touch = answer.contains(' ') && answer.ends_with(|last: char| !last.is_numeric());
    let mut rest = attempt.actual.trim();
    let mut times = 0;
    while !rest.is_empty() && !answer.is_empty() {
        let next = rest.strip_prefix(answer)?;
        rest = next.trim_start();
        if !may_touch && !next.is_empty() && rest.len() == next.len() {
            return None;
        }
        times += 1;
    }
    // On one line, `5 5` may be a list with a wrong member.
    if times < 2 || !(may_touch || attempt.actual.trim().contains('\n')) {
        return None;
    }
    let text = format!("Your program prints the expected output {times} times. Print it once.");
    found(HintKind::ExtraOutput, text)
}

/// A list of numbers that is right but for one too many or one too few.
pub fn one_value(attempt: &Attempt<str>) -> Option<Hint> {
    let [expected, actual] = [attempt.expected, attempt.actual]
        .map(|text| text.split_ascii_whitespace().collect::<Vec<_>>());
    let is_extra = actual.len() > expected.len();
    let (short, long) = if is_extra { (&expected, &actual) } else { (&actual, &expected) };
    let at = short.iter().zip(long).take_while(|(left, right)| left == right).count();
    let is_list = short.len() >= 4 && long.iter().all(|token| token.parse::<f64>().is_ok());
    // A difference at the very end is told as stopping early or going on.
    if !is_list
        || long.len() != short.len() + 1
        || at == short.len()
        || short[at..] != long[at + 1..]
    {
        return None;
    }
    let text = if is_extra { attempt.actual } else { attempt.expected };
    let start = long[at].as_ptr().addr() - text.as_ptr().addr();
    let rest = text[start + long[at].len()..].trim_start_matches(' ');
    let starts_line = start == 0 || text[..start].ends_with('\n');
    let rest = rest.strip_prefix('\n').filter(|_| starts_line).unwrap_or(rest);
    let without = [&text[..start], rest].concat();
    let (value, place) = (quote(long[at]), at + 1);
    if is_extra && attempt.is_mended_by(&without) {
        found(
            HintKind::ExtraValue,
            format!("The values are right, but {value}, in place {place}, is extra."),
        )
    } else if !is_extra && attempt.same(&without, attempt.actual) {
        found(
            HintKind::MissingValue,
            format!("The values are right, but {value} is missing in place {place}."),
        )
    } else {
        None
    }
}
