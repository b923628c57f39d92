//! The recorded runs of a grading folder, with a count of what they spared.

use super::{
    record::{Key, RecordStore, Row},
    runs::Runs,
};
use crate::model::Result;
use std::{
    collections::HashSet,
    path::Path,
    sync::{Mutex, MutexGuard, PoisonError},
};

pub struct CountedRuns {
    runs: Runs,
    counts: Mutex<Counts>,
}

pub struct RunCounts {
    pub new: usize,
    pub reused: usize,
    /// The earlier records were damaged or of another version, and were begun again.
    pub was_damaged: bool,
}

#[derive(Default)]
struct Counts {
    new: usize,
    reused: usize,
    is_off: bool,
    /// How the new runs' keys start: what identical programs share was not recorded earlier.
    made: HashSet<Option<[u8; 8]>>,
    /// The bulky rows that this grading has read or written.
    needed: HashSet<Key>,
}

impl CountedRuns {
    pub fn open(path: &Path, fresh: bool) -> Result<Self> {
        Ok(Self { runs: Runs::open(path, fresh)?, counts: Mutex::default() })
    }

    fn counts(&self) -> MutexGuard<'_, Counts> {
        self.counts.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// For the end of a whole grading. Short runs stay, so that an undone change costs nothing.
    pub fn drop_unneeded(&self) -> Result<()> {
        self.runs.drop_bulky_rows(&self.counts().needed)
    }

    pub fn close(self) -> Result<RunCounts> {
        let Counts { new, reused, .. } = *self.counts();
        Ok(RunCounts { new, reused, was_damaged: self.runs.close()? })
    }
}

impl RecordStore for CountedRuns {
    fn get(&self, key: &Key) -> Option<Row<'static>> {
        self.runs.get(key).inspect(|row| {
            let mut counts = self.counts();
            counts.needed.extend(row.is_bulky().then_some(*key));
            let is_earlier = !counts.made.contains(&key.first_chunk().copied());
            counts.reused += usize::from(is_earlier && !counts.is_off);
        })
    }

    fn put(&self, key: &Key, row: &Row) -> Result<()> {
        let mut counts = self.counts();
        counts.new += usize::from(!counts.is_off);
        counts.made.insert(key.first_chunk().copied());
        counts.needed.extend(row.is_bulky().then_some(*key));
        drop(counts);
        self.runs.put(key, row)
    }

    fn count_runs(&self, is_on: bool) {
        self.counts().is_off = !is_on;
    }
}
