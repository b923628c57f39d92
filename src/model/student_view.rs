//! Results as a student may see them.

use super::{CaseInfo, CaseResult, Failure, Results, SubmissionResult, Verdict};
use std::{collections::HashSet, ops::Deref, slice, sync::Arc};

/// Holds nothing of a secret case but its name and verdict, and no message for the staff.
///
/// Even an exit code or a running time is removed: a program could spell out an input with them.
#[derive(Debug, Clone)]
pub struct StudentView(Results);

impl StudentView {
    pub fn of_all(results: &Results) -> Self {
        Self::of(results, &results.submissions)
    }

    /// The view of one student, with no trace of the others.
    pub fn of_one(results: &Results, submission: &SubmissionResult) -> Self {
        Self::of(results, slice::from_ref(submission))
    }

    fn of(results: &Results, submissions: &[SubmissionResult]) -> Self {
        let open: HashSet<&str> =
            results.cases.iter().filter(|case| !case.secret).map(|case| &*case.name).collect();
        let failed: HashSet<&str> = submissions
            .iter()
            .flat_map(|submission| &submission.cases)
            .filter(|case| !matches!(case.verdict, Verdict::Passed | Verdict::Skipped))
            .map(|case| &*case.name)
            .collect();
        Self(Results {
            format: results.format,
            assignment: results.assignment.clone(),
            max_score: results.max_score.clone(),
            complete: results.complete,
            sandbox: results.sandbox,
            groups: results.groups.clone(),
            cases: results.cases.iter().map(|it| info(it, failed.contains(&*it.name))).collect(),
            submissions: submissions.iter().map(|it| submission(it, &open)).collect(),
        })
    }
}

impl Deref for StudentView {
    type Target = Results;
    fn deref(&self) -> &Results {
        &self.0
    }
}

fn info(case: &CaseInfo, failed: bool) -> CaseInfo {
    if !case.secret {
        return CaseInfo { input: case.input.clone().filter(|_| failed), ..case.clone() };
    }
    CaseInfo {
        name: case.name.clone(),
        group: case.group.clone(),
        secret: true,
        input: None,
        args: Vec::new(),
        advice: None,
    }
}

fn submission(whole: &SubmissionResult, open: &HashSet<&str>) -> SubmissionResult {
    let mut shown = whole.clone();
    shown.record.identical_group = None;
    shown.record.attention.clear();
    for case in &mut shown.cases {
        if open.contains(&*case.name) {
            case.failure = case.failure.take().map(without_staff_message);
            continue;
        }
        if case.verdict == Verdict::GraderFault {
            // The reason may quote what a checker said of this case.
            shown.reason = Some("the grader failed on a secret case".into());
        }
        *case = CaseResult {
            name: case.name.clone(),
            verdict: case.verdict,
            cpu_ms: 0.0,
            wall_ms: 0.0,
            memory_kib: 0,
            partial: None,
            hint: None,
            failure: None,
        };
    }
    shown
}

fn without_staff_message(failure: Arc<Failure>) -> Arc<Failure> {
    match failure.staff_message {
        Some(_) => Arc::new(Failure { staff_message: None, ..Failure::clone(&failure) }),
        None => failure,
    }
}
