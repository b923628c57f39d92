//! The programs of the bundled assignments, compiled into the binary.
//!
//! Nothing here imports from `src/`: to the grader, a built-in is one more kind of program.

mod builtins;
pub mod dice;
pub mod four_by_four;
pub mod mark;
mod streams;
#[cfg(test)]
mod testing;
mod text;
mod tictactoe_tree;

pub use builtins::{BUILTINS, Builtin, Shrinker, find};
pub use streams::Streams;
