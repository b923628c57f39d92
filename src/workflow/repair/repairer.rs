//! One repair from start to end: grade, search, and confirm what the search finds.

use super::{
    answers::Answers,
    examiner::{Confirmation, Examined, Examiner},
    search::Search,
    step::changes,
};
use crate::assignment::Suite;
use crate::build::Profile;
use crate::grade::{Grader, Submission, Trials};
use crate::model::{Error, Event, Repair, RepairStatus, Result};
use crate::project::{Original, ResolveError};
use crate::sandbox::interrupted;
use crate::workflow::hunt::InputSupply;
use std::{
    path::Path,
    sync::atomic::{AtomicUsize, Ordering},
    time::{Duration, Instant},
};

pub const DEFAULT_TIME: Duration = Duration::from_secs(10);
const PROGRESS_STEPS: usize = 100;
/// Of the edits that made a program compile in its trials, so many are confirmed at most.
const MOST_COMPILING: usize = 3;

pub struct Repairer<'a> {
    examiner: Examiner<'a>,
    answers: Answers,
}

/// What the progress bar shows of a search.
struct Progress<'a> {
    label: &'a str,
    started: Instant,
    time: Duration,
}

impl<'a> Repairer<'a> {
    /// `runs` are the cases and unit tests of `suite`. With a `supply`, a patch must also withstand a hunt.
    pub fn new(
        grader: &'a Grader<'a>,
        (suite, runs): (&'a Suite, &'a Suite),
        supply: Option<&'a InputSupply<'a>>,
        profile: Profile,
    ) -> Result<Self> {
        let trials = Trials::new(grader, runs)?;
        let answers = Answers::of(&trials.tasks);
        Ok(Self { examiner: Examiner { suite, trials, supply, profile }, answers })
    }

    /// For [`Repairer::new`]. A generator that cannot be used is worth a warning.
    pub fn supply(grader: &'a Grader<'a>, runs: &Suite) -> Option<InputSupply<'a>> {
        let supply = InputSupply::if_possible(grader, runs);
        if let (Err(cause), Some(_)) = (&supply, &grader.assignment.generator) {
            let warning = format!("patches are tried on the stored cases only: {cause}");
            (grader.stages.events)(Event::Warning(&warning));
        }
        supply.ok()
    }

    /// The files at `path`, of which the `submission` was made; or why they cannot be copied.
    pub fn original(
        grader: &Grader,
        path: &Path,
        submission: &Submission,
    ) -> Result<Result<Original, String>> {
        let codes = submission.projects().filter_map(|(_, it)| Some(&it.source()?.code));
        let own = codes.flat_map(|code| {
            code.files
                .names()
                .filter(|it| !code.given.contains(*it))
                .map(|it| code.students_name(it))
        });
        match Original::read(path, &own.collect::<Vec<_>>(), grader.runner.sandbox) {
            Ok(original) => Ok(Ok(original)),
            Err(ResolveError::NoProgram(_, reason)) => Ok(Err(reason)),
            Err(ResolveError::Error(error)) => Err(error),
        }
    }

    /// The search ends after `time`, and has half of that however slow the first grading is. To
    /// confirm what it has found by then takes longer.
    pub fn repair(
        &mut self,
        submission: &Submission,
        original: Result<&Original, &String>,
        time: Duration,
        label: &str,
    ) -> Result<Repair> {
        let began = Instant::now();
        let mut repair = Repair::new(RepairStatus::NothingFound);
        let (fault, original) = match (self.examiner.examine(submission)?, original) {
            (Examined::Passes, _) => return Ok(Repair::new(RepairStatus::NotNeeded)),
            (Examined::OutOfReach(reason), _) => {
                return Ok(Repair { reason: Some(reason), ..repair });
            }
            (_, Err(reason)) => return Ok(Repair { reason: Some(reason.clone()), ..repair }),
            (Examined::Fails(fault), Ok(original)) => (fault, original),
        };
        let time = time.saturating_sub(began.elapsed()).max(time / 2);
        let (started, words) = (Instant::now(), self.answers.label_words.clone());
        let search = Search::new(submission, fault, &words, started + time);
        let progress = Progress { label, started, time };
        let stored_tasks = self.examiner.trials.tasks.len();
        let found = self.follow(&search, &submission.id, original, progress, &mut repair);
        // Another student's search should not depend on what this one's hunts have found.
        self.examiner.trials.tasks.truncate(stored_tasks);
        found?;
        (repair.tried, repair.tried_all) = (search.tried(), search.has_tried_all());
        for steps in search.compiling().iter().take(MOST_COMPILING) {
            let mut edits = changes(steps);
            // Two edits can make almost any one line compile, in a way that nobody meant.
            let is_forced = matches!(&edits[..], [first, second] if first.line == second.line);
            if repair.edits.is_empty()
                && !is_forced
                && let Some(copy) = original.changed(&mut edits)
                && matches!(self.examiner.confirm(&submission.id, &copy)?, Confirmation::Fails(_))
            {
                (repair.status, repair.edits) = (RepairStatus::Compiles, edits);
            }
        }
        if interrupted() { Err(Error::Interrupted) } else { Ok(repair) }
    }

    /// Confirms each find of the `search`, until one stands.
    fn follow(
        &mut self,
        search: &Search,
        id: &str,
        original: &Original,
        Progress { label, started, time }: Progress,
        repair: &mut Repair,
    ) -> Result<()> {
        let events = self.examiner.trials.grader.stages.events;
        loop {
            events(Event::Stage { label, steps: PROGRESS_STEPS });
            let shown = AtomicUsize::new(0);
            let tick = || {
                let due = (started.elapsed().div_duration_f64(time).min(1.0)
                    * PROGRESS_STEPS as f64) as usize;
                (shown.fetch_max(due, Ordering::Relaxed)..due).for_each(|_| events(Event::Step));
            };
            let found = search.next_find(&self.examiner.trials, &tick);
            events(Event::Done);
            let Some(steps) = found? else { return Ok(()) };
            let both = changes(&steps);
            if both.iter().any(|it| self.answers.is_written_in(it)) {
                continue;
            }
            // The first of two edits may only have hidden a part of the fault.
            let second_alone = both.get(1).map(|it| vec![it.clone()]);
            for mut edits in second_alone.into_iter().chain([both]) {
                let Some(copy) = original.changed(&mut edits) else { continue };
                let failing = match self.examiner.confirm(id, &copy)? {
                    Confirmation::Passes { hunted_inputs, broken_rule } => {
                        // One that breaks a rule stands only if no better one follows.
                        let is_whole = broken_rule.is_none();
                        if is_whole || repair.edits.is_empty() {
                            (repair.status, repair.edits) = (RepairStatus::Mended, edits);
                            (repair.hunted_inputs, repair.broken_rule) =
                                (hunted_inputs, broken_rule);
                        }
                        if is_whole {
                            return Ok(());
                        }
                        None
                    }
                    Confirmation::Fails(task) => Some(task),
                    Confirmation::FailsGenerated(task) => {
                        repair.refuted += 1;
                        Some(task)
                    }
                    Confirmation::DoesNotBuild => None,
                };
                if let ([only], Some(failing)) = (&steps[..], failing) {
                    search.follow(only.clone(), failing);
                }
            }
        }
    }
}
