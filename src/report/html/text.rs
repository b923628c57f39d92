//! Anybody's bytes as text for the page, with whatever is invisible spelled out.

use crate::{
    model::Excerpt,
    report::{escape::visible, words::size},
};
use serde::Serialize;

#[derive(Serialize)]
pub(super) struct Quote {
    text: String,
    /// The size of the whole, where `text` is only a part.
    #[serde(skip_serializing_if = "Option::is_none")]
    whole: Option<String>,
}

impl Quote {
    pub fn new(excerpt: &Excerpt) -> Self {
        let whole = (!excerpt.is_whole()).then(|| size(excerpt.total_bytes));
        Self { text: block(&excerpt.text.0), whole }
    }

    pub fn unless_empty(excerpt: Option<&Excerpt>) -> Option<Self> {
        excerpt.filter(|it| it.total_bytes > 0).map(Self::new)
    }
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
