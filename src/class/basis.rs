//! Hashes of what a class was graded against, alike on every machine and in every folder.

use crate::archive::is_junk;
use crate::assignment::{Assignment, Case, Judge, Suite, files_of};
use crate::model::{Error, Result};
use crate::program::Source;
use blake3::Hasher;
use serde::{Deserialize, Serialize};
use std::{collections::BTreeMap, fmt::Debug, fs::File, path::Path, time::Duration};
use walkdir::WalkDir;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Basis {
    /// By a name that reads well before "changed".
    pub settings: BTreeMap<String, String>,
    pub cases: BTreeMap<String, String>,
}

pub const POINTS: &str = "the points";
pub const DERIVED_TIME: &str = "the derived time limit";

impl Basis {
    pub fn of(assignment: &Assignment, suite: &Suite, sanitize: bool) -> Result<Self> {
        let mut judge = Digest::default();
        let checkers = match &assignment.judge {
            Judge::Compare => &[],
            Judge::Checkers(checkers) => checkers.as_slice(),
            Judge::Interactor(interactor) => std::slice::from_ref(interactor),
        };
        for checker in checkers {
            judge.value((checker.protocol, matches!(assignment.judge, Judge::Interactor(_))));
            judge.program(&checker.source)?;
        }
        let (mut build, languages) = (Digest::default(), &assignment.languages);
        build.value((&languages.allowed, &languages.overrides, languages.build_time_limit));
        build.value(sanitize);
        for (language, folder) in &languages.overlays {
            build.value(language).files(folder)?;
        }
        let mut reference = Digest::default();
        let is_asked = suite.cases.iter().any(|case| !case.has_expected);
        assignment
            .reference
            .iter()
            .filter(|_| is_asked)
            .try_for_each(|it| reference.program(it))?;
        let of = |value: &dyn Debug| Digest::default().value(value).text();
        let settings = [
            ("casemark's version", of(&env!("CARGO_PKG_VERSION"))),
            ("the limits", of(&(assignment.limits, assignment.derived_time))),
            ("the comparison", of(&assignment.comparison)),
            ("the checker", judge.text()),
            ("the build settings", build.text()),
            ("the reference", reference.text()),
            (POINTS, of(&suite.scoring)),
        ];
        let cases =
            suite.cases.iter().map(|case| Ok((case.name.to_string(), digest(case, assignment)?)));
        Ok(Self {
            settings: settings.into_iter().map(|(name, hash)| (name.into(), hash)).collect(),
            cases: cases.collect::<Result<_>>()?,
        })
    }

    /// It follows from measured times, so two machines may disagree on it.
    pub fn add_derived_time(&mut self, limit: Duration) {
        self.settings.insert(DERIVED_TIME.into(), limit.as_secs_f64().to_string());
    }

    pub fn changed_settings(&self, other: &Self) -> Vec<&str> {
        let changed =
            self.settings.iter().filter(|(name, it)| other.settings.get(*name) != Some(it));
        changed.map(|(name, _)| name.as_str()).collect()
    }
}

fn digest(case: &Case, assignment: &Assignment) -> Result<String> {
    let mut digest = Digest::default();
    let own_comparison = (case.comparison != assignment.comparison).then_some(case.comparison);
    digest.value((case.secret, own_comparison, &case.args, case.exit_code, &case.checker_args));
    digest.files(&case.input)?;
    if case.has_expected {
        digest.files(&case.expected)?;
    }
    for (source, name) in &case.files {
        digest.value(name).files(source)?;
    }
    Ok(digest.text())
}

#[derive(Default)]
struct Digest(Hasher);

impl Digest {
    fn value(&mut self, value: impl Debug) -> &mut Self {
        self.0.update(format!("{value:?}\n").as_bytes());
        self
    }

    /// A file, or a folder with the names inside it. What is not there has no content.
    fn files(&mut self, root: &Path) -> Result<()> {
        let walk = WalkDir::new(root).sort_by_file_name().into_iter();
        let kept =
            walk.filter_entry(|it| it.depth() == 0 || !is_junk(&it.file_name().to_string_lossy()));
        for path in kept.flatten().map(|entry| entry.into_path()).filter(|path| path.is_file()) {
            let mut content = Hasher::new();
            let read = File::open(&path).and_then(|file| content.update_reader(file).map(drop));
            read.map_err(|cause| Error::unreadable(&path, cause))?;
            self.value((path.strip_prefix(root).ok(), content.finalize()));
        }
        Ok(())
    }

    fn program(&mut self, source: &Source) -> Result<()> {
        if let Source::Command { argv, .. } = source {
            self.value(argv.iter().map(|word| Path::new(word).file_name()).collect::<Vec<_>>());
        }
        files_of(source).iter().try_for_each(|path| self.files(path))
    }

    fn text(&self) -> String {
        format!("{:.32}", self.0.finalize().to_hex())
    }
}
