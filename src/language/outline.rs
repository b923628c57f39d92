//! What a source file says of its place in a program.

use super::syntax::readable_part;
use std::{
    collections::{BTreeMap, BTreeSet},
    sync::{Arc, Mutex, PoisonError},
};

/// Twice the files that one submission may have, so that none is parsed twice for one submission.
const MOST_REMEMBERED: usize = 4000;

#[derive(Debug, Default)]
pub struct Outline {
    /// It has a `main` or, in a scripting language, does something when it is run.
    pub starts: bool,
    /// It seems to read standard input.
    pub reads_input: bool,
    pub imports: Vec<Import>,
    /// Every name and keyword outside comments and strings.
    pub words: BTreeSet<String>,
}

#[derive(Debug)]
pub struct Import {
    /// As it is written, such as `stack.h` or `a.b`.
    pub name: String,
    /// It is marked as none of the project's own, as `<stdio.h>` is.
    pub is_system: bool,
}

impl Import {
    pub fn of(name: impl Into<String>) -> Self {
        Self { name: name.into(), is_system: false }
    }
}

/// What a language has read lately, by the text's hash. A resolution asks about each file many
/// times, and a class often hands in one library many times.
pub struct ReadFiles<T>(Mutex<BTreeMap<[u8; 32], Arc<T>>>);

impl<T> ReadFiles<T> {
    pub const fn new() -> Self {
        Self(Mutex::new(BTreeMap::new()))
    }

    pub fn get(&self, text: &str, read: impl FnOnce(&str) -> T) -> Arc<T> {
        let text = readable_part(text);
        let key = blake3::hash(text.as_bytes()).into();
        let known = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(found) = known().get(&key) {
            return found.clone();
        }
        let found = Arc::new(read(&text));
        let mut known = known();
        if known.len() >= MOST_REMEMBERED {
            known.clear();
        }
        known.insert(key, found.clone());
        found
    }
}
