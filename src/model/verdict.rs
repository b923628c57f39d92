//! How an item ended.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Passed,
    WrongAnswer,
    TimeLimit,
    MemoryLimit,
    OutputLimit,
    Crashed,
    #[default]
    Skipped,
    GraderFault,
}

impl Verdict {
    /// The program's own failures: a skipped case and a grader's fault are not among them.
    pub fn is_failure(self) -> bool {
        !matches!(self, Self::Passed | Self::Skipped | Self::GraderFault)
    }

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
