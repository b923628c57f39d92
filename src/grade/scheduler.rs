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
use std::sync::atomic::{AtomicUsize, Ordering};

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
            let Some(program) = &sheet.program else { continue };
            let open = (0..horizon.load(Ordering::Relaxed))
                .filter(|&place| sheet.cases[self.order[place]].get().is_none());
            pending.extend(open.map(|place| (sheet, program, horizon, place)));
        }
        if pending.is_empty() || interrupted() {
            return Ok(false);
        }
        self.stages.run("Running", &pending, |&(sheet, program, horizon, place)| {
            let case = self.order[place];
            if place < horizon.load(Ordering::Relaxed)
                && self.may_go_on().is_ok()
                && let Some(marked) = self.mark(Load::Shared, program, case)
            {
                if self.options.fail_fast && marked.result.verdict != Verdict::Passed {
                    horizon.fetch_min(place, Ordering::Relaxed);
                }
                sheet.cases[case].get_or_init(|| marked);
            }
        });
        self.may_go_on().map(|()| true)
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
            let Some(program) = &sheet.program else { continue };
            let mut confirmed: Vec<Ending> = Vec::new();
            for &case in &self.order {
                let Some(marked) = sheet.cases[case].get_mut() else { continue };
                if is_doubtful(marked) && self.may_go_on().is_ok() {
                    if marked.ending.is_none_or(|ending| !confirmed.contains(&ending)) {
                        match self.mark(Load::Alone, program, case) {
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

    /// `None` when interrupted.
    fn mark(&self, load: Load, program: &Program, case: usize) -> Option<Marked> {
        let judged = match self.judge.judge_under(load, program, &self.tasks[case]) {
            Ok(judged) => judged,
            Err(Error::Interrupted) => return None,
            Err(error) => Judged::without_run(Verdict::GraderFault, Some(error.to_string())),
        };
        Some(self.scorer.mark(case, judged))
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
