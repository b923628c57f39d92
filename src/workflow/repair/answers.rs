//! Tells a label from an answer, which no patch may write in.

use crate::grade::Task;
use crate::language::edits::{is_number, text_tokens};
use crate::model::Change;
use std::collections::{HashMap, HashSet};

/// Of an input or an expected output, only so much is read.
const READ_BYTES: usize = 16 << 10;

pub struct Answers {
    /// The words that several different expected outputs have. A word of an input may be its answer.
    pub label_words: HashSet<String>,
    /// Where every case expects the same, its numbers. No case could tell those from a mend.
    constants: Vec<String>,
}

impl Answers {
    pub fn of(tasks: &[Task]) -> Self {
        let start = |bytes: &[u8]| {
            String::from_utf8_lossy(&bytes[..bytes.len().min(READ_BYTES)]).into_owned()
        };
        let (mut outputs, mut counts) = (HashSet::new(), HashMap::<String, usize>::new());
        let mut constants = Vec::new();
        for task in tasks {
            let (Ok(expected), Ok(input)) = (task.expected(), task.input()) else { continue };
            let (expected, input) = (start(&expected), start(&input));
            let given: HashSet<_> = text_tokens(&input).into_iter().collect();
            let words: HashSet<_> = text_tokens(&expected).into_iter().collect();
            if outputs.insert(blake3::hash(expected.trim().as_bytes())) {
                words
                    .difference(&given)
                    .for_each(|it| *counts.entry((*it).into()).or_default() += 1);
                constants =
                    words.iter().filter(|it| is_number(it)).map(|it| (*it).to_owned()).collect();
            }
        }
        constants.retain(|_| outputs.len() == 1);
        let shared = counts.into_iter().filter(|(_, count)| *count > 1);
        Self { label_words: shared.map(|(word, _)| word).collect(), constants }
    }

    pub fn is_written_in(&self, Change { before, after, .. }: &Change) -> bool {
        let count = |lines: &[String], number: &str| {
            lines.iter().flat_map(|it| text_tokens(it)).filter(|it| *it == number).count()
        };
        self.constants.iter().any(|it| count(after, it) > count(before, it))
    }
}
