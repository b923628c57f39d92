//! From what a person handed in to something that runs: languages, entry points, builds.

mod source;

pub use source::{LanguageOverride, LanguageSettings, Source};
