//! How boards, moves and results read.

use crate::reference::{
    four_by_four::{Board, SIDE, Square},
    mark::Mark,
};
use colored::{ColoredString, Colorize};

/// Something that each side has one of.
#[derive(Clone, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Sides<T> {
    #[serde(rename = "x")]
    pub x: T,
    #[serde(rename = "o")]
    pub o: T,
}

impl<T> Sides<T> {
    pub fn new(of: impl Fn(Mark) -> T) -> Self {
        Self { x: of(Mark::X), o: of(Mark::O) }
    }

    pub fn of(&self, mark: Mark) -> &T {
        match mark {
            Mark::X => &self.x,
            Mark::O => &self.o,
        }
    }
}

/// The board with its coordinates, then the score. Brackets show scoring lines without colour too.
pub fn board(board: Board, names: &Sides<String>) -> String {
    let columns: String = (0..SIDE).map(|x| format!("  {x}")).collect();
    let mut text = format!("\n{}", format!("    x{columns}\n  y").dimmed());
    for square in Square::all() {
        if square.x() == 0 {
            text.truncate(text.trim_end_matches(' ').len());
            text += &format!("\n  {}   ", square.y().to_string().dimmed());
        }
        let cell = match board.mark_at(square) {
            None => " _ ".dimmed(),
            Some(mark) if board.is_in_line(square) => paint(mark, &format!("[{mark}]")).reversed(),
            Some(mark) => paint(mark, &format!(" {mark} ")),
        };
        text += &cell.to_string();
    }
    format!("{}\n\n  {}\n", text.trim_end(), scores(board, names))
}

pub fn scores(board: Board, names: &Sides<String>) -> String {
    Mark::BOTH.map(|mark| format!("{} {}", player(mark, names), board.score(mark))).join(" · ")
}

pub fn player(mark: Mark, names: &Sides<String>) -> ColoredString {
    paint(mark, &format!("{} ({mark})", printable(names.of(mark))))
}

pub fn played(before: Board, square: Square, after: Board, names: &Sides<String>) -> String {
    let mark = before.turn();
    let gain = match after.score(mark) - before.score(mark) {
        0 => String::new(),
        points => format!(" and scores {points}"),
    };
    format!("{} plays {square}{gain}.\n{}", player(mark, names), board(after, names))
}

pub fn result(board: Board, names: &Sides<String>) -> String {
    let Some(winner) = board.leader() else {
        return format!("It is a tie, {0} to {0}.", board.score(Mark::X));
    };
    let (most, least) = (board.score(winner), board.score(winner.other()));
    format!("{} wins, {most} to {least}.", player(winner, names))
}

/// A name can neither send the terminal commands nor turn the text after it round.
fn printable(name: &str) -> String {
    let steers = |c: char| matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    name.replace(|c: char| c.is_control() || steers(c), "\u{fffd}")
}

fn paint(mark: Mark, text: &str) -> ColoredString {
    match mark {
        Mark::X => text.cyan().bold(),
        Mark::O => text.yellow().bold(),
    }
}
