//! The files that an assignment lays over a submission, such as a driver.

use crate::files::{Files, base_name, extension, is_among, stem};
use crate::language::{Code, FileKind, Language, is_test, reachable, wanted_by};
use crate::model::Guess;
use std::collections::BTreeSet;

/// A folder that the assignment lays over a submission, for one language or for all.
#[derive(Clone)]
pub struct Overlay {
    pub language: Option<String>,
    pub files: Files,
}

/// Returns the names of the assignment's files.
pub fn lay_over(overlays: &[&Overlay], code: &mut Code) -> BTreeSet<String> {
    let files = &mut code.files;
    let (mut given, mut replaced) = (BTreeSet::new(), Vec::new());
    for (name, file) in overlays.iter().flat_map(|overlay| &overlay.files.by_name) {
        // The student's copy, wherever they keep it, must not win over the assignment's.
        let is_copy = |it: &&str| base_name(it) == name && *it != name && !given.contains(*it);
        let mut places: Vec<_> = files.names().filter(is_copy).map(str::to_owned).collect();
        if places.is_empty() || files.has(name) {
            places.push(name.clone());
        }
        for place in places {
            let before = files.by_name.insert(place.clone(), file.clone());
            if given.insert(place.clone()) && before.is_some_and(|it| it.bytes != file.bytes) {
                replaced.push(place);
            }
        }
    }
    let why = "the assignment has its own file of that name";
    code.guesses.extend(Guess::set_aside(replaced.iter().map(String::as_str), why));
    given
}

/// Among several scripts, none of which the driver finds, the one that it must mean: the only one
/// that is no test, or else the only one with the awaited name inside its own.
pub fn likely_module(
    language: &dyn Language,
    files: &Files,
    given: &BTreeSet<String>,
) -> Option<String> {
    let facts = language.facts();
    let mut used = given.iter().flat_map(|it| reachable(language, files, it));
    if !facts.is_interpreted || given.is_empty() || used.any(|it| !given.contains(&it)) {
        return None;
    }
    let is_work = |name: &&str| {
        is_among(facts.extensions, &extension(name))
            && !given.contains(*name)
            && stem(name) != "__init__"
            && !is_test(language, files, name)
    };
    let mut own: Vec<_> = files.names().filter(is_work).collect();
    if own.len() > 1 {
        let awaited = awaited_name(language, files, given, own[0])?.to_lowercase();
        own.retain(|it| stem(it).to_lowercase().contains(stem(&awaited)));
    }
    own.pop().filter(|_| own.is_empty()).map(str::to_owned)
}

/// The one file of `own`'s kind that the `given` files import and do not find, unless they use `own`.
pub fn awaited_name(
    language: &dyn Language,
    files: &Files,
    given: &BTreeSet<String>,
    own: &str,
) -> Option<String> {
    let mut wanted = BTreeSet::new();
    for name in given.iter().filter(|it| FileKind::of(it) != FileKind::Data) {
        let text = files.text(name);
        // A driver may also load the file by a name in a string.
        let quoted =
            |it: &str| ['"', '\''].iter().any(|mark| text.contains(&format!("{mark}{it}{mark}")));
        if quoted(own) || quoted(stem(own)) && !language.is_called_main(own) {
            return None;
        }
        let outline = language.outline(name, &text);
        let is_system =
            |it: &String| outline.imports.iter().any(|of| of.is_system && of.name == *it);
        wanted.extend(
            wanted_by(language, name, &text, &[""]).into_iter().filter(|it| !is_system(it)),
        );
    }
    if wanted.contains(own) {
        return None;
    }
    wanted.retain(|it| {
        let is_plain = !it.contains('/') && !stem(it).contains('.') && !files.has(it);
        is_plain && !language.is_standard_module(it) && extension(it) == extension(own)
    });
    wanted.pop_first().filter(|_| wanted.is_empty())
}
