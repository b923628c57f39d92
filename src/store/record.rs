//! What is kept under one key, and the trait by which a type is kept.

use crate::model::{Left, Result, Run};
use std::borrow::Cow;

pub type Key = [u8; 32];

/// Equal outputs are kept once, however many rows have them.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Row<'a> {
    /// Small, and JSON.
    pub facts: Vec<u8>,
    pub output: Cow<'a, [u8]>,
    pub errors: Cow<'a, [u8]>,
}

/// A key is only ever used for one type of record, so a row need not say which it holds.
pub trait Record: Sized {
    fn to_row(&self) -> Row<'_>;
    /// `None` for a damaged row.
    fn from_row(row: Row) -> Option<Self>;
}

pub trait RecordStore: Sync {
    fn get(&self, key: &Key) -> Option<Row<'static>>;
    fn put(&self, key: &Key, row: &Row) -> Result<()>;
    /// Runs that are no student's stay out of the count that the staff see.
    fn count_runs(&self, _is_on: bool) {}
}

/// The files that a run left follow its standard error.
impl Record for Run {
    fn to_row(&self) -> Row<'_> {
        let facts = serde_json::to_vec(self).unwrap_or_default();
        let mut errors = Cow::from(&self.stderr);
        self.files.iter().for_each(|file| errors.to_mut().extend(&file.content));
        Row { facts, output: Cow::from(&self.stdout), errors }
    }

    fn from_row(row: Row) -> Option<Self> {
        let (stdout, stderr) = (row.output.into_owned(), row.errors.into_owned());
        let mut run = Self { stdout, stderr, ..serde_json::from_slice(&row.facts).ok()? };
        for file in run.files.iter_mut().rev() {
            if let Left::Read(size) = file.state {
                file.content = run.stderr.split_off(run.stderr.len().checked_sub(size)?);
            }
        }
        Some(run)
    }
}
