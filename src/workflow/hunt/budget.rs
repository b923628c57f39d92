//! How long a search goes on.

use std::{
    sync::atomic::{AtomicU64, Ordering},
    time::{Duration, Instant},
};

/// Enough for a shape that one input in a hundred has, however slowly the program starts.
pub const USUAL_RUNS: usize = 400;
const USUAL_TIME: Duration = Duration::from_secs(3);
/// A program that computes this long goes without the usual runs; a busy machine adds nothing.
const MOST_USUAL_CPU: Duration = Duration::from_secs(40);
/// The backstop for a program that waits, or a slow reference.
const LONGEST_USUAL_TIME: Duration = Duration::from_secs(180);

/// A search ends at `runs` or at `time`, whichever comes first; with neither, as usual.
#[derive(Debug, Clone, Copy)]
pub struct Budget {
    pub runs: Option<usize>,
    pub time: Option<Duration>,
}

impl Budget {
    /// For a search that another command makes on its way, maybe many times.
    pub const BRIEF: Self = Self { runs: Some(USUAL_RUNS), time: Some(USUAL_TIME) };
}

/// What one search has spent.
pub struct Spending {
    budget: Budget,
    /// Whether time that the usual runs leave over goes into more runs.
    fills_time: bool,
    started: Instant,
    cpu_micros: AtomicU64,
}

impl Spending {
    pub fn alone(budget: Budget) -> Self {
        Self { budget, fills_time: true, started: Instant::now(), cpu_micros: 0.into() }
    }

    pub fn in_class(budget: Budget) -> Self {
        Self { fills_time: false, ..Self::alone(budget) }
    }

    pub fn charge(&self, cpu: Duration) {
        self.cpu_micros.fetch_add(cpu.as_micros() as u64, Ordering::Relaxed);
    }

    /// The share of the budget that is gone after this many runs; the first is always made.
    pub fn spent(&self, runs: usize) -> f64 {
        let of_runs = |all: usize| runs as f64 / all as f64;
        let of_time = |all: Duration| self.started.elapsed().div_duration_f64(all);
        match (self.budget.runs, self.budget.time) {
            _ if runs == 0 => 0.0,
            (None, None) => {
                let cpu = Duration::from_micros(self.cpu_micros.load(Ordering::Relaxed));
                let time = if self.fills_time { of_time(USUAL_TIME) } else { 1.0 };
                let overdue = cpu.div_duration_f64(MOST_USUAL_CPU).max(of_time(LONGEST_USUAL_TIME));
                of_runs(USUAL_RUNS).min(time).max(overdue)
            }
            (runs, time) => runs.map_or(0.0, of_runs).max(time.map_or(0.0, of_time)),
        }
    }
}
