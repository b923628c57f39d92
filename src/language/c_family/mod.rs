//! What C and C++ share: the preprocessor, the compiler driver, its warnings and the sanitizers.

mod building;
mod cmake;
mod course_flags;
mod diagnostics;
mod dialects;
mod directives;
mod habits;
mod language;
mod linking;
mod mending;
mod own_main;
mod reading;
mod rewrites;
mod sanitizer;
pub mod valgrind;
mod warning;

pub use building::{
    PRECOMPILED, is_for_the_linker, is_header, possibly_included, reports_no_main, tidy_messages,
};
pub use diagnostics::diagnostics;
pub use directives::{Branch, Directive, branches_at, directives, marked};
pub use language::{CFamily, FAMILY_FACTS, answer_includes_in_any_case};
pub use reading::{Unit, grammar};
pub use sanitizer::{DIAGNOSIS_ENV, SANITIZER_ENV, read_crash};
pub use warning::suspicion;
