//! The store of runs as the grader sees it, counting what it spared.

use crate::cli::console::Console;
use crate::grade::RunStore;
use crate::model::{Result, Run};
use crate::store::Runs;
use std::{
    collections::HashSet,
    path::Path,
    sync::{Mutex, MutexGuard, PoisonError},
};

pub struct Recorded {
    runs: Runs,
    counts: Mutex<Counts>,
}

#[derive(Default)]
struct Counts {
    new: usize,
    reused: usize,
    /// How the new runs' keys start: what identical programs share was not recorded earlier.
    made: HashSet<Option<[u8; 8]>>,
}

impl Recorded {
    pub fn open(path: &Path, fresh: bool) -> Result<Self> {
        Ok(Self { runs: Runs::open(path, fresh)?, counts: Mutex::default() })
    }

    fn counts(&self) -> MutexGuard<'_, Counts> {
        self.counts.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Says how many runs were made.
    pub fn close(self, console: &Console) -> Result<String> {
        let Counts { new, reused, .. } = *self.counts();
        if self.runs.close()? {
            console.note(
                "the record of earlier runs was damaged or of another version, and was begun again",
            );
        }
        Ok(format!(
            "{new} new {}, {reused} recorded earlier",
            if new == 1 { "run" } else { "runs" }
        ))
    }
}

impl RunStore for Recorded {
    fn get(&self, key: &[u8; 32]) -> Option<Run> {
        self.runs.get(key).inspect(|_| {
            let mut counts = self.counts();
            counts.reused += usize::from(!counts.made.contains(&key.first_chunk().copied()));
        })
    }

    fn put(&self, key: &[u8; 32], run: &Run) -> Result<()> {
        let mut counts = self.counts();
        counts.new += 1;
        counts.made.insert(key.first_chunk().copied());
        drop(counts);
        self.runs.put(key, run)
    }
}
