//! Feeds a program the sequence of inputs until one fails or the budget is spent.

use super::{
    Hunter,
    scan::first_hit,
    supply::{Cursor, Draw},
};
use crate::grade::{Event, Judged};
use crate::model::{Hunted, Result, Verdict};
use crate::program::Program;
use std::{
    sync::Arc,
    time::{Duration, Instant},
};

/// Enough for a shape that one input in a hundred has, however slowly the program starts.
pub const USUAL_RUNS: usize = 400;
const USUAL_TIME: Duration = Duration::from_secs(3);
/// The usual runs are given up after this long.
const LONGEST_USUAL_TIME: Duration = Duration::from_secs(30);
/// Batches grow until they take this long: little is wasted, and workers seldom wait.
const BATCH_TIME: Duration = Duration::from_millis(200);
const LARGEST_BATCH: usize = 512;
const PROGRESS_STEPS: usize = 100;

/// A search ends at `runs` or at `time`, whichever comes first; with neither, as usual.
#[derive(Debug, Clone, Copy)]
pub struct Budget {
    pub runs: Option<usize>,
    pub time: Option<Duration>,
}

impl Budget {
    /// From 1 up, all is spent.
    fn spent(self, runs: usize, time: Duration) -> f64 {
        let of_runs = |all: usize| runs as f64 / all as f64;
        let of_time = |all: Duration| time.div_duration_f64(all);
        match (self.runs, self.time) {
            _ if runs == 0 => 0.0,
            (None, None) => {
                of_runs(USUAL_RUNS).min(of_time(USUAL_TIME)).max(of_time(LONGEST_USUAL_TIME))
            }
            (runs, time) => runs.map_or(0.0, of_runs).max(time.map_or(0.0, of_time)),
        }
    }

    /// A class has many programs, so each gets the usual runs and no more.
    pub(super) fn for_one_of_many(self) -> Self {
        match (self.runs, self.time) {
            (None, None) => Self { runs: Some(USUAL_RUNS), time: Some(LONGEST_USUAL_TIME) },
            _ => self,
        }
    }
}

enum Halt {
    Failed(Arc<Draw>, Box<Judged>),
    OutOfBudget,
}

impl Hunter<'_> {
    /// The first input that fails. `tally` counts the runs, also when an error ends them.
    pub(super) fn search(
        &self,
        program: &Program,
        budget: Budget,
        tally: &mut Hunted,
    ) -> Result<Option<(Arc<Draw>, Judged)>> {
        let label = format!("Hunting in {}", tally.id);
        (self.events)(Event::Stage { label: &label, steps: PROGRESS_STEPS });
        let (started, mut cursor) = (Instant::now(), Cursor::new(self.supply));
        let (mut batch, mut steps_shown) = (rayon::current_num_threads() * 2, 0);
        loop {
            let (batch_started, spent) =
                (Instant::now(), budget.spent(tally.runs, started.elapsed()));
            while steps_shown < (spent.min(1.0) * PROGRESS_STEPS as f64) as usize {
                (self.events)(Event::Step);
                steps_shown += 1;
            }
            let wanted = budget.runs.map_or(batch, |all| batch.min(all - tally.runs));
            let Some(draws) = (spent < 1.0).then(|| cursor.advance(wanted)).flatten() else {
                return Ok(None);
            };
            let is_in_budget = |runs| budget.spent(runs, started.elapsed()) < 1.0;
            match self.try_batch(program, &draws, &is_in_budget, tally)? {
                Some(Halt::Failed(draw, judged)) => return Ok(Some((draw, *judged))),
                Some(Halt::OutOfBudget) => return Ok(None),
                None if batch_started.elapsed() < BATCH_TIME => {
                    batch = LARGEST_BATCH.min(batch * 2)
                }
                None => {}
            }
        }
    }

    fn try_batch(
        &self,
        program: &Program,
        draws: &[Result<Arc<Draw>>],
        is_in_budget: &(impl Fn(usize) -> bool + Sync),
        tally: &mut Hunted,
    ) -> Result<Option<Halt>> {
        let runs_before = tally.runs;
        let run = |index: usize| {
            let draw = draws[index].clone()?;
            let judged = self.failure(program, self.supply.example_of(&draw)?)?;
            Ok(judged.map(|judged| Halt::Failed(draw, judged.into())))
        };
        let mut from = 0;
        while from < draws.len() {
            let hit =
                first_hit(from..draws.len(), |index| match is_in_budget(runs_before + index) {
                    true => run(index),
                    false => Ok(Some(Halt::OutOfBudget)),
                })?;
            let (tried, halt) = match hit {
                None => (draws.len(), None),
                Some((index, Halt::OutOfBudget)) => (index, Some(Halt::OutOfBudget)),
                // Other runs may have slowed it; now it is alone.
                Some((index, Halt::Failed(_, judged))) if judged.verdict == Verdict::TimeLimit => {
                    (index + 1, run(index)?)
                }
                Some((index, failed)) => (index + 1, Some(failed)),
            };
            let sizes = draws[from..tried].iter().flatten().map(|draw| draw.origin.size);
            tally.largest_size = sizes.fold(tally.largest_size, u64::max);
            (tally.runs, from) = (runs_before + tried, tried);
            if halt.is_some() {
                return Ok(halt);
            }
        }
        Ok(None)
    }
}
