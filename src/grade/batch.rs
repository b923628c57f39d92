//! Grades submissions in fixed stages: build, run, rerun time-outs alone, explain crashes, score.

use super::{
    Event, Grader, Judged, Task,
    judge::Company,
    tally::{Marked, Sheet, Tally},
};
use crate::assignment::Suite;
use crate::model::{Ending, Error, Result, Results, Status, Verdict};
use crate::program::{Built, Program, Role, Source};
use crate::sandbox::interrupted;
use std::{
    collections::HashMap,
    sync::atomic::{AtomicUsize, Ordering},
    time::Duration,
};

#[derive(Debug, Clone)]
pub struct Entry {
    pub id: String,
    pub work: Work,
}

#[derive(Debug, Clone)]
pub enum Work {
    Program(Source),
    /// Something was handed in, and this is why it cannot be run.
    NoProgram(String),
    /// We could not read it, which is not its author's fault.
    Unreadable(String),
    Missing,
}

#[derive(Debug, Clone, Default)]
pub struct Options {
    /// Skips the cases after a submission's first failure.
    pub fail_fast: bool,
    /// Builds C and C++ with sanitizers.
    pub sanitize: bool,
    /// Leaves crashes unexplained, which saves a second build.
    pub verdicts_only: bool,
    /// The names of cases to start with.
    pub first: Vec<String>,
}

impl Grader<'_> {
    /// After an interrupt the results are returned all the same, marked incomplete.
    pub fn grade(&self, suite: &Suite, entries: &[Entry], options: &Options) -> Result<Results> {
        let tasks = self.tasks(suite)?;
        let tally = Tally::new(suite);
        let mut sheets = self.build_all(entries, options, tasks.len())?;
        let mut order: Vec<usize> = (0..tasks.len()).collect();
        order.sort_by_key(|&case| {
            !options.first.iter().any(|name| **name == *tasks[case].case.name)
        });
        let batch = Batch { grader: self, tasks: &tasks, tally: &tally, order, options };
        // Under --fail-fast, a time-out that passes alone lets the cases after it run.
        while batch.run_pending(&sheets)? {
            batch.rerun_time_outs(&mut sheets)?;
        }
        if options.fail_fast {
            sheets.iter_mut().for_each(|sheet| batch.forget_after_failure(sheet));
        }
        let complete = !interrupted();
        if !options.verdicts_only {
            self.explain_failures(entries, &tasks, &mut sheets);
        }
        tally.results(self, &tasks, entries, sheets, complete)
    }

    /// Where a package states no time limit, sets it from the slowest accepted solution.
    pub fn derive_time_limit(&mut self, suite: &Suite) -> Result<()> {
        let Some(rule) = self.assignment.derived_time else { return Ok(()) };
        let accepted = self.assignment.known.iter().filter(|known| known.sets_time_limit);
        let entries: Vec<Entry> = accepted
            .map(|known| Entry {
                id: known.name.clone(),
                work: Work::Program(known.source.clone()),
            })
            .collect();
        self.limits.cpu = self.staff_limits().cpu;
        let results =
            self.grade(suite, &entries, &Options { verdicts_only: true, ..Options::default() })?;
        if !results.complete {
            return Err(Error::Interrupted);
        }
        let cases = results.submissions.iter().flat_map(|submission| &submission.cases);
        let passed = cases.filter(|case| case.verdict == Verdict::Passed);
        self.limits.cpu = match passed.map(|case| case.cpu_ms).reduce(f64::max) {
            Some(slowest_ms) => {
                let slowest = Duration::from_secs_f64(slowest_ms / 1000.0 * rule.multiplier);
                rule.resolution * (slowest.div_duration_f64(rule.resolution).ceil() as u32).max(1)
            }
            None => self.assignment.limits.cpu,
        };
        Ok(())
    }

    fn build_all(&self, entries: &[Entry], options: &Options, cases: usize) -> Result<Vec<Sheet>> {
        let role = if options.sanitize { Role::Sanitized } else { Role::Student };
        let build = |entry: &Entry| match &entry.work {
            Work::Program(source) => Some(self.builder.build(source, role)),
            Work::NoProgram(reason) => Some(Ok(Built::NoProgram(reason.clone()))),
            Work::Unreadable(reason) => Some(Err(Error::Fault(reason.clone()))),
            Work::Missing => None,
        };
        let programs = entries.iter().enumerate().filter_map(|(index, entry)| match &entry.work {
            Work::Program(source) => Some((index, source.clone())),
            _ => None,
        });
        let (places, sources): (Vec<usize>, Vec<Source>) = programs.unzip();
        let order: Vec<usize> =
            self.builder.prepare(&sources).iter().map(|&it| places[it]).collect();
        let builds = self.stage("Building", &order, |&index| (index, build(&entries[index])));
        let mut builds: HashMap<usize, _> = builds.into_iter().collect();
        let sheets = entries.iter().enumerate().map(|(index, entry)| {
            let mut built = builds.remove(&index).unwrap_or_else(|| build(entry));
            // A busy machine must not turn into a compile error.
            if entries.len() > 1
                && matches!(built, Some(Ok(Built::Failed { hit_time_limit: true, .. })))
            {
                built = build(entry);
            }
            Ok(match built {
                Some(Ok(Built::Ready(program))) => Sheet::ready(program, cases),
                Some(Ok(Built::Failed { reason, report, .. })) => {
                    Sheet { build: Some(report), ..Sheet::blank(Status::BuildFailed, reason) }
                }
                Some(Ok(Built::NoProgram(reason))) => Sheet::blank(Status::NoProgram, reason),
                Some(Err(error @ Error::Invalid(_))) if entries.len() == 1 => return Err(error),
                Some(Err(error)) => Sheet::blank(Status::GraderFault, error.to_string()),
                None => Sheet::blank(Status::Missing, "nothing was handed in".into()),
            })
        });
        sheets.collect()
    }
}

