//! The programs of the bundled assignments, compiled into the binary.
//!
//! Nothing here imports from `src/`: to the grader, a built-in is one more kind of program.

mod dice;
mod mark;
#[cfg(test)]
mod testing;
mod text;
mod tictactoe_tree;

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
];

pub fn find(name: &str) -> Option<&'static Builtin> {
    BUILTINS.iter().find(|builtin| builtin.name == name)
}
