//! Turns judged cases into scores and results.

use super::{Entry, Grader, Judged, Task};
use crate::assignment::{Credit, Suite};
use crate::model::{
    BuildReport, CaseInfo, CaseResult, Ending, Excerpt, Failure, Points, RESULTS_FORMAT, Result,
    Results, Status, SubmissionResult, Verdict,
};
use crate::program::Program;
use std::{
    collections::HashSet,
    sync::{Arc, Mutex, OnceLock, PoisonError},
    time::Duration,
};

const INPUT_SHOWN: usize = 1500;

/// One submission while it is graded.
pub struct Sheet {
    pub status: Status,
    pub reason: Option<String>,
    pub build: Option<BuildReport>,
    pub program: Option<Program>,
    /// Empty where there is no program.
    pub cases: Vec<OnceLock<Marked>>,
}

pub struct Marked {
    pub result: CaseResult,
    pub ending: Option<Ending>,
    /// A time-out that needs no further try.
    pub settled: bool,
    /// Boxed because a class has tens of thousands of these, and it is rare.
    partial: Option<Box<Credit>>,
}

impl Sheet {
    pub fn ready(program: Program, cases: usize) -> Self {
        Self {
            status: Status::Graded,
            reason: None,
            build: Some(program.report().clone()),
            program: Some(program),
            cases: std::iter::repeat_with(OnceLock::new).take(cases).collect(),
        }
    }

    pub fn blank(status: Status, reason: String) -> Self {
        Self { status, reason: Some(reason), build: None, program: None, cases: Vec::new() }
    }
}

pub struct Tally<'a> {
    suite: &'a Suite,
    /// Students who fail alike share one record of it.
    failures: Mutex<HashSet<Arc<Failure>>>,
}

impl<'a> Tally<'a> {
    pub fn new(suite: &'a Suite) -> Self {
        Self { suite, failures: Mutex::default() }
    }

    pub fn mark(&self, case: usize, mut judged: Judged) -> Marked {
        let mut share = None;
        if judged.credit != Credit::Nothing {
            match self.suite.scoring.share(case, &judged.credit) {
                Ok(all) if all == Points::one() => {
                    (judged.verdict, judged.failure) = (Verdict::Passed, None)
                }
                Ok(part) => share = Some(part.to_f64()),
                Err(reason) => judged = Judged::without_run(Verdict::GraderFault, Some(reason)),
            }
        }
        let result = CaseResult {
            name: self.suite.cases[case].name.clone(),
            verdict: judged.verdict,
            cpu_ms: milliseconds(judged.cpu),
            wall_ms: milliseconds(judged.wall),
            memory_kib: judged.memory_kib,
            partial: share,
            hint: judged.hint,
            failure: judged.failure.map(|failure| self.shared(failure)),
        };
        let partial = share.map(|_| Box::new(judged.credit));
        Marked { result, ending: judged.ending, settled: false, partial }
    }

    pub fn results(
        &self,
        grader: &Grader,
        tasks: &[Task],
        entries: &[Entry],
        sheets: Vec<Sheet>,
        complete: bool,
    ) -> Result<Results> {
        let submissions: Vec<SubmissionResult> = entries
            .iter()
            .zip(sheets)
            .map(|(entry, sheet)| self.submission(entry, sheet, complete))
            .collect();
        let cases = tasks.iter().enumerate().map(|(index, task)| {
            let failed = submissions.iter().any(|it| it.cases[index].failure.is_some());
            // In an interactive case the input is the interactor's secret.
            let input =
                (failed && grader.interactor.is_none()).then(|| task.input()).transpose()?;
            Ok(CaseInfo {
                name: task.case.name.clone(),
                group: task.case.group.clone(),
                secret: task.case.secret,
                input: input.map(|bytes| Excerpt::head(&bytes, INPUT_SHOWN)),
                args: task.case.args.clone(),
                advice: task.case.advice.clone(),
            })
        });
        Ok(Results {
            format: RESULTS_FORMAT,
            assignment: grader.assignment.name.clone(),
            max_score: self.suite.scoring.max_score(),
            complete,
            sandbox: grader.sandbox.protection(),
            groups: self.suite.scoring.groups(),
            cases: cases.collect::<Result<_>>()?,
            submissions,
        })
    }

    fn submission(&self, entry: &Entry, sheet: Sheet, complete: bool) -> SubmissionResult {
        let Sheet { mut status, mut reason, build, cases: slots, .. } = sheet;
        let is_final = |slot: &OnceLock<Marked>| {
            slot.get().is_some_and(|it| it.result.verdict != Verdict::TimeLimit || it.settled)
        };
        let unfinished = !complete && !slots.iter().all(is_final);
        let mut marks = slots.into_iter().map(OnceLock::into_inner);
        let (credits, cases): (Vec<Credit>, Vec<CaseResult>) = (0..self.suite.cases.len())
            .map(|case| {
                let skipped = || self.mark(case, Judged::without_run(Verdict::Skipped, None));
                let Marked { result, partial, .. } = marks.next().flatten().unwrap_or_else(skipped);
                let whole =
                    if result.verdict == Verdict::Passed { Credit::Full } else { Credit::Nothing };
                (partial.map_or(whole, |credit| *credit), result)
            })
            .unzip();
        if let Some(case) = cases.iter().find(|case| case.verdict == Verdict::GraderFault) {
            let cause = case.failure.as_ref().map_or("", |failure| &failure.reason);
            (status, reason) = (Status::GraderFault, Some(format!("on {}: {cause}", case.name)));
        } else if unfinished {
            (status, reason) = (Status::GraderFault, Some("interrupted".into()));
        }
        let (score, groups) = self.suite.scoring.score(&credits);
        SubmissionResult {
            id: entry.id.clone(),
            status,
            score: (!matches!(status, Status::GraderFault | Status::Missing)).then_some(score),
            reason,
            build,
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

fn milliseconds(duration: Duration) -> f64 {
    duration.as_micros() as f64 / 1000.0
}
