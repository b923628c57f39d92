//! The code behind the `casemark` command. This crate offers no Rust interface.

mod archive;
mod assignment;
mod audit;
mod class;
mod cli;
mod compare;
mod game;
mod grade;
mod handout;
mod hunt;
mod model;
mod program;
#[path = "../reference/mod.rs"]
mod reference;
mod report;
mod sandbox;
mod store;

#[doc(hidden)]
pub use cli::main as grader_main;
#[doc(hidden)]
pub use game::main as game_main;
