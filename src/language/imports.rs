//! Follows imports through a set of files.

use super::{interface::Language, test_files::is_test};
use crate::files::{Files, extension, is_among, joined, parent};
use std::collections::BTreeSet;

/// Every name that one of the file's imports might stand for; most will not exist.
/// `roots` are the folders where the search for a module or header begins.
pub fn wanted_by(language: &dyn Language, name: &str, text: &str, roots: &[&str]) -> Vec<String> {
    let outline = language.outline(name, text);
    let relatives: Vec<_> =
        outline.imports.iter().flat_map(|it| language.files_for_import(name, &it.name)).collect();
    let roots = roots.iter().copied().filter(|_| language.facts().imports_from_root);
    let folders = roots.chain([parent(name)]);
    folders.flat_map(|folder| relatives.iter().filter_map(move |it| joined(folder, it))).collect()
}

/// `entry` and all that it imports, directly or not.
pub fn reachable(language: &dyn Language, files: &Files, entry: &str) -> Vec<String> {
    let mut found = vec![entry.to_owned()];
    let mut seen = BTreeSet::from([entry.to_owned()]);
    let mut next = 0;
    while let Some(name) = found.get(next) {
        let wanted = wanted_by(language, name, &files.text(name), &["", parent(entry)]);
        found.extend(wanted.into_iter().filter(|it| files.has(it) && seen.insert(it.clone())));
        next += 1;
    }
    found
}

/// The sources that no other source or header imports. A test's imports do not count, unless the
/// test and what it includes are all there is.
pub fn unimported(language: &dyn Language, files: &Files, sources: &[String]) -> Vec<String> {
    let includes_text = language.facts().includes_text;
    let is_header = |name: &str| is_among(language.facts().header_extensions, &extension(name));
    let importers = files.names().filter(|name| {
        let is_code = sources.iter().any(|it| it == name) || is_header(name);
        is_code && (!is_test(language, files, name) || includes_text && sources.len() < 3)
    });
    let imported: BTreeSet<_> = importers
        .flat_map(|name| {
            let wanted = wanted_by(language, name, &files.text(name), &[""]);
            wanted.into_iter().filter(move |it| it != name)
        })
        .collect();
    sources.iter().filter(|it| !imported.contains(*it)).cloned().collect()
}
