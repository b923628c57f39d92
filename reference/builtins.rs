//! The list of built-in programs.

use super::{
    four_by_four::{contest, referee},
    streams::Streams,
    tictactoe_tree,
};
use std::io;

/// Proposes inputs that are a step smaller than the given one, the boldest first.
pub type Shrinker = fn(&[u8]) -> Vec<Vec<u8>>;

/// A program that `casemark.toml` names as `builtin:NAME`.
#[derive(Debug)]
pub struct Builtin {
    pub name: &'static str,
    /// Takes the arguments and returns the exit code, as an outside program would.
    pub main: fn(&[String], &mut Streams) -> io::Result<u8>,
    /// Only a generator has one.
    pub shrink: Option<Shrinker>,
}

pub static BUILTINS: &[Builtin] = &[
    Builtin { name: "tictactoe-tree", main: tictactoe_tree::reference, shrink: None },
    Builtin { name: "tictactoe-tree-validator", main: tictactoe_tree::validator, shrink: None },
    Builtin {
        name: "tictactoe-tree-generator",
        main: tictactoe_tree::generator,
        shrink: Some(tictactoe_tree::shrink),
    },
    Builtin { name: "four-by-four-referee", main: referee::reference, shrink: None },
    Builtin { name: "four-by-four-referee-validator", main: referee::validator, shrink: None },
    Builtin { name: "four-by-four-referee-generator", main: referee::generator, shrink: None },
    Builtin { name: "four-by-four-player", main: contest::reference, shrink: None },
    Builtin { name: "four-by-four-player-validator", main: contest::validator, shrink: None },
    Builtin { name: "four-by-four-player-generator", main: contest::generator, shrink: None },
    Builtin { name: "four-by-four-player-interactor", main: contest::interactor, shrink: None },
];

pub fn find(name: &str) -> Option<&'static Builtin> {
    BUILTINS.iter().find(|builtin| builtin.name == name)
}
