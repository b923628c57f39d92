//! The code behind the `casemark` command. This crate offers no Rust interface.

mod archive;
mod assignment;
mod build;
mod class;
mod cli;
mod compare;
mod diagnose;
mod files;
mod game;
mod grade;
mod language;
mod model;
mod project;
#[path = "../reference/mod.rs"]
mod reference;
mod report;
mod sandbox;
mod store;
mod workflow;

#[doc(hidden)]
pub use cli::main as grader_main;
#[doc(hidden)]
pub use game::main as game_main;
