//! A sitting: choose the players, play, and offer a rematch.

use super::{
    console::{self, Stop, ask_until, say},
    history,
    view::{self, Sides},
};
use crate::reference::four_by_four::{Board, Computer, Square, Strategy};

const MOST_NAME_CHARS: usize = 40;
const FAREWELL: &str = "Goodbye.";
const RULES: &str = "Four by four: take turns to fill the board. Every three of your marks in a \
    line,\nacross, down or diagonal, is a point. Type a move as `x y`, or q to quit.\n";

#[derive(Clone)]
struct Player {
    name: String,
    /// None for a person.
    strategy: Option<Strategy>,
}

enum Next {
    Rematch,
    Change,
    Quit,
}

pub fn session(seed: u64) -> Result<(), Stop> {
    console::on_interrupt_say(FAREWELL);
    match play_games(&mut Computer::new(seed)) {
        Ok(()) | Err(Stop::Left) => say(FAREWELL),
        failed => failed,
    }
}

fn play_games(computer: &mut Computer) -> Result<(), Stop> {
    say(RULES)?;
    let mut usual_names = ["Player 1", "Player 2"].map(String::from);
    let mut players = choose_players(&mut usual_names)?;
    loop {
        play_game(&players, computer)?;
        match ask_next()? {
            Next::Rematch => {
                std::mem::swap(&mut players.x, &mut players.o);
                say("You swap sides for the rematch.")?;
            }
            Next::Change => players = choose_players(&mut usual_names)?,
            Next::Quit => return Ok(()),
        }
    }
}

fn choose_players([first, second]: &mut [String; 2]) -> Result<Sides<Player>, Stop> {
    say("Opponent: 1 another person, or the computer: 2 random, 3 greedy, 4 perfect.")?;
    let strategy = ask_until("Choose 1 to 4 [1]:", |answer| match &*answer.to_lowercase() {
        "" | "1" | "person" | "human" => Ok(None),
        "2" | "random" => Ok(Some(Strategy::Random)),
        "3" | "greedy" => Ok(Some(Strategy::Greedy)),
        "4" | "perfect" => Ok(Some(Strategy::Perfect)),
        _ => Err("Type 1, 2, 3 or 4.".into()),
    })?;
    let x = ask_person("X", first)?;
    let o = match strategy {
        Some(level) => Player { name: format!("The {} computer", level.name()), strategy },
        None => ask_person("O", second)?,
    };
    Ok(Sides { x, o })
}

/// An empty answer keeps the usual name; any other becomes it.
fn ask_person(mark: &str, usual: &mut String) -> Result<Player, Stop> {
    *usual = ask_until(format!("Name of the player of {mark} [{usual}]:"), |name| {
        if name.chars().count() > MOST_NAME_CHARS || name.contains(char::is_control) {
            return Err(format!("A name is at most {MOST_NAME_CHARS} printable characters."));
        }
        Ok(if name.is_empty() { usual.clone() } else { name.to_owned() })
    })?;
    Ok(Player { name: usual.clone(), strategy: None })
}

fn play_game(players: &Sides<Player>, computer: &mut Computer) -> Result<(), Stop> {
    let names = Sides::new(|mark| players.of(mark).name.clone());
    let (mut board, mut moves) = (Board::default(), Vec::new());
    say(view::board(board, &names))?;
    while !board.is_full() {
        let chosen = match players.of(board.turn()).strategy {
            Some(strategy) => computer.play(strategy, board),
            None => ask_move(board, &names)?,
        };
        let (square, next) = chosen.ok_or(Stop::Left)?;
        moves.push(square);
        // Before the result shows, so that Ctrl-C at the sight of it loses nothing.
        if next.is_full()
            && let Err(cause) = history::record(&names, &moves, next)
        {
            console::warn(format!("this game was not saved: {cause}"));
        }
        say(view::played(board, square, next, &names))?;
        board = next;
    }
    say(view::result(board, &names))
}

/// None if the player quits.
fn ask_move(board: Board, names: &Sides<String>) -> Result<Option<(Square, Board)>, Stop> {
    ask_until(format!("{}, your move:", view::player(board.turn(), names)), |answer| {
        if matches!(&*answer.to_lowercase(), "q" | "quit") {
            return Ok(None);
        }
        let square = Square::parse(&answer.replace(',', " ")).ok_or(
            "Invalid move. Type the column and then the row, each from 0 to 3, as in `2 0`.",
        )?;
        let next =
            board.play(square).ok_or(format!("Square {square} is taken. Choose another."))?;
        Ok(Some((square, next)))
    })
}

fn ask_next() -> Result<Next, Stop> {
    let question = "\nr rematch, c change names or opponent, q quit [r]:";
    ask_until(question, |answer| match &*answer.to_lowercase() {
        "" | "r" | "rematch" | "y" | "yes" => Ok(Next::Rematch),
        "c" | "change" => Ok(Next::Change),
        "q" | "quit" | "n" | "no" => Ok(Next::Quit),
        _ => Err("Type r, c or q.".into()),
    })
}
