//! What a student's source uses, for the rules `must_use` and `must_not_use`.
//!
//! Each language writes down the names that its files define and mention (`notes.rs`). The rest is
//! the same for all: `resolver.rs` says what each mention stands for, and `survey.rs` answers a rule.

mod c_family;
mod graph;
mod java;
mod notes;
mod python;
mod reader;
mod resolver;
mod survey;
#[cfg(test)]
mod tests;
mod wanted;

pub use survey::{Survey, Use};
pub use wanted::Usage;
