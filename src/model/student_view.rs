//! Results as a student may see them.
//!
//! Every part is built from the fields that are named here, and none is copied whole. So a field
//! that is added to the results stays hidden, or stops the build, until someone decides on it here.

use super::{
    failure::Failure,
    item::{ItemInfo, ItemResult},
    results::{
        BuildReport, GroupInfo, GroupScore, PartResult, Record, Results, Status, SubmissionResult,
    },
    verdict::Verdict,
};
use std::{collections::HashSet, ops::Deref, slice, sync::Arc};

/// Holds nothing of a secret case but its name, worth and verdict, and no message for the staff.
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
            marked_by_hand: results.marked_by_hand.clone(),
            complete: results.complete,
            sandbox: results.sandbox,
            groups: results.groups.iter().map(group_info).collect(),
            cases: results
                .cases
                .iter()
                .map(|it| item_info(it, failed.contains(&*it.name)))
                .collect(),
            submissions: submissions.iter().map(|it| submission(it, &open)).collect(),
            reference_failure: None,
            attention: Vec::new(),
        })
    }
}

impl Deref for StudentView {
    type Target = Results;
    fn deref(&self) -> &Results {
        &self.0
    }
}

fn group_info(group: &GroupInfo) -> GroupInfo {
    GroupInfo { name: group.name.clone(), max_score: group.max_score.clone() }
}

fn item_info(item: &ItemInfo, is_failed: bool) -> ItemInfo {
    let mut shown = ItemInfo {
        name: item.name.clone(),
        kind: item.kind,
        group: item.group.clone(),
        secret: item.secret,
        follows_secret: item.follows_secret,
        max_points: item.max_points,
        program: item.program.clone(),
        calls_functions: item.calls_functions,
        ..ItemInfo::default()
    };
    if !item.secret {
        shown.input = item.input.clone().filter(|_| is_failed);
        shown.script = item.script.clone();
        shown.call = item.call.clone();
        shown.args = item.args.clone();
        shown.advice = item.advice.clone();
    }
    shown
}

fn submission(whole: &SubmissionResult, open: &HashSet<&str>) -> SubmissionResult {
    let is_open = |item: &ItemResult| open.contains(&*item.name);
    let mut secret = whole.cases.iter().filter(|item| !is_open(item));
    // The reason for a fault may quote what a checker said of the case.
    let reason = match secret.any(|item| item.verdict == Verdict::GraderFault) {
        true => Some("the grader failed on a secret case".into()),
        false => whole.reason.clone(),
    };
    SubmissionResult {
        id: whole.id.clone(),
        status: whole.status,
        score: whole.score.clone(),
        reason,
        obstacle: whole.obstacle,
        build: whole.build.as_ref().map(build),
        guesses: whole.guesses.clone(),
        parts: whole.parts.iter().map(part).collect(),
        groups: whole.groups.iter().map(group_score).collect(),
        cases: whole.cases.iter().map(|it| item_result(it, is_open(it))).collect(),
        record: record(&whole.record),
    }
}

fn part(whole: &PartResult) -> PartResult {
    PartResult {
        program: whole.program.clone(),
        calls_functions: whole.calls_functions,
        status: whole.status,
        // The submission has the reason for a fault, as far as it may be told.
        reason: whole.reason.clone().filter(|_| whole.status != Status::GraderFault),
        obstacle: whole.obstacle,
        build: whole.build.as_ref().map(build),
    }
}

fn build(report: &BuildReport) -> BuildReport {
    BuildReport {
        language: report.language.clone(),
        wall_ms: report.wall_ms,
        cached: report.cached,
        messages: report.messages.clone(),
        diagnostics: report.diagnostics.clone(),
        hint: report.hint.clone(),
    }
}

fn group_score(group: &GroupScore) -> GroupScore {
    GroupScore {
        name: group.name.clone(),
        score: group.score.clone(),
        passed: group.passed,
        total: group.total,
        note: group.note.clone(),
    }
}

fn item_result(item: &ItemResult, is_open: bool) -> ItemResult {
    let mut shown = ItemResult {
        name: item.name.clone(),
        kind: item.kind,
        verdict: item.verdict,
        cut_short: item.cut_short,
        max_points: item.max_points,
        ..ItemResult::default()
    };
    if is_open {
        (shown.points, shown.partial) = (item.points, item.partial);
        (shown.cpu_ms, shown.wall_ms) = (item.cpu_ms, item.wall_ms);
        shown.memory_kib = item.memory_kib;
        shown.hint = item.hint.clone();
        shown.failure = item.failure.as_ref().map(failure);
    }
    shown
}

fn failure(whole: &Arc<Failure>) -> Arc<Failure> {
    let shown = Failure {
        reason: whole.reason.clone(),
        mismatch: whole.mismatch.clone(),
        sought: whole.sought.clone(),
        session: whole.session.clone(),
        stdout: whole.stdout.clone(),
        stderr: whole.stderr.clone(),
        message: whole.message.clone(),
        transcript: whole.transcript.clone(),
        exception: whole.exception.clone(),
        ..Failure::default()
    };
    // Students who fail alike go on sharing one failure in memory.
    if shown == **whole { whole.clone() } else { Arc::new(shown) }
}

fn record(whole: &Record) -> Record {
    Record {
        name: whole.name.clone(),
        submitted: whole.submitted.clone(),
        late: whole.late,
        commit: whole.commit.clone(),
        digest: whole.digest.clone(),
        renamed: whole.renamed.clone(),
        hand_points: whole.hand_points.clone(),
        comment: whole.comment.clone(),
        raw_score: whole.raw_score.clone(),
        adjustments: whole.adjustments.clone(),
        ..Record::default()
    }
}
