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
}

/// A number is close enough when either bound holds.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Tolerance {
    pub absolute: Option<f64>,
    pub relative: Option<f64>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Comparison {
    pub mode: CompareMode,
    pub tolerance: Option<Tolerance>,
    pub ignore_case: bool,
}
