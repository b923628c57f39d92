//! What becomes of a mutant in an ordinary grading.

use crate::assignment::Suite;
use crate::grade::{Grader, Options, Submission};
use crate::model::{Result, Status, SubmissionResult};
use std::num::NonZero;

#[derive(Clone, Copy, PartialEq)]
pub enum Fate {
    Alive,
    Caught,
    /// It does not compile, or the grader failed on it.
    LeftOut,
}

pub fn grade(
    grader: &Grader,
    suite: &Suite,
    class: &[Submission],
) -> Result<Vec<SubmissionResult>> {
    let options =
        Options { verdicts_only: true, max_timeouts: NonZero::new(1), ..Options::default() };
    Ok(grader.grade(suite, class, &options)?.require_complete()?.submissions)
}

pub fn fate(result: &SubmissionResult) -> Fate {
    match result.programs().iter().all(|it| it.status == Status::Graded) {
        false => Fate::LeftOut,
        true if result.cases.iter().all(|it| it.share() == 1.0) => Fate::Alive,
        true => Fate::Caught,
    }
}
