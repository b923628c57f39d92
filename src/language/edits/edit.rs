//! One edit: a stretch of a text, and what takes its place.

use crate::model::EditKind;
use std::ops::Range;

#[derive(Debug, Clone, PartialEq)]
pub struct Edit {
    pub kind: EditKind,
    pub range: Range<usize>,
    pub text: String,
    /// How often such an edit is the right one, against others.
    pub weight: f64,
    /// The smallest statement around it that declares nothing; `None` outside functions.
    pub statement: Option<Range<usize>>,
}

impl Edit {
    /// What the old and the new text share at their ends is left out, so equal edits look alike.
    pub fn new(kind: EditKind, weight: f64, source: &str, range: Range<usize>, new: &str) -> Self {
        let old = &source[range.clone()];
        let start = shared_bytes(old.chars(), new.chars());
        let end = shared_bytes(old[start..].chars().rev(), new[start..].chars().rev());
        let (range, text) = (range.start + start..range.end - end, &new[start..new.len() - end]);
        Self { kind, range, text: text.into(), weight, statement: None }
    }

    pub fn changes_nothing(&self) -> bool {
        self.range.is_empty() && self.text.is_empty()
    }

    /// The edited `source`. A line that the edit leaves blank goes too.
    pub fn applied_to(&self, source: &str) -> String {
        let (before, after) = (&source[..self.range.start], &source[self.range.end..]);
        let line_start = before.rfind('\n').map_or(0, |it| it + 1);
        let (rest_of_line, later) = after.split_once('\n').unwrap_or((after, ""));
        let line = [&before[line_start..], &self.text, rest_of_line].concat();
        match line.trim().is_empty() {
            true => [&before[..line_start], later].concat(),
            false => [before, &self.text, after].concat(),
        }
    }
}

fn shared_bytes(one: impl Iterator<Item = char>, other: impl Iterator<Item = char>) -> usize {
    one.zip(other).take_while(|(a, b)| a == b).map(|(it, _)| it.len_utf8()).sum()
}

/// Where each line of a text starts.
pub struct Lines(Vec<usize>);

impl Lines {
    pub fn of(text: &str) -> Self {
        Self([0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect())
    }

    /// From 1.
    pub fn number_at(&self, byte: usize) -> usize {
        self.0.partition_point(|&start| start <= byte)
    }

    /// Without its newline; `None` beyond the text.
    pub fn range_of(&self, number: usize, text: &str) -> Option<Range<usize>> {
        let start = *self.0.get(number.checked_sub(1)?)?;
        Some(start..self.0.get(number).map_or(text.len(), |next| next - 1))
    }
}

/// The blanks with which the line around `byte` begins.
pub fn indent_at(text: &str, byte: usize) -> &str {
    let line = &text[text[..byte].rfind('\n').map_or(0, |it| it + 1)..];
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}
