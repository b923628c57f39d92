//! Listing and replaying finished games.

use super::{
    console::{self, Stop, say},
    history::{self, Game},
    view,
};
use crate::reference::{four_by_four::SQUARES, mark::Mark};
use jiff::tz::TimeZone;
use std::io::{self, IsTerminal};

const MOST_WARNINGS: usize = 5;
const NO_GAMES: &str = "No game has been finished yet.";

pub fn list() -> Result<(), Stop> {
    let games = load()?;
    if games.is_empty() {
        return say(NO_GAMES);
    }
    (1..).zip(&games).try_for_each(|(number, game)| {
        let end = game.boards[SQUARES];
        let result = end.leader().map_or("Tie".into(), |mark| format!("{mark} wins"));
        let scores = view::scores(end, &game.names);
        say(format!("{number:>3}  {}  {result:<6}  {scores}", local_time(game)))
    })
}

pub fn replay(number: Option<usize>) -> Result<(), Stop> {
    let games = load()?;
    let number = number.unwrap_or(games.len());
    let game = number.checked_sub(1).and_then(|at| games.get(at)).ok_or_else(|| {
        Stop::Failed(match games.len() {
            0 => NO_GAMES.into(),
            last => format!("there is no game {number}; the history has games 1 to {last}"),
        })
    })?;
    let [x, o] = Mark::BOTH.map(|mark| view::player(mark, &game.names));
    say(format!("Game {number}, {}: {x} against {o}\n", local_time(game)))?;
    let mut pauses = io::stdin().is_terminal() && io::stdout().is_terminal();
    for (at, &square) in game.moves.iter().enumerate() {
        if pauses && at > 0 {
            match &*console::ask("Enter for the next move, a for all, q to quit:")?.to_lowercase() {
                "a" | "all" => pauses = false,
                "q" | "quit" => return Ok(()),
                _ => {}
            }
        }
        let played = view::played(game.boards[at], square, game.boards[at + 1], &game.names);
        say(format!("Move {}: {played}", at + 1))?;
    }
    say(view::result(game.boards[SQUARES], &game.names))
}

fn load() -> Result<Vec<Game>, Stop> {
    let history = history::load().map_err(Stop::Failed)?;
    for skipped in history.skipped.iter().take(MOST_WARNINGS) {
        console::warn(format!("{skipped}, so it is left out"));
    }
    if history.skipped.len() > MOST_WARNINGS {
        console::warn(format!("{} lines are left out in all", history.skipped.len()));
    }
    Ok(history.games)
}

fn local_time(game: &Game) -> String {
    let time = game.finished.to_zoned_datetime(TimeZone::system());
    time.strftime("%Y-%m-%d %H:%M").to_string()
}
