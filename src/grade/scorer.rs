//! Turns judged cases into scores and results.

use super::{
    judged::Judged,
    sheet::{Marked, Sheet},
    submission::Submission,
    task::Task,
    working_files::alias_guesses,
};
use crate::assignment::{Assignment, Case, Credit, Judge, Suite};
use crate::model::{
    Excerpt, Failure, ItemInfo, ItemPoints, ItemResult, Points, Protection, RESULTS_FORMAT, Result,
    Results, Status, SubmissionResult, Verdict,
};
use std::{
    collections::HashSet,
    sync::{Arc, Mutex, OnceLock, PoisonError},
    time::Duration,
};

const INPUT_SHOWN: usize = 1500;

pub struct Scorer<'a> {
    suite: &'a Suite,
    /// What each case can earn.
    worths: Vec<ItemPoints>,
    /// Students who fail alike share one record of it.
    failures: Mutex<HashSet<Arc<Failure>>>,
}

impl<'a> Scorer<'a> {
    pub fn new(suite: &'a Suite) -> Self {
        Self { suite, worths: worths(suite), failures: Mutex::default() }
    }

    pub fn mark(&self, case: usize, mut judged: Judged) -> Marked {
        let mut share = None;
        if judged.credit != Credit::Nothing {
            match self.suite.scoring.share(case, &judged.credit) {
                Ok(all) if all == Points::one() => {
                    (judged.verdict, judged.failure) = (Verdict::Passed, None)
                }
                Ok(part) => share = Some(Box::new(part)),
                Err(reason) => judged = Judged::without_run(Verdict::GraderFault, Some(reason)),
            }
        }
        let result = ItemResult {
            name: self.suite.cases[case].name.clone(),
            kind: self.suite.cases[case].kind(),
            verdict: judged.verdict,
            // It depends on the rest of its group.
            points: None,
            max_points: self.worths[case],
            cpu_ms: milliseconds(judged.cpu),
            wall_ms: milliseconds(judged.wall),
            memory_kib: judged.memory_kib,
            partial: share.as_ref().map(|it| it.to_f64()),
            exact_partial: share,
            cut_short: false,
            hint: judged.hint,
            failure: judged.failure.map(|failure| self.shared(failure)),
        };
        Marked { result, ending: judged.ending, settled: false }
    }

    /// For a case that did not end within the short limit.
    pub fn cut_short(&self, case: usize) -> Marked {
        let mut marked = self.mark(case, Judged::without_run(Verdict::Skipped, None));
        marked.result.cut_short = true;
        marked
    }

    pub fn results(
        &self,
        assignment: &Assignment,
        sandbox: Protection,
        tasks: &[Task],
        graded: &[&Submission],
        sheets: Vec<Sheet>,
        complete: bool,
    ) -> Result<Results> {
        let submissions: Vec<SubmissionResult> = graded
            .iter()
            .zip(sheets)
            .map(|(it, sheet)| self.submission(it, sheet, complete))
            .collect();
        let cases = tasks.iter().enumerate().map(|(index, task)| {
            let failed = submissions.iter().any(|it| it.cases[index].failure.is_some());
            // In an interactive case the input is the interactor's secret.
            let input = (failed && !matches!(assignment.judge, Judge::Interactor(_)))
                .then(|| task.input())
                .transpose()?;
            let input = input.filter(|it| {
                let needs_none = task.case.script.is_some() || task.case.piece.is_some();
                task.session.is_none() && !(it.is_empty() && needs_none)
            });
            Ok(ItemInfo {
                max_points: self.worths[index],
                input: input.map(|bytes| Excerpt::head(&bytes, INPUT_SHOWN)),
                ..item_info(task.case)
            })
        });
        let mut results = Results {
            format: RESULTS_FORMAT,
            assignment: assignment.name.clone(),
            max_score: self.suite.scoring.max_score(),
            marked_by_hand: self.suite.marked_by_hand.clone(),
            complete,
            sandbox,
            groups: self.suite.scoring.groups(),
            cases: cases.collect::<Result<_>>()?,
            submissions,
            reference_failure: None,
            attention: Vec::new(),
        };
        results.share_out_points();
        Ok(results)
    }

    fn submission(
        &self,
        submission: &Submission,
        sheet: Sheet,
        complete: bool,
    ) -> SubmissionResult {
        let Sheet {
            mut status, mut reason, obstacle, build, guesses, program, cases: slots, ..
        } = sheet;
        let resolved = submission.project().into_iter().flat_map(|it| it.guesses());
        let opened = program.iter().flat_map(|it| alias_guesses(it, &self.suite.cases));
        let guesses = resolved.cloned().chain(guesses).chain(opened).collect();
        let is_final =
            |slot: &OnceLock<Marked>| slot.get().is_some_and(|it| !it.timed_out() || it.settled);
        let unfinished = !complete && !slots.iter().all(is_final);
        let mut marks = slots.into_iter().map(OnceLock::into_inner);
        let cases: Vec<ItemResult> = (0..self.suite.cases.len())
            .map(|case| {
                let skipped = || self.mark(case, Judged::without_run(Verdict::Skipped, None));
                marks.next().flatten().unwrap_or_else(skipped).result
            })
            .collect();
        if let Some(case) = cases.iter().find(|case| case.verdict == Verdict::GraderFault) {
            let cause = case.failure.as_ref().map_or("", |failure| &failure.reason);
            (status, reason) = (Status::GraderFault, Some(format!("on {}: {cause}", case.name)));
        } else if unfinished {
            (status, reason) = (Status::GraderFault, Some("interrupted".into()));
        }
        let (score, groups) = self.suite.scoring.score_items(&cases);
        SubmissionResult {
            id: submission.id.clone(),
            status,
            score: (!matches!(status, Status::GraderFault | Status::Missing)).then_some(score),
            reason,
            obstacle,
            build,
            guesses,
            parts: Vec::new(),
            groups,
            cases,
            record: Default::default(),
        }
    }

    fn shared(&self, failure: Failure) -> Arc<Failure> {
        let mut known = self.failures.lock().unwrap_or_else(PoisonError::into_inner);
        known.get(&failure).cloned().unwrap_or_else(|| {
            let failure = Arc::new(failure);
            known.insert(failure.clone());
            failure
        })
    }
}

/// What each case can earn.
pub fn worths(suite: &Suite) -> Vec<ItemPoints> {
    suite.scoring.worths().iter().map(|it| ItemPoints(it.to_f64())).collect()
}

/// Without its worth and its input.
pub fn item_info(case: &Case) -> ItemInfo {
    ItemInfo {
        name: case.name.clone(),
        group: case.group.clone(),
        kind: case.kind(),
        call: case.call().map(|it| Excerpt::head(it.text.as_bytes(), INPUT_SHOWN)),
        calls_functions: case.piece.is_some(),
        secret: case.secret,
        args: case.args.clone(),
        script: case.script.as_ref().map(|it| Excerpt::head(it.text.as_bytes(), INPUT_SHOWN)),
        program: case.rules.program.clone(),
        advice: case.advice.clone(),
        ..ItemInfo::default()
    }
}

fn milliseconds(duration: Duration) -> f64 {
    duration.as_micros() as f64 / 1000.0
}
