//! The language of a submission whose functions are called. No `main` tells what its program is.

use super::error::{ResolveError, Resolved, no_program};
use crate::files::{Files, extension, is_among};
use crate::language::{LanguageSetup, Languages, harness_of};
use crate::model::Obstacle;
use std::sync::Arc;

/// The `allowed` language with the most files. `wanted` is that of the tests or of the reference,
/// where it is known.
pub fn language<'a>(
    languages: &Languages,
    allowed: &[&'a Arc<LanguageSetup>],
    files: &Files,
    wanted: Option<&str>,
) -> Resolved<&'a Arc<LanguageSetup>> {
    let wanted = wanted.and_then(|name| languages.named(name));
    let mut usable = allowed.to_vec();
    usable.retain(|it| {
        harness_of(it.language).is_some() && wanted.is_none_or(|of| of.mixes_with(it))
    });
    let standing = |setup: &LanguageSetup| {
        let facts = setup.language.facts();
        let is_own =
            |name: &&str| languages.of_source(files, name).is_some_and(|it| it.name == setup.name);
        let headers = files.names().filter(|it| is_among(facts.header_extensions, &extension(it)));
        // Headers alone are built as the wanted language, or else as the one that builds both.
        let is_wanted = wanted.is_some_and(|it| it.name == setup.name);
        (
            files.names().filter(is_own).count(),
            headers.count(),
            is_wanted,
            !facts.also_builds.is_empty(),
        )
    };
    let best = usable.iter().max_by_key(|it| standing(it));
    if let Some(best) = best.filter(|it| !matches!(standing(it), (0, 0, ..))) {
        let has_files = |it: &&&Arc<LanguageSetup>| standing(it).0 > 0;
        let mut wider = usable.iter().filter(|it| it.language.facts().also_builds == best.name);
        return Ok(wider.find(has_files).unwrap_or(best));
    }
    let takes = usable.iter().map(|it| &*it.name).collect::<Vec<_>>().join(", ");
    match files.names().find_map(|name| Some((name, &languages.of_file(name)?.name))) {
        Some((name, other)) => {
            let reason =
                format!("{name} is written in {other}, and its functions are called in: {takes}");
            Err(ResolveError::NoProgram(Obstacle::OtherLanguage, reason))
        }
        None => no_program(format!("it holds no source file in any of: {takes}")),
    }
}
