//! What an audit found.

use super::{hunt::ProposedCase, points::Points, repair::Change, verdict::Verdict};
use serde::Serialize;
use std::sync::Arc;

/// The name of the one check that needs none of the assignment's programs.
pub const NOTHING: &str = "nothing";

/// In the shape of `audit --json`. Fields are only ever added.
#[derive(Debug, Serialize)]
pub struct Audit {
    pub format: u32,
    pub assignment: String,
    pub passed: bool,
    pub cases: usize,
    pub time_limit_ms: u128,
    pub checks: Vec<Check>,
    pub solutions: Vec<Solution>,
    /// Only with `--mutants`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mutants: Option<Mutants>,
}

/// Copies of a right program, each with one small mistake.
#[derive(Debug, Serialize)]
pub struct Mutants {
    /// The right program.
    pub program: String,
    /// Without those that do not compile.
    pub made: usize,
    pub caught: usize,
    pub survivors: Vec<Survivor>,
    /// Together they catch every survivor that is known to be wrong.
    pub proposed_cases: Vec<ProposedCase>,
    /// Why no input was sought that tells a survivor apart.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub not_hunted: Option<String>,
    /// The expected output of a proposed case is a session.
    #[serde(skip)]
    pub makes_sessions: bool,
}

/// A mutant that passes every case.
#[derive(Debug, Serialize)]
pub struct Survivor {
    pub id: String,
    pub edit: Change,
    /// An index into the proposed cases; `None` if it is possibly equivalent.
    pub told_apart_by: Option<usize>,
}

/// One question that is put to every case.
#[derive(Debug, Serialize)]
pub struct Check {
    /// `inputs`, `outputs`, `deterministic`, `limits`, `overlay` or `nothing`.
    pub name: &'static str,
    /// False where the assignment has no program to check it with.
    pub done: bool,
    pub summary: String,
    pub findings: Vec<Finding>,
}

#[derive(Debug, Serialize)]
pub struct Finding {
    pub case: Arc<str>,
    pub text: String,
}

#[derive(Debug, Serialize)]
pub struct Solution {
    pub name: String,
    pub filed_as: String,
    pub standing: Standing,
    /// Why it is not as filed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    pub score: Option<Points>,
    /// The cases that it fails.
    pub caught_by: Vec<Catch>,
}

#[derive(Debug, Serialize)]
pub struct Catch {
    pub case: Arc<str>,
    pub verdict: Verdict,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Standing {
    AsFiled,
    NotAsFiled,
    /// Its language or its folder is unknown.
    NotChecked,
    GraderFault,
}
