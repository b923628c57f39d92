//! What a Makefile's text says, as far as it matters before `make` runs.

use super::{
    files::{base_name, is_among, stem},
    scan,
};
use std::collections::BTreeSet;

/// One that an IDE or CMake wrote needs its maker's files; one for a report builds no program.
pub fn builds_the_program(makefile: &str) -> bool {
    let words = scan::tokens(makefile);
    let mentions = |list: &str| words.iter().any(|word| is_among(list, word));
    let is_generated = makefile.starts_with("# CMAKE generated") || makefile.contains("nbproject/");
    let is_for_documents = mentions("pdflatex latexmk xelatex lualatex pandoc sphinx")
        && !mentions("cc gcc g clang CC CXX CFLAGS CXXFLAGS c cpp o MAKE");
    !is_generated && !is_for_documents
}

/// Whether it compiles `source` by name, or links its object.
pub fn names_source(makefile: &str, source: &str) -> bool {
    let object = format!("{}.o", stem(source));
    let rules = makefile.lines().filter_map(|line| line.split('#').next());
    let mut words = rules.flat_map(|line| line.split([' ', '\t', ':', '=', '/']));
    words.any(|word| word == base_name(source) || word == object)
}

/// The names that it may build: its targets, its variables' values, and what follows `-o`.
pub fn products(makefile: &str) -> BTreeSet<&str> {
    let made = makefile.lines().flat_map(|line| {
        let named = match (line.split_once('='), line.split_once(':')) {
            _ if line.starts_with('\t') => {
                line.split("-o ").nth(1).and_then(|it| it.split_whitespace().next())
            }
            (Some((_, value)), _) => Some(value),
            (_, rule) => rule.map(|(targets, _)| targets),
        };
        named.unwrap_or_default().split_whitespace()
    });
    made.map(base_name).collect()
}
