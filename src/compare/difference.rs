//! How an output falls short of the expected one, under any comparison.

use crate::model::{Excerpt, Mismatch, Sought};

const SHOWN_BYTES: usize = 600;
const LINES_BEFORE: usize = 2;
const QUOTED_CHARACTERS: usize = 60;

#[derive(Debug, Clone, Default)]
pub struct Difference {
    /// Follows "wrong answer": " at line 3", ": there is no "42"".
    pub words: String,
    /// The line of the output at which it goes wrong, from 1.
    pub line: usize,
    pub mismatch: Option<Mismatch>,
    pub sought: Option<Box<Sought>>,
}

impl Difference {
    /// `wanted` was looked for in `output`, from the byte `at`.
    pub(super) fn of_search(words: String, wanted: &[u8], output: &[u8], at: usize) -> Self {
        let mut line_ends = memchr::memrchr_iter(b'\n', &output[..at]);
        let from = line_ends.nth(LINES_BEFORE).map_or(0, |end| end + 1);
        let from = from.max(at.saturating_sub(SHOWN_BYTES / 2));
        let within = Excerpt {
            total_bytes: output.len() as u64,
            ..Excerpt::head(&output[from..], SHOWN_BYTES)
        };
        let sought = Sought { wanted: Excerpt::head(wanted, SHOWN_BYTES), within };
        Self { words, line: line_at(output, at), mismatch: None, sought: Some(sought.into()) }
    }
}

/// The number of the line that holds the byte `at`, from 1.
pub fn line_at(text: &[u8], at: usize) -> usize {
    1 + memchr::memchr_iter(b'\n', &text[..at]).count()
}

/// Its start, for a sentence.
pub fn short(text: &[u8]) -> String {
    let whole = String::from_utf8_lossy(&text[..text.len().min(8 * QUOTED_CHARACTERS)]);
    let start: String = whole.chars().take(QUOTED_CHARACTERS).collect();
    if start.len() < whole.len() { start + "…" } else { start }
}
