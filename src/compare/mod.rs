//! Pure functions on bytes: does an output match, and where not.

mod contains;
mod difference;
mod literal;
#[cfg(test)]
mod loose_tests;
mod number;
mod numbers;
mod numeral;
mod outputs;
mod pattern;
mod scan;
pub mod session;
#[cfg(test)]
mod tests;
mod window;

pub use difference::Difference;
pub use literal::differ_only_in_order;
pub use number::is_space;
pub use outputs::{difference, file_difference, is_text, looks_for_nothing, matches};
pub use pattern::{pattern_flaw, pattern_for};
pub use scan::Rules;
