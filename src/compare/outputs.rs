//! Whether an output matches the expected one, and where it does not.

use super::{contains, difference::Difference, numbers, pattern, scan::Rules, window};
use crate::model::{CompareMode, Comparison, Mismatch, without_bom};

pub fn matches(comparison: &Comparison, expected: &[u8], actual: &[u8]) -> bool {
    if !comparison.mode.expects_whole_text() {
        return difference(comparison, expected, actual).is_none();
    }
    let rules = Rules::of(comparison);
    rules.first_difference(rules.body(expected), rules.body(actual)).is_none()
}

/// `None` exactly when the outputs match.
pub fn difference(comparison: &Comparison, expected: &[u8], actual: &[u8]) -> Option<Difference> {
    match comparison.mode {
        CompareMode::Unjudged => None,
        CompareMode::Numbers => numbers::difference(comparison.tolerance, expected, actual),
        CompareMode::Contains => contains::difference(comparison, expected, actual),
        CompareMode::Regex => pattern::difference(comparison.ignore_case, expected, actual),
        _ => mismatch(comparison, expected, actual).map(|mismatch| Difference {
            words: format!(" at line {}", mismatch.line),
            line: mismatch.line,
            mismatch: Some(mismatch),
            sought: None,
        }),
    }
}

/// The lines around the first difference, under a comparison that expects the whole text.
pub(super) fn mismatch(
    comparison: &Comparison,
    expected: &[u8],
    actual: &[u8],
) -> Option<Mismatch> {
    let rules = Rules::of(comparison);
    let (expected, actual) = (rules.body(expected), rules.body(actual));
    let place = rules.first_difference(expected, actual)?;
    Some(window::around(&rules, expected, actual, place))
}

/// For a file or standard error. Text is compared like output, or by `lines` where that would look
/// for nothing. Anything else is compared byte for byte.
pub fn file_difference(
    comparison: &Comparison,
    expected: &[u8],
    actual: &[u8],
) -> Option<Difference> {
    if comparison.mode != CompareMode::Exact {
        let text = without_bom(expected.to_vec());
        if is_text(&text) {
            let mode = if looks_for_nothing(comparison, &text) {
                CompareMode::Lines
            } else {
                comparison.mode
            };
            let comparison = Comparison { mode, ..*comparison };
            return difference(&comparison, &text, &without_bom(actual.to_vec()));
        }
    }
    let mut found = difference(&Comparison::by(CompareMode::Exact), expected, actual)?;
    if !is_text(expected) {
        let same = expected.iter().zip(actual).take_while(|(left, right)| left == right).count();
        let (wanted, got) = (expected.len(), actual.len());
        found.words =
            format!(" at byte {}; it has {got} bytes, and should have {wanted}", same + 1);
    }
    Some(found)
}

/// UTF-8 without the control characters that only binary data has.
pub fn is_text(bytes: &[u8]) -> bool {
    let is_binary = |byte: &u8| byte.is_ascii_control() && !b"\t\n\x0c\r\x1b".contains(byte);
    str::from_utf8(bytes).is_ok() && !bytes.iter().any(is_binary)
}

/// Whether a search finds no number or line in `expected` to look for.
pub fn looks_for_nothing(comparison: &Comparison, expected: &[u8]) -> bool {
    matches!(comparison.mode, CompareMode::Numbers | CompareMode::Contains)
        && matches(comparison, expected, b"")
}
