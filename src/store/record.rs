//! What is kept under one key, and the trait by which a type is kept.

use crate::model::{Excerpt, Left, Result, Run, Text};
use flate2::{Compression, bufread::DeflateDecoder, write::DeflateEncoder};
use serde::{Serialize, de::DeserializeOwned};
use std::{
    borrow::Cow,
    io::{Read, Write},
};

pub type Key = [u8; 32];

/// A longer output is kept only while the latest grading needs it.
pub const LONG_BYTES: usize = 4096;
/// The facts of a run are shorter than this.
pub(super) const BULKY_FACTS: usize = 400;
/// The first byte of packed facts, with which no JSON starts.
pub(super) const PACKED: u8 = 0;

/// Equal outputs are kept once, however many rows have them.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Row<'a> {
    /// Small: JSON, or what [`Row::packed`] makes of it.
    pub facts: Vec<u8>,
    pub output: Cow<'a, [u8]>,
    pub errors: Cow<'a, [u8]>,
}

impl Row<'_> {
    /// For long facts. As plain JSON, each would take a page of the database.
    pub fn packed(facts: &impl Serialize) -> Self {
        let mut packer = DeflateEncoder::new(vec![PACKED], Compression::fast());
        let packed = packer.write_all(&serde_json::to_vec(facts).unwrap_or_default());
        Self { facts: packed.and_then(|()| packer.finish()).unwrap_or_default(), ..Self::default() }
    }

    pub fn unpack<T: DeserializeOwned>(&self) -> Option<T> {
        let mut json = Vec::with_capacity(8 * self.facts.len());
        DeflateDecoder::new(self.facts.strip_prefix(&[PACKED])?).read_to_end(&mut json).ok()?;
        serde_json::from_slice(&json).ok()
    }

    pub(super) fn is_bulky(&self) -> bool {
        self.facts.starts_with(&[PACKED])
            || self.facts.len() > BULKY_FACTS
            || self.output.len().max(self.errors.len()) > LONG_BYTES
    }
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

/// A text that a report shows.
impl Record for Excerpt {
    fn to_row(&self) -> Row<'_> {
        let facts = self.total_bytes.to_string().into();
        Row { facts, output: Cow::from(&self.text.0), ..Row::default() }
    }

    fn from_row(row: Row) -> Option<Self> {
        let total_bytes = serde_json::from_slice(&row.facts).ok()?;
        Some(Self { text: Text(row.output.into_owned()), total_bytes })
    }
}
