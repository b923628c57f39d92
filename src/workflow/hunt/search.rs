//! Feeds a program the sequence of inputs until one fails or the budget is spent.

use super::{
    budget::Spending,
    first_hit::first_hit,
    hunter::Hunter,
    supply::{Cursor, Draw},
};
use crate::build::Program;
use crate::grade::Judged;
use crate::model::{Event, Hunted, Result, Verdict};
use std::{
    sync::Arc,
    time::{Duration, Instant},
};

/// Batches grow until they take this long: little is wasted, and workers seldom wait.
const BATCH_TIME: Duration = Duration::from_millis(200);
const LARGEST_BATCH: usize = 512;
const PROGRESS_STEPS: usize = 100;

enum Halt {
    Failed(Arc<Draw>, Box<Judged>),
    OutOfBudget,
}

/// The first input that fails. `tally` counts the runs, also when an error ends them.
pub fn search(
    hunter: &Hunter,
    program: &Program,
    spending: &Spending,
    tally: &mut Hunted,
) -> Result<Option<(Arc<Draw>, Judged)>> {
    let label = format!("Hunting in {}", tally.id);
    (hunter.events)(Event::Stage { label: &label, steps: PROGRESS_STEPS });
    let mut cursor = Cursor::new(hunter.supply);
    let (mut batch, mut steps_shown) = (rayon::current_num_threads() * 2, 0);
    loop {
        let (batch_started, spent) = (Instant::now(), spending.spent(tally.runs));
        while steps_shown < (spent.min(1.0) * PROGRESS_STEPS as f64) as usize {
            (hunter.events)(Event::Step);
            steps_shown += 1;
        }
        let wanted = hunter.budget.runs.map_or(batch, |all| batch.min(all - tally.runs));
        let Some(draws) = (spent < 1.0).then(|| cursor.advance(wanted)).flatten() else {
            return Ok(None);
        };
        match try_batch(hunter, program, &draws, spending, tally)? {
            Some(Halt::Failed(draw, judged)) => return Ok(Some((draw, *judged))),
            Some(Halt::OutOfBudget) => return Ok(None),
            None if batch_started.elapsed() < BATCH_TIME => batch = LARGEST_BATCH.min(batch * 2),
            None => {}
        }
    }
}

fn try_batch(
    hunter: &Hunter,
    program: &Program,
    draws: &[Result<Arc<Draw>>],
    spending: &Spending,
    tally: &mut Hunted,
) -> Result<Option<Halt>> {
    let runs_before = tally.runs;
    let run = |index: usize| {
        let draw = draws[index].clone()?;
        let example = hunter.supply.example_of(&draw)?;
        let judged = hunter.judge(program, example)?;
        spending.charge(judged.cpu);
        Ok(hunter.falls_short(&judged, example)?.then(|| Halt::Failed(draw, judged.into())))
    };
    let mut from = 0;
    while from < draws.len() {
        let hit = first_hit(from..draws.len(), |index| {
            match spending.spent(runs_before + index) < 1.0 {
                true => run(index),
                false => Ok(Some(Halt::OutOfBudget)),
            }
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
