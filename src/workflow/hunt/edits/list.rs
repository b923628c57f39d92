//! A part of an input that is taken for a list, and how items leave it.

use super::document::{Document, Spot};
use std::ops::Range;

pub struct List {
    pub count: Option<Spot>,
    pub length: usize,
    /// More than one where an item lies in several places, as in a square matrix.
    pub axes: Vec<Axis>,
}

#[derive(Clone, PartialEq)]
pub enum Axis {
    /// The line at which each item starts, and the end of the last.
    Lines(Vec<usize>),
    /// In each of these lines, the words after the first `skip`.
    Words { lines: Range<usize>, skip: usize },
    /// In each of these lines, the letters of one word.
    Letters { lines: Range<usize>, word: usize },
}

impl List {
    pub fn remove(&self, items: &Range<usize>, renumber: bool, document: &mut Document) {
        let lowest = renumber.then(|| document.lowest(self.body(document))).flatten();
        if let Some(spot) = self.count
            && let Some(count) = document.integer(spot)
        {
            document.set(spot, (count - items.len() as i128).to_string());
        }
        // Lines go last and from the end, so that the other axes still find theirs.
        let mut gone = Vec::new();
        for axis in &self.axes {
            match axis {
                Axis::Lines(starts) => gone.extend(starts[items.start]..starts[items.end]),
                Axis::Words { lines, skip } => lines.clone().for_each(|line| {
                    document.words_mut(line).drain(skip + items.start..skip + items.end);
                }),
                Axis::Letters { lines, word } => lines.clone().for_each(|line| {
                    let letters = document.word((line, *word)).chars().enumerate();
                    let kept = letters.filter(|(at, _)| !items.contains(at)).map(|it| it.1);
                    document.set((line, *word), kept.collect());
                }),
            }
        }
        gone.sort_unstable();
        let lines = std::mem::take(&mut document.lines).into_iter().enumerate();
        document.lines =
            lines.filter(|it| gone.binary_search(&it.0).is_err()).map(|it| it.1).collect();
        if let Some(base) = lowest {
            let spots: Vec<Spot> = document.spots(self.body(document)).collect();
            document.renumber(&spots, base.clamp(0, 1));
        }
    }

    /// The lines after the count.
    pub fn body(&self, document: &Document) -> Range<usize> {
        self.count.map_or(0, |(line, _)| line + 1)..document.lines.len()
    }
}
