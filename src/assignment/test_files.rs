//! Reads a test file with the helpers and data that it uses, and never a solution that lies near it.

use super::{
    cases::is_secret,
    files::{children, name_of},
    test_list::TestList,
};
use crate::files::{
    File, Files, base_name, extension, is_among, joined, parent, relative_to, stem,
};
use crate::language::{
    BUILT_IN, FileKind, framework_of, is_ignored, is_named_like_a_test, is_source,
};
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
        let mut unused = self.allowed(name, is_secret, self.neighbours(name));
        let mut open: Vec<_> = stated.iter().cloned().chain([name.to_owned()]).collect();
        let (mut files, mut room) = (Files::default(), MOST_BYTES);
        while let Some(next) = open.pop() {
            if files.has(&next) {
                continue;
            }
            let file = read(&self.root.join(&next), &mut room)?;
            if is_source(&next) {
                let text = file.as_text();
                open.extend(self.allowed(name, is_secret, self.data_in_named_folders(name, &text)));
                open.extend(unused.extract_if(.., |it| uses(&next, &text, it)));
            }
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

    /// What the test may use. Source may be a solution, unless its folder or its name is a test's.
    fn neighbours(&self, name: &str) -> Vec<String> {
        let folders =
            || std::iter::successors(Some(parent(name)), |it| (!it.is_empty()).then(|| parent(it)));
        let mut found = match folders().filter(|it| is_folder_of_tests(base_name(it))).last() {
            Some(folder) => files_under(self.root, folder),
            None => {
                let is_wanted = |it: &Path| it.is_file() || is_among(DATA_FOLDERS, &name_of(it));
                let mut found = self.under_children(parent(name), is_wanted);
                let is_helper =
                    |name: &str| is_named_like_a_test(name) || name.starts_with("catch");
                found.retain(|it| !is_source(it) || is_helper(base_name(it)));
                found
            }
        };
        let implied = folders().filter_map(|it| joined(it, "conftest.py"));
        found.extend(implied.filter(|it| self.root.join(it).is_file()));
        found
    }

    /// Of the folders beside the test or at the top, those that the `text` has in a string.
    fn data_in_named_folders(&self, name: &str, text: &str) -> Vec<String> {
        let is_named = |it: &Path| {
            let holds_test = self.root.join(name).starts_with(it);
            it.is_dir() && !holds_test && is_quoted(text, &name_of(it)) && !may_hold_work(it)
        };
        let found = [parent(name), ""].into_iter().flat_map(|it| self.under_children(it, is_named));
        found.filter(|it| !is_source(it)).collect()
    }

    /// The files among or below those entries of the `folder` that are wanted.
    fn under_children(&self, folder: &str, is_wanted: impl Fn(&Path) -> bool) -> Vec<String> {
        let wanted = children(&self.root.join(folder)).into_iter().filter(|it| is_wanted(it));
        let names = wanted.filter_map(|it| joined(folder, &name_of(&it)));
        names.flat_map(|it| files_under(self.root, &it)).collect()
    }

    /// Leaves out the solutions, the settings and, for an open test, all that is secret.
    fn allowed(&self, name: &str, is_for_secret: bool, mut found: Vec<String>) -> Vec<String> {
        if found.is_empty() {
            return found;
        }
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
            !is_in_solution(it) && it != "casemark.toml" && !TestList::is_stored_in(it)
        });
        found.retain(|it| is_for_secret || !self.secret.contains(it) && !is_secret(it));
        found.sort();
        found.dedup();
        found
    }
}

fn is_folder_of_tests(name: &str) -> bool {
    let name = name.to_lowercase();
    let mut words = name.split(['_', '-', ' ']);
    words.any(|it| is_among("test tests testing unit unittest unittests spec specs cases", it))
}

/// A test that has the word "class" or "graded" must not bring submissions or grades into a kit.
fn may_hold_work(folder: &Path) -> bool {
    let is_work = |it: &String| {
        is_source(it) || FileKind::of(it) == FileKind::Archive || base_name(it) == "results.json"
    };
    !is_folder_of_tests(&name_of(folder)) && files_under(folder, "").iter().any(is_work)
}

/// Whether `name` is a string of the text, or a part of a path in one.
fn is_quoted(text: &str, name: &str) -> bool {
    const EDGES: [char; 3] = ['"', '\'', '/'];
    let is_whole =
        |at: usize| text[..at].ends_with(EDGES) && text[at + name.len()..].starts_with(EDGES);
    !name.is_empty() && text.match_indices(name).any(|(at, _)| is_whole(at))
}

/// Whether the source `user` imports the file `other`, or has its name or its folder's in a string.
fn uses(user: &str, text: &str, other: &str) -> bool {
    let is_above = relative_to(parent(other), user).is_some();
    if is_among(IMPLIED, base_name(other)) && is_above && extension(user) == "py" {
        return true;
    }
    if !is_source(other) {
        return is_quoted(text, base_name(other))
            || !is_above && is_quoted(text, base_name(parent(other)));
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
