//! What an assignment is once it has been read, whatever its format on disk.

use super::{Scoring, open::Layout};
use crate::language::LanguageSettings;
use crate::model::{CompareMode, Comparison, Limits, Points, Verdict};
use crate::project::Source;
use serde::Deserialize;
use std::{collections::BTreeMap, path::PathBuf, sync::Arc, time::Duration};

/// What the command line says; it beats the assignment's own settings.
#[derive(Debug, Clone, Default)]
pub struct Overrides {
    /// A folder, an ICPC package or a bundled name; `None` is the current folder.
    pub assignment: Option<PathBuf>,
    pub cases: Option<PathBuf>,
    pub reference: Option<String>,
    pub generator: Option<String>,
    pub validator: Option<String>,
    pub checker: Option<String>,
    pub interactor: Option<String>,
    pub checker_protocol: Option<Protocol>,
    pub time_limit: Option<Duration>,
    pub memory_bytes: Option<u64>,
    pub output_bytes: Option<u64>,
    pub compare: Option<CompareMode>,
    pub float_tolerance: Option<f64>,
    pub ignore_case: bool,
}

/// Everything but the cases, so that `solve` and `hunt` work without any.
#[derive(Debug)]
pub struct Assignment {
    pub name: String,
    pub root: PathBuf,
    pub cases_dir: PathBuf,
    pub origin: Origin,
    pub limits: Limits,
    /// Where no time limit is stated, how it follows from the accepted solutions.
    pub derived_time: Option<DerivedTime>,
    /// False where the output limit is the default, which grows to fit a large expected output.
    pub output_limit_stated: bool,
    /// For an input that is no stored case.
    pub comparison: Comparison,
    /// Likewise.
    pub checker_args: Vec<String>,
    pub judge: Judge,
    pub reference: Option<Source>,
    pub generator: Option<Source>,
    /// All must accept an input.
    pub validators: Vec<Source>,
    pub languages: LanguageSettings,
    pub known: Vec<KnownSubmission>,
    /// What no student's program may read: cases, reference, known solutions, checkers, settings.
    pub secrets: Vec<PathBuf>,
    /// `grade` goes on with a warning where answers cannot be hidden.
    pub sandbox_optional: bool,
    /// Things worth a line on standard error.
    pub warnings: Vec<String>,
    pub(super) layout: Layout,
}

#[derive(Debug)]
pub enum Origin {
    Folder,
    /// Unpacked from the binary or an archive into this folder, so nothing written there lasts.
    Bundled(tempfile::TempDir),
    /// With the folder that an archived package was unpacked into.
    Icpc(Option<tempfile::TempDir>),
}

/// The limit is the slowest accepted run times `multiplier`, rounded up to `resolution`.
#[derive(Debug, Clone, Copy)]
pub struct DerivedTime {
    pub multiplier: f64,
    pub resolution: Duration,
}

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

/// A solution with the verdict that it is filed under.
#[derive(Debug, Clone)]
pub struct KnownSubmission {
    pub name: String,
    pub source: Source,
    pub filed_as: Filed,
    pub also: Vec<Demand>,
    /// The language that a package says it is in, if casemark has none of that name.
    pub foreign_language: Option<String>,
    /// A time limit that is derived must leave room for it.
    pub sets_time_limit: bool,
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

/// The cases in their order, with the rules for their points.
#[derive(Debug, Clone)]
pub struct Suite {
    /// Never empty.
    pub cases: Vec<Case>,
    pub scoring: Scoring,
    pub warnings: Vec<String>,
}

#[derive(Debug, Clone)]
pub struct Case {
    pub name: Arc<str>,
    /// The row or column that it is shown in.
    pub group: String,
    pub secret: bool,
    pub input: PathBuf,
    /// Where the expected output is, or would be written.
    pub expected: PathBuf,
    pub has_expected: bool,
    /// The files are used byte for byte, with no change of encoding or line ends.
    pub verbatim: bool,
    pub comparison: Comparison,
    pub args: Vec<String>,
    /// For the working folder: (source, relative name).
    pub files: Vec<(PathBuf, PathBuf)>,
    /// `None` accepts any.
    pub exit_code: Option<i32>,
    pub advice: Option<String>,
    pub checker_args: Vec<String>,
    pub validator_args: ValidatorArgs,
}

/// The arguments of a package's input validators, by their paths.
pub type ValidatorArgs = BTreeMap<PathBuf, Vec<String>>;

/// What one case earned, before the rules of its group.
#[derive(Debug, Clone, PartialEq)]
pub enum Credit {
    Nothing,
    Full,
    /// A part of the case's points, from 0 to 1.
    Share(Points),
    /// The number that a checker reported; the assignment knows its scale.
    Reported(Points),
}

impl Assignment {
    pub fn reference_source(&self) -> crate::model::Result<&Source> {
        self.reference.as_ref().ok_or_else(|| {
            let cause = "has no reference solution; name one with --reference PROGRAM or in \
                         casemark.toml, or choose an assignment with -a";
            crate::model::Error::in_file(&self.root, cause)
        })
    }
}

impl Origin {
    /// Whether the assignment was unpacked for this command alone.
    pub fn is_temporary(&self) -> bool {
        matches!(self, Self::Bundled(_) | Self::Icpc(Some(_)))
    }
}
