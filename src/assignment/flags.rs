//! What the command line says of an assignment: the highest layer of its settings.

use super::{
    bounds::AMOUNT,
    judge::Protocol,
    programs,
    settings::{Comparing, NamedJudge, Settings, TimeLimit},
};
use crate::model::{CompareMode, Error, Result};
use std::{
    path::{Path, PathBuf},
    time::Duration,
};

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
    pub program: Option<String>,
    pub hide_secret: bool,
}

impl Overrides {
    /// Paths start at `here`.
    pub(super) fn settings(&self, here: &Path) -> Result<Settings> {
        let wrong = |flag: &str, cause: String| Error::Invalid(format!("--{flag}: {cause}"));
        let program = |flag: &str, text: &Option<String>| {
            Some(programs::parse(text.as_ref()?, here).map_err(|cause| wrong(flag, cause)))
        };
        let tolerance = self.float_tolerance.map(|bound| AMOUNT.check(bound)).transpose();
        let tolerance = tolerance.map_err(|cause| wrong("float-tolerance", cause))?;
        let part = self.program.as_deref().map(programs::glob);
        Ok(Settings {
            time_limit: self.time_limit.map(TimeLimit::Fixed).map(Ok),
            memory_bytes: self.memory_bytes.map(Ok),
            output_bytes: self.output_bytes.map(Ok),
            comparing: Comparing {
                mode: self.compare,
                tolerance: tolerance.map(Comparing::either_error),
                ignore_case: self.ignore_case.then_some(true),
            },
            program: part.transpose().map_err(|cause| wrong("program", cause))?,
            interactor: program("interactor", &self.interactor).map(NamedJudge::of),
            checker: program("checker", &self.checker).map(NamedJudge::of),
            protocol: self.checker_protocol,
            reference: program("reference", &self.reference),
            generator: program("generator", &self.generator),
            validator: program("validator", &self.validator),
            ..Settings::default()
        })
    }
}
