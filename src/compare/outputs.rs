//! Whether an output matches the expected one, and where it does not.

use super::{scan::Rules, window};
use crate::model::{Comparison, Mismatch};

pub fn matches(comparison: &Comparison, expected: &[u8], actual: &[u8]) -> bool {
    let rules = Rules::of(comparison);
    rules.first_difference(rules.body(expected), rules.body(actual)).is_none()
}

/// The lines around the first difference; `None` exactly when the outputs match.
pub fn mismatch(comparison: &Comparison, expected: &[u8], actual: &[u8]) -> Option<Mismatch> {
    let rules = Rules::of(comparison);
    let (expected, actual) = (rules.body(expected), rules.body(actual));
    let place = rules.first_difference(expected, actual)?;
    Some(window::around(&rules, expected, actual, place))
}