struct Batch<'a> {
    grader: &'a Grader<'a>,
    tasks: &'a [Task<'a>],
    tally: &'a Tally<'a>,
    /// The indices of the cases, in the order in which they start.
    order: Vec<usize>,
    options: &'a Options,
}

impl Batch<'_> {
    /// Whether there was anything to run.
    fn run_pending(&self, sheets: &[Sheet]) -> Result<bool> {
        let horizons: Vec<AtomicUsize> = sheets.iter().map(|it| self.horizon(it).into()).collect();
        let mut pending = Vec::new();
        for (sheet, horizon) in sheets.iter().zip(&horizons) {
            let Some(program) = &sheet.program else { continue };
            let open = (0..horizon.load(Ordering::Relaxed))
                .filter(|&place| sheet.cases[self.order[place]].get().is_none());
            pending.extend(open.map(|place| (sheet, program, horizon, place)));
        }
        if pending.is_empty() || interrupted() {
            return Ok(false);
        }
        self.grader.stage("Running", &pending, |&(sheet, program, horizon, place)| {
            let case = self.order[place];
            if place < horizon.load(Ordering::Relaxed)
                && self.grader.memory.trouble().is_ok()
                && let Some(marked) = self.mark(Company::Shared, program, case)
            {
                if self.options.fail_fast && marked.result.verdict != Verdict::Passed {
                    horizon.fetch_min(place, Ordering::Relaxed);
                }
                sheet.cases[case].get_or_init(|| marked);
            }
        });
        self.grader.memory.trouble().map(|()| true)
    }

    /// A run that ended by itself, late, always gets a second try. Of those that had to be stopped,
    /// a submission's are tried until one is stopped again: then the machine was not the cause.
    fn rerun_time_outs(&self, sheets: &mut [Sheet]) -> Result<()> {
        let is_doubtful =
            |marked: &Marked| marked.result.verdict == Verdict::TimeLimit && !marked.settled;
        let marks = sheets.iter().flat_map(|sheet| &sheet.cases).filter_map(|slot| slot.get());
        let steps = marks.filter(|marked| is_doubtful(marked)).count();
        if steps == 0 {
            return Ok(());
        }
        (self.grader.events)(Event::Stage { label: "Rerunning time-outs alone", steps });
        for sheet in sheets {
            let Some(program) = &sheet.program else { continue };
            let mut confirmed: Vec<Ending> = Vec::new();
            for &case in &self.order {
                let Some(marked) = sheet.cases[case].get_mut() else { continue };
                if is_doubtful(marked) {
                    if marked.ending.is_none_or(|ending| !confirmed.contains(&ending)) {
                        match self.mark(Company::Alone, program, case) {
                            Some(again) => *marked = again,
                            None => continue,
                        }
                        confirmed
                            .extend(marked.ending.filter(|it| matches!(it, Ending::Stopped(_))));
                    }
                    marked.settled = true;
                    (self.grader.events)(Event::Step);
                }
                if self.options.fail_fast && marked.result.verdict != Verdict::Passed {
                    break;
                }
            }
        }
        (self.grader.events)(Event::Done);
        self.grader.memory.trouble()
    }

    /// `None` when interrupted.
    fn mark(&self, company: Company, program: &Program, case: usize) -> Option<Marked> {
        let judged = match self.grader.judge_in(company, program, &self.tasks[case]) {
            Ok(judged) => judged,
            Err(Error::Interrupted) => return None,
            Err(error) => Judged::without_run(Verdict::GraderFault, Some(error.to_string())),
        };
        Some(self.tally.mark(case, judged))
    }

    /// How many cases, in starting order, are to be run.
    fn horizon(&self, sheet: &Sheet) -> usize {
        let failed = |&case: &usize| {
            sheet
                .cases
                .get(case)
                .and_then(|slot| slot.get())
                .is_some_and(|it| it.result.verdict != Verdict::Passed)
        };
        let first_failure =
            self.options.fail_fast.then(|| self.order.iter().position(failed)).flatten();
        first_failure.map_or(self.order.len(), |place| place + 1)
    }

    /// Later cases that were already under way must not make the result depend on the job count.
    fn forget_after_failure(&self, sheet: &mut Sheet) {
        for &case in &self.order[self.horizon(sheet)..] {
            sheet.cases[case].take();
        }
    }
}
