//! Grades two programs as a student's would be: the reference, and one that does nothing.

use super::staff::skipped;
use crate::assignment::{Case, Credit, DemandKind, Suite};
use crate::grade::{Grader, Options, Submission, Work};
use crate::model::{
    Error, Result, Status, SubmissionResult, Verdict,
    audit::{Check, Finding, NOTHING},
};
use crate::project::{Part, Role, Source};

const OVERLAY: &str = "overlay";

/// The other checks give the reference the overlay only if it cannot start without.
pub fn overlay(grader: &Grader, suite: &Suite) -> Result<Option<Check>> {
    let reference = grader.assignment.reference.as_ref();
    let Some(reference) = reference.filter(|_| grader.builder.resolver.has_overlays()) else {
        return Ok(None);
    };
    let resolve = |part: Option<Part>| grader.resolve_like_a_student(reference, part);
    let library = |program: &_| grader.library(reference, Role::Staff, program);
    let submission = Submission::of_parts("", grader.assignment, resolve);
    let result = graded(grader, suite, submission.with_libraries(grader.assignment, library))?;
    let total = suite.cases.len();
    let passed = result.cases.iter().filter(|it| it.verdict == Verdict::Passed).count();
    let summary = format!("{passed} of {total} pass when the reference is graded like a student");
    let findings = match (result.status, result.reason) {
        (Status::GraderFault, Some(text)) => vec![about_all(text)],
        _ if passed == total => Vec::new(),
        _ => {
            return Ok(Some(skipped(
                OVERLAY,
                &format!("the reference may not be written for it; {summary}"),
            )));
        }
    };
    Ok(Some(Check { name: OVERLAY, done: true, summary, findings }))
}

/// `is_whole` is false for a selection of the cases, which may well expect no output.
pub fn nothing(grader: &Grader, suite: &Suite, is_whole: bool) -> Result<Check> {
    let source =
        Source::Command { argv: vec!["true".into()], folder: grader.assignment.root.clone() };
    let resolver = &grader.builder.resolver;
    // Where functions are called, doing nothing is handing in an empty file of the right language.
    let empty_library = |program: &Option<String>| {
        let reference = grader.staff.functions.library(program).ok();
        let of_reference = reference.as_ref().and_then(|it| it.source()?.setup.extensions.first());
        let test = grader.assignment.test_files.first().map(|it| it.piece.name.clone());
        let like = test.or(of_reference.map(|it| format!(".{it}")));
        Ok(resolver.empty_library(like.as_deref().unwrap_or(".py"))?)
    };
    let idle = |work| Submission::whole("", work).with_libraries(grader.assignment, empty_library);
    let mut result = graded(grader, suite, idle(resolver.resolve_bare(&source, None).into()))?;
    // Where the assignment has a driver, doing nothing is handing in an empty file.
    for project in resolver.empty_submissions()? {
        let driven = graded(grader, suite, idle(Work::Project(project)))?;
        if driven.score > result.score {
            result = driven;
        }
    }
    let Some(score) = &result.score else {
        let reason = result.reason.unwrap_or_default();
        return Ok(skipped(NOTHING, &format!("the grader failed on such a program: {reason}")));
    };
    let (most, total) = (suite.scoring.max_score(), suite.cases.len());
    let passed = result.cases.iter().filter(|it| it.verdict == Verdict::Passed).count();
    let mut summary = format!(
        "a program that does nothing earns {score} of {most}, and passes {passed} of {total}"
    );
    let mut fault = None;
    if passed == total || !most.is_zero() && *score >= most {
        fault = Some(
            "that is everything; add a case that expects some output, or set `check_files = true` if the task is to write files",
        );
    } else if judges_only_exit_codes(grader, suite)? {
        summary += "; no case expects any output, so only exit codes are judged";
        fault = says_more(grader, suite)?.then_some(
            "a program that only ends with those codes earns everything, though the reference \
             also writes messages; add a case that expects some output, or set `check_stderr = true`",
        );
    }
    let findings = fault.filter(|_| is_whole).map(|text| about_all(text.into()));
    Ok(Check { name: NOTHING, done: true, summary, findings: findings.into_iter().collect() })
}

/// A program that does nothing also uses nothing that is forbidden.
pub fn free_rule_points(suite: &Suite) -> Option<String> {
    let credit = |case: &Case| match case.demand.as_ref().map(|it| &it.kind) {
        Some(DemandKind::MustNotUse(_)) => Credit::Full,
        _ => Credit::Nothing,
    };
    let (points, _) = suite.scoring.score(&suite.cases.iter().map(credit).collect::<Vec<_>>());
    let has_rule = suite.cases.iter().any(|case| credit(case) == Credit::Full);
    (has_rule && !points.is_zero()).then(|| {
        format!(
            "; it also earns {points} from `must_not_use`, unless you add `requires` to that group"
        )
    })
}

fn judges_only_exit_codes(grader: &Grader, suite: &Suite) -> Result<bool> {
    for task in grader.preparation.tasks(suite)? {
        let expects_output = task.case.judges_stdout() && !task.expected()?.trim_ascii().is_empty();
        let expects_more = !task.files.is_empty()
            || task.stderr.is_some()
            || task.case.script.is_some()
            || task.case.piece.is_some();
        if expects_output || expects_more || !grader.assignment.is_compared(task.case) {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Whether the reference writes to standard error. If not, the exit code may be all of the task.
fn says_more(grader: &Grader, suite: &Suite) -> Result<bool> {
    for case in suite.cases.iter().filter(|_| grader.assignment.reference.is_some()) {
        if grader
            .staff
            .solve(&case.read_input()?, case, false)?
            .is_ok_and(|solved| !solved.run.stderr.is_empty())
        {
            return Ok(true);
        }
    }
    Ok(false)
}

fn graded(grader: &Grader, suite: &Suite, submission: Submission) -> Result<SubmissionResult> {
    let options = Options { verdicts_only: true, ..Options::default() };
    let mut results = grader.grade(suite, &[submission], &options)?;
    results.submissions.pop().filter(|_| results.complete).ok_or(Error::Interrupted)
}

fn about_all(text: String) -> Finding {
    Finding { case: "all cases".into(), text }
}
