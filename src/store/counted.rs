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
    /// `new` and `reused` when the students' runs ended.
    of_students: Option<(usize, usize)>,
    /// How the new runs' keys start: what identical programs share was not recorded earlier.
    made: HashSet<Option<[u8; 8]>>,
}

impl CountedRuns {
    pub fn open(path: &Path, fresh: bool) -> Result<Self> {
        Ok(Self { runs: Runs::open(path, fresh)?, counts: Mutex::default() })
    }

    fn counts(&self) -> MutexGuard<'_, Counts> {
        self.counts.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn close(self) -> Result<RunCounts> {
        let Counts { new, reused, of_students, .. } = *self.counts();
        let (new, reused) = of_students.unwrap_or((new, reused));
        Ok(RunCounts { new, reused, was_damaged: self.runs.close()? })
    }
}

impl RecordStore for CountedRuns {
    fn get(&self, key: &Key) -> Option<Row<'static>> {
        self.runs.get(key).inspect(|_| {
            let mut counts = self.counts();
            counts.reused += usize::from(!counts.made.contains(&key.first_chunk().copied()));
        })
    }

    fn put(&self, key: &Key, row: &Row) -> Result<()> {
        let mut counts = self.counts();
        counts.new += 1;
        counts.made.insert(key.first_chunk().copied());
        drop(counts);
        self.runs.put(key, row)
    }

    fn stop_counting(&self) {
        let mut counts = self.counts();
        counts.of_students = Some((counts.new, counts.reused));
    }
}
