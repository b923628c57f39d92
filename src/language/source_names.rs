//! Finds the student's own files in what a compiler or a program printed.

use crate::files::{base_name, joined};
use crate::model::Location;
use memchr::memmem;
use std::{collections::BTreeMap, path::PathBuf};

/// What the student calls the files that we staged.
#[derive(Debug, Clone, Default)]
pub struct SourceNames {
    /// Where they are staged, deepest first.
    pub folders: Vec<PathBuf>,
    pub sources: Vec<String>,
    /// From the staged name to the student's.
    pub renamed: BTreeMap<String, String>,
}

impl SourceNames {
    /// A tool's report, with the student's own file names in place of ours.
    pub fn tidy(&self, text: &[u8]) -> Vec<u8> {
        let mut text = text.to_vec();
        for folder in self.folders.iter().map(|it| it.display()) {
            text = replace(&text, &format!("file://{folder}/"), "");
            text = replace(&text, &format!("{folder}/"), "");
            text = replace(&text, &folder.to_string(), ".");
        }
        for (staged, own) in &self.renamed {
            let (staged, own) = (format!("{}:", base_name(staged)), format!("{}:", base_name(own)));
            text = replace_names(&text, &staged, &own);
        }
        text
    }

    /// The first `FILE:LINE` in a line of a report whose file is the student's.
    pub fn place(&self, line: &str) -> Option<Location> {
        line.match_indices(':').take(64).find_map(|(colon, _)| {
            let (before, after) = (&line[..colon], &line[colon + 1..]);
            let number = after.split(|it: char| !it.is_ascii_digit()).next()?.parse().ok()?;
            // A name may have blanks and brackets, so try every place where one could begin.
            let starts = before.match_indices([' ', '\t', '(']).map(|(at, _)| at + 1);
            let mut paths = [0].into_iter().chain(starts).map(|start| &before[start..]);
            let name = paths.find_map(|path| self.own(path))?;
            Some(Location { file: name.to_owned(), line: number })
        })
    }

    /// The student's file that a tidied report means by `path`, if it is one of theirs.
    pub fn own(&self, path: &str) -> Option<&str> {
        if ["/usr/", "/lib", "../"].iter().any(|it| path.starts_with(it)) {
            return None;
        }
        // A shell's command starts the copies in its working folder.
        let in_work = path.rsplit_once("/work/").filter(|_| path.starts_with('/'));
        let path = in_work.map_or(path, |it| it.1).trim_start_matches("./");
        // A compiler names a header as it was included: `tests/../stack.h`.
        let direct = joined("", path).filter(|_| !path.starts_with('/'));
        let path = direct.as_deref().unwrap_or(path);
        let both = || self.sources.iter().map(|it| (it, self.renamed.get(it).unwrap_or(it)));
        let ends = |name: &str| name.strip_suffix(path).is_some_and(|it| it.ends_with('/'));
        let exact = both().find(|(staged, shown)| *shown == path || *staged == path);
        exact.or_else(|| both().find(|(_, shown)| ends(shown))).map(|(_, shown)| shown.as_str())
    }
}

fn replace(text: &[u8], from: &str, to: &str) -> Vec<u8> {
    replace_where(text, from, to, |_| true)
}

/// Only whole names, so that `Main.java` is not found again in `lee_Main.java`.
fn replace_names(text: &[u8], from: &str, to: &str) -> Vec<u8> {
    let starts_name = |before: &[u8]| before.last().is_none_or(|it| b"\n\t (/".contains(it));
    replace_where(text, from, to, |at| {
        let (before, through) = (&text[..at], &text[..at + from.len()]);
        starts_name(before) && !through.ends_with(to.as_bytes())
    })
}

fn replace_where(text: &[u8], from: &str, to: &str, wanted: impl Fn(usize) -> bool) -> Vec<u8> {
    let mut result = Vec::with_capacity(text.len());
    let mut done = 0;
    for at in memmem::find_iter(text, from).filter(|at| wanted(*at)) {
        result.extend(&text[done..at]);
        result.extend(to.as_bytes());
        done = at + from.len();
    }
    result.extend(&text[done..]);
    result
}
