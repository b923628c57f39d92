//! Solutions whose verdicts the author has stated, for `audit`.

use crate::model::Verdict;
use crate::project::Source;

/// A solution with the verdict that it is filed under.
#[derive(Debug, Clone)]
pub struct KnownSubmission {
    pub name: String,
    pub source: Source,
    pub filed_as: Filed,
    pub also: Vec<Demand>,
    /// The language that a package says it is in, if casemark has none of that name.
    pub foreign_language: Option<String>,
    /// A time limit that is derived must leave room for it on these cases.
    pub timed_on: Vec<TimedCases>,
}

/// The cases that `glob` covers, and none of `except` does.
#[derive(Debug, Clone)]
pub struct TimedCases {
    pub glob: String,
    pub except: Vec<String>,
}

/// Something more that a known solution must meet.
#[derive(Debug, Clone, Default)]
pub struct Demand {
    /// A glob for the cases or groups that it is about; `None` is all.
    pub cases: Option<String>,
    pub permitted: Option<Vec<Verdict>>,
    pub required: Vec<Verdict>,
    pub score: Option<ScoreDemand>,
}

#[derive(Debug, Clone, Copy)]
pub enum ScoreDemand {
    /// Some of the points, but not all.
    Partial,
    Between(f64, f64),
}

#[derive(Debug, Clone, PartialEq)]
pub enum Filed {
    /// Each case ends in one of `permitted`, and some case in one of `required` unless that is empty.
    Verdicts {
        label: String,
        permitted: Vec<Verdict>,
        required: Vec<Verdict>,
    },
    BuildFailed,
    /// In a folder whose name says nothing that can be checked.
    Unknown {
        label: String,
    },
}
