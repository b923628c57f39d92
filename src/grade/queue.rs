//! One flat queue of jobs on rayon.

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
