//! What a hunt found, in the shape of its JSON. Fields are only ever added.

use super::{
    failure::Failure, guess::Guess, hint::Hint, results::BuildReport, text::Text, verdict::Verdict,
};
use serde::Serialize;

pub const HUNT_FORMAT: u32 = 1;

#[derive(Debug, Clone, Serialize)]
pub struct Hunt {
    pub format: u32,
    pub assignment: String,
    pub seed: u64,
    /// False when the hunt was interrupted.
    pub complete: bool,
    pub submissions: Vec<Hunted>,
    /// For a class: together they catch every submission that has a counterexample.
    pub proposed_cases: Vec<ProposedCase>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Hunted {
    pub id: String,
    pub status: HuntStatus,
    /// Distinct inputs, up to and including the first that failed.
    pub runs: usize,
    pub largest_size: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// Only of a build that failed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub build: Option<BuildReport>,
    pub counterexample: Option<Counterexample>,
    /// Only where it did not build, or a counterexample was found.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub guesses: Vec<Guess>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum HuntStatus {
    NothingFound,
    Counterexample,
    BuildFailed,
    NoProgram,
    /// In a class: the cases catch it already.
    NotFullMarks,
    GraderFault,
    Interrupted,
}

#[derive(Debug, Clone, Serialize)]
pub struct Counterexample {
    #[serde(flatten)]
    pub example: Example,
    pub verdict: Verdict,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hint: Option<Hint>,
    pub failure: Option<Failure>,
    /// The input that failed first.
    pub original: Original,
    pub shrinking: Shrinking,
    /// Whether the program failed again when it was given the input once more.
    pub repeatable: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub saved: Option<String>,
}

/// A legal input with its expected output.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Example {
    pub input: Text,
    /// `None` in an interactive assignment.
    pub expected: Option<Text>,
}

/// The generator's arguments, and the length of what it printed.
#[derive(Debug, Clone, Copy, Serialize)]
pub struct Original {
    pub seed: u64,
    pub size: u64,
    pub bytes: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Shrinking {
    /// No smaller input that was tried fails in the same way.
    Finished,
    /// It ran out of time or tries.
    CutShort,
    /// Without a validator, no input is tried but the generator's own.
    GeneratorOnly,
}

#[derive(Debug, Clone, Serialize)]
pub struct ProposedCase {
    #[serde(flatten)]
    pub example: Example,
    /// The ids of the submissions that fail it.
    pub catches: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub saved: Option<String>,
}

impl Hunted {
    pub fn new(id: &str, status: HuntStatus, reason: Option<String>) -> Self {
        let id = id.to_owned();
        Self {
            id,
            status,
            runs: 0,
            largest_size: 0,
            reason,
            build: None,
            counterexample: None,
            guesses: Vec::new(),
        }
    }
}

impl Hunt {
    pub fn count(&self, status: HuntStatus) -> usize {
        self.submissions.iter().filter(|it| it.status == status).count()
    }
}
