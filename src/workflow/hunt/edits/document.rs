//! An input as lines of words.

use std::{
    borrow::Cow,
    collections::{BTreeMap, BTreeSet},
    ops::Range,
};

/// A line, and a word of it.
pub type Spot = (usize, usize);

#[derive(Clone)]
pub struct Document<'a> {
    pub text: &'a str,
    pub lines: Vec<Line<'a>>,
}

#[derive(Clone)]
pub struct Line<'a> {
    /// As it was written, until a word of it changes.
    written: Option<&'a str>,
    pub words: Vec<Cow<'a, str>>,
}

impl<'a> Document<'a> {
    pub fn new(text: &'a str) -> Self {
        let line = |written: &'a str| Line {
            written: Some(written),
            words: written.split_ascii_whitespace().map(Cow::from).collect(),
        };
        Self { text, lines: text.split_terminator('\n').map(line).collect() }
    }

    pub fn write(&self) -> String {
        let mut text = String::with_capacity(self.text.len());
        for line in &self.lines {
            match line.written {
                Some(written) => text += written,
                None => text += &line.words.join(" "),
            }
            text.push('\n');
        }
        if !self.text.ends_with('\n') {
            text.pop();
        }
        text
    }

    pub fn spots(&self, lines: Range<usize>) -> impl Iterator<Item = Spot> {
        lines.flat_map(|line| (0..self.width(line)).map(move |word| (line, word)))
    }

    /// The number of words in a line.
    pub fn width(&self, line: usize) -> usize {
        self.lines[line].words.len()
    }

    pub fn word(&self, (line, word): Spot) -> &str {
        &self.lines[line].words[word]
    }

    /// Only a number in its plain form: `007` is more likely a string.
    pub fn integer(&self, spot: Spot) -> Option<i128> {
        let word = self.word(spot);
        word.parse().ok().filter(|number: &i128| number.to_string() == word)
    }

    pub fn words_mut(&mut self, line: usize) -> &mut Vec<Cow<'a, str>> {
        self.lines[line].written = None;
        &mut self.lines[line].words
    }

    pub fn set(&mut self, (line, word): Spot, text: String) {
        self.words_mut(line)[word] = text.into();
    }

    /// Negative numbers stay: -1 often has a meaning of its own.
    pub fn renumber(&mut self, spots: &[Spot], base: i128) {
        let number = |&spot: &Spot| Some((spot, self.integer(spot).filter(|it| *it >= 0)?));
        let numbers: Vec<(Spot, i128)> = spots.iter().filter_map(number).collect();
        let values: BTreeSet<i128> = numbers.iter().map(|it| it.1).collect();
        let ranks: BTreeMap<i128, i128> = values.into_iter().zip(base..).collect();
        numbers.into_iter().for_each(|(spot, value)| self.set(spot, ranks[&value].to_string()));
    }

    /// Of those that are not negative.
    pub fn lowest(&self, lines: Range<usize>) -> Option<i128> {
        self.spots(lines).filter_map(|spot| self.integer(spot)).filter(|it| *it >= 0).min()
    }

    pub fn highest(&self, lines: Range<usize>) -> Option<i128> {
        self.spots(lines).filter_map(|spot| self.integer(spot)).max()
    }
}
