//! Signs that the assignment's judge lets wrong programs pass. None of them changes a verdict.

use crate::model::{Event, Events};
use std::sync::OnceLock;

#[derive(Debug, Clone, Copy)]
pub enum Doubt {
    /// A testlib interactor accepted and wrote its log, and there is no checker.
    UnjudgedLog,
    /// A checker accepted an output that answers nothing.
    AcceptsNonsense,
}

impl Doubt {
    pub fn words(self) -> &'static str {
        match self {
            Self::UnjudgedLog => {
                "every program may be passing: the interactor writes a log that nobody judges. Set \
                 `checker` to judge it; or, if the log is only for debugging, print it to standard \
                 error"
            }
            Self::AcceptsNonsense => {
                "every program may be passing: the checker also accepts an output of nonsense. It \
                 must reject by its exit code, which is 43 under icpc and 1 under testlib"
            }
        }
    }
}

/// An assignment has one kind of judge, and so one doubt at most.
pub struct Doubts<'a> {
    events: Events<'a>,
    raised: OnceLock<Doubt>,
}

impl<'a> Doubts<'a> {
    pub fn new(events: Events<'a>) -> Self {
        Self { events, raised: OnceLock::new() }
    }

    /// Warns the first time.
    pub(super) fn raise(&self, doubt: Doubt) {
        if self.raised.set(doubt).is_ok() {
            (self.events)(Event::Warning(doubt.words()));
        }
    }

    pub fn raised(&self) -> Option<Doubt> {
        self.raised.get().copied()
    }
}
