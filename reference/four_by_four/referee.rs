//! The batch assignment `four-by-four-referee`: judge attempted moves and keep the score.

use super::{
    board::{Board, SQUARES, Square},
    players::{Computer, Strategy},
};
use crate::reference::{
    dice::Dice,
    mark::Mark,
    streams::Streams,
    text::{self, Refusal, quoted},
};
use std::io;

const MOST_LINES: usize = 200;
const MOST_LINE_LENGTH: usize = 80;

/// Lines that are not moves, each near to one. `x` and `y` stand for a free square's coordinates.
const NEAR_MISSES: [&str; 20] = [
    "4 y",
    "x 4",
    "-1 y",
    "x -1",
    "x",
    "1y",
    "x y 0",
    "x y z",
    "x,y",
    "x, y",
    "(x y)",
    "x.0 y",
    "x y.5",
    "x ya",
    "ax y",
    "a b",
    "1x y",
    "x 1y",
    "4294967296 y",
    "x 18446744073709551616",
];

pub fn reference(_: &[String], streams: &mut Streams) -> io::Result<u8> {
    text::answer(streams, |input| Ok(judge(input)))
}

pub fn validator(_: &[String], streams: &mut Streams) -> io::Result<u8> {
    text::answer(streams, |input| {
        let fault = |(line, text)| fault(line, text).map(|cause| Refusal::new(line, cause));
        (1..).zip(input.lines()).find_map(fault).map_or(Ok(String::new()), Err)
    })
}

pub fn generator(args: &[String], streams: &mut Streams) -> io::Result<u8> {
    text::generate(args, streams, generate)
}

fn judge(input: &str) -> String {
    let (mut board, mut output) = (Board::default(), String::new());
    for attempt in input.lines().filter(|line| !line.trim().is_empty()) {
        match Square::parse(attempt).map(|square| board.play(square)) {
            None => output += "Invalid\n",
            Some(None) => output += "Taken\n",
            Some(Some(next)) => {
                let [x, o] = Mark::BOTH.map(|mark| next.score(mark));
                output += &format!("{} {x} {o}\n", board.turn());
                board = next;
            }
        }
        if board.is_full() {
            let result = board.leader().map_or("Tie".into(), |mark| format!("{mark} wins"));
            return format!("{output}{board}{result}\n");
        }
    }
    format!("{output}{board}Unfinished\n")
}

/// Graded cases avoid `+1`, `01`, `-0` and `0_1`, which languages read differently.
fn fault(line: usize, text: &str) -> Option<String> {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || " \t-.,()".contains(c);
    let is_odd = |word: &&str| word.parse::<i8>().is_ok_and(|number| number.to_string() != *word);
    if line > MOST_LINES {
        Some(format!("a graded case has at most {MOST_LINES} lines"))
    } else if let Some(odd) = text.chars().find(|&c| !is_plain(c)) {
        Some(format!("a graded case holds only letters, digits, blanks and -.,() but not {odd:?}"))
    } else if text.len() > MOST_LINE_LENGTH {
        Some(format!("a line of a graded case has at most {MOST_LINE_LENGTH} characters"))
    } else {
        let odd = text.split_whitespace().find(is_odd)?;
        Some(format!("in a graded case write {} with no needless zero or sign", quoted(odd)))
    }
}

/// At most `size` lines of a game, with every kind of slip. A seed's output must never change.
fn generate(seed: u64, size: u64) -> String {
    let dice = &mut Dice::new(seed);
    let mut computer = Computer::new(!seed);
    let strategies = Mark::BOTH.map(|_| [Strategy::Random, Strategy::Greedy][dice.below(2)]);
    let most_lines = size.clamp(1, MOST_LINES as u64) as usize;
    let most_moves = if dice.one_in(4) { 1 + dice.below(SQUARES) } else { SQUARES };
    let slips_in_ten = dice.below(7);
    let (mut board, mut played, mut lines) = (Board::default(), Vec::new(), Vec::new());
    while played.len() < most_moves
        && let Some((square, next)) = computer.play(strategies[played.len() % 2], board)
    {
        while dice.below(10) < slips_in_ten {
            lines.push(slip(square, &played, dice));
        }
        let (x, y) = (square.x(), square.y());
        lines.push(match dice.below(24) {
            0 | 1 => format!(" {x} \t{y} "),
            2 => format!("{x:<width$}{y}", width = MOST_LINE_LENGTH - 1),
            _ => square.to_string(),
        });
        played.push(square);
        board = next;
    }
    while dice.one_in(2)
        && let Some(square) = dice.pick(&played)
    {
        lines.push(slip(square, &played, dice));
    }
    lines.iter().take(most_lines).map(|line| format!("{line}\n")).collect()
}

/// A blank line, a taken square, or a near miss of `square`.
fn slip(square: Square, played: &[Square], dice: &mut Dice) -> String {
    match (dice.below(6), dice.pick(played)) {
        (0, _) => " ".repeat(dice.below(3)),
        (1 | 2, Some(taken)) => taken.to_string(),
        _ => NEAR_MISSES[dice.below(NEAR_MISSES.len())]
            .replace('x', &square.x().to_string())
            .replace('y', &square.y().to_string()),
    }
}
