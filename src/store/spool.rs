//! Holds long texts on the disk until a report wants them, so that a class's outputs take no memory.

use crate::model::{Error, Excerpt, MOST_TEXT_BYTES, Result, Text, TextHash};
use std::{
    collections::HashMap,
    fs::File,
    os::unix::fs::FileExt,
    path::Path,
    sync::{Mutex, PoisonError},
};

pub struct Spool {
    file: File,
    index: Mutex<Index>,
}

#[derive(Default)]
struct Index {
    end: u64,
    places: HashMap<TextHash, Place>,
}

#[derive(Clone, Copy)]
struct Place {
    start: u64,
    kept_bytes: usize,
    total_bytes: u64,
}

impl Spool {
    /// Its file has no name, and is gone with it.
    pub fn in_folder(folder: &Path) -> Result<Self> {
        let file = tempfile::tempfile_in(folder).map_err(|it| Error::unwritable(folder, it))?;
        Ok(Self { file, index: Mutex::default() })
    }

    /// Of a long text, the start. A full disk only costs the report this text.
    pub fn put(&self, hash: &TextHash, text: &[u8]) {
        let mut index = self.index.lock().unwrap_or_else(PoisonError::into_inner);
        if index.places.contains_key(hash) {
            return;
        }
        let (Excerpt { text: Text(kept), total_bytes }, start) =
            (Excerpt::head(text, MOST_TEXT_BYTES), index.end);
        if self.file.write_all_at(&kept, start).is_ok() {
            index.end += kept.len() as u64;
            index.places.insert(hash.clone(), Place { start, kept_bytes: kept.len(), total_bytes });
        }
    }

    /// `None` also for a text of which more than `most_bytes` are kept.
    pub fn get(&self, hash: &TextHash, most_bytes: usize) -> Option<Excerpt> {
        let place = *self.index.lock().unwrap_or_else(PoisonError::into_inner).places.get(hash)?;
        if place.kept_bytes > most_bytes {
            return None;
        }
        let mut kept = vec![0; place.kept_bytes];
        self.file.read_exact_at(&mut kept, place.start).ok()?;
        Some(Excerpt { text: Text(kept), total_bytes: place.total_bytes })
    }
}
