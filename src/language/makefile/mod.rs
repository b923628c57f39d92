//! What is read from a Makefile's text, so that one written for another machine builds here.

mod compilers;
mod errors;
mod names;
mod recipes;

pub use compilers::{add_flags, missing_compiler, named_compilers, use_helpers};
pub use errors::explain;
pub use names::is_makefile;
pub use recipes::{SKIPPED_RUN, refuse_later_programs, without_runs};
