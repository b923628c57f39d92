//! A wrong output beside the expected one, and what every guess at its cause needs.

use crate::compare::matches;
use crate::model::{Comparison, Hint, HintKind};

/// Larger outputs get only the guesses that copy nothing.
pub const MOST_REWRITTEN: usize = 1 << 20;

const QUOTED_CHARACTERS: usize = 40;

/// A failed run, as bytes or as text.
pub struct Attempt<'a, T: ?Sized> {
    pub comparison: &'a Comparison,
    pub expected: &'a T,
    pub actual: &'a T,
    pub input: &'a [u8],
}

impl<T: AsRef<[u8]> + ?Sized> Attempt<'_, T> {
    pub fn is_mended_by(&self, output: impl AsRef<[u8]>) -> bool {
        matches(self.comparison, self.expected.as_ref(), output.as_ref())
    }

    pub fn same(&self, expected: &str, actual: &str) -> bool {
        matches(self.comparison, expected.as_bytes(), actual.as_bytes())
    }
}

impl<'a> Attempt<'a, [u8]> {
    pub fn as_text(&self) -> Option<Attempt<'a, str>> {
        Some(Attempt {
            comparison: self.comparison,
            expected: str::from_utf8(self.expected).ok()?,
            actual: str::from_utf8(self.actual).ok()?,
            input: self.input,
        })
    }
}

pub fn found(kind: HintKind, text: impl Into<String>) -> Option<Hint> {
    Some(Hint::new(kind, text))
}

pub fn quote(text: &str) -> String {
    let text = text.trim();
    let start: String = text.chars().take(QUOTED_CHARACTERS).collect();
    format!("\"{start}{}\"", if start.len() < text.len() { "…" } else { "" })
}

pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphabetic()).filter(|word| !word.is_empty())
}

pub fn has_word(text: &str, list: &[&str]) -> bool {
    words(text).any(|word| list.iter().any(|listed| word.eq_ignore_ascii_case(listed)))
}

/// One of the few replies to a closed question, which agree by chance all the time.
pub fn is_bare_reply(line: &str) -> bool {
    let replies = "yes no true false 0 1 -1 win lose loss tie draw possible impossible";
    replies.split(' ').any(|reply| line.trim().eq_ignore_ascii_case(reply))
}
