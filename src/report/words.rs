//! The words that all reports share.

use super::escape::visible;
use crate::model::{ItemResult, Status, Verdict};

pub fn status_words(status: Status) -> &'static str {
    match status {
        Status::Graded => "graded",
        Status::BuildFailed => "build failed",
        Status::NoProgram => "no program found",
        Status::Missing => "nothing handed in",
        Status::GraderFault => "the grader failed",
    }
}

/// The program's own failures: a skipped case and a grader's fault are not among them.
pub(super) fn is_failure(verdict: Verdict) -> bool {
    !matches!(verdict, Verdict::Passed | Verdict::Skipped | Verdict::GraderFault)
}

pub(super) fn how_many(cases: &[ItemResult], verdict: Verdict) -> usize {
    cases.iter().filter(|case| case.verdict == verdict).count()
}

pub(super) fn group_label(name: &str) -> String {
    if name.is_empty() { "cases".into() } else { visible(name) }
}

/// "1 line", "2 lines".
pub(super) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

pub(super) fn size(bytes: u64) -> String {
    match bytes {
        0..10_000 => format!("{bytes} bytes"),
        10_000..10_000_000 => format!("{} kB", bytes / 1000),
        _ => format!("{} MB", bytes / 1_000_000),
    }
}
