//! A project in, a program out: toolchains, cached steps and typed commands.

mod batches;
mod builder;
mod command;
mod compiler;
mod fitting;
mod frameworks;
mod install;
mod keys;
mod launch;
mod memo;
mod messages;
mod outcome;
mod program;
mod steps;
mod survey;
mod toolchain;

pub use batches::batches;
pub use builder::{BuildFailure, Builder, Built, Scheduled};
pub use fitting::{Fit, Fitter, Misfit};
pub use program::{Profile, Program};
pub use survey::{framework_status, toolchain_status, toolchains_needed};
