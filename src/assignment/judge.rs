//! What decides whether an output is right.

use crate::project::Source;
use serde::Deserialize;

#[derive(Debug, Clone)]
pub enum Judge {
    Compare,
    /// All must accept.
    Checkers(Vec<Checker>),
    Interactor(Box<Interactive>),
}

#[derive(Debug, Clone)]
pub struct Interactive {
    pub interactor: Checker,
    /// Judges the log that a testlib interactor writes.
    pub checker: Option<Checker>,
}

#[derive(Debug, Clone)]
pub struct Checker {
    pub source: Source,
    pub protocol: Protocol,
    /// Its working folder holds the submitted files.
    pub sees_submission: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Protocol {
    #[default]
    Icpc,
    Testlib,
}

impl Judge {
    pub fn interactor(&self) -> Option<&Checker> {
        match self {
            Self::Interactor(it) => Some(&it.interactor),
            _ => None,
        }
    }

    /// They judge the program's output, or else the interactor's log.
    pub fn checkers(&self) -> &[Checker] {
        match self {
            Self::Compare => &[],
            Self::Checkers(checkers) => checkers,
            Self::Interactor(it) => it.checker.as_slice(),
        }
    }

    pub fn programs(&self) -> impl Iterator<Item = &Checker> {
        self.interactor().into_iter().chain(self.checkers())
    }

    /// Whether the reference can make a case's answer: its output, or the log of its dialogue.
    pub fn takes_answers_from_reference(&self) -> bool {
        self.interactor().is_none() || !self.checkers().is_empty()
    }

    /// Whether the interactor is given a log that no checker would read.
    pub fn has_unjudged_log(&self) -> bool {
        self.interactor().is_some_and(|it| it.protocol == Protocol::Testlib)
            && self.checkers().is_empty()
    }
}
