//! The rule by which an output is compared with the expected one.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CompareMode {
    Exact,
    /// Forgives blanks at line ends, CRLF, blank lines at the end, a missing last newline and a BOM.
    #[default]
    Lines,
    Tokens,
    /// The default validator of ICPC packages, with its own rules for numbers.
    Icpc {
        space_change_sensitive: bool,
    },
    /// The numbers, in order; all other text is ignored.
    Numbers,
    /// Each expected line occurs, in order, as whole words and numbers.
    Contains,
    /// The expected text is a pattern for the whole output.
    Regex,
    /// Any output will do.
    Unjudged,
}

impl CompareMode {
    /// Whether the expected text is an output, and not a description of one.
    pub fn expects_whole_text(self) -> bool {
        matches!(self, Self::Exact | Self::Lines | Self::Tokens | Self::Icpc { .. })
    }

    /// As `compare` spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Exact => "exact",
            Self::Lines => "lines",
            Self::Tokens | Self::Icpc { .. } => "tokens",
            Self::Numbers => "numbers",
            Self::Contains => "contains",
            Self::Regex => "regex",
            Self::Unjudged => "none",
        }
    }
}

/// A number is close enough when either bound holds.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Tolerance {
    pub absolute: Option<f64>,
    pub relative: Option<f64>,
    /// It also reaches a number that touches punctuation, as in `$1.50,`.
    pub in_punctuation: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Comparison {
    pub mode: CompareMode,
    pub tolerance: Option<Tolerance>,
    pub ignore_case: bool,
}

impl Comparison {
    pub fn by(mode: CompareMode) -> Self {
        Self { mode, ..Self::default() }
    }

    /// `none` is said of standard output alone.
    pub fn for_files(self) -> Self {
        match self.mode {
            CompareMode::Unjudged => Self { mode: CompareMode::Lines, ..self },
            _ => self,
        }
    }

    /// By its numbers alone, any error message would equal silence.
    pub fn for_stderr(self) -> Self {
        match self.mode {
            CompareMode::Numbers => Self { mode: CompareMode::Lines, ..self },
            _ => self.for_files(),
        }
    }
}
