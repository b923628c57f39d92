//! New cases for an assignment: legal, solved, and unlike any that it has.

use super::supply::{Draw, InputSupply, MOST_REPEATS};
use crate::grade::in_parallel;
use crate::model::{Example, Result};
use std::collections::HashSet;

/// A size that gave a known input this often is used up, and the next is taken.
const TRIES_AT_A_SIZE: u64 = 4;

/// `count` examples from small to the largest size, or all of one `size`; fewer if the generator
/// has no more to give. `known` are the hashes of inputs to avoid.
pub fn fresh_examples(
    supply: &InputSupply,
    count: usize,
    size: Option<u64>,
    mut known: HashSet<blake3::Hash>,
) -> Result<Vec<Example>> {
    let sequence = supply.sequence;
    let mut open: Vec<u64> = (0..count as u64).collect();
    let mut draws: Vec<Draw> = Vec::new();
    // Each existing case may have come from an earlier run of this very sequence.
    let (mut repeats, most_repeats) = (0, known.len() + count + MOST_REPEATS);
    for round in 0.. {
        if open.is_empty() || repeats > most_repeats {
            break;
        }
        let drawn = in_parallel(&open, |&slot| {
            let rung = sequence.rung(slot, count as u64) + round / TRIES_AT_A_SIZE;
            let seed = sequence.seed_at(round * count as u64 + slot);
            supply.draw(seed, size.unwrap_or(rung.min(sequence.max_size)))
        });
        for (slot, draw) in std::mem::take(&mut open).into_iter().zip(drawn) {
            let draw = draw?;
            if known.insert(blake3::hash(&draw.input)) {
                draws.push(draw);
                repeats = 0;
            } else {
                open.push(slot);
                repeats += 1;
            }
        }
    }
    draws.sort_by_key(|draw| draw.origin.size);
    let solve = |draw: &Draw| {
        let example = supply.example_of(draw)?;
        supply.require_steady_answer(example).map(|()| example.clone())
    };
    supply.grader.stages.run("Solving", &draws, solve).into_iter().collect()
}
