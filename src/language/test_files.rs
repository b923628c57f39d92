//! Tells a student's own tests from a program that only has such a name.

use super::{file_roles::is_named_like_a_test, interface::Language};
use crate::files::{Files, extension};

const FRAMEWORKS: [&str; 7] =
    ["unittest", "pytest", "doctest", "subprocess", "StringIO", "junit", "setIn"];

/// `primality_test.py` is no test if it reads the input, and no file with an ordinary name does.
pub fn is_test(language: &dyn Language, files: &Files, name: &str) -> bool {
    if !is_named_like_a_test(name) {
        return false;
    }
    let outline = |name: &str| language.outline(name, &files.text(name));
    let own = outline(name);
    let mut others = files.names().filter(|it| extension(it) == extension(name));
    !own.reads_input
        || FRAMEWORKS.iter().any(|it| own.words.contains(*it))
        || others.any(|it| !is_named_like_a_test(it) && outline(it).reads_input)
}
