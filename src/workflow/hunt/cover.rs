//! Chooses the fewest sets that together hold every member of any of them.

use std::{cmp::Reverse, collections::BTreeSet};

pub type Set = BTreeSet<usize>;

/// Beyond this many steps the best choice so far stands; the first is the greedy one.
const MOST_STEPS: usize = 20_000;

/// Indices into `sets`. Of two equal sets the earlier is taken.
pub fn fewest(sets: &[Set]) -> Vec<usize> {
    let is_outdone = |index: usize| {
        let rank = |at: usize| (sets[at].len(), Reverse(at));
        (0..sets.len())
            .any(|other| rank(other) > rank(index) && sets[other].is_superset(&sets[index]))
    };
    let useful: Vec<usize> = (0..sets.len()).filter(|&index| !is_outdone(index)).collect();
    let mut search = Search { sets, best: useful.clone(), useful, steps: 0 };
    search.extend(&mut Vec::new(), &sets.iter().flatten().copied().collect());
    search.best.sort_unstable();
    search.best
}

struct Search<'a> {
    sets: &'a [Set],
    useful: Vec<usize>,
    best: Vec<usize>,
    steps: usize,
}

impl Search<'_> {
    /// Some set must hold the member that the fewest hold, so only those are tried.
    fn extend(&mut self, chosen: &mut Vec<usize>, open: &Set) {
        let holders = |member: &usize| -> Vec<usize> {
            self.useful.iter().copied().filter(|&at| self.sets[at].contains(member)).collect()
        };
        let Some(mut options) = open.iter().map(holders).min_by_key(Vec::len) else {
            self.best.clone_from(chosen);
            return;
        };
        options.sort_by_cached_key(|&at| Reverse(self.sets[at].intersection(open).count()));
        for option in options {
            if chosen.len() + 1 >= self.best.len() || self.steps >= MOST_STEPS {
                return;
            }
            self.steps += 1;
            chosen.push(option);
            self.extend(chosen, &(open - &self.sets[option]));
            chosen.pop();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{Set, fewest};

    #[test]
    fn the_largest_set_is_left_out_where_two_others_do() {
        let sets = [&[1, 2, 4, 5][..], &[0, 1, 2], &[3, 4, 5], &[0], &[3, 4, 5], &[]];
        assert_eq!(fewest(&sets.map(|set| set.iter().copied().collect::<Set>())), [1, 2]);
        assert!(fewest(&[Set::new()]).is_empty());
    }
}
