//! What `casemark.toml` says about languages.

use crate::store::fingerprint::{Fingerprint, record, tuple};
use serde::Deserialize;
use std::{collections::BTreeMap, path::PathBuf, time::Duration};

#[derive(Debug, Clone, Default)]
pub struct LanguageSettings {
    /// The languages that students may use; `None` allows all.
    pub allowed: Option<Vec<String>>,
    /// Changes to a known language, or a new one, by name.
    pub overrides: BTreeMap<String, LanguageOverride>,
    /// Folders laid over each submission, each for one language or for all.
    pub overlays: Vec<(Option<String>, PathBuf)>,
    /// Jars for every build and run. No two have one name.
    pub libraries: Vec<PathBuf>,
    pub build_time_limit: Option<Duration>,
    /// A case runs a script among the submitted files, so those that no build needs are kept too.
    pub keeps_all_files: bool,
}

/// A `[language.NAME]` table of `casemark.toml`.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LanguageOverride {
    pub extensions: Option<Vec<String>>,
    /// The whole build command, with placeholders.
    pub build: Option<String>,
    /// Added to the build command.
    pub flags: Option<Flags>,
    pub run: Option<String>,
    pub time_factor: Option<f64>,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(untagged, expecting = "expected flags as \"-O0 -g\" or as [\"-O0\", \"-g\"]")]
pub enum Flags {
    Line(String),
    Words(Vec<String>),
}

impl Flags {
    /// `None` where a quote is never closed.
    pub fn words(&self) -> Option<Vec<String>> {
        match self {
            Self::Line(line) => shlex::split(line),
            Self::Words(words) => Some(words.clone()),
        }
    }
}

impl Fingerprint for LanguageOverride {
    fn spelled(&self) -> String {
        let Self { extensions, build, flags, run, time_factor } = self;
        record(
            "LanguageOverride",
            &[
                ("extensions", extensions),
                ("build", build),
                ("flags", flags),
                ("run", run),
                ("time_factor", time_factor),
            ],
        )
    }
}

impl Fingerprint for Flags {
    fn spelled(&self) -> String {
        match self {
            Self::Line(line) => tuple("Line", &[line]),
            Self::Words(words) => tuple("Words", &[words]),
        }
    }
}
