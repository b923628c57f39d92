//! Decides which case runs when. In each round:
//!
//! 1. Every submission runs its open cases, until one has to be stopped for its time.
//! 2. Those time-outs are tried again alone, to rule out a busy machine.
//!
//! So whoever really times out goes on in a later round, after the rest of the class.

use super::{
    judge::CaseJudge,
    judged::Judged,
    pace::Pace,
    records::Records,
    scorer::Scorer,
    sheet::{Marked, Sheet},
    stages::{Lane, Stages},
    submission::Options,
    task::Task,
};
use crate::build::Program;
use crate::model::{Ending, Error, Event, Result, Stop, Verdict};
use crate::sandbox::interrupted;
use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicUsize, Ordering},
    },
    time::Duration,
};

const LONG_WAIT: Duration = Duration::from_secs(10);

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

/// One submission in one round.
struct Turn<'s> {
    sheet: &'s Sheet,
    pace: Pace,
    /// Under --fail-fast, the place in the order from which nothing more starts.
    horizon: AtomicUsize,
    /// A time-out must be confirmed before anything more starts.
    is_paused: AtomicBool,
}

struct Job<'s> {
    turn: &'s Turn<'s>,
    program: &'s Arc<Program>,
    /// Of its cases, in the order.
    places: Vec<usize>,
}

