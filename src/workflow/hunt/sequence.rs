//! The seeds and sizes that a generator is given.

use crate::reference::dice::Dice;

/// A generator may read its seed into a 32-bit `int`, and some cannot start from 0.
const LARGEST_SEED: u64 = i32::MAX as u64;
/// Keeps the sequences of neighbouring seeds apart.
const STRIDE: u64 = 1_000_003;
/// The first inputs climb from size 1 to the largest in this many steps.
const CLIMB: u64 = 32;

#[derive(Debug, Clone, Copy)]
pub struct Sequence {
    pub seed: u64,
    pub max_size: u64,
}

impl Sequence {
    pub const USUAL: Self = Self { seed: 0, max_size: 100 };

    /// Consecutive, which lets a generator take its counterexample cases in turn.
    pub fn seed_at(self, index: u64) -> u64 {
        1 + (self.seed % LARGEST_SEED * STRIDE + index % LARGEST_SEED) % LARGEST_SEED
    }

    /// After the climb every scale gets its share, and so does the very largest size.
    pub fn size_at(self, index: u64) -> u64 {
        if index < CLIMB {
            return self.rung(index, CLIMB);
        }
        let dice = &mut Dice::new(self.seed_at(index));
        match dice.below(8) {
            0 => self.max_size,
            1..4 => 1 + dice.below(self.max_size as usize) as u64,
            _ => self.rung(dice.below(1000) as u64, 1000),
        }
    }

    /// One of `rungs` sizes that grow by a steady factor; the last is the largest.
    pub fn rung(self, rung: u64, rungs: u64) -> u64 {
        if rung + 1 >= rungs {
            return self.max_size;
        }
        // Whole numbers only, as `powf` differs between machines: a line between powers of two.
        let octaves = u64::from(self.max_size.ilog2());
        let top = (octaves << 10) + ((self.max_size << 10) >> octaves) - 1024;
        let height = top * rung / (rungs - 1);
        ((1024 + height % 1024) << (height >> 10) >> 10).clamp(1, self.max_size)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_climb_from_one_to_the_largest_and_stay_within_it() {
        for max_size in [1, 2, 7, 100, 1_000_000_000] {
            let sequence = Sequence { seed: u64::MAX, max_size };
            let sizes: Vec<_> = (0..2000).map(|index| sequence.size_at(index)).collect();
            assert!(sizes[..CLIMB as usize].is_sorted());
            assert_eq!((sizes[0], sizes[CLIMB as usize - 1]), (1, max_size));
            assert!(sizes.iter().all(|size| (1..=max_size).contains(size)));
            assert!((1..=LARGEST_SEED).contains(&sequence.seed_at(u64::MAX)));
        }
    }
}
