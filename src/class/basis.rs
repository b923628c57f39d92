//! Hashes of what a class was graded against, alike on every machine and in every folder.

use crate::assignment::{Assignment, Case, CaseRules, CheckerChoice, Judge, Suite, files_of};
use crate::build::Profile;
use crate::language::is_litter;
use crate::model::{Error, Result};
use crate::project::Source;
use crate::store::fingerprint::{Digest, Fingerprint, tuple};
use blake3::Hasher;
use serde::{Deserialize, Serialize};
use std::{collections::BTreeMap, fs::File, num::NonZero, path::Path, time::Duration};
use walkdir::WalkDir;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Basis {
    /// By a name that reads well before "changed". The names are stored, so they must stay.
    #[serde(rename = "settings")]
    pub settings: BTreeMap<String, String>,
    #[serde(rename = "cases")]
    pub cases: BTreeMap<String, String>,
}

pub const POINTS: &str = "the points";
pub const DERIVED_TIME: &str = "the derived time limit";

impl Basis {
    pub fn of(
        assignment: &Assignment,
        suite: &Suite,
        profile: Profile,
        max_timeouts: Option<NonZero<usize>>,
    ) -> Result<Self> {
        let mut judge = Digest::default();
        for checker in assignment.judge.programs() {
            judge.value((checker.protocol, matches!(assignment.judge, Judge::Interactor(_))));
            add_program(&mut judge, &checker.source)?;
        }
        let (mut build, languages) = (Digest::default(), &assignment.languages);
        build.value((&languages.allowed, &languages.overrides, languages.build_time_limit));
        build.value(profile != Profile::Ordinary);
        for (language, folder) in &languages.overlays {
            add_files(build.value(language), folder)?;
        }
        languages.libraries.iter().try_for_each(|jar| add_files(&mut build, jar))?;
        let mut reference = Digest::default();
        let mut runs = suite.cases.iter().filter(|case| case.demand.is_none());
        let is_asked = runs.any(|case| !case.has_expected || case.lacks_more_than_output());
        assignment
            .reference
            .iter()
            .filter(|_| is_asked)
            .try_for_each(|it| add_program(&mut reference, it))?;
        let of = |value: &dyn Fingerprint| short(Digest::default().value(value));
        let limits = (assignment.limits, assignment.derived_time);
        let settings = [
            ("casemark's version", of(&env!("CARGO_PKG_VERSION"))),
            ("the limits", max_timeouts.map_or(of(&limits), |it| of(&(limits, it.get() as u64)))),
            ("the comparison", of(&assignment.comparison)),
            ("the checker", short(&judge)),
            ("the build settings", short(&build)),
            ("the reference", short(&reference)),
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

    /// One hash of it all, and of the `generator`, which no score depends on.
    pub fn hash_with(&self, generator: &Option<Source>) -> Result<String> {
        let mut digest = Digest::default();
        for (name, hash) in self.settings.iter().chain(&self.cases) {
            digest.list([name, hash]);
        }
        if let Some(generator) = generator {
            add_program(digest.value("generator"), generator)?;
        }
        Ok(short(&digest))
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
    let facts: [&dyn Fingerprint; _] =
        [&case.secret, &own_comparison, &case.args, &case.exit_code, &case.checker_args];
    digest.bytes(tuple("", &facts) + "\n");
    if let Some(name) = &case.checker_name {
        digest.bytes(name);
    }
    add_files(&mut digest, &case.input)?;
    if case.has_expected {
        add_files(&mut digest, &case.expected)?;
    }
    for (source, name) in &case.files {
        add_files(digest.value(name), source)?;
    }
    if case.rules != CaseRules::default() {
        digest.value(&case.rules);
    }
    if let CheckerChoice::OfGroup(index) = case.rules.checker {
        let checker = &assignment.group_checkers()[index].1;
        add_program(digest.value(checker.protocol), &checker.source)?;
    }
    if let Some(script) = &case.script {
        digest.value(("script", &script.whole));
    }
    if let Some(demand) = &case.demand {
        digest.value(&**demand);
    }
    if let Some(piece) = &case.piece {
        digest.value((&piece.text, case.test.as_ref().map(|it| &it.id))).files(&piece.files);
    }
    if let Some(path) = case.expected_stderr.as_ref().filter(|_| case.judges_stderr()) {
        add_files(digest.value("stderr"), path)?;
    }
    for (source, name) in &case.expected_files {
        add_files(digest.value(("left", name)), source)?;
    }
    Ok(short(&digest))
}

/// A file, or a folder with the names inside it. What is not there has no content.
fn add_files(digest: &mut Digest, root: &Path) -> Result<()> {
    let walk = WalkDir::new(root).sort_by_file_name().into_iter();
    let kept =
        walk.filter_entry(|it| it.depth() == 0 || !is_litter(&it.file_name().to_string_lossy()));
    for path in kept.flatten().map(|entry| entry.into_path()).filter(|path| path.is_file()) {
        let mut content = Hasher::new();
        let read = File::open(&path).and_then(|file| content.update_reader(file).map(drop));
        read.map_err(|cause| Error::unreadable(&path, cause))?;
        digest.value((path.strip_prefix(root).ok(), content.finalize()));
    }
    Ok(())
}

fn add_program(digest: &mut Digest, source: &Source) -> Result<()> {
    if let Source::Command { argv, .. } = source {
        digest.value(argv.iter().map(|word| Path::new(word).file_name()).collect::<Vec<_>>());
    }
    files_of(source).iter().try_for_each(|path| add_files(digest, path))
}

fn short(digest: &Digest) -> String {
    format!("{:.32}", digest.finish().to_hex())
}
