//! The `four-by-four` command: the 4×4 scoring game in a terminal.

mod console;
mod history;
mod play;
mod review;
mod self_play;
mod view;

use crate::reference::four_by_four::Strategy;
use clap::{
    ColorChoice, Parser, Subcommand,
    builder::{PossibleValuesParser, TypedValueParser},
};
use console::Stop;
use std::{
    env,
    hash::{BuildHasher, RandomState},
    io::{self, IsTerminal},
    process::ExitCode,
};

/// Tic-tac-toe on a 4×4 board, where every line of three is a point.
///
/// With no command, starts a game for two people or for one against the computer.
#[derive(Parser)]
#[command(name = "four-by-four", version)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    /// Makes the computer's choices repeatable [default: 0 in self-play, else a fresh one]
    #[arg(long, global = true, value_name = "N")]
    seed: Option<u64>,
    /// When to use colour
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto")]
    color: ColorChoice,
}

#[derive(Subcommand)]
enum Command {
    /// Lists the finished games
    History,
    /// Shows a finished game move by move
    Replay {
        /// Its number in the history [default: the latest]
        game: Option<usize>,
    },
    /// Lets two computer players meet, and counts the results
    SelfPlay {
        /// The player who moves first
        #[arg(value_parser = strategy(), ignore_case = true)]
        x: Strategy,
        /// The player who moves second
        #[arg(value_parser = strategy(), ignore_case = true)]
        o: Strategy,
        /// How many games, up to a million
        #[arg(long, value_name = "N", default_value_t = 1000)]
        #[arg(value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
        games: u32,
    },
}

fn strategy() -> impl TypedValueParser<Value = Strategy> {
    PossibleValuesParser::new(Strategy::ALL.map(Strategy::name))
        .try_map(|name| Strategy::parse(&name).ok_or("no such player"))
}

pub fn main() -> ExitCode {
    let Arguments { command, seed, color } = Arguments::parse();
    colored::control::set_override(wants_colour(color));
    let result = match command {
        None => play::session(seed.unwrap_or_else(|| RandomState::new().hash_one(0))),
        Some(Command::History) => review::list(),
        Some(Command::Replay { game }) => review::replay(game),
        Some(Command::SelfPlay { x, o, games }) => {
            console::say(self_play::report([x, o], games, seed.unwrap_or_default()))
        }
    };
    match result {
        Ok(()) | Err(Stop::Left) => ExitCode::SUCCESS,
        Err(Stop::Failed(cause)) => {
            console::warn(cause);
            ExitCode::from(2)
        }
    }
}

fn wants_colour(choice: ColorChoice) -> bool {
    let refused = env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty())
        || env::var_os("TERM").is_some_and(|term| term == "dumb");
    match choice {
        ColorChoice::Auto => !refused && io::stdout().is_terminal(),
        ColorChoice::Always => true,
        ColorChoice::Never => false,
    }
}
