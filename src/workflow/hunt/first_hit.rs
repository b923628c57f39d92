//! Tries things in parallel with the outcome of trying them one by one.

use crate::grade::in_parallel;
use crate::model::Result;
use std::{
    ops::Range,
    sync::atomic::{AtomicUsize, Ordering},
};

/// The lowest index for which `test` gives a hit or an error. Few beyond it are started.
pub fn first_hit<H: Send>(
    indices: Range<usize>,
    test: impl Fn(usize) -> Result<Option<H>> + Sync,
) -> Result<Option<(usize, H)>> {
    let horizon = AtomicUsize::new(usize::MAX);
    let outcomes = in_parallel(&indices.collect::<Vec<_>>(), |&index| {
        if index > horizon.load(Ordering::Relaxed) {
            return None;
        }
        let outcome = test(index).transpose()?;
        horizon.fetch_min(index, Ordering::Relaxed);
        Some(outcome.map(|hit| (index, hit)))
    });
    outcomes.into_iter().flatten().next().transpose()
}
