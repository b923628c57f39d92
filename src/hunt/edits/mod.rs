//! Smaller inputs for an assignment of which nothing is known. Each is a guess for the validator.

mod lists;
mod numbers;
#[cfg(test)]
mod tests;

use lists::List;
use std::{borrow::Cow, ops::Range, rc::Rc};

/// The likeliest to be legal and to remove much come first.
pub const PASSES: [fn(&Document) -> Vec<Edit>; 4] =
    [lists::counted, lists::uncounted, numbers::together, numbers::one_by_one];

/// A line, and a word of it.
type Spot = (usize, usize);

#[derive(Clone)]
pub struct Document<'a> {
    text: &'a str,
    lines: Vec<Line<'a>>,
}

#[derive(Clone)]
struct Line<'a> {
    /// As it was written, until a word of it changes.
    written: Option<&'a str>,
    words: Vec<Cow<'a, str>>,
}

pub enum Edit {
    /// Takes items out of a list, and as many off its count.
    Drop { list: Rc<List>, items: Range<usize>, renumber: bool },
    /// Writes one word in several spots.
    Replace { spots: Rc<[Spot]>, word: String },
    /// Gives the numbers in these spots the lowest values, from `base`, that keep their order.
    Renumber { spots: Rc<[Spot]>, base: i128 },
}

impl<'a> Document<'a> {
    pub fn new(text: &'a str) -> Self {
        let line = |written: &'a str| Line {
            written: Some(written),
            words: written.split_ascii_whitespace().map(Cow::from).collect(),
        };
        Self { text, lines: text.split_terminator('\n').map(line).collect() }
    }

    /// The edited input, if it is shorter or else sorts earlier: so shrinking always ends.
    pub fn smaller(&self, edit: &Edit) -> Option<Vec<u8>> {
        let mut edited = self.clone();
        match edit {
            Edit::Drop { list, items, renumber } => list.remove(items, *renumber, &mut edited),
            Edit::Replace { spots, word } => {
                spots.iter().for_each(|&spot| edited.set(spot, word.clone()))
            }
            Edit::Renumber { spots, base } => numbers::renumber(&mut edited, spots, *base),
        }
        let text = edited.write();
        ((text.len(), &*text) < (self.text.len(), self.text)).then(|| text.into_bytes())
    }

    fn write(&self) -> String {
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

    fn spots(&self, lines: Range<usize>) -> impl Iterator<Item = Spot> {
        lines.flat_map(|line| (0..self.width(line)).map(move |word| (line, word)))
    }

    /// The number of words in a line.
    fn width(&self, line: usize) -> usize {
        self.lines[line].words.len()
    }

    fn word(&self, (line, word): Spot) -> &str {
        &self.lines[line].words[word]
    }

    /// Only a number in its plain form: `007` is more likely a string.
    fn integer(&self, spot: Spot) -> Option<i128> {
        let word = self.word(spot);
        word.parse().ok().filter(|number: &i128| number.to_string() == word)
    }

    fn words_mut(&mut self, line: usize) -> &mut Vec<Cow<'a, str>> {
        self.lines[line].written = None;
        &mut self.lines[line].words
    }

    fn set(&mut self, (line, word): Spot, text: String) {
        self.words_mut(line)[word] = text.into();
    }
}