impl Scheduler<'_> {
    /// Fills every sheet, unless it is interrupted.
    pub fn run(&self, sheets: &mut [Sheet]) -> Result<()> {
        while self.run_pending(sheets)? {
            self.rerun_time_outs(sheets)?;
        }
        if let Some(most) = self.options.max_timeouts {
            sheets.iter_mut().for_each(|sheet| self.skip_further_time_outs(sheet, most.get()));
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
        let turn = |sheet| Turn {
            sheet,
            pace: self.pace(sheet),
            horizon: self.horizon(sheet).into(),
            is_paused: false.into(),
        };
        let mut turns: Vec<_> = sheets.iter().map(turn).collect();
        turns.sort_by_key(|turn| turn.pace);
        let lanes: Vec<_> = turns.iter().map(|turn| self.lane(turn)).collect();
        if lanes.iter().all(|lane| lane.items.is_empty()) || interrupted() {
            return Ok(false);
        }
        let forecast = self.forecast(&lanes);
        if let Some((_, label)) = forecast.as_ref().filter(|(wait, _)| *wait >= LONG_WAIT) {
            (self.stages.events)(Event::LongWait(label));
        }
        let label = forecast.as_ref().map_or("Running", |(_, label)| label);
        self.stages.run_lanes(label, &lanes, |job| self.run_job(job));
        self.may_go_on().map(|()| true)
    }

    fn pace(&self, sheet: &Sheet) -> Pace {
        match sheet.confirmed.is_empty() {
            _ if self.is_out_of_time_outs(sheet) => Pace::Short,
            true => Pace::Usual,
            false => Pace::StoppedAtLimit,
        }
    }

    fn is_out_of_time_outs(&self, sheet: &Sheet) -> bool {
        let time_outs = sheet.cases.iter().filter(|slot| slot.get().is_some_and(Marked::timed_out));
        self.options.max_timeouts.is_some_and(|most| time_outs.count() >= most.get())
    }

    fn lane<'s>(&self, turn: &'s Turn) -> Lane<Job<'s>> {
        let jobs = self.jobs(turn.sheet, turn.horizon.load(Ordering::Relaxed));
        // In a regrade, a second thread would make a run that the first is about to rule out.
        let keeps_order = self.options.max_timeouts.is_some() && self.records.are_kept();
        Lane {
            items: jobs
                .into_iter()
                .map(|(program, places)| Job { turn, program, places })
                .collect(),
            is_shared: turn.pace == Pace::Short || !keeps_order,
        }
    }

    /// What the submissions that time out may still cost, and that in words.
    fn forecast(&self, lanes: &[Lane<Job>]) -> Option<(Duration, String)> {
        let is_slow = |it: &&Lane<Job>| {
            it.items.first().is_some_and(|job| job.turn.pace == Pace::StoppedAtLimit)
        };
        let slow: Vec<_> = lanes.iter().filter(is_slow).collect();
        if slow.is_empty() || self.options.max_timeouts.is_some() {
            return None;
        }
        let longest = |job: &Job| {
            let limits = self.judge.limits(job.turn.pace, job.program, self.task(job.places[0]));
            let waits = job.turn.sheet.confirmed.contains(&Ending::Stopped(Stop::Wall));
            (if waits { limits.wall() } else { limits.cpu }) * job.places.len() as u32
        };
        let all: Duration = slow.iter().flat_map(|lane| &lane.items).map(longest).sum();
        let wait = all / rayon::current_num_threads() as u32;
        let cost = match wait.as_secs_f64() {
            seconds if seconds < 100.0 => format!("{} s", seconds.ceil()),
            seconds => format!("{} min", (seconds / 60.0).ceil()),
        };
        Some((wait, format!("{} timing out: up to {cost}, less with --max-timeouts", slow.len())))
    }

    fn task(&self, place: usize) -> &Task<'_> {
        &self.tasks[self.order[place]]
    }

    fn run_job(&self, Job { turn, program, places }: &Job) {
        let (sheet, mut open) = (turn.sheet, places.clone());
        // Unit tests come back after each that times out.
        while open.first().is_some_and(|&first| first < turn.horizon.load(Ordering::Relaxed))
            && !turn.is_paused.load(Ordering::Relaxed)
            && self.may_go_on().is_ok()
            && !interrupted()
        {
            let cases: Vec<_> = open.iter().map(|&place| self.order[place]).collect();
            for (&place, marked) in open.iter().zip(self.mark(turn.pace, program, &cases)) {
                if let Some(marked) = marked {
                    self.enter(turn, place, marked);
                }
            }
            open.retain(|&place| sheet.cases[self.order[place]].get().is_none());
        }
    }

    fn enter(&self, turn: &Turn, place: usize, mut marked: Marked) {
        if marked.timed_out() && turn.pace == Pace::Short {
            marked = self.scorer.cut_short(self.order[place]);
        }
        if self.options.fail_fast && marked.result.verdict != Verdict::Passed {
            turn.horizon.fetch_min(place, Ordering::Relaxed);
        }
        let marked = turn.sheet.cases[self.order[place]].get_or_init(|| marked);
        let is_news = |it| matches!(it, Ending::Stopped(_)) && !turn.sheet.confirmed.contains(&it);
        if marked.timed_out()
            && (marked.ending.is_some_and(is_news) || self.is_out_of_time_outs(turn.sheet))
        {
            turn.is_paused.store(true, Ordering::Relaxed);
        }
    }

    /// Cases that were already under way must not give a submission more time-outs than it may have.
    fn skip_further_time_outs(&self, sheet: &mut Sheet, most: usize) {
        let has_timed_out = |&&case: &&usize| {
            sheet.cases.get(case).and_then(|slot| slot.get()).is_some_and(Marked::timed_out)
        };
        let further: Vec<_> = self.order.iter().filter(has_timed_out).skip(most).collect();
        for &case in further {
            sheet.cases[case] = self.scorer.cut_short(case).into();
        }
    }

    /// The open cases before the `horizon`, by their places in the order. Each is a job, but unit tests
    /// with one program and the same limits are one together.
    fn jobs<'s>(&self, sheet: &'s Sheet, horizon: usize) -> Vec<(&'s Arc<Program>, Vec<usize>)> {
        let case = |place: usize| self.task(place).case;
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
        let is_doubtful = |marked: &Marked| marked.timed_out() && !marked.settled;
        let marks = sheets.iter().flat_map(|sheet| &sheet.cases).filter_map(|slot| slot.get());
        let steps = marks.filter(|marked| is_doubtful(marked)).count();
        if steps == 0 {
            return Ok(());
        }
        (self.stages.events)(Event::Stage { label: "Rerunning time-outs alone", steps });
        for sheet in sheets {
            for &case in &self.order {
                let Some(program) = sheet.program_of(case).cloned() else { continue };
                let Some(marked) = sheet.cases[case].get_mut() else { continue };
                if is_doubtful(marked) && self.may_go_on().is_ok() {
                    if marked.ending.is_none_or(|ending| !sheet.confirmed.contains(&ending)) {
                        match self.mark(Pace::Alone, &program, &[case]).pop().flatten() {
                            Some(again) => *marked = again,
                            None => continue,
                        }
                        let is_stop =
                            |it: &Ending| marked.timed_out() && matches!(it, Ending::Stopped(_));
                        sheet.confirmed.extend(marked.ending.filter(is_stop));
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

    /// `None` for a unit test that is still to be run. Nothing at all when interrupted.
    fn mark(&self, pace: Pace, program: &Program, cases: &[usize]) -> Vec<Option<Marked>> {
        let tasks: Vec<_> = cases.iter().map(|&case| &self.tasks[case]).collect();
        let judged = match self.judge.judge_some(pace, program, &tasks) {
            Ok(judged) => judged,
            Err(Error::Interrupted) => Vec::new(),
            Err(error) => {
                let fault = Judged::without_run(Verdict::GraderFault, Some(error.to_string()));
                vec![Some(fault); cases.len()]
            }
        };
        cases.iter().zip(judged).map(|(&case, it)| Some(self.scorer.mark(case, it?))).collect()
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
