//! Reads a test file with the helpers and data that it uses, and never a solution that lies near it.

use super::{
    cases::is_secret,
    files::{children, name_of},
};
use crate::files::{
    File, Files, base_name, extension, is_among, joined, parent, relative_to, stem,
};
use crate::language::{BUILT_IN, FileKind, framework_of, is_ignored, is_source};
use crate::model::{Error, MIB, Result};
use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};
use walkdir::WalkDir;

const MOST_LISTED: usize = 20_000;
const MOST_FILES: usize = 1000;
const MOST_BYTES: u64 = 64 * MIB;
/// pytest reads these by their place, and no test names them.
const IMPLIED: &str = "conftest.py __init__.py";
const DATA_FOLDERS: &str = "data fixtures resources testdata test_data";

pub struct TestReader<'a> {
    pub root: &'a Path,
    /// The reference and the known solutions.
    pub solutions: &'a [PathBuf],
    /// What secret groups name.
    pub secret: &'a BTreeSet<String>,
}

impl TestReader<'_> {
    /// `stated` are the files that its group names and that hold no tests.
    pub fn with_helpers(&self, name: &str, stated: &[String], is_secret: bool) -> Result<Files> {
        let mut unused = self.neighbours(name, is_secret);
        let mut open: Vec<_> = stated.iter().cloned().chain([name.to_owned()]).collect();
        let (mut files, mut room) = (Files::default(), MOST_BYTES);
        while let Some(next) = open.pop() {
            let file = read(&self.root.join(&next), &mut room)?;
            let text = if is_source(&next) { file.as_text().into_owned() } else { String::new() };
            let is_used = |it: &mut String| {
                is_among(IMPLIED, base_name(it))
                    && relative_to(parent(it), &next).is_some()
                    && extension(&next) == "py"
                    || names(&next, &text, it)
            };
            open.extend(unused.extract_if(.., is_used).filter(|it| *it != name));
            files.by_name.insert(next, file);
            if files.by_name.len() > MOST_FILES {
                let cause = format!("uses more files than the limit of {MOST_FILES}");
                return Err(Error::in_file(&self.root.join(name), cause));
            }
        }
        Ok(files)
    }

    pub fn has_tests(&self, name: &str) -> Result<bool> {
        Ok(framework_of(name, &self.with_helpers(name, &[], true)?).is_some())
    }

    /// What the test may use. Source counts only in a folder for tests: elsewhere it may be a solution.
    fn neighbours(&self, name: &str, is_for_secret: bool) -> Vec<String> {
        let folders =
            || std::iter::successors(Some(parent(name)), |it| (!it.is_empty()).then(|| parent(it)));
        let of_tests = folders().filter(|it| is_folder_of_tests(base_name(it))).last();
        let mut found =
            of_tests.map_or_else(|| self.data_beside(name), |it| files_under(self.root, it));
        let implied =
            folders().map(|it| format!("{it}/conftest.py").trim_start_matches('/').to_owned());
        found.extend(implied.filter(|it| self.root.join(it).is_file()));
        let of_solutions: BTreeSet<_> = (self.solutions.iter())
            .flat_map(|it| WalkDir::new(it).into_iter().flatten().take(MOST_LISTED))
            .map(|it| name_of(it.path()))
            .filter(|it| is_source(it) && !is_among(IMPLIED, it))
            .collect();
        let is_in_solution = |path: &str| {
            let holds = |it: &PathBuf| {
                self.root.join(path).starts_with(it) && !self.root.join(name).starts_with(it)
            };
            of_solutions.contains(base_name(path)) || self.solutions.iter().any(holds)
        };
        found.retain(|it| {
            !is_in_solution(it) && it != "casemark.toml" && !it.ends_with(".tests.toml")
        });
        found.retain(|it| is_for_secret || !self.secret.contains(it) && !is_secret(it));
        found.sort();
        found.dedup();
        found
    }

    /// Other folders may hold anything, such as the class.
    fn data_beside(&self, name: &str) -> Vec<String> {
        let mut found = Vec::new();
        for path in children(&self.root.join(parent(name))) {
            let Some(own) = joined(parent(name), &name_of(&path)) else { continue };
            if path.is_file() || is_among(DATA_FOLDERS, &name_of(&path)) {
                found.extend(files_under(self.root, &own));
            }
        }
        found.retain(|it| !is_source(it) || base_name(it).starts_with("catch"));
        found
    }
}

fn is_folder_of_tests(name: &str) -> bool {
    let name = name.to_lowercase();
    let mut words = name.split(['_', '-', ' ']);
    words.any(|it| is_among("test tests testing unit unittest unittests spec specs cases", it))
}

/// Whether the source `user` imports the file `other`, or has its name or its folder's in a string.
fn names(user: &str, text: &str, other: &str) -> bool {
    if !is_source(other) {
        let folder = base_name(parent(other));
        let is_quoted = |name: &str| {
            ['"', '\'', '/'].iter().any(|before| {
                ['"', '\'', '/']
                    .iter()
                    .any(|after| text.contains(&format!("{before}{name}{after}")))
            })
        };
        return is_quoted(base_name(other))
            || parent(other) != parent(user) && !folder.is_empty() && is_quoted(folder);
    }
    let is_its_language = |list: &str| is_among(list, &extension(user));
    let language = BUILT_IN.iter().rev().find(|it| {
        is_its_language(it.facts().extensions) || is_its_language(it.facts().header_extensions)
    });
    let Some(language) = language else { return false };
    let outline = language.outline(user, text);
    let mut imports = outline.imports.iter().map(|it| &*it.name);
    match (language.facts().includes_text, language.facts().builds_only_listed) {
        // A header's functions are in the source of its name.
        (true, _) => {
            imports.any(|it| base_name(it) == base_name(other))
                || FileKind::of(user) == FileKind::Header && stem(user) == stem(other)
        }
        (_, true) => outline.words.contains(stem(other)),
        _ => imports.any(|it| it.split('.').any(|part| part == stem(other))),
    }
}

/// The files under a folder of `root`, named from `root`.
pub fn files_under(root: &Path, folder: &str) -> Vec<String> {
    let walk = WalkDir::new(root.join(folder)).follow_links(true).max_depth(16).sort_by_file_name();
    let kept =
        walk.into_iter().filter_entry(|it| it.depth() == 0 || !is_ignored(&name_of(it.path())));
    let files = kept.take(MOST_LISTED).flatten().filter(|it| it.file_type().is_file());
    let names =
        files.filter_map(|it| Some(it.path().strip_prefix(root).ok()?.to_str()?.to_owned()));
    names
        .map(|it| it.trim_end_matches('/').to_owned())
        .filter(|it| FileKind::of(it) != FileKind::Product)
        .collect()
}

fn read(path: &Path, room: &mut u64) -> Result<File> {
    let file = File::read(path, *room).map_err(|cause| Error::unreadable(path, cause))?;
    let cause = || format!("brings a test's files over the limit of {} MiB", MOST_BYTES / MIB);
    let mut file = file.ok_or_else(|| Error::in_file(path, cause()))?;
    *room -= file.bytes.len() as u64;
    if is_source(&path.to_string_lossy()) {
        file.normalize();
        file.bytes = crate::model::decode(&file.bytes, None).text.as_bytes().into();
    }
    Ok(file)
}
