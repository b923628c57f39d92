//! Anybody's bytes as text for the page, with whatever is invisible spelled out.

use crate::{
    model::{Excerpt, Location},
    report::{escape::visible, words::size},
};
use serde::Serialize;

#[derive(Serialize)]
pub(super) struct Quote {
    text: String,
    /// How much of the whole it is, where it is only a part.
    #[serde(skip_serializing_if = "Option::is_none")]
    cut: Option<String>,
}

impl Quote {
    pub fn new(excerpt: &Excerpt) -> Self {
        Self { text: block(&excerpt.text.0), cut: cut_size(excerpt) }
    }

    pub fn unless_empty(excerpt: Option<&Excerpt>) -> Option<Self> {
        excerpt.filter(|it| it.total_bytes > 0).map(Self::new)
    }
}

/// "64 kB of 310 kB", unless it is whole.
pub(super) fn cut_size(excerpt: &Excerpt) -> Option<String> {
    let kept = excerpt.text.0.len() as u64;
    (!excerpt.is_whole()).then(|| format!("{} of {}", size(kept), size(excerpt.total_bytes)))
}

/// A file and a line of the student's source.
pub(super) type Place = (String, usize);

pub(super) fn place(location: &Location) -> Place {
    (line(&location.file), location.line)
}

pub(super) fn line(bytes: impl AsRef<[u8]>) -> String {
    let bytes = bytes.as_ref();
    // Nearly all text is plain, and this is many times faster than `visible`.
    if bytes.iter().all(|byte| (b' '..=b'~').contains(byte)) {
        String::from_utf8_lossy(bytes).into_owned()
    } else {
        visible(bytes)
    }
}

/// Line breaks and tabs stay as they are.
pub(super) fn block(bytes: impl AsRef<[u8]>) -> String {
    let bytes = bytes.as_ref();
    if bytes.iter().all(|byte| matches!(byte, b' '..=b'~' | b'\n' | b'\t')) {
        return String::from_utf8_lossy(bytes).into_owned();
    }
    let mut text = String::with_capacity(bytes.len());
    for piece in bytes.split_inclusive(|byte| matches!(byte, b'\n' | b'\t')) {
        let (words, end) = match piece {
            [words @ .., b'\r', b'\n'] | [words @ .., b'\n'] => (words, "\n"),
            [words @ .., b'\t'] => (words, "\t"),
            words => (words, ""),
        };
        text += &line(words);
        text += end;
    }
    text
}
