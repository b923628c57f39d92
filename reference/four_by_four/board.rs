//! The board and its scoring. A set of squares is sixteen bits, row by row from the top left.

use crate::reference::mark::{Mark, grid};
use std::{cmp::Ordering, fmt};

pub const SIDE: usize = 4;
pub const SQUARES: usize = SIDE * SIDE;

/// For each direction, the step between a line's squares and the squares where a line can start.
const DIRECTIONS: [(u32, u16); 4] = [(1, 0x3333), (4, 0x00FF), (5, 0x0033), (3, 0x00CC)];

/// How many lines of three lie within these squares.
pub fn count_lines(squares: u16) -> u8 {
    // The search spends its time here, and counting one wide word is faster than four narrow ones.
    let [across, down, falling, rising] = DIRECTIONS;
    let starts = |direction| u64::from(line_starts(squares, direction));
    let all = starts(across) << 48 | starts(down) << 32 | starts(falling) << 16 | starts(rising);
    all.count_ones() as u8
}

/// The squares, free or not, that make a line with two of these.
pub fn completing(squares: u16) -> u16 {
    let mut found = 0;
    for (step, starts) in DIRECTIONS {
        let (a, b, c) =
            (squares & starts, squares >> step & starts, squares >> (2 * step) & starts);
        found |= (b & c) | (a & c) << step | (a & b) << (2 * step);
    }
    found
}

fn line_starts(squares: u16, (step, starts): (u32, u16)) -> u16 {
    squares & squares >> step & squares >> (2 * step) & starts
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Square(u8);

impl Square {
    pub fn at(x: usize, y: usize) -> Option<Self> {
        (x < SIDE && y < SIDE).then(|| Self((y * SIDE + x) as u8))
    }

    /// Exactly two integers from 0 to 3: the column, then the row.
    pub fn parse(text: &str) -> Option<Self> {
        let mut words = text.split_whitespace();
        let mut coordinate = || usize::try_from(words.next()?.parse::<i8>().ok()?).ok();
        Self::at(coordinate()?, coordinate()?).filter(|_| words.next().is_none())
    }

    pub fn all() -> impl Iterator<Item = Self> {
        (0..SQUARES as u8).map(Self)
    }

    pub fn x(self) -> usize {
        usize::from(self.0) % SIDE
    }

    pub fn y(self) -> usize {
        usize::from(self.0) / SIDE
    }

    pub(super) fn bit(self) -> u16 {
        1 << self.0
    }
}

impl fmt::Display for Square {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{} {}", self.x(), self.y())
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Board {
    x: u16,
    o: u16,
}

impl Board {
    pub fn turn(self) -> Mark {
        if self.x.count_ones() == self.o.count_ones() { Mark::X } else { Mark::O }
    }

    /// The board after the player whose turn it is takes the square; None if it is taken.
    pub fn play(self, square: Square) -> Option<Self> {
        ((self.x | self.o) & square.bit() == 0).then(|| match self.turn() {
            Mark::X => Self { x: self.x | square.bit(), ..self },
            Mark::O => Self { o: self.o | square.bit(), ..self },
        })
    }

    pub fn mark_at(self, square: Square) -> Option<Mark> {
        Mark::BOTH.into_iter().find(|&mark| self.squares_of(mark) & square.bit() != 0)
    }

    pub fn free_squares(self) -> Vec<Square> {
        Square::all().filter(|&square| self.mark_at(square).is_none()).collect()
    }

    pub fn is_full(self) -> bool {
        self.x | self.o == u16::MAX
    }

    pub fn score(self, mark: Mark) -> u8 {
        count_lines(self.squares_of(mark))
    }

    /// On a full board, the winner.
    pub fn leader(self) -> Option<Mark> {
        match self.score(Mark::X).cmp(&self.score(Mark::O)) {
            Ordering::Greater => Some(Mark::X),
            Ordering::Less => Some(Mark::O),
            Ordering::Equal => None,
        }
    }

    pub fn is_in_line(self, square: Square) -> bool {
        self.mark_at(square)
            .is_some_and(|mark| completing(self.squares_of(mark)) & square.bit() != 0)
    }

    pub(super) fn squares_of(self, mark: Mark) -> u16 {
        match mark {
            Mark::X => self.x,
            Mark::O => self.o,
        }
    }
}

impl fmt::Display for Board {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&grid(SIDE, |square| self.mark_at(Square(square as u8))))
    }
}
