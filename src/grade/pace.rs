//! How much time a run gets, once its submission is known to time out.

use crate::build::Program;
use crate::model::Limits;
use std::time::Duration;

/// The short limit is one part in this many of the case's own.
const SHORT_SHARE: u32 = 10;

/// In the order in which submissions take their turns.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Pace {
    Usual,
    /// A second try with nothing else running, since other runs can slow one.
    Alone,
    /// It is stopped at the limit. Usually it may go on a little, to show whether it would end.
    StoppedAtLimit,
    /// After `max_timeouts`.
    Short,
    /// For an edited copy, of which many run without end. It is stopped at this CPU time, and a
    /// failure is taken as it comes.
    Trial(Duration),
}

impl Pace {
    pub fn limits(self, usual: Limits, program: &Program) -> Limits {
        let start = program.language.map_or(Duration::ZERO, |it| it.facts().start_time);
        let short = (usual.cpu / SHORT_SHARE).max(start).max(Duration::from_millis(100));
        let early_cutoff = match self {
            Self::Usual | Self::Alone => None,
            Self::StoppedAtLimit => Some(usual.cpu),
            Self::Short => Some(short.min(usual.cpu)),
            Self::Trial(most) => Some(most.min(usual.cpu)),
        };
        Limits { early_cutoff, ..usual }
    }

    /// Sets its recorded runs apart. A run that passed the limit has one verdict wherever it was
    /// stopped, so that pace needs none.
    pub fn key_word(self) -> Option<&'static str> {
        match self {
            Self::Usual | Self::StoppedAtLimit => None,
            Self::Alone => Some("alone"),
            Self::Short => Some("short"),
            Self::Trial(_) => Some("trial"),
        }
    }
}
