//! What the staff should look at before they hand out a class's grades.

use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// One cause, with everyone whom it struck.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Concern {
    pub kind: ConcernKind,
    /// "7 students import numpy, which is not installed".
    pub text: String,
    /// The setting or the action that would mend it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub remedy: Option<String>,
    pub students: Vec<Affected>,
}

/// In the order in which concerns are listed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ConcernKind {
    /// The reference fails where it is graded like a student, or the whole class fails.
    SetUp,
    GraderFault,
    /// About the class's files as a whole.
    Note,
    /// About a student's upload, identity or exceptions.
    Remark,
    /// Students scored nothing, failed all of a group in one way, or had cases cut short.
    Zero,
    /// Students earned points with a program that may not be the one that they meant.
    Guess,
    Missing,
    AwaitingMarks,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Affected {
    pub id: String,
    /// What is particular to this student, such as the file and line.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
}

/// How the reference fell short when it was graded like a student. It says no more of a secret case
/// than its name and verdict.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ReferenceFailure {
    pub cases: Vec<Arc<str>>,
    /// What went wrong, in one line.
    pub cause: String,
    /// It passes as a program of its own, so it may just not be written for the overlay's driver.
    pub passes_alone: bool,
}
