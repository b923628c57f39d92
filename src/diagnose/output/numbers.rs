//! The right numbers, written in another way.

use super::attempt::{Attempt, found, quote};
use crate::model::{Hint, HintKind};
use regex_lite::Regex;
use std::sync::LazyLock;

/// The regular expression is the slowest of the guesses.
const MOST_BYTES: usize = 256 << 10;
/// A double holds this many decimal digits exactly.
const EXACT_DIGITS: usize = 15;

static NUMBER: LazyLock<Regex> = LazyLock::new(|| pattern(r"\d+(\.\d+)?|\.\d+"));
static WITH_DECIMAL_COMMA: LazyLock<Regex> = LazyLock::new(|| pattern(r"\d+([.,]\d+)?"));
static WITH_THOUSANDS: LazyLock<Regex> = LazyLock::new(|| pattern(r"\d+(,\d\d\d)*(\.\d+)?"));

fn pattern(digits: &str) -> Regex {
    Regex::new(&format!(r"[-+]?({digits})([eE][-+]?\d+)?")).expect("the pattern is fixed")
}

pub fn format(attempt: &Attempt<str>) -> Option<Hint> {
    if attempt.expected.len().max(attempt.actual.len()) > MOST_BYTES {
        return None;
    }
    let expected: Vec<&str> = NUMBER.find_iter(attempt.expected).map(|it| it.as_str()).collect();
    let with_commas = |pattern, comma| {
        attempt.actual.contains(',').then(|| mend(attempt, &expected, pattern, comma))?
    };
    let (right, wrong) = mend(attempt, &expected, &NUMBER, "")
        .or_else(|| with_commas(&WITH_DECIMAL_COMMA, "."))
        .or_else(|| with_commas(&WITH_THOUSANDS, ""))?;
    let advice = match decimals(right) {
        _ if wrong.contains([',', 'e', 'E']) || right.contains(['e', 'E']) => String::new(),
        _ if wrong.starts_with('-') && !right.starts_with('-') => {
            " Print zero without a sign.".into()
        }
        same if same == decimals(wrong) => String::new(),
        0 => " Print it without decimals.".into(),
        1 => " Print 1 digit after the point.".into(),
        places => format!(" Print {places} digits after the point."),
    };
    let (right, wrong) = (quote(right), quote(wrong));
    found(
        HintKind::NumberFormat,
        format!("Only the format of numbers differs: {wrong} should be {right}.{advice}"),
    )
}

/// The first number to rewrite, as it should be and as it is, if rewriting all mends the output.
fn mend<'a>(
    attempt: &Attempt<'a, str>,
    expected: &[&'a str],
    pattern: &Regex,
    comma: &str,
) -> Option<(&'a str, &'a str)> {
    let mut places = expected.iter().map(|number| decimals(number)).filter(|&places| places > 0);
    let first = places.next();
    let fixed_places = places.all(|places| Some(places) == first);
    let (mut mended, mut copied, mut example) = (String::new(), 0, None);
    for (number, &right) in pattern.find_iter(attempt.actual).zip(expected) {
        let wrong = number.as_str().replace(',', comma);
        // In `A01` or `1.2.03` the digits are part of a name.
        let before = attempt.actual[..number.start()].chars().next_back();
        let in_name = before.is_some_and(|it| it.is_alphanumeric() || it == '.');
        let same = same_value(right, &wrong) || (fixed_places && rounds_to(right, &wrong));
        if number.as_str() != right && same && !in_name {
            mended.extend([&attempt.actual[copied..number.start()], right]);
            copied = number.end();
            example.get_or_insert((right, number.as_str()));
        }
    }
    example.filter(|_| attempt.is_mended_by(mended + &attempt.actual[copied..]))
}

fn decimals(number: &str) -> usize {
    let fraction = number.split_once('.').map_or("", |(_, fraction)| fraction);
    fraction.bytes().take_while(u8::is_ascii_digit).count()
}

fn same_value(right: &str, wrong: &str) -> bool {
    if !right.contains(['e', 'E']) && !wrong.contains(['e', 'E']) {
        // A string of bits that has lost or gained a leading zero is another answer.
        let is_bits = |it: &str| it.len() > 2 && it.bytes().all(|bit| matches!(bit, b'0' | b'1'));
        let other_bits = right != wrong && is_bits(right) && is_bits(wrong);
        let lacks_sign = right.starts_with('-') && !wrong.starts_with('-');
        return digits(right) == digits(wrong) && !other_bits && !lacks_sign;
    }
    let value = |number: &str| {
        let mantissa = number.split(['e', 'E']).next()?.replace(['.', '-', '+'], "");
        let significant = mantissa.trim_matches('0').len();
        let value: f64 = number.parse().ok()?;
        (significant <= EXACT_DIGITS && (value.is_normal() || significant == 0)).then_some(value)
    };
    value(right).is_some_and(|right| Some(right) == value(wrong))
}

/// The sign, the whole part and the fraction, without zeros that say nothing.
fn digits(number: &str) -> (bool, &str, &str) {
    let size = number.trim_start_matches(['-', '+']);
    let (whole, fraction) = size.split_once('.').unwrap_or((size, ""));
    let (whole, fraction) = (whole.trim_start_matches('0'), fraction.trim_end_matches('0'));
    (number.starts_with('-') && (whole, fraction) != ("", ""), whole, fraction)
}

/// Only surplus digits can be undone. `3.2` for `3` and `2.54` for `2.5` may be plain wrong.
fn rounds_to(right: &str, wrong: &str) -> bool {
    let places = decimals(right);
    (1..=EXACT_DIGITS).contains(&places)
        && decimals(wrong) > places.max(2)
        && wrong.parse::<f64>().is_ok_and(|value| format!("{value:.places$}") == right)
}
