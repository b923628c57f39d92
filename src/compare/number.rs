//! Decimal numbers in output, and when two are close enough.

use crate::model::Tolerance;
use std::ops::Range;

/// The token that touches `at`, if it has only the characters of a number.
pub fn token_at(text: &[u8], at: usize) -> Option<Range<usize>> {
    let start = at - text[..at].iter().rev().take_while(|byte| in_number(byte)).count();
    let end = at + text[at..].iter().take_while(|byte| in_number(byte)).count();
    let stands_alone = text[..start].last().into_iter().chain(text.get(end)).all(|&b| is_space(b));
    (start < end && stands_alone).then_some(start..end)
}

/// What separates tokens.
pub fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

fn in_number(byte: &u8) -> bool {
    matches!(byte, b'0'..=b'9' | b'+' | b'-' | b'.' | b'e' | b'E')
}

/// Two integers must be equal, however long; a tolerance is for reals.
pub fn close(tolerance: Tolerance, expected: &[u8], actual: &[u8]) -> bool {
    if let (Some(expected), Some(actual)) = (integer(expected), integer(actual)) {
        return expected == actual;
    }
    let (Some(expected), Some(actual)) = (finite(expected), finite(actual)) else { return false };
    // 0.34 is within 0.01 of 0.33, although the nearest binary fractions are not.
    let rounding = 2.0 * f64::EPSILON * expected.abs().max(actual.abs());
    bounds(tolerance, expected)
        .any(|bound| (expected - actual).abs() <= bound + rounding.min(bound * 1e-3))
}

/// ICPC's default validator takes integers for reals too.
pub fn close_by_icpc(tolerance: Tolerance, expected: &[u8], actual: &[u8]) -> bool {
    let (Some(expected), Some(actual)) = (finite(expected), finite(actual)) else { return false };
    bounds(tolerance, expected).any(|bound| (expected - actual).abs() <= bound)
}

fn bounds(tolerance: Tolerance, expected: f64) -> impl Iterator<Item = f64> {
    tolerance.absolute.into_iter().chain(tolerance.relative.map(|share| share * expected.abs()))
}

/// Without letters, Rust's grammar is ICPC's: `inf` and `nan` never get here.
fn finite(token: &[u8]) -> Option<f64> {
    str::from_utf8(token).ok()?.parse().ok().filter(|value: &f64| value.is_finite())
}

/// Whether it is below zero, and its digits without leading zeros.
fn integer(token: &[u8]) -> Option<(bool, &[u8])> {
    let digits = token.strip_prefix(b"-").or(token.strip_prefix(b"+")).unwrap_or(token);
    if digits.is_empty() || !digits.iter().all(u8::is_ascii_digit) {
        return None;
    }
    let digits = &digits[digits.iter().take_while(|&&digit| digit == b'0').count()..];
    Some((token.starts_with(b"-") && !digits.is_empty(), digits))
}
