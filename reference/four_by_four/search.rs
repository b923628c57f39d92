//! Minimax with alpha-beta pruning and a memory of positions.
//!
//! The value of a position is the margin: the mover's final score less the opponent's, when both
//! play their best. Asking only "at least this much?" is alpha-beta with the narrowest window.

use super::board::{Board, Square, completing, count_lines};

/// 2 MiB of entries. A position that is pushed out is only searched again.
const MEMORY_BITS: u32 = 18;
/// The centre, the edges, the corners: squares on more lines first, since good moves prune most.
const RINGS: [u16; 3] = [0x0660, 0x6996, 0x9009];

/// What is known of one position's margin.
#[derive(Clone, Copy)]
struct Known {
    position: u32,
    least: i8,
    most: i8,
}

pub struct Search {
    memory: Vec<Known>,
}

impl Search {
    pub fn new() -> Self {
        let nothing = Known { position: 0, least: i8::MIN, most: i8::MAX };
        Self { memory: vec![nothing; 1 << MEMORY_BITS] }
    }

    pub fn margin(&mut self, board: Board) -> i8 {
        let (mover, waiter) = sides(board);
        let mut margin = 0;
        while !self.reaches(mover, waiter, margin) {
            margin -= 1;
        }
        while self.reaches(mover, waiter, margin + 1) {
            margin += 1;
        }
        margin
    }

    /// The first of these free squares that keeps the best margin.
    pub fn first_best(&mut self, board: Board, free: &[Square]) -> Option<Square> {
        let (mover, waiter) = sides(board);
        let best = self.margin(board);
        free.iter().copied().find(|square| !self.reaches(waiter, mover | square.bit(), 1 - best))
    }

    /// Whether the mover can force a margin of at least `target`. At most sixteen calls deep.
    fn reaches(&mut self, mover: u16, waiter: u16, target: i8) -> bool {
        // Even if one side got every free square, the margin would lie between these.
        let least = count_lines(mover) as i8 - count_lines(!mover) as i8;
        let most = count_lines(!waiter) as i8 - count_lines(waiter) as i8;
        if least >= target || most < target {
            return least >= target;
        }
        let position = u32::from(mover) << 16 | u32::from(waiter);
        let slot = (position.wrapping_mul(0x9E37_79B1) >> (u32::BITS - MEMORY_BITS)) as usize;
        let mut known = self.memory[slot];
        if known.position != position {
            known = Known { position, least, most };
        } else if known.least >= target || known.most < target {
            return known.least >= target;
        }
        let reached = self.some_move_reaches(mover, waiter, target);
        if reached {
            known.least = target;
        } else {
            known.most = target - 1;
        }
        self.memory[slot] = known;
        reached
    }

    fn some_move_reaches(&mut self, mover: u16, waiter: u16, target: i8) -> bool {
        let (scoring, blocking) = (completing(mover), completing(waiter));
        let mut untried = !(mover | waiter);
        for promising in [scoring & blocking, scoring | blocking, RINGS[0], RINGS[1], RINGS[2]] {
            while untried & promising != 0 {
                let square = 1 << (untried & promising).trailing_zeros();
                untried ^= square;
                if !self.reaches(waiter, mover | square, 1 - target) {
                    return true;
                }
            }
        }
        false
    }
}

fn sides(board: Board) -> (u16, u16) {
    (board.squares_of(board.turn()), board.squares_of(board.turn().other()))
}
