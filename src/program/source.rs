//! A program as it was named, and the settings that say how to build it.

use crate::reference::Builtin;
use serde::Deserialize;
use std::{collections::BTreeMap, ffi::OsString, path::PathBuf, time::Duration};

#[derive(Debug, Clone)]
pub enum Source {
    /// A source file, an executable, a folder or an archive.
    Path(PathBuf),
    /// Words as typed, with the folder that they were typed in.
    Command {
        argv: Vec<OsString>,
        folder: PathBuf,
    },
    Builtin(&'static Builtin),
}

#[derive(Debug, Clone, Default)]
pub struct LanguageSettings {
    /// The languages that students may use; `None` allows all.
    pub allowed: Option<Vec<String>>,
    /// Changes to a known language, or a new one, by name.
    pub overrides: BTreeMap<String, LanguageOverride>,
    /// Folders laid over each submission, each for one language or for all.
    pub overlays: Vec<(Option<String>, PathBuf)>,
    pub build_time_limit: Option<Duration>,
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
