//! What is kept of a case that did not pass. Every part is bounded in size.

use super::diff_rows::Rows;
use super::text::{Excerpt, Text, TextHash};
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Failure {
    /// Plain words that follow the case's name: "wrong answer at line 3".
    pub reason: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mismatch: Option<Mismatch>,
    /// What `numbers`, `contains` or `regex` looked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sought: Option<Box<Sought>>,
    /// The expected session beside the program's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub session: Option<Box<Screens>>,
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
    /// The kind of exception that ended the program, as `NameError`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exception: Option<String>,
    /// Equal for runs that gave the very same bytes on all that is judged; never in a student's view.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output_hash: Option<TextHash>,
    /// Of standard error, where `stderr` is only its end; never in a student's view.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stderr_hash: Option<TextHash>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Sought {
    pub wanted: Excerpt,
    /// The program's text, from a little before the place.
    pub within: Excerpt,
}

/// Two terminal sessions side by side, around their first difference.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Screens {
    /// Lines that were typed at the same point share a row.
    pub rows: Vec<ScreenRow>,
    /// The index of the row at which the program first goes wrong.
    pub differs_at: Option<usize>,
    /// How many rows come before the first.
    pub skipped: usize,
    pub continues: bool,
}

impl Screens {
    /// Whether the row that differs has a line so long that a narrow terminal may cut it.
    pub fn hides_difference(&self) -> bool {
        const ALWAYS_SHOWN: usize = 60;
        let row = self.differs_at.and_then(|at| self.rows.get(at));
        let mut lines = row.into_iter().flat_map(|it| it.expected.iter().chain(&it.actual));
        lines.any(|line| line.printed.0.len() > ALWAYS_SHOWN)
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ScreenRow {
    pub expected: Option<ScreenLine>,
    pub actual: Option<ScreenLine>,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ScreenLine {
    /// Of a long line, its start and `…`.
    pub printed: Text,
    /// What was then typed on it; `^D` is the end of the input.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub typed: Option<Text>,
}

/// Where two outputs first differ, with the lines around that place.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Mismatch {
    /// The line of the program's output where it first goes wrong, from 1.
    pub line: usize,
    pub expected_lines: usize,
    pub actual_lines: usize,
    pub rows: Rows,
    /// The outputs go on after the last row.
    pub continues: bool,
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
