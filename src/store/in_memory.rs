//! Records that last only as long as one grading.

use super::record::{Key, RecordStore, Row};
use crate::model::{MIB, Result};
use std::{
    collections::HashMap,
    sync::{Mutex, PoisonError},
};

/// Beyond this, runs are not kept, and are made again when they are needed.
const MOST_BYTES: u64 = 64 * MIB;

#[derive(Default)]
pub struct InMemory(Mutex<(HashMap<Key, Row<'static>>, u64)>);

impl RecordStore for InMemory {
    fn get(&self, key: &Key) -> Option<Row<'static>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).0.get(key).cloned()
    }

    fn put(&self, key: &Key, row: &Row) -> Result<()> {
        let (rows, bytes) = &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        *bytes += (row.output.len() + row.errors.len()) as u64;
        if *bytes <= MOST_BYTES {
            let (output, errors) = (row.output.to_vec().into(), row.errors.to_vec().into());
            rows.insert(*key, Row { facts: row.facts.clone(), output, errors });
        }
        Ok(())
    }
}
