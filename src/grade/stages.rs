//! One flat queue of jobs on rayon, and its progress.

use crate::model::{Event, Events};
use std::sync::atomic::{AtomicUsize, Ordering};

/// Each thread takes the next item when it is free, so slow items side by side delay nothing and
/// items start in order. `work` must not itself start parallel work.
pub fn in_parallel<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let next = AtomicUsize::new(0);
    let batches = rayon::broadcast(|_| {
        let indices = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        indices.map_while(|index| Some((index, work(items.get(index)?)))).collect::<Vec<_>>()
    });
    let mut done: Vec<(usize, R)> = batches.into_iter().flatten().collect();
    done.sort_unstable_by_key(|(index, _)| *index);
    done.into_iter().map(|(_, result)| result).collect()
}

#[derive(Clone, Copy)]
pub struct Stages<'a> {
    pub events: Events<'a>,
}

impl Stages<'_> {
    /// Does `work` on every item in parallel, as one stage of the progress bar.
    pub fn run<T: Sync, R: Send>(
        &self,
        label: &str,
        items: &[T],
        work: impl Fn(&T) -> R + Sync,
    ) -> Vec<R> {
        if items.is_empty() {
            return Vec::new();
        }
        (self.events)(Event::Stage { label, steps: items.len() });
        let results = in_parallel(items, |item| {
            let result = work(item);
            (self.events)(Event::Step);
            result
        });
        (self.events)(Event::Done);
        results
    }
}
