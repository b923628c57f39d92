//! What is read from a Makefile's text, so that one written for another machine builds here.

mod compilers;
mod recipes;

pub use compilers::{missing_compiler, named_compilers, use_helpers};
pub use recipes::{SKIPPED_RUN, without_runs};

use crate::files::{base_name, extension, is_among};

pub fn is_makefile(name: &str) -> bool {
    is_among("makefile gnumakefile", &base_name(name).to_lowercase())
}

/// A Makefile, or a part that one includes.
fn holds_rules(name: &str) -> bool {
    is_makefile(name) || extension(name) == "mk"
}
