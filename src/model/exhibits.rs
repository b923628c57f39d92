//! The long texts that a class's report shows, and that its results leave out.

use super::text::{Excerpt, TextHash};
use serde::{Deserialize, Serialize};
use std::{collections::BTreeMap, ops::Range};

/// The most that is kept of one input, expected output or printed output.
pub const MOST_TEXT_BYTES: usize = 64_000;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Exhibits {
    /// By the case's name.
    #[serde(rename = "cases")]
    pub cases: BTreeMap<String, CaseTexts>,
    /// What failed runs printed, by the hashes in their failures.
    #[serde(rename = "printed")]
    pub printed: BTreeMap<TextHash, Excerpt>,
    /// By the student's id.
    #[serde(rename = "sources")]
    pub sources: BTreeMap<String, Vec<SourceFile>>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct CaseTexts {
    #[serde(rename = "input")]
    pub input: Option<Excerpt>,
    #[serde(rename = "expected")]
    pub expected: Option<Excerpt>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct SourceFile {
    /// From the top of the submission.
    #[serde(rename = "name")]
    pub name: String,
    /// In UTF-8, with LF at the ends of its lines.
    #[serde(rename = "text")]
    pub text: Excerpt,
    /// The `program` of each part that it belongs to; empty if it was set aside.
    #[serde(rename = "parts")]
    pub parts: Vec<Option<String>>,
}

/// How a stretch of source is coloured.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Shade {
    Keyword,
    Comment,
    Text,
    Number,
}

/// From a file's name and text to its shaded stretches, in order.
pub type Highlighter = fn(&str, &str) -> Vec<(Range<usize>, Shade)>;
