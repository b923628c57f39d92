//! From what a person handed in to something that runs: languages, entry points, builds.
//!
//! A build goes: `gather` the files, find the `entry` point, `compile` (or ask the cache), and
//! stage a `runnable` copy. A typed `command` skips the middle two.

mod builder;
mod candidates;
mod command;
mod compile;
mod crash;
mod entry;
mod files;
mod gather;
mod go;
mod headers;
mod imports;
mod java;
mod language;
mod launch;
mod makefile;
mod needs;
mod python;
mod runnable;
mod rust;
mod sanitizer;
mod scan;
mod source;
mod toolchain;
mod warning;

pub use builder::{Builder, Built, Role};
pub use needs::{files_with_imports, toolchains_needed};
pub use runnable::Program;
pub use source::{LanguageOverride, LanguageSettings, Source};
