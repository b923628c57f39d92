//! The files of the case folder that a script names.

use super::names::{is_secret, split_folder};
use crate::files::{joined, relative_to};
use crate::language::is_source;
use std::{collections::BTreeMap, path::Path};
use wildmatch::WildMatch;

/// A script may call the case folder by these names too, so that the folder can be renamed.
const USUAL_NAMES: [&str; 2] = ["tests", "cases"];

pub struct Folder<'a> {
    pub path: &'a Path,
    pub name: &'a str,
    /// In order.
    pub files: &'a [String],
    /// Its sources may be solutions, which a bare name such as `wcat.c` must not bring in.
    pub is_shared: bool,
}

impl<'a> Folder<'a> {
    /// From the path at which `script` looks for a file to that file. `case` is the case's name.
    pub fn named_by(&self, script: &str, case: &str) -> BTreeMap<String, &'a str> {
        let is_break = |it: char| it.is_whitespace() || "\"'`;|&<>()=".contains(it);
        let lines = script.lines().filter(|line| !line.trim_start().starts_with('#'));
        let quoted = lines.clone().filter_map(shlex::split).flatten();
        let words = lines.flat_map(|line| line.split(is_break)).map(str::to_owned).chain(quoted);
        let places = words.filter(|it| !it.starts_with('/')).filter_map(|it| joined("", &it));
        let places = places.filter(|it| !it.is_empty());
        places.flat_map(|place| self.found_at(&place, case)).collect()
    }

    /// `place` starts beside the script, at any folder above it, or at the case folder's parent.
    fn found_at(&self, place: &str, case: &str) -> Vec<(String, &'a str)> {
        let above = |path: &&'_ str| Some(split_folder(path).0.len()).filter(|_| !path.is_empty());
        let first = split_folder(case).0;
        let folders = std::iter::successors(Some(first), |it| above(it).map(|end| &first[..end]));
        let mut starts = (folders.map(|folder| (folder, "")))
            .chain([self.name].into_iter().chain(USUAL_NAMES).map(|name| ("", name)));
        let found = starts.find_map(|(folder, dropped)| {
            let path = joined(folder, relative_to(dropped, place)?)?;
            let placed = |file: &'a str| Some((joined(dropped, relative_to(folder, file)?)?, file));
            let files = self.matching(&path, place.contains('/'), case);
            Some(files.into_iter().filter_map(placed).collect::<Vec<_>>())
                .filter(|it| !it.is_empty())
        });
        found.unwrap_or_default()
    }

    /// A bare word is a file's name at most: `*` and `sample` have other uses in a script.
    fn matching(&self, path: &str, has_folder: bool, case: &str) -> Vec<&'a str> {
        if let Ok(index) = self.files.binary_search_by(|it| it.as_str().cmp(path)) {
            let may_be_solution = self.is_shared && !has_folder && is_source(path);
            return (!may_be_solution).then_some(&*self.files[index]).into_iter().collect();
        } else if !has_folder {
            return Vec::new();
        }
        let globs: Vec<_> = path.split('/').map(WildMatch::new).collect();
        let is_covered = |file: &&str| {
            let mut parts = file.split('/');
            globs.iter().all(|glob| parts.next().is_some_and(|part| glob.matches(part)))
                && (is_secret(case) || !is_secret(file))
        };
        self.files.iter().map(String::as_str).filter(is_covered).collect()
    }
}
