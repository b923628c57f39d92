//! Many games between two computer players, counted.

use super::view::Sides;
use crate::reference::{
    four_by_four::{Board, Computer, Strategy},
    mark::Mark,
};

/// Eight marks make no more lines than this.
const HIGHEST_SCORE: u8 = 6;

pub fn report([x, o]: [Strategy; 2], games: u32, seed: u64) -> String {
    let (players, mut computer) = (Sides { x, o }, Computer::new(seed));
    let ends: Vec<_> = (0..games).map(|_| play_out(&players, &mut computer)).collect();
    let share = |holds: &dyn Fn(Board) -> bool| {
        let count = ends.iter().filter(|&&end| holds(end)).count();
        format!("{count:>8} {:>6.2}%", 100.0 * count as f64 / f64::from(games))
    };
    let mut text =
        format!("X {} against O {}, games: {games}, seed: {seed}\n\n", x.name(), o.name());
    for (label, leader) in [("X wins", Some(Mark::X)), ("O wins", Some(Mark::O)), ("Ties", None)] {
        text += &format!("{label:<6}{}\n", share(&|end| end.leader() == leader));
    }
    text += &format!("\nScore {:>16}{:>16}", "games for X", "games for O");
    for score in 0..=HIGHEST_SCORE {
        let [x, o] = Mark::BOTH.map(|mark| share(&|end| end.score(mark) == score));
        text += &format!("\n{score:<6}{x}{o}");
    }
    text
}

fn play_out(players: &Sides<Strategy>, computer: &mut Computer) -> Board {
    let mut board = Board::default();
    while let Some((_, next)) = computer.play(*players.of(board.turn()), board) {
        board = next;
    }
    board
}
