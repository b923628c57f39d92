//! Files in the place of the standard streams, and files that are not there.

use super::failed_run::{FailedRun, SEARCHED_BYTES};
use crate::files::base_name;
use crate::language::{Cause, Deed, Sign, is_absolute, is_same_on_windows};
use crate::model::{Hint, HintKind};

pub fn redirection(failed: &FailedRun) -> Option<Hint> {
    let input =
        sure_path(failed, |it| if let Deed::RedirectsInput(path) = it { Some(path) } else { None });
    let input = input.filter(|(sign, path)| {
        let falls_back = sign.flow.is_tried && !failed.own_files.contains(path);
        has_input(failed) && !is_case_file(failed, path) && !falls_back
    });
    let output =
        sure_path(
            failed,
            |it| if let Deed::RedirectsOutput(path) = it { Some(path) } else { None },
        );
    let (sign, kind, words) = match (input, output.filter(|_| lacks_output(failed))) {
        (Some((_, from)), Some((sign, to))) => (
            sign,
            HintKind::OutputToFile,
            format!(
                "redirects its output to the file {to}, and its input to come from {from}; \
                     remove both, since only standard input and output are used"
            ),
        ),
        (None, Some((sign, to))) if failed.crash.is_none() => (
            sign,
            HintKind::OutputToFile,
            format!(
                "redirects its output to the file {to}; remove that, since only standard output is graded"
            ),
        ),
        (Some((sign, from)), None) => (
            sign,
            HintKind::InputFromFile,
            format!(
                "redirects its input to come from the file {from}; remove that, since the input comes on standard input"
            ),
        ),
        _ => return None,
    };
    Some(Cause::new(kind, words).at(Some(&sign.location)))
}

/// A program that never reads standard input, or never prints.
pub fn file_for_stream(failed: &FailedRun) -> Option<Hint> {
    let read =
        sure_path(failed, |it| if let Deed::ReadsFile(path) = it { Some(path) } else { None });
    if let Some((sign, path)) = read.filter(|(_, path)| is_taken_for_input(failed, path)) {
        return Some(input_from(path).at(Some(&sign.location)));
    }
    let (sign, path) =
        sure_path(failed, |it| if let Deed::WritesFile(path) = it { Some(path) } else { None })?;
    let is_silent = failed.usual_hint == Some(HintKind::NoOutput)
        && failed.signs().all(|it| it.deed != Deed::Prints);
    let words =
        format!("writes to the file {path} and prints nothing; only standard output is graded");
    is_silent.then(|| Cause::new(HintKind::OutputToFile, words).at(Some(&sign.location)))
}

fn is_taken_for_input(failed: &FailedRun, path: &str) -> bool {
    has_input(failed) && !failed.program.clues.reads_input && !is_case_file(failed, path)
}

pub fn missing_file(failed: &FailedRun, path: &str) -> Cause {
    let name = base_name(path).rsplit('\\').next().unwrap_or_default();
    let mut files = failed.case_files.iter().chain(&failed.own_files);
    let meant = files.find(|it| is_same_on_windows(name, base_name(it)));
    let shown: String = path.chars().take(120).collect();
    let (kind, words) = match meant {
            _ if failed.case_files.is_empty() && is_taken_for_input(failed, path) => return input_from(&shown),
            Some(meant) if is_absolute(path) => {
                (HintKind::AbsolutePath, format!("a path on your own computer; open {meant} instead"))
            }
            None if is_absolute(path) => (
                HintKind::AbsolutePath,
                "a path on your own computer; hand the file in, and open it by its name alone".into(),
            ),
            Some(meant) if *meant != path => (HintKind::MissingFile, format!("and the file is {meant}")),
            _ if failed.program.is_alone => (
                HintKind::MissingFile,
                "which is not there; the program was graded alone, so if the file is yours, give the folder instead".into(),
            ),
            _ => (HintKind::MissingFile, "which is not there".into()),
        };
    Cause::new(kind, format!("opens {shown}, {words}"))
}

/// A file may be optional. So the run must have crashed where it uses the file, or complained.
pub fn unopened_file(failed: &FailedRun) -> Option<Hint> {
    let is_missing = |path: &String| {
        let mut files = failed.own_files.iter().chain(&failed.case_files);
        let is_written = |it: &Sign| matches!(&it.deed, Deed::WritesFile(to) if to == path);
        !files.any(|it| is_same_on_windows(path, it))
            && (is_absolute(path) || !path.starts_with('/'))
            && !failed.signs().any(is_written)
    };
    let crashed_at = failed.crash.and_then(|it| it.location.as_ref());
    failed.signs().find_map(|sign| {
        let (Deed::ReadsFile(path), true) = (&sign.deed, sign.flow.is_sure) else {
            return None;
        };
        let uses_it = |it: &Sign| {
            Some(&it.location) == crashed_at
                && matches!(&it.deed, Deed::UsesFile(used) if used == path)
        };
        let has_failed = match failed.crash {
            Some(_) => failed.signs().any(uses_it),
            None => is_absolute(path) && !sign.flow.is_tried || complains_of_a_file(failed, path),
        };
        (has_failed && is_missing(path))
            .then(|| missing_file(failed, path).at(Some(&sign.location)))
    })
}

fn complains_of_a_file(failed: &FailedRun, path: &str) -> bool {
    let lower = |bytes: &[u8]| {
        String::from_utf8_lossy(&bytes[..bytes.len().min(SEARCHED_BYTES)]).to_lowercase()
    };
    let said = lower(&failed.run.stdout) + &lower(&failed.run.stderr);
    let expected = lower(failed.expected.unwrap_or_default());
    let words = [&*path.to_lowercase(), "file", "open"];
    words.iter().any(|it| said.contains(it) && !expected.contains(it))
}

/// The first deed that every run does, of those for which `path` gives one.
fn sure_path<'a>(
    failed: &'a FailedRun,
    path: fn(&Deed) -> Option<&String>,
) -> Option<(&'a Sign, &'a str)> {
    let sure = failed.signs().filter(|it| it.flow.is_sure);
    let mut paths = sure.filter_map(|sign| Some((sign, path(&sign.deed)?.as_str())));
    paths.find(|(_, path)| !path.starts_with("/dev/"))
}

fn has_input(failed: &FailedRun) -> bool {
    !failed.input.trim_ascii().is_empty()
}

fn lacks_output(failed: &FailedRun) -> bool {
    failed.run.stdout.trim_ascii().is_empty()
        && failed.expected.is_none_or(|it| !it.trim_ascii().is_empty())
}

fn is_case_file(failed: &FailedRun, path: &str) -> bool {
    failed.case_files.iter().any(|it| is_same_on_windows(path, it))
}

fn input_from(path: &str) -> Cause {
    let words = format!("reads the file {path}, but the input comes on standard input");
    Cause::new(HintKind::InputFromFile, words)
}
