//! What is kept of a case that did not pass. Every part is bounded in size.

use super::text::{Excerpt, Text};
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
    /// The line of the program's output where it first goes wrong, from 1.
    pub line: usize,
    pub expected_lines: usize,
    pub actual_lines: usize,
    pub rows: Vec<Row>,
    /// The outputs go on after the last row.
    pub continues: bool,
}

impl Mismatch {
    pub fn reason(&self) -> String {
        format!("wrong answer at line {}", self.line)
    }
}

/// Lines are paired by the comparison's own rule, so what it forgives never shows as a change.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Row {
    Same { expected_number: usize, actual: Line },
    Changed { expected: Line, actual: Line },
    Missing { expected: Line },
    Extra { actual: Line },
}

/// A line without its newline; of a long one, the part around the difference.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Line {
    pub number: usize,
    pub text: Text,
    /// How many bytes of the line come before `text`.
    pub skipped: usize,
    /// In a changed row, the index in `text` of the first byte that is not forgiven.
    pub differs_at: usize,
    pub end: LineEnd,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LineEnd {
    Whole,
    /// The line goes on after `text`.
    Cut,
    /// The output ends without a newline, and the comparison minds.
    NoNewline,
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
