//! What decides whether an output is right.

use crate::project::Source;
use serde::Deserialize;

#[derive(Debug, Clone)]
pub enum Judge {
    Compare,
    /// All must accept.
    Checkers(Vec<Checker>),
    Interactor(Checker),
}

#[derive(Debug, Clone)]
pub struct Checker {
    pub source: Source,
    pub protocol: Protocol,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Protocol {
    #[default]
    Icpc,
    Testlib,
}

impl Judge {
    pub fn programs(&self) -> &[Checker] {
        match self {
            Self::Compare => &[],
            Self::Checkers(checkers) => checkers,
            Self::Interactor(interactor) => std::slice::from_ref(interactor),
        }
    }
}
