//! The list of languages.

use super::{
    c::C, cpp::CPP, facts::Bundle, go::Go, interface::Language, java::Java, javascript::JavaScript,
    make::Make, python::Python, rust::Rust,
};
use crate::files::{extension, is_among};
use std::path::Path;

/// In the order in which messages name them.
pub static BUILT_IN: &[&dyn Language] = &[&C, &CPP, &Python, &Java, &Rust, &JavaScript, &Go, &Make];

/// The language of an installed program, such as `/usr/bin/python3.12`.
pub fn language_of_program(path: &Path) -> Option<&'static dyn Language> {
    let name = path.file_name()?.to_str()?;
    let name = name.trim_end_matches(|it: char| it.is_ascii_digit() || it == '.');
    BUILT_IN.iter().copied().find(|language| is_among(language.facts().programs, name))
}

/// Whether an installed program runs other people's, so that it is a tool and not someone's work.
pub fn is_interpreter(path: &Path) -> bool {
    let has_runtime = language_of_program(path).is_some_and(|it| it.facts().runtime.is_some());
    has_runtime || path.ends_with("ruby") || path.ends_with("perl")
}

/// The kind of bundle that a file of this name is.
pub fn bundle_of(name: &str) -> Option<Bundle> {
    let mut bundles = BUILT_IN.iter().filter_map(|language| language.facts().runtime?.bundle);
    bundles.find(|it| it.extension == extension(name))
}

/// The command that starts a finished program of this name, such as a shell script without `#!`.
pub fn starter_of(name: &str) -> Option<&'static str> {
    bundle_of(name).map(|it| it.starter).or((extension(name) == "sh").then_some("sh"))
}

/// Our name for a language that an ICPC package names; the code itself if we have none.
pub fn name_for_icpc_code(code: &str) -> String {
    let mut all = BUILT_IN.iter().map(|language| language.facts());
    all.find(|it| is_among(it.icpc_codes, code)).map_or(code, |it| it.name).to_owned()
}
