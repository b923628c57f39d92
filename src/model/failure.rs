//! What is kept of a case that did not pass. Every part is bounded in size.

use super::{Excerpt, Text};
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Failure {
    /// Plain words that follow the case's name: "wrong answer at line 3".
    pub reason: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mismatch: Option<Mismatch>,
    /// The start of standard output, where there is no mismatch to show.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stdout: Option<Excerpt>,
    /// The end of standard error.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stderr: Option<Excerpt>,
    /// What a checker or interactor told the student.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    /// What a checker or interactor told the staff; never in a student's view.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub staff_message: Option<String>,
    /// The last lines of an interactive run.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub transcript: Vec<Exchange>,
}

/// Where two outputs first differ, with the lines around that place.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Mismatch {
    pub expected: Window,
    pub actual: Window,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Window {
    /// Where the first difference is, from 1.
    pub line: usize,
    pub column: usize,
    /// The number of the first of `lines`.
    pub first_line: usize,
    pub lines: Vec<Text>,
    pub total_lines: usize,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Exchange {
    pub from: Speaker,
    pub line: Text,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Speaker {
    Judge,
    Student,
}

/// One cause that explains a whole failure. It never changes a verdict.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Hint {
    /// A stable name such as `extra_prompt`.
    pub kind: String,
    pub text: String,
}
