//! One cause that explains a whole failure. It never changes a verdict.

use super::diagnostic::Location;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Hint {
    pub kind: HintKind,
    /// For people only: code decides by `kind` and `location`.
    pub text: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub location: Option<Location>,
}

impl Hint {
    pub fn new(kind: HintKind, text: impl Into<String>) -> Self {
        Self { kind, text: text.into(), location: None }
    }
}

/// docs/hints.md has an example of each.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum HintKind {
    NoOutput,
    WrongStream,
    ExtraPrompt,
    ExtraOutput,
    StopsEarly,
    MissingText,
    MissingLines,
    ExtraValue,
    MissingValue,
    Whitespace,
    LetterCase,
    Punctuation,
    Wording,
    LineOrder,
    ValueOrder,
    NumberFormat,
    InvisibleCharacter,
    Crash,
    Computing,
    Waiting,
    StackOverflow,
    ExitCode,
    CompilerWarning,
}
