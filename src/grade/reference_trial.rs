//! The reference, graded like a student: with the overlay, and under the students' limits.

use crate::assignment::Suite;
use crate::model::{BuildReport, ItemResult, ReferenceFailure, Status, SubmissionResult, Verdict};

pub struct ReferenceTrial {
    pub result: SubmissionResult,
    /// It fails with the overlay, and passes cases without. So it may just not be written for the driver.
    pub passes_alone: bool,
}

pub fn has_passed(result: &SubmissionResult) -> bool {
    result.cases.iter().all(earns_points)
}

/// Where a checker gives scores, even the reference may earn only a part.
fn earns_points(case: &ItemResult) -> bool {
    case.verdict == Verdict::Passed || case.partial.is_some_and(|share| share > 0.0)
}

impl ReferenceTrial {
    pub fn failed_build(&self) -> Option<&BuildReport> {
        self.result.build.as_ref().filter(|_| self.result.status == Status::BuildFailed)
    }

    /// `None` if it passed.
    pub fn failure(&self, suite: &Suite) -> Option<ReferenceFailure> {
        let failed = suite.cases.iter().zip(&self.result.cases);
        let failed: Vec<_> = failed.filter(|(_, it)| !earns_points(it)).collect();
        let &(case, first) = failed.iter().min_by_key(|(case, _)| case.secret)?;
        let cause = match first.verdict {
            Verdict::Skipped => self.why_it_did_not_run(),
            verdict if case.secret => verdict.words().into(),
            _ => why_it_failed(first),
        };
        Some(ReferenceFailure {
            cases: failed.iter().map(|(case, _)| case.name.clone()).collect(),
            cause: cause.lines().next().unwrap_or_default().to_owned(),
            passes_alone: self.passes_alone,
        })
    }

    fn why_it_did_not_run(&self) -> String {
        let error = self.failed_build().and_then(BuildReport::first_error);
        error.map_or_else(|| self.result.reason.clone().unwrap_or_default(), ToString::to_string)
    }
}

fn why_it_failed(case: &ItemResult) -> String {
    let reason = case.failure.as_ref().map_or(case.verdict.words(), |it| &it.reason);
    // A hint without a place speaks to a student.
    case.hint.as_ref().filter(|it| it.location.is_some()).map_or(reason, |it| &it.text).to_owned()
}
