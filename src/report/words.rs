//! The words that all reports share.

use super::escape::visible;
use crate::model::{ItemResult, PartResult, Points, Results, Status, SubmissionResult, Verdict};

pub fn status_words(status: Status) -> &'static str {
    match status {
        Status::Graded => "graded",
        Status::BuildFailed => "build failed",
        Status::NoProgram => "no program found",
        Status::Missing => "nothing handed in",
        Status::GraderFault => "the grader failed",
        Status::AwaitingMarks => "awaiting marks",
    }
}

/// "build failed", or for one program of several "ex2.*: build failed".
pub(super) fn part_words(part: &PartResult) -> String {
    let name = match (&part.program, part.calls_functions) {
        (Some(glob), true) => format!("the functions of {}: ", visible(glob)),
        (Some(glob), false) => format!("{}: ", visible(glob)),
        (None, true) => "the functions: ".into(),
        (None, false) => String::new(),
    };
    name + status_words(part.status)
}

/// The student's name and id, or the id alone.
pub(super) fn label(submission: &SubmissionResult) -> String {
    match submission.record.name.as_ref().filter(|&name| *name != submission.id) {
        Some(name) => format!("{name} ({})", submission.id),
        None => submission.id.clone(),
    }
}

/// For results that leave a rubric out: "20 more points are marked by hand".
pub(super) fn by_hand(results: &Results) -> Option<String> {
    let points = results.marked_by_hand.as_ref()?;
    let words = if *points == Points::one() { "point is" } else { "points are" };
    Some(format!("{points} more {words} marked by hand"))
}

/// Why cases were skipped under `max_timeouts`; `None` if none was.
pub(super) fn cut_short(cases: &[ItemResult]) -> Option<String> {
    let skipped = cases.iter().filter(|it| it.cut_short).count();
    let time_outs = count(how_many(cases, Verdict::TimeLimit), "time-out");
    (skipped > 0).then(|| {
        format!(
            "After {time_outs} the other cases had a short time limit. Skipped for not ending \
             within it, with no points: {}.",
            count(skipped, "case")
        )
    })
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
