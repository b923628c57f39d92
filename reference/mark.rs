//! The two marks, and how every assignment prints a board of them.

use std::fmt;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mark {
    X,
    O,
}

impl Mark {
    pub const BOTH: [Self; 2] = [Self::X, Self::O];

    /// In either letter case.
    pub fn parse(word: &str) -> Option<Self> {
        match word {
            "X" | "x" => Some(Self::X),
            "O" | "o" => Some(Self::O),
            _ => None,
        }
    }

    pub fn other(self) -> Self {
        match self {
            Self::X => Self::O,
            Self::O => Self::X,
        }
    }
}

impl fmt::Display for Mark {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(match self {
            Self::X => "X",
            Self::O => "O",
        })
    }
}

/// One row a line. Squares are numbered row by row from the top left.
pub fn grid(side: usize, mark_at: impl Fn(usize) -> Option<Mark>) -> String {
    let square = |square| {
        let end = if square % side + 1 == side { '\n' } else { ' ' };
        mark_at(square).map_or_else(|| format!("_{end}"), |mark| format!("{mark}{end}"))
    };
    (0..side * side).map(square).collect()
}
