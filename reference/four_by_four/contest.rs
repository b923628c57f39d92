//! The interactive assignment `four-by-four-player`: play a whole game and do not lose.

use super::{
    board::{Board, Square},
    players::{Computer, Strategy},
};
use crate::reference::{
    dice::Dice,
    mark::Mark,
    streams::Streams,
    text::{self, Refusal, quoted},
};
use std::{
    fs,
    io::{self, BufRead, Read, Write},
    path::Path,
};

const ACCEPTED: u8 = 42;
const REJECTED: u8 = 43;
/// All that one side may print in a game, whose eight moves need 32 bytes.
const MOST_BYTES: u64 = 4096;

struct Case {
    opponent: Strategy,
    seed: u64,
    mark: Mark,
}

impl Case {
    fn parse(input: &str) -> Result<Self, Refusal> {
        let mut words = (1..)
            .zip(input.lines())
            .flat_map(|(line, text)| text.split_whitespace().map(move |word| (line, word)));
        let mut next = || words.next().unwrap_or((1, ""));
        let bad = |(line, word), wanted: &str| {
            let found = quoted(word);
            Refusal::new(line, format!("a case is `OPPONENT SEED MARK`: {found} is not {wanted}"))
        };
        let (opponent, seed, mark, rest) = (next(), next(), next(), next());
        let case = Self {
            opponent: Strategy::parse(opponent.1)
                .ok_or_else(|| bad(opponent, "random, greedy or perfect"))?,
            seed: seed.1.parse().map_err(|_| bad(seed, "a whole number from 0 up"))?,
            mark: Mark::parse(mark.1).ok_or_else(|| bad(mark, "X or O"))?,
        };
        if rest.1.is_empty() { Ok(case) } else { Err(bad(rest, "part of it")) }
    }
}

/// The other side of a game.
struct Peer<'a> {
    input: io::Take<&'a mut dyn BufRead>,
    output: &'a mut dyn Write,
}

impl<'a> Peer<'a> {
    fn new(streams: &'a mut Streams) -> Self {
        let input: &mut dyn BufRead = streams.input;
        Self { input: input.take(MOST_BYTES), output: streams.output }
    }

    /// A peer that has gone is noticed when its next move is due, and is never our fault.
    fn tell(&mut self, line: impl std::fmt::Display) {
        let line = format!("{line}\n");
        self.output.write_all(line.as_bytes()).and_then(|()| self.output.flush()).ok();
    }

    /// The next line that is not blank; None once the peer has ended.
    fn listen(&mut self) -> Result<Option<String>, String> {
        loop {
            let mut line = Vec::new();
            let ended = !matches!(self.input.read_until(b'\n', &mut line), Ok(1..));
            if self.input.limit() == 0 {
                return Err(format!(
                    "Your program printed {MOST_BYTES} bytes or more in one game."
                ));
            }
            let line = String::from_utf8_lossy(&line);
            let line = line.trim_start_matches('\u{feff}').trim();
            if ended || !line.is_empty() {
                return Ok((!ended).then(|| line.to_owned()));
            }
        }
    }

    fn their_move(&mut self, board: Board, number: usize) -> Result<Board, String> {
        let line = self.listen()?.ok_or_else(|| {
            format!("Your program ended when it should have played move {number} of the game.")
        })?;
        let square = Square::parse(&line).ok_or_else(|| {
            let line = quoted(&line);
            format!("Move {number}: your program printed {line}, not two integers from 0 to 3.")
        })?;
        let taken = || format!("Move {number}: your program played {square}, which is taken.");
        board.play(square).ok_or_else(|| format!("{}\n{board}", taken()))
    }

    /// Plays a whole game against the peer, who has the given mark, and returns the full board.
    fn play(&mut self, theirs: Mark, ours: Strategy, seed: u64) -> Result<Board, String> {
        let (mut board, mut computer) = (Board::default(), Computer::new(seed));
        for number in 1..=super::SQUARES {
            if board.turn() == theirs {
                board = self.their_move(board, number)?;
            } else if let Some((square, next)) = computer.play(ours, board) {
                self.tell(square);
                board = next;
            }
        }
        Ok(board)
    }
}

/// Takes `INPUT ANSWER FEEDBACK_DIR/`, as any ICPC interactor does. The answer is not needed.
pub fn interactor(args: &[String], streams: &mut Streams) -> io::Result<u8> {
    let [input, _, feedback, ..] = args else {
        return writeln!(streams.errors, "give INPUT ANSWER FEEDBACK_DIR/").map(|()| 2);
    };
    let case = match Case::parse(&text::decode(&fs::read(input)?)) {
        Ok(case) => case,
        Err(refusal) => return writeln!(streams.errors, "{input}: {refusal}").map(|()| 1),
    };
    match examine(&case, &mut Peer::new(streams)) {
        Ok(()) => Ok(ACCEPTED),
        Err(reason) => {
            let message = format!("{}\n", reason.trim_end());
            fs::write(Path::new(feedback).join("teammessage.txt"), message).map(|()| REJECTED)
        }
    }
}

fn examine(case: &Case, student: &mut Peer) -> Result<(), String> {
    student.tell(case.mark);
    let board = student.play(case.mark, case.opponent, case.seed)?;
    let (mark, opponent) = (case.mark, case.opponent.name());
    let (yours, theirs) = (board.score(mark), board.score(mark.other()));
    if yours < theirs {
        return Err(format!(
            "Your program, as {mark}, lost {yours} to {theirs} against the {opponent} player.\n{board}"
        ));
    }
    match student.listen()? {
        Some(extra) => Err(format!("Your program printed {} after its last move.", quoted(&extra))),
        None => Ok(()),
    }
}

/// The perfect player, in the student's seat.
pub fn reference(_: &[String], streams: &mut Streams) -> io::Result<u8> {
    let mut judge = Peer::new(streams);
    let mark = judge.listen().ok().flatten().and_then(|line| Mark::parse(&line));
    let played = mark.map(|mark| judge.play(mark.other(), Strategy::Perfect, 0));
    let cause = match played {
        Some(Ok(_)) => return Ok(0),
        Some(Err(_)) => "the opponent's next move, `x y` on a free square, did not come",
        None => "line 1: this program is interactive, and first reads its mark, X or O",
    };
    writeln!(streams.errors, "{cause}").map(|()| 1)
}

pub fn validator(_: &[String], streams: &mut Streams) -> io::Result<u8> {
    text::answer(streams, |input| Case::parse(input).map(|_| String::new()))
}

/// A larger size is a stronger opponent.
pub fn generator(args: &[String], streams: &mut Streams) -> io::Result<u8> {
    text::generate(args, streams, |seed, size| {
        let opponent = match size {
            ..5 => Strategy::Random,
            5..10 => Strategy::Greedy,
            10.. => Strategy::Perfect,
        };
        format!("{} {seed} {}\n", opponent.name(), Mark::BOTH[Dice::new(seed).below(2)])
    })
}
