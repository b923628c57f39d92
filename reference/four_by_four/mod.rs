//! The 4×4 scoring game: one engine for the terminal game and for both assignments.

mod board;
pub mod contest;
mod players;
pub mod referee;
mod search;
#[cfg(test)]
mod tests;

pub use board::{Board, SIDE, SQUARES, Square};
pub use players::{Computer, Strategy};
