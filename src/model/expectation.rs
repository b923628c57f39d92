//! How the stored expected outputs stood beside the reference's.

use super::{
    error::{Error, Result},
    exit::Exit,
};
use std::sync::Arc;

/// Of a case's several files, the one that is furthest down this list counts.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Expectation {
    Current,
    Absent,
    Stale,
}

pub struct Expectations {
    /// Each case's name, and what its expected output was found to be.
    pub cases: Vec<(Arc<str>, Result<Expectation>)>,
    /// Whether the absent and the stale ones were then written.
    pub were_written: bool,
    /// What the reference wrote that nobody judges, each as `FILE in CASE`.
    pub unjudged_files: Vec<String>,
    /// The cases in which it wrote to a standard error that nobody judges.
    pub unjudged_errors: Vec<Arc<str>>,
}

impl Expectations {
    pub fn count(&self, wanted: Expectation) -> usize {
        self.cases.iter().filter(|(_, it)| it.as_ref().is_ok_and(|it| *it == wanted)).count()
    }

    pub fn errors(&self) -> impl Iterator<Item = &Error> {
        self.cases.iter().filter_map(|(_, found)| found.as_ref().err())
    }

    pub fn are_behind(&self) -> bool {
        !self.were_written && self.count(Expectation::Absent) + self.count(Expectation::Stale) > 0
    }

    pub fn exit(&self) -> Exit {
        match self.errors().next() {
            None => Exit::unless(self.are_behind()),
            Some(_) if self.errors().any(|error| matches!(error, Error::Fault(_))) => Exit::Fault,
            Some(_) => Exit::Invalid,
        }
    }
}
