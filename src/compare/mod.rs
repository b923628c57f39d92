//! Pure functions on bytes: does an output match, where not, and why.

mod hint;
mod number;
mod scan;
#[cfg(test)]
mod tests;
mod window;

use crate::model::{Comparison, Mismatch};
pub use hint::hint;
use scan::Rules;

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
