//! JUnit XML: a suite per submission, a test per case.

use super::{
    escape::visible,
    failure::{failure_reason, failure_text, guess_lines, obstacle_lines, unrun},
    style::Style,
    words::{how_many, status_words},
};
use crate::model::{ItemInfo, ItemResult, PartResult, Results, Status, SubmissionResult, Verdict};
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};
use std::{
    io::{self, Write},
    time::Duration,
};

/// Later failures keep only their message: GitLab refuses a file of 30 MB.
const DETAIL_BYTES: usize = 8 << 20;

pub fn junit(results: &Results, out: &mut dyn Write) -> io::Result<()> {
    let mut report = Report::new(visible(&results.assignment));
    let share = DETAIL_BYTES / results.submissions.len().max(1);
    for submission in &results.submissions {
        let id = visible(&submission.id);
        let mut suite = TestSuite::new(&id);
        if let Some(score) = &submission.score {
            suite.add_property(("score", score.to_string().as_str()));
        }
        suite.add_property(("max_score", results.max_score.to_string().as_str()));
        let mut room = share;
        let cases = results.cases.iter().zip(&submission.cases);
        let tests = cases.map(|(info, case)| test(info, case, &mut room));
        // CI pages show a failure's text, and seldom the output of a suite.
        let mut guesses = Some(guess_lines(submission.guesses_to_show(), Style::PLAIN).join("\n"));
        for mut test in obstacles(results, submission).into_iter().chain(tests) {
            if let TestCaseStatus::NonSuccess { description: Some(text), .. } = &mut test.status
                && let Some(guesses) = guesses.take().filter(|it| !it.is_empty())
            {
                *text = format!("{}\n\n{guesses}", text.as_str()).into();
            }
            test.set_classname(&id);
            suite.add_test_case(test);
        }
        suite.set_time(duration(submission.cases.iter().map(|case| case.wall_ms).sum()));
        report.add_test_suite(suite);
    }
    out.write_all(report.to_string().map_err(io::Error::other)?.as_bytes())
}

fn test(info: &ItemInfo, case: &ItemResult, room: &mut usize) -> TestCase {
    let mut unsuccessful = |kind| {
        let text = if *room > 0 { failure_text(info, case) } else { failure_reason(case) };
        *room = room.saturating_sub(text.len());
        let mut status = TestCaseStatus::non_success(kind);
        status.set_type(case.verdict_words()).set_message(failure_reason(case));
        status.set_description(text);
        status
    };
    let status = match case.verdict {
        Verdict::Passed => TestCaseStatus::success(),
        Verdict::Skipped => TestCaseStatus::skipped(),
        Verdict::GraderFault => unsuccessful(NonSuccessKind::Error),
        _ => unsuccessful(NonSuccessKind::Failure),
    };
    let mut test = TestCase::new(visible(&*case.name), status);
    test.set_time(duration(case.wall_ms));
    test
}

/// A suite of skipped tests looks green, so what kept them from running is a test of its own.
fn obstacles(results: &Results, submission: &SubmissionResult) -> Vec<TestCase> {
    let any = |verdict| how_many(&submission.cases, verdict) > 0;
    let failing = |name: String, kind, words: &str, text: String| {
        let mut status = TestCaseStatus::non_success(kind);
        status.set_type(words).set_message(words).set_description(text);
        TestCase::new(name, status)
    };
    if submission.status == Status::Graded && !results.complete && any(Verdict::Skipped) {
        let text = "The grading was interrupted before every case had run.".into();
        return vec![failing("(grader)".into(), NonSuccessKind::Error, "interrupted", text)];
    }
    let of_part = |part: PartResult| {
        let (name, kind) = match part.status {
            Status::GraderFault if any(Verdict::GraderFault) => return None,
            Status::GraderFault => ("grader", NonSuccessKind::Error),
            Status::BuildFailed => ("build", NonSuccessKind::Failure),
            _ => ("submission", NonSuccessKind::Failure),
        };
        let about =
            part.program.as_ref().map(|glob| format!(" {}", visible(glob))).unwrap_or_default();
        let about = if part.calls_functions { about + " functions" } else { about };
        let text = obstacle_lines(&part).join("\n");
        Some(failing(format!("({name}{about})"), kind, status_words(part.status), text))
    };
    unrun(submission).into_iter().filter_map(of_part).collect()
}

fn duration(milliseconds: f64) -> Duration {
    Duration::try_from_secs_f64(milliseconds / 1e3).unwrap_or_default()
}
