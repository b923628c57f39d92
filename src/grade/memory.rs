//! Recorded runs, keyed by all that could change them.

use super::{Grader, Task};
use crate::model::{Ending, Error, Limits, Protection, Result, Run, Stop};
use crate::program::Program;
use std::sync::OnceLock;

pub trait RunStore: Sync {
    fn get(&self, key: &[u8; 32]) -> Option<Run>;
    fn put(&self, key: &[u8; 32], run: &Run) -> Result<()>;
}

pub(super) struct Memory<'a> {
    store: Option<&'a dyn RunStore>,
    /// A run made without the sandbox may have read the answers.
    answers_hidden: bool,
    /// The first write that failed; it ends the grading.
    trouble: OnceLock<Error>,
}

/// `None` when nothing is recorded, which spares the hashing.
#[derive(Clone, Copy)]
pub(super) struct Key(Option<blake3::Hash>);

impl Key {
    /// The key of something that also depends on `more`.
    pub fn and<T: AsRef<[u8]>>(self, more: impl FnOnce() -> Result<T>) -> Result<Self> {
        let Some(key) = self.0 else { return Ok(self) };
        Ok(Self(Some(blake3::keyed_hash(key.as_bytes(), more()?.as_ref()))))
    }

    pub fn and_answer(self, task: &Task) -> Result<Self> {
        self.and(|| Ok(*task.answer()?.as_bytes()))
    }
}

impl<'a> Memory<'a> {
    pub fn new(store: Option<&'a dyn RunStore>, protection: Protection) -> Self {
        Self { store, answers_hidden: protection.answers_hidden, trouble: OnceLock::new() }
    }

    pub fn key(&self, program: &Program, task: &Task, limits: &Limits) -> Result<Key> {
        if self.store.is_none() {
            return Ok(Key(None));
        }
        let mut hasher = blake3::Hasher::new();
        hasher.update(env!("CARGO_PKG_VERSION").as_bytes());
        hasher.update(program.identity().as_bytes()).update(task.question()?.as_bytes());
        let cpu = limits.cpu.as_micros() as u64;
        for number in [cpu, limits.memory_bytes, limits.output_bytes, self.answers_hidden.into()] {
            hasher.update(&number.to_le_bytes());
        }
        Ok(Key(Some(hasher.finalize())))
    }

    pub fn recall(&self, key: Key) -> Option<Run> {
        self.store?.get(key.0?.as_bytes())
    }

    pub fn record(&self, key: Key, run: &Run) {
        if let (Some(store), Some(key)) = (self.store, key.0)
            && run.ending != Ending::Stopped(Stop::Starved)
            && let Err(error) = store.put(key.as_bytes(), run)
        {
            self.trouble.get_or_init(|| error);
        }
    }

    pub fn trouble(&self) -> Result<()> {
        self.trouble.get().map_or(Ok(()), |error| Err(error.clone()))
    }
}

impl<'a> Grader<'a> {
    /// From now on a run that `store` holds is not made again, and new ones go into it.
    pub fn remember_in(&mut self, store: &'a dyn RunStore) {
        self.memory = Memory::new(Some(store), self.sandbox.protection());
    }
}
