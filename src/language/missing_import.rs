//! Tells from a compiler's or a runtime's message that an import was not found, and which.

use super::built_in::BUILT_IN;
use crate::files::is_among;
use crate::model::{Hint, HintKind, Location};
use regex_lite::Regex;
use std::sync::LazyLock;

/// Every language is asked, since a Makefile or an executable may stand for any of them.
pub fn missing_import(message: &str, location: Option<&Location>) -> Option<Hint> {
    static SIGNS: LazyLock<Vec<(Regex, &str)>> = LazyLock::new(|| {
        let facts = BUILT_IN.iter().map(|language| language.facts());
        facts.filter_map(|it| Some((Regex::new(it.missing_import?).ok()?, it.libraries))).collect()
    });
    let (name, libraries) = SIGNS.iter().find_map(|(sign, libraries)| {
        let name = sign.captures(message)?.iter().skip(1).flatten().next()?;
        Some((name.as_str(), libraries))
    })?;
    // A library's name may be the start of the import: `boost/any.hpp`, `org.junit.jupiter`.
    let ends = name.match_indices(['/', '.']).map(|it| it.0).chain([name.len()]);
    let library = ends.map(|end| &name[..end]).find(|it| is_among(libraries, it));
    let (kind, name, lack) = match library {
        Some(library) => (HintKind::MissingLibrary, library, "is not installed for grading"),
        None => (HintKind::MissingModule, name, "was neither handed in nor installed"),
    };
    let place = location.map_or("the program".into(), ToString::to_string);
    Some(Hint {
        location: location.cloned(),
        topic: Some(name.to_owned()),
        ..Hint::new(kind, format!("{place} imports {name}, which {lack}"))
    })
}
