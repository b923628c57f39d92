//! The 3×3 board. Squares are numbered row by row from the top left.

use crate::reference::mark::{Mark, grid};
use std::fmt;

pub const SIDE: usize = 3;
pub const SQUARES: usize = SIDE * SIDE;
pub const LINES: [[usize; 3]; 8] =
    [[0, 1, 2], [3, 4, 5], [6, 7, 8], [0, 3, 6], [1, 4, 7], [2, 5, 8], [0, 4, 8], [2, 4, 6]];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Move {
    pub square: usize,
    pub mark: Mark,
}

impl fmt::Display for Move {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{} {} {}", self.square % SIDE, self.square / SIDE, self.mark)
    }
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Board([Option<Mark>; SQUARES]);

impl Board {
    pub fn is_free(self, square: usize) -> bool {
        self.0[square].is_none()
    }

    pub fn with(mut self, played: Move) -> Self {
        self.0[played.square] = Some(played.mark);
        self
    }

    pub fn complete_lines(self) -> impl Iterator<Item = [usize; 3]> {
        LINES.into_iter().filter(move |&[a, b, c]| {
            self.0[a].is_some() && self.0[a] == self.0[b] && self.0[b] == self.0[c]
        })
    }

    pub fn is_won(self) -> bool {
        self.complete_lines().next().is_some()
    }
}

impl fmt::Display for Board {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&grid(SIDE, |square| self.0[square]))
    }
}
