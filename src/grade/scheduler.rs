//! Decides which case runs when: all in one queue, and then the time-outs again, alone.

use super::{
    judge::{CaseJudge, Load},
    judged::Judged,
    records::Records,
    scorer::Scorer,
    sheet::{Marked, Sheet},
    stages::Stages,
    submission::Options,
    task::Task,
};
use crate::build::Program;
use crate::model::{Ending, Error, Event, Result, Verdict};
use crate::sandbox::interrupted;
use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering},
};

pub struct Scheduler<'a> {
    pub judge: &'a CaseJudge<'a>,
    pub records: &'a Records<'a>,
    pub stages: Stages<'a>,
    pub tasks: &'a [Task<'a>],
    pub scorer: &'a Scorer<'a>,
    /// The indices of the cases, in the order in which they start.
    pub order: Vec<usize>,
    pub options: &'a Options,
}

impl Scheduler<'_> {
    /// Fills every sheet, unless it is interrupted.
    pub fn run(&self, sheets: &mut [Sheet]) -> Result<()> {
        // Under --fail-fast, a time-out that passes alone lets the cases after it run.
        while self.run_pending(sheets)? {
            self.rerun_time_outs(sheets)?;
        }
        if self.options.fail_fast {
            sheets.iter_mut().for_each(|sheet| self.forget_after_failure(sheet));
        }
        Ok(())
    }

    /// An error once the grading is cancelled, or its runs cannot be recorded.
    fn may_go_on(&self) -> Result<()> {
        if self.options.cancel.is_cancelled() {
            Err(Error::Interrupted)
        } else {
            self.records.trouble()
        }
    }

    /// Whether there was anything to run.
    fn run_pending(&self, sheets: &[Sheet]) -> Result<bool> {
        let horizons: Vec<AtomicUsize> = sheets.iter().map(|it| self.horizon(it).into()).collect();
        let mut pending = Vec::new();
        for (sheet, horizon) in sheets.iter().zip(&horizons) {
            let jobs = self.jobs(sheet, horizon.load(Ordering::Relaxed));
            pending.extend(
                jobs.into_iter().map(|(program, places)| (sheet, program, horizon, places)),
            );
        }
        if pending.is_empty() || interrupted() {
            return Ok(false);
        }
        self.stages.run("Running", &pending, |(sheet, program, horizon, places)| {
            if places[0] >= horizon.load(Ordering::Relaxed) || self.may_go_on().is_err() {
                return;
            }
            let cases: Vec<_> = places.iter().map(|&place| self.order[place]).collect();
            for (&place, marked) in places.iter().zip(self.mark(Load::Shared, program, &cases)) {
                if self.options.fail_fast && marked.result.verdict != Verdict::Passed {
                    horizon.fetch_min(place, Ordering::Relaxed);
                }
                sheet.cases[self.order[place]].get_or_init(|| marked);
            }
        });
        self.may_go_on().map(|()| true)
    }

    /// The open cases before the `horizon`, by their places in the order. Each is a job, but unit tests
    /// with one program and the same limits are one together.
    fn jobs<'s>(&self, sheet: &'s Sheet, horizon: usize) -> Vec<(&'s Arc<Program>, Vec<usize>)> {
        let case = |place: usize| self.tasks[self.order[place]].case;
        let mut jobs: Vec<(&Arc<Program>, Vec<usize>)> = Vec::new();
        for place in 0..horizon {
            let Some(program) = sheet.program_of(self.order[place]) else { continue };
            if sheet.cases[self.order[place]].get().is_some() {
                continue;
            }
            let is_alike = |(other, places): &&mut (&Arc<Program>, Vec<usize>)| {
                Arc::ptr_eq(program, other)
                    && case(places[0]).rules.limits == case(place).rules.limits
            };
            match case(place).test.as_ref().and_then(|_| jobs.iter_mut().rev().find(is_alike)) {
                Some((_, places)) => places.push(place),
                None => jobs.push((program, vec![place])),
            }
        }
        jobs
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
        (self.stages.events)(Event::Stage { label: "Rerunning time-outs alone", steps });
        for sheet in sheets {
            let mut confirmed: Vec<Ending> = Vec::new();
            for &case in &self.order {
                let Some(program) = sheet.program_of(case).cloned() else { continue };
                let Some(marked) = sheet.cases[case].get_mut() else { continue };
                if is_doubtful(marked) && self.may_go_on().is_ok() {
                    if marked.ending.is_none_or(|ending| !confirmed.contains(&ending)) {
                        match self.mark(Load::Alone, &program, &[case]).pop() {
                            Some(again) => *marked = again,
                            None => continue,
                        }
                        confirmed
                            .extend(marked.ending.filter(|it| matches!(it, Ending::Stopped(_))));
                    }
                    marked.settled = true;
                    (self.stages.events)(Event::Step);
                }
                if self.options.fail_fast && marked.result.verdict != Verdict::Passed {
                    break;
                }
            }
        }
        (self.stages.events)(Event::Done);
        self.may_go_on()
    }

    /// Nothing when interrupted.
    fn mark(&self, load: Load, program: &Program, cases: &[usize]) -> Vec<Marked> {
        let tasks: Vec<_> = cases.iter().map(|&case| &self.tasks[case]).collect();
        let judged = match self.judge.judge_all(load, program, &tasks) {
            Ok(judged) => judged,
            Err(Error::Interrupted) => Vec::new(),
            Err(error) => {
                vec![
                    Judged::without_run(Verdict::GraderFault, Some(error.to_string()));
                    cases.len()
                ]
            }
        };
        cases.iter().zip(judged).map(|(&case, judged)| self.scorer.mark(case, judged)).collect()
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
