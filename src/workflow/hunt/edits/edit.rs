//! One change that may make an input smaller.

use super::{
    document::{Document, Spot},
    list::List,
};
use std::{ops::Range, rc::Rc};

pub enum Edit {
    /// Takes items out of a list, and as many off its count.
    Drop { list: Rc<List>, items: Range<usize>, renumber: bool },
    /// Writes one word in several spots.
    Replace { spots: Rc<[Spot]>, word: String },
    /// Gives the numbers in these spots the lowest values, from `base`, that keep their order.
    Renumber { spots: Rc<[Spot]>, base: i128 },
}

impl Edit {
    /// The edited input, if it is shorter or else sorts earlier: so shrinking always ends.
    pub fn smaller(&self, document: &Document) -> Option<Vec<u8>> {
        let mut edited = document.clone();
        match self {
            Self::Drop { list, items, renumber } => list.remove(items, *renumber, &mut edited),
            Self::Replace { spots, word } => {
                spots.iter().for_each(|&spot| edited.set(spot, word.clone()))
            }
            Self::Renumber { spots, base } => edited.renumber(spots, *base),
        }
        let text = edited.write();
        ((text.len(), &*text) < (document.text.len(), document.text)).then(|| text.into_bytes())
    }
}
