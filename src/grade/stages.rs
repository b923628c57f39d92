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

/// Items that are best done by one thread, one after the other, as the runs of one program are.
pub struct Lane<T> {
    pub items: Vec<T>,
    /// Whether a thread that has nothing else to do may take some.
    pub is_shared: bool,
}

/// Each thread takes the next lane when it is free, and in the end helps with the others.
fn in_lanes<T: Sync>(lanes: &[Lane<T>], work: impl Fn(&T) + Sync) {
    let next_lane = AtomicUsize::new(0);
    let next_items: Vec<_> = lanes.iter().map(|_| AtomicUsize::new(0)).collect();
    let empty = |at: usize| {
        while let Some(item) = lanes[at].items.get(next_items[at].fetch_add(1, Ordering::Relaxed)) {
            work(item);
        }
    };
    rayon::broadcast(|_| {
        let own = std::iter::repeat_with(|| next_lane.fetch_add(1, Ordering::Relaxed));
        own.take_while(|&at| at < lanes.len()).for_each(empty);
        (0..lanes.len()).filter(|&at| lanes[at].is_shared).for_each(empty);
    });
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

    pub fn run_lanes<T: Sync>(&self, label: &str, lanes: &[Lane<T>], work: impl Fn(&T) + Sync) {
        (self.events)(Event::Stage { label, steps: lanes.iter().map(|it| it.items.len()).sum() });
        in_lanes(lanes, |item| {
            work(item);
            (self.events)(Event::Step);
        });
        (self.events)(Event::Done);
    }
}
