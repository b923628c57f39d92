//! Smaller inputs for an assignment of which nothing is known. Each is a guess for the validator.

mod document;
mod edit;
mod list;
mod lists;
mod numbers;
#[cfg(test)]
mod tests;

pub use document::Document;
use edit::Edit;

/// The likeliest to be legal and to remove much come first.
pub const PASSES: [fn(&Document) -> Vec<Edit>; 4] =
    [lists::counted, lists::uncounted, numbers::together, numbers::one_by_one];
