//! The programs of the bundled assignments, compiled into the binary.
//!
//! Nothing here imports from `src/`: to the grader, a built-in is one more kind of program.

pub mod dice;
pub mod four_by_four;
pub mod mark;
#[cfg(test)]
mod testing;
mod text;
mod tictactoe_tree;

use four_by_four::{contest, referee};
use std::io::{self, BufRead, Write};

/// The standard streams of a built-in program.
pub struct Streams<'a> {
    pub input: &'a mut dyn BufRead,
    pub output: &'a mut dyn Write,
    pub errors: &'a mut dyn Write,
}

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
