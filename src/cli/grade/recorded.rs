//! The store of runs as the grader sees it, counting what it spared.

use crate::cli::console::Console;
use crate::grade::RunStore;
use crate::model::{Result, Run};
use crate::store::Runs;
use std::{
    path::Path,
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
};

pub struct Recorded {
    runs: Runs,
    new: AtomicUsize,
    reused: AtomicUsize,
}

impl Recorded {
    pub fn open(path: &Path, fresh: bool) -> Result<Self> {
        Ok(Self { runs: Runs::open(path, fresh)?, new: 0.into(), reused: 0.into() })
    }

    /// Says how many runs were made.
    pub fn close(self, console: &Console) -> Result<String> {
        if self.runs.close()? {
            console.note(
                "the record of earlier runs was damaged or of another version, and was begun again",
            );
        }
        let (new, reused) = (self.new.into_inner(), self.reused.into_inner());
        Ok(format!(
            "{new} new {}, {reused} recorded earlier",
            if new == 1 { "run" } else { "runs" }
        ))
    }
}

impl RunStore for Recorded {
    fn get(&self, key: &[u8; 32]) -> Option<Run> {
        self.runs.get(key).inspect(|_| _ = self.reused.fetch_add(1, Relaxed))
    }

    fn put(&self, key: &[u8; 32], run: &Run) -> Result<()> {
        self.new.fetch_add(1, Relaxed);
        self.runs.put(key, run)
    }
}
