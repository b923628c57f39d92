//! The lists of harnesses and of test frameworks.

use super::{
    c_calls::{C_CALLS, CPP_CALLS},
    catch2::Catch2,
    googletest::GoogleTest,
    interface::{Framework, Harness},
    java_calls::JavaCalls,
    junit::JUnit,
    python_calls::PythonCalls,
    python_tests::PythonTests,
};
use crate::files::{Files, extension, is_among};
use crate::language::interface::Language;

/// The first that has tests in a file runs it.
pub static FRAMEWORKS: &[&dyn Framework] = &[
    &PythonTests::Unittest,
    &PythonTests::Pytest,
    &JUnit::Five,
    &JUnit::Four,
    &GoogleTest,
    &Catch2,
];

/// `None` for a language whose functions cannot be called.
pub fn harness_of(language: &dyn Language) -> Option<&'static dyn Harness> {
    let all: [&'static dyn Harness; 4] = [&C_CALLS, &CPP_CALLS, &PythonCalls, &JavaCalls];
    all.into_iter().find(|it| it.language().facts().name == language.facts().name)
}

/// `None` for a file without tests. The other `files` are its helpers.
pub fn framework_of(name: &str, files: &Files) -> Option<&'static dyn Framework> {
    FRAMEWORKS.iter().copied().find(|it| {
        is_among(it.language().facts().extensions, &extension(name)) && it.has_tests(name, files)
    })
}
