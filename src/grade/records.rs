//! Recorded runs, keyed by all that could change them.

use super::{left_files::Wanted, task::Task, typing::Variant, working_files::aliases};
use crate::build::Program;
use crate::model::{Error, Limits, Result};
use crate::store::{Record, RecordStore, fingerprint::Digest};
use std::sync::OnceLock;

pub struct Records<'a> {
    store: Option<&'a dyn RecordStore>,
    /// A run made without the sandbox may have read the answers.
    answers_hidden: bool,
    /// The first write that failed; it ends the grading.
    trouble: OnceLock<Error>,
}

/// `None` when nothing is recorded, which spares the hashing.
#[derive(Clone, Copy)]
pub struct Key(Option<[u8; 32]>);

impl Key {
    /// A program's keys start alike, so that its runs lie together in the store. Scattered, each
    /// run would cost the disk a page of its own, several times over.
    fn beside(neighbour: &[u8; 32], hash: blake3::Hash) -> Self {
        const SHARED_BYTES: usize = 4;
        let mut key: [u8; 32] = hash.into();
        key[..SHARED_BYTES].copy_from_slice(&neighbour[..SHARED_BYTES]);
        Self(Some(key))
    }

    /// The key of something that also depends on `more`.
    pub fn and<T: AsRef<[u8]>>(self, more: impl FnOnce() -> Result<T>) -> Result<Self> {
        let Some(key) = self.0 else { return Ok(self) };
        Ok(Self::beside(&key, blake3::keyed_hash(&key, more()?.as_ref())))
    }

    /// A plain run keeps its key.
    pub fn and_variant(mut self, variant: Variant, files: Option<&Wanted>) -> Result<Self> {
        let errors: &[u8] = if variant.shows_errors { b"errors" } else { b"" };
        for more in [variant.last_keys, errors].into_iter().filter(|it| !it.is_empty()) {
            self = self.and(|| Ok(more))?;
        }
        let Some(Wanted { names, most_bytes, .. }) = files else { return Ok(self) };
        self.and(|| Ok(*Digest::default().list(names).value(most_bytes).finish().as_bytes()))
    }

    pub fn and_answer(self, task: &Task) -> Result<Self> {
        self.and(|| Ok(*task.answer()?.as_bytes()))
    }
}

impl<'a> Records<'a> {
    pub fn new(store: Option<&'a dyn RecordStore>, answers_hidden: bool) -> Self {
        Self { store, answers_hidden, trouble: OnceLock::new() }
    }

    pub fn are_kept(&self) -> bool {
        self.store.is_some()
    }

    pub fn key(&self, program: &Program, task: &Task, limits: &Limits) -> Result<Key> {
        if self.store.is_none() {
            return Ok(Key(None));
        }
        let mut digest = Digest::default();
        digest.bytes(env!("CARGO_PKG_VERSION"));
        digest.bytes(program.identity.as_bytes()).bytes(task.question()?.as_bytes());
        let cpu = limits.cpu.as_micros() as u64;
        for number in [cpu, limits.memory_bytes, limits.output_bytes, self.answers_hidden.into()] {
            digest.bytes(number.to_le_bytes());
        }
        for alias in aliases(program, task.case) {
            digest.bytes(alias.spelled).bytes(alias.real);
        }
        if task.case.script.is_some() {
            digest.value((program.home.hash, &program.home.name));
        }
        Ok(Key::beside(program.identity.as_bytes(), digest.finish()))
    }

    pub fn recall<T: Record>(&self, key: Key) -> Option<T> {
        T::from_row(self.store?.get(&key.0?)?)
    }

    pub fn record(&self, key: Key, record: &impl Record) {
        if let (Some(store), Some(key)) = (self.store, key.0)
            && let Err(error) = store.put(&key, &record.to_row())
        {
            self.trouble.get_or_init(|| error);
        }
    }

    pub fn trouble(&self) -> Result<()> {
        self.trouble.get().map_or(Ok(()), |error| Err(error.clone()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_keys_of_one_program_differ_but_start_alike() {
        let key = Key::beside(&[7; 32], blake3::hash(b"a case"));
        let other_case = Key::beside(&[7; 32], blake3::hash(b"another case"));
        let alone = key.and(|| Ok("alone")).unwrap();
        let mut keys = [key, other_case, alone].map(|key| key.0.unwrap());
        keys.sort();
        assert!(keys[0] < keys[1] && keys[1] < keys[2]);
        assert!(keys.iter().all(|key| key.starts_with(&[7; 4])));
    }
}
