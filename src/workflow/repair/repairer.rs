//! One repair from start to end: grade, search, and confirm what the search finds.

use super::{answers::Answers, search::Search, step::changes};
use crate::assignment::Suite;
use crate::build::Profile;
use crate::grade::{Grader, Options, Submission, Trials};
use crate::model::{
    Error, Event, ItemResult, Location, Repair, RepairStatus, Result, Status, SubmissionResult,
    Verdict,
};
use crate::project::{EditableFile, Original, ResolveError, Source};
use crate::sandbox::{interrupted, remove_tree};
use crate::workflow::hunt::{Hunter, InputSupply, Tryout, try_out};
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
    /// With its rules, and without its hand marks.
    suite: &'a Suite,
    trials: Trials<'a>,
    supply: Option<&'a InputSupply<'a>>,
    profile: Profile,
    answers: Answers,
}

/// What the progress bar shows of a search.
struct Progress<'a> {
    label: &'a str,
    started: Instant,
    time: Duration,
}

/// What became of a find once it was made to the real files.
enum Confirmation {
    /// With the number of generated inputs that it passed too.
    Passes(Option<usize>),
    /// The task that it fails, where that is one.
    Fails(Option<usize>),
    FailsGenerated(usize),
    DoesNotBuild,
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
        Ok(Self { suite, answers: Answers::of(&trials.tasks), trials, supply, profile })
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
        let graded = self.grade(submission)?;
        let Some(failed) = graded.cases.iter().find(|it| !is_right(it)) else {
            return Ok(Repair::new(RepairStatus::NotNeeded));
        };
        let mut repair = Repair::new(RepairStatus::NothingFound);
        let failing = self.first_failed_task(&graded);
        let refusal = self.refusal(submission, &graded, failing).or(original.err().cloned());
        let (None, Some(failing), Ok(original)) = (&refusal, failing, original) else {
            let rule = || {
                format!("it only breaks the rule `{}`, and no edit is made for that", failed.name)
            };
            return Ok(Repair { reason: refusal.or_else(|| Some(rule())), ..repair });
        };
        let crash = self.crash_line(submission, &graded, failing)?;
        let time = time.saturating_sub(began.elapsed()).max(time / 2);
        let (started, words) = (Instant::now(), self.answers.label_words.clone());
        let search = Search::new(submission, (failing, crash), &words, started + time);
        let progress = Progress { label, started, time };
        let stored_tasks = self.trials.tasks.len();
        let found = self.follow(&search, &submission.id, original, progress, &mut repair);
        // Another student's search should not depend on what this one's hunts have found.
        self.trials.tasks.truncate(stored_tasks);
        found?;
        (repair.tried, repair.tried_all) = (search.tried(), search.has_tried_all());
        for steps in search.compiling().iter().take(MOST_COMPILING) {
            let mut edits = changes(steps);
            // Two edits can make almost any one line compile, in a way that nobody meant.
            let is_forced = matches!(&edits[..], [first, second] if first.line == second.line);
            if repair.edits.is_empty()
                && !is_forced
                && let Some(copy) = original.changed(&mut edits)
                && matches!(self.confirm(&submission.id, &copy)?, Confirmation::Fails(_))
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
        let events = self.trials.grader.stages.events;
        loop {
            events(Event::Stage { label, steps: PROGRESS_STEPS });
            let shown = AtomicUsize::new(0);
            let tick = || {
                let due = (started.elapsed().div_duration_f64(time).min(1.0)
                    * PROGRESS_STEPS as f64) as usize;
                (shown.fetch_max(due, Ordering::Relaxed)..due).for_each(|_| events(Event::Step));
            };
            let found = search.next_find(&self.trials, &tick);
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
                let failing = match self.confirm(id, &copy)? {
                    Confirmation::Passes(hunted_inputs) => {
                        (repair.status, repair.edits) = (RepairStatus::Mended, edits);
                        repair.hunted_inputs = hunted_inputs;
                        return Ok(());
                    }
                    Confirmation::Fails(task) => task,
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

    fn confirm(&mut self, id: &str, copy: &Original) -> Result<Confirmation> {
        let grader = self.trials.grader;
        let folder = grader.runner.sandbox.private_dir()?;
        let path = copy.write_into(&folder.join("copy"))?;
        let submission = grader.resolve(id, &Source::Path(path));
        remove_tree(&folder).ok();
        let graded = match self.grade(&submission) {
            // The copy may be what a checker or the machine cannot cope with.
            Err(Error::Fault(_)) => return Ok(Confirmation::DoesNotBuild),
            graded => graded?,
        };
        if graded.programs().iter().any(|it| it.status == Status::BuildFailed) {
            return Ok(Confirmation::DoesNotBuild);
        } else if !graded.cases.iter().all(is_right) {
            return Ok(Confirmation::Fails(self.first_failed_task(&graded)));
        }
        let Some(supply) = self.supply else { return Ok(Confirmation::Passes(None)) };
        Ok(match try_out(&Hunter::brief(supply, self.profile), &submission)? {
            Tryout::Passed(inputs) => Confirmation::Passes(Some(inputs).filter(|it| *it > 0)),
            Tryout::Failed(example) => {
                self.trials.tasks.push(supply.task(&example));
                Confirmation::FailsGenerated(self.trials.tasks.len() - 1)
            }
        })
    }

    /// Where the task `failing` crashes, as a sanitizer says it.
    fn crash_line(
        &self,
        submission: &Submission,
        graded: &SubmissionResult,
        failing: usize,
    ) -> Result<Option<Location>> {
        let name = &self.trials.tasks[failing].case.name;
        let is_unplaced = |it: &ItemResult| {
            it.name == *name
                && it.verdict == Verdict::Crashed
                && it.hint.as_ref().is_none_or(|it| it.location.is_none())
        };
        if !graded.cases.iter().any(is_unplaced) {
            return Ok(None);
        }
        let case = self.suite.only_where(|it| it.name == *name);
        let results = self.trials.grader.grade(
            &case,
            std::slice::from_ref(submission),
            &Options::default(),
        )?;
        let mut cases = results.submissions.into_iter().flat_map(|it| it.cases);
        Ok(cases.find_map(|it| it.hint?.location))
    }

    /// Up to the first failure.
    fn grade(&self, submission: &Submission) -> Result<SubmissionResult> {
        let options = Options {
            fail_fast: true,
            verdicts_only: true,
            profile: self.profile,
            ..Options::default()
        };
        let submissions = std::slice::from_ref(submission);
        let mut results = self.trials.grader.grade(self.suite, submissions, &options)?;
        match results.submissions.pop().filter(|_| results.complete).ok_or(Error::Interrupted)? {
            SubmissionResult { status: Status::GraderFault, reason, .. } => {
                Err(Error::Fault(reason.unwrap_or_default()))
            }
            graded => Ok(graded),
        }
    }

    /// A skipped case counts only where none failed, as when the program did not build.
    fn first_failed_task(&self, graded: &SubmissionResult) -> Option<usize> {
        let failed = graded.cases.iter().filter(|it| it.kind.is_run() && !is_right(it));
        let first = failed.min_by_key(|it| it.verdict == Verdict::Skipped)?;
        self.trials.tasks.iter().position(|it| it.case.name == first.name)
    }

    /// Why no edit can be made to the part that fails.
    fn refusal(
        &self,
        submission: &Submission,
        graded: &SubmissionResult,
        failing: Option<usize>,
    ) -> Option<String> {
        let Some(project) = submission.project_of(self.trials.tasks[failing?].case) else {
            let mut parts = graded.programs().into_owned().into_iter();
            return parts.find_map(|it| it.reason).or(Some("there is no program".into()));
        };
        let files = EditableFile::all_of(project, &self.trials.grader.builder.resolver.languages);
        files
            .is_empty()
            .then(|| "only C, C++, Python and Java sources of up to 100 kB are edited".into())
    }
}

fn is_right(item: &ItemResult) -> bool {
    item.verdict == Verdict::Passed && item.partial.is_none()
}
