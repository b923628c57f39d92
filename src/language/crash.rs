//! The cause of a crash, and the words for causes that several languages share.

use crate::model::Location;
use serde::{Deserialize, Serialize};

pub const ENDLESS: &str = "recurses too deeply; check that the recursion ends";
pub const NO_INPUT: &str = "reads more input than there is";
pub const NOT_A_NUMBER: &str = "converts text that is not such a number";
pub const BY_ZERO: &str = "divides by zero";
pub const NO_KEY: &str = "looks up a key that is not there";
pub const NO_FILE: &str = "opens a file that is not there";
pub const NO_MODULE: &str = "imports a module that is not there";
pub const NO_MEMORY: &str = "runs out of memory";

/// Each a phrase of an error message and what it means; the first that is found counts.
pub type Causes = &'static [(&'static str, &'static str)];

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Crash {
    /// The student's own line, if the report names one.
    pub location: Option<Location>,
    /// What that line did, in plain words and without the values of this one run.
    pub cause: String,
    /// The runtime's own words.
    pub detail: Option<String>,
}

impl Crash {
    pub fn new(location: Option<Location>, cause: impl Into<String>) -> Self {
        Self { location, cause: cause.into(), detail: None }
    }

    /// A crash with a runtime's error `message`.
    pub fn traced(location: Option<Location>, message: &str, causes: Causes) -> Self {
        let cause = first_match(causes, message).unwrap_or("stops with an error");
        let detail = Some(message.trim().chars().take(160).collect());
        Self { detail, ..Self::new(location, cause) }
    }
}

pub fn first_match(causes: Causes, text: &str) -> Option<&'static str> {
    causes.iter().find(|(phrase, _)| text.contains(phrase)).map(|(_, meaning)| *meaning)
}

/// A compiler's warning that may explain a failure.
#[derive(Debug, Clone)]
pub struct Suspicion {
    pub location: Location,
    /// What that line does, in plain words.
    pub meaning: &'static str,
    /// The compiler's own words.
    pub said: String,
    /// The mistake can make compiled code run on for ever.
    pub may_loop: bool,
    /// It is of a variable without a value, which compilers often suspect wrongly.
    pub is_unset_value: bool,
}
