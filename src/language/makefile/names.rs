//! Which files `make` reads.

use crate::files::{base_name, extension, is_among};

pub fn is_makefile(name: &str) -> bool {
    is_among("makefile gnumakefile", &base_name(name).to_lowercase())
}

/// A Makefile, or a part that one includes.
pub fn holds_rules(name: &str) -> bool {
    is_makefile(name) || extension(name) == "mk"
}
