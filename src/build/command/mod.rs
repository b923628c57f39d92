//! Makes a command work as it was typed, although it runs in a fresh folder and sees only copies.
//!
//! What the words name is staged in one tree that mirrors the real one. A word is then pointed at
//! its copy, or the copy is put where the word already points, in the run's working folder.

mod mirror;
mod reader;
mod words;

pub use reader::TypedCommand;
