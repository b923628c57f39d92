//! The outcome of a grading, in the shape of `results.json`. Fields are only ever added.

use super::{Excerpt, Failure, Hint, Points, Protection};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

pub const RESULTS_FORMAT: u32 = 1;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Results {
    pub format: u32,
    pub assignment: String,
    pub max_score: Points,
    /// False when the grading was interrupted.
    pub complete: bool,
    pub sandbox: Protection,
    pub groups: Vec<GroupInfo>,
    /// Each submission's `cases` are in this order.
    pub cases: Vec<CaseInfo>,
    pub submissions: Vec<SubmissionResult>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct GroupInfo {
    /// Empty for the cases that lie in no sub-folder.
    pub name: String,
    pub max_score: Points,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct CaseInfo {
    pub name: Arc<str>,
    pub group: String,
    pub secret: bool,
    /// The start of the input; kept only for a case that somebody failed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub input: Option<Excerpt>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub args: Vec<String>,
    /// The author's advice to whoever fails this case.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub advice: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct SubmissionResult {
    pub id: String,
    pub status: Status,
    /// `None` where no score can be given: never a silent zero.
    pub score: Option<Points>,
    /// Why the status is not `graded`, in plain words.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub build: Option<BuildReport>,
    pub groups: Vec<GroupScore>,
    /// Every case; all `skipped` where there was no program to run.
    pub cases: Vec<CaseResult>,
    #[serde(flatten)]
    pub record: Record,
}

/// What `grade` knows of a submission besides its runs. Elsewhere it is the default: empty.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    /// The student's name, where the LMS gives one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// The local time of the attempt that was graded.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub submitted: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub late: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub commit: Option<String>,
    /// A hash of the files that were graded.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub digest: Option<String>,
    /// Files whose names were put back, as `Main-1.java -> Main.java`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub renamed: Vec<String>,
    /// What the cases earned, where `adjustments` lead from it to the score.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub raw_score: Option<Points>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub adjustments: Vec<Adjustment>,
    /// A number shared by submissions with the same sources; never in a student's view.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub identical_group: Option<usize>,
    /// What needs the staff's eye; never in a student's view.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub attention: Vec<String>,
}

/// An exception that was applied, in words for the student.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Adjustment {
    pub kind: AdjustmentKind,
    /// What it added to the score; negative for a penalty.
    pub points: Points,
    pub text: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AdjustmentKind {
    Repair,
    NeverLower,
    Extension,
    LatePenalty,
    Adjust,
    Override,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Graded,
    BuildFailed,
    NoProgram,
    Missing,
    GraderFault,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct BuildReport {
    pub language: String,
    /// Time spent compiling; `None` where no compiler ran.
    pub wall_ms: Option<f64>,
    pub cached: bool,
    /// The compiler's errors and warnings.
    pub messages: Option<Excerpt>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct GroupScore {
    pub name: String,
    pub score: Points,
    pub passed: usize,
    pub total: usize,
    /// Why passed cases earned nothing: "needs every case of sample".
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct CaseResult {
    pub name: Arc<str>,
    pub verdict: Verdict,
    pub cpu_ms: f64,
    pub wall_ms: f64,
    pub memory_kib: u64,
    /// The share of the case's points, where a checker gave only a part.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub partial: Option<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hint: Option<Hint>,
    /// Shared between students who fail alike.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failure: Option<Arc<Failure>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Passed,
    WrongAnswer,
    TimeLimit,
    MemoryLimit,
    OutputLimit,
    Crashed,
    Skipped,
    GraderFault,
}

impl Verdict {
    pub fn words(self) -> &'static str {
        match self {
            Self::Passed => "passed",
            Self::WrongAnswer => "wrong answer",
            Self::TimeLimit => "over the time limit",
            Self::MemoryLimit => "over the memory limit",
            Self::OutputLimit => "over the output limit",
            Self::Crashed => "crashed",
            Self::Skipped => "skipped",
            Self::GraderFault => "the grader failed",
        }
    }
}
