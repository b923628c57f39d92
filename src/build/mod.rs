//! A project in, a program out: toolchains, cached steps and typed commands.

mod builder;
mod command;
mod compiler;
mod install;
mod keys;
mod launch;
mod memo;
mod outcome;
mod program;
mod steps;
mod survey;
mod toolchain;

pub use builder::{BuildFailure, Builder, Built};
pub use program::{Profile, Program};
pub use survey::{toolchain_status, toolchains_needed};
