//! On GitHub Actions: annotations in the log, and the step summary.

use super::{
    console::Console,
    github::{github_annotations, github_summary},
};
use crate::model::Results;
use std::{
    env,
    fs::OpenOptions,
    hash::{BuildHasher, RandomState},
    io::{self, BufWriter, Write},
    path::Path,
};

pub fn is_running() -> bool {
    env::var_os("GITHUB_ACTIONS").is_some_and(|value| !value.is_empty() && value != "false")
}

/// Reports escape what programs print. As a second wall, the runner is told to obey no command in
/// `page`, until a word that no program can have known.
pub fn log(
    results: &Results,
    submission: Option<&Path>,
    page: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    out: &mut dyn Write,
) -> io::Result<()> {
    let word = [0, 1].map(|half| format!("{:016x}", RandomState::new().hash_one(half))).concat();
    writeln!(out, "::stop-commands::{word}")?;
    page(out)?;
    writeln!(out, "::{word}::")?;
    github_annotations(results, submission.and_then(path_in_repository).as_deref(), out)
}

/// The grade stands without a summary, so a failure is only a warning.
pub fn append_summary(results: &Results, console: &Console) {
    let Some(path) = env::var_os("GITHUB_STEP_SUMMARY").filter(|it| !it.is_empty()) else { return };
    let appended = OpenOptions::new().append(true).create(true).open(&path).and_then(|file| {
        let mut out = BufWriter::new(file);
        github_summary(results, &mut out).and_then(|()| out.flush())
    });
    if let Err(cause) = appended {
        console.warn(&format!("cannot add to the step summary {}: {cause}", path.display()));
    }
}

/// The runner obeys `##[` anywhere in a line. In JSON it can only stand in a string, where this
/// spelling has the same value.
pub fn defuse_json(json: &[u8]) -> String {
    String::from_utf8_lossy(json).replace("##[", r"##\u005b")
}

fn path_in_repository(file: &Path) -> Option<String> {
    let top = env::var_os("GITHUB_WORKSPACE").unwrap_or(".".into());
    let file = file.canonicalize().ok().filter(|file| file.is_file())?;
    Some(file.strip_prefix(Path::new(&top).canonicalize().ok()?).ok()?.to_str()?.to_owned())
}
