//! How one case is run and judged, as the settings of its groups and of the assignment have it.

use crate::model::Limits;
use std::time::Duration;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct CaseRules {
    pub limits: OwnLimits,
    /// `None` leaves it to the kind of case.
    pub check_stderr: Option<bool>,
    pub check_files: bool,
    pub terminal: bool,
    pub any_prompts: bool,
    /// The glob that picks its program from a submission. Cases with one glob make a part.
    pub program: Option<String>,
    pub checker: CheckerChoice,
}

/// Those that are not the assignment's.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct OwnLimits {
    pub cpu: Option<Duration>,
    pub memory_bytes: Option<u64>,
    pub output_bytes: Option<u64>,
}

impl OwnLimits {
    pub fn over(self, usual: Limits) -> Limits {
        Limits {
            cpu: self.cpu.unwrap_or(usual.cpu),
            memory_bytes: self.memory_bytes.unwrap_or(usual.memory_bytes),
            output_bytes: self.output_bytes.unwrap_or(usual.output_bytes),
            ..usual
        }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum CheckerChoice {
    /// The assignment's, if it has any.
    #[default]
    Usual,
    /// A group has chosen a comparison.
    Off,
    /// An index into the checkers that groups name.
    OfGroup(usize),
}
