//! One grading of a watch.

use super::watched::Watched;
use crate::assignment::Suite;
use crate::grade::{Grader, Options, Submission};
use crate::model::{CancelToken, ItemResult, Result, Results, Verdict};
use crate::report::{Console, Detail, failure_lines};
use crate::store::{InMemory, RecordStore};
use crate::workflow::delivery::Delivery;
use std::{
    sync::{Mutex, PoisonError, mpsc},
    thread,
    time::Duration,
};

/// A grading that takes longer than this shows its first failure ahead of the page.
const PATIENCE: Duration = Duration::from_millis(400);

pub struct Round<'a> {
    watched: &'a Watched,
    console: &'a Console,
    /// The cases that failed when they last ran.
    failed: Mutex<Vec<String>>,
    runs: InMemory,
    cancel: CancelToken,
}

impl<'a> Round<'a> {
    pub(super) fn new(watched: &'a Watched, failed: Vec<String>, console: &'a Console) -> Self {
        let (runs, cancel) = Default::default();
        Self { watched, console, failed: failed.into(), runs, cancel }
    }

    pub(super) fn into_failed(self) -> Vec<String> {
        self.failed.into_inner().unwrap_or_else(PoisonError::into_inner)
    }

    /// Does `work`, and cancels its grading once a save has made that stale.
    pub(super) fn until_stale<T>(&self, work: impl FnOnce() -> T) -> T {
        let (finished, waiting) = mpsc::channel::<()>();
        thread::scope(|scope| {
            scope.spawn(move || {
                while waiting.recv_timeout(self.watched.pause)
                    == Err(mpsc::RecvTimeoutError::Timeout)
                {
                    if self.watched.has_changed() {
                        return self.cancel.cancel();
                    }
                }
            });
            let outcome = work();
            drop(finished);
            outcome
        })
    }

    /// For its grader, so that the second pass does not repeat the runs of the first.
    pub fn store(&self) -> &dyn RecordStore {
        &self.runs
    }

    /// Runs up to the first failure, the last failures first, and then the rest.
    pub fn grade(
        &self,
        grader: &Grader,
        suite: &Suite,
        submissions: &[Submission],
        options: Options,
        delivery: &Delivery,
    ) -> Result<Results> {
        let mut failed = self.failed.lock().unwrap_or_else(PoisonError::into_inner);
        let options = Options { first: failed.clone(), cancel: self.cancel.clone(), ..options };
        let mut results =
            grader.grade(suite, submissions, &Options { fail_fast: true, ..options.clone() })?;
        let is_skipped = |case: &ItemResult| case.verdict == Verdict::Skipped;
        if !options.fail_fast && cases(&results).any(is_failed) && cases(&results).any(is_skipped) {
            let view = delivery.view(&results);
            let shown = view.as_deref().unwrap_or(&results);
            let (finished, waiting) = mpsc::channel::<()>();
            results = thread::scope(|scope| {
                scope.spawn(move || {
                    if waiting.recv_timeout(PATIENCE) == Err(mpsc::RecvTimeoutError::Timeout) {
                        self.preview(shown);
                    }
                });
                let whole = grader.grade(suite, submissions, &options);
                drop(finished);
                whole
            })?;
        }
        // After a failed build nothing ran, and the failures before it still go first.
        if !cases(&results).all(is_skipped) {
            *failed =
                cases(&results).filter(|it| is_failed(it)).map(|it| (*it.name).into()).collect();
        }
        Ok(results)
    }

    fn preview(&self, results: &Results) {
        let first = results.cases.iter().zip(cases(results)).find(|(_, case)| is_failed(case));
        let Some((info, case)) = first else { return };
        // The page follows, and reports any trouble with writing.
        let _ = self.console.print_aside(|style, out| {
            let lines = failure_lines(info, case, style, Detail::Brief).join("\n");
            writeln!(out, "{lines}\n\nRunning the other cases…\n")
        });
    }
}

fn cases(results: &Results) -> impl Iterator<Item = &ItemResult> {
    results.submissions.iter().flat_map(|submission| &submission.cases)
}

fn is_failed(case: &ItemResult) -> bool {
    !matches!(case.verdict, Verdict::Passed | Verdict::Skipped)
}
