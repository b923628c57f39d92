//! The computer players. Each chooses at random among the moves that it likes equally.

use super::{
    board::{Board, Square, count_lines},
    search::Search,
};
use crate::reference::dice::Dice;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Strategy {
    Random,
    /// Takes the square where the points that it scores and blocks add up to most.
    Greedy,
    /// Never loses, and wins by as much as can be forced.
    Perfect,
}

impl Strategy {
    pub const ALL: [Self; 3] = [Self::Random, Self::Greedy, Self::Perfect];

    pub fn name(self) -> &'static str {
        match self {
            Self::Random => "random",
            Self::Greedy => "greedy",
            Self::Perfect => "perfect",
        }
    }

    pub fn parse(word: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|strategy| strategy.name().eq_ignore_ascii_case(word))
    }
}

/// Plays any strategy for either side. The same seed and questions give the same moves.
pub struct Computer {
    dice: Dice,
    search: Option<Search>,
}

impl Computer {
    pub fn new(seed: u64) -> Self {
        Self { dice: Dice::new(seed), search: None }
    }

    /// The chosen square and the board after it; None if the board is full.
    pub fn play(&mut self, strategy: Strategy, board: Board) -> Option<(Square, Board)> {
        let mut free = board.free_squares();
        self.dice.shuffle(&mut free);
        let square = match strategy {
            Strategy::Random => free.first().copied(),
            Strategy::Greedy => free.into_iter().max_by_key(|&square| appeal(board, square)),
            Strategy::Perfect => {
                self.search.get_or_insert_with(Search::new).first_best(board, &free)
            }
        }?;
        Some((square, board.play(square)?))
    }
}

/// Points scored plus points blocked; between equals, points scored.
fn appeal(board: Board, square: Square) -> (u8, u8) {
    let gain = |mark| count_lines(board.squares_of(mark) | square.bit()) - board.score(mark);
    let (scored, blocked) = (gain(board.turn()), gain(board.turn().other()));
    (scored + blocked, scored)
}
