//! The files in a run's working folder, and the names by which a program from Windows opens them.

use crate::assignment::Case;
use crate::build::Program;
use crate::files::joined;
use crate::language::is_same_on_windows;
use crate::model::{Guess, GuessKind};
use std::{
    collections::{BTreeSet, HashSet},
    path::{Path, PathBuf},
};

/// Where a program spells a file's name in another letter case, or with backslashes.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Alias<'a> {
    pub spelled: &'a str,
    pub real: &'a str,
}

pub fn case_files(case: &Case) -> Vec<&str> {
    case.files.iter().filter_map(|(_, name)| name.to_str()).collect()
}

/// A run gets a copy of the file under each of these names too.
pub fn aliases<'a>(program: &'a Program, case: &'a Case) -> Vec<Alias<'a>> {
    // The case's files come first, as they replace the student's.
    let files = [case_files(case), program.own_files()].concat();
    if files.is_empty() {
        return Vec::new();
    }
    let paths = program.clues.paths();
    let alias = |spelled: &'a String| {
        let here = joined("", spelled)?;
        let real = files.iter().find(|it| is_same_on_windows(spelled, it))?;
        // A program that also spells the name rightly may mean two files.
        let is_needed =
            !files.contains(&&*here) && !paths.contains(*real) && !spelled.contains("..");
        is_needed.then_some(Alias { spelled, real })
    };
    paths.iter().filter_map(alias).collect()
}

pub fn alias_guesses(program: &Program, cases: &[Case]) -> Vec<Guess> {
    let all: BTreeSet<_> = cases.iter().flat_map(|case| aliases(program, case)).collect();
    let guess = |Alias { spelled, real }| {
        let text = format!(
            "The program opens {spelled}, and the file is {real}; it was found as on Windows."
        );
        Guess::new(GuessKind::Habit, [real], text)
    };
    all.into_iter().map(guess).collect()
}

/// Where one name is both a file and a folder, the later entry stays. Each is (source, name).
pub fn settle_clashes(files: &mut Vec<(PathBuf, PathBuf)>) {
    let (mut plain, mut folders) = (HashSet::new(), HashSet::new());
    files.reverse();
    files.retain(|(source, name)| {
        let above = || name.ancestors().skip(1);
        let is_plain = !source.is_dir();
        if above().any(|it| plain.contains(it)) || is_plain && folders.contains(name) {
            return false;
        }
        folders.extend(above().map(Path::to_owned));
        plain.extend(is_plain.then(|| name.clone()));
        true
    });
    files.reverse();
}
