//! ICPC problem packages, in the legacy format and in 2025-09.

mod constants;
mod data;
mod flags;
mod points;
mod submissions;
mod yaml;

pub use submissions::glob_covers;

use super::{
    Assignment, Checker, DerivedTime, Judge, Overrides, Protocol,
    files::{children, name_of, read_text},
    settings::{FACTOR, MEBIBYTES, SECONDS, Settings, mebibytes},
};
use crate::archive::lone_folder;
use crate::files::{extension, is_among};
use crate::language::{BUILT_IN, FileKind, is_ignored, name_for_icpc_code};
use crate::model::{Error, Result};
use crate::project::Source;
use constants::Constants;
use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
    time::Duration,
};
use tempfile::TempDir;
use yaml::Yaml;

#[rustfmt::skip]
const PROBLEM_KEYS: &[&str] = &[
    "problem_format_version", "type", "name", "uuid", "version", "author", "credits", "source",
    "source_url", "license", "rights_owner", "embargo_until", "limits", "validation",
    "validator_flags", "scoring", "grading", "keywords", "languages", "libraries",
    "allow_file_writing", "constants",
];
#[rustfmt::skip]
const LIMIT_KEYS: &[&str] = &[
    "time_multiplier", "time_safety_margin", "time_multipliers", "time_limit", "time_resolution",
    "memory", "output", "code", "compilation_time", "compilation_memory", "validation_time",
    "validation_memory", "validation_output", "validation_passes",
];

#[derive(Debug, Clone, Copy, PartialEq)]
enum Version {
    Legacy,
    /// Between the two: a package may keep to either's ways.
    Draft,
    Current,
}

#[derive(Debug)]
pub struct Package {
    root: PathBuf,
    version: Version,
    problem: Yaml,
    constants: Constants,
    /// Where the programs are, if constants had to be filled into them.
    filled: Option<TempDir>,
    input_validators: Vec<PathBuf>,
    scored: bool,
    interactive: bool,
    custom_validator: bool,
    /// A legacy validator's `score.txt` counts only if the package says so.
    validator_scores: bool,
    /// What the command line and `casemark.toml` say about comparing.
    overrides: Overrides,
}

pub fn is_package(root: &Path) -> bool {
    let described = root.join("problem.yaml").is_file();
    let laid_out = || {
        let typical = ["problem_statement", "statement", "submissions/accepted"];
        root.join("data/secret").is_dir() && typical.iter().any(|name| root.join(name).is_dir())
    };
    let has_cases = root.join("cases").is_dir();
    if described { root.join("data").is_dir() || !has_cases } else { !has_cases && laid_out() }
}

impl Package {
    pub fn read(root: &Path, overrides: Overrides) -> Result<Self> {
        let problem = Yaml::read(&root.join("problem.yaml"), |text| text)?;
        let version = match problem.get("problem_format_version") {
            None => Version::Legacy,
            Some(stated) => match stated.text()? {
                "legacy" | "legacy-icpc" => Version::Legacy,
                "2023-07" | "2023-07-draft" | "draft" => Version::Draft,
                "2025-09" | "2025-09-draft" => Version::Current,
                other => return Err(stated.unsupported(format!("the format version `{other}`"))),
            },
        };
        let mut kinds = Vec::new();
        for value in ["type", "validation"].into_iter().filter_map(|key| problem.get(key)) {
            for word in value.words()? {
                const KNOWN: [&str; 6] =
                    ["pass-fail", "scoring", "interactive", "default", "custom", "score"];
                if !KNOWN.contains(&word.as_str()) {
                    return Err(value.unsupported(format!("`{word}` problems")));
                }
                kinds.push(word);
            }
        }
        let is = |kind: &str| kinds.iter().any(|word| word == kind);
        for table in ["scoring", "grading"].into_iter().filter_map(|key| problem.get(key)) {
            if let Some(aim) = table.get("objective").filter(|aim| aim.text().ok() != Some("max")) {
                return Err(aim.unsupported("an `objective` other than max"));
            }
        }
        if let Some(libraries) = problem.get("libraries") {
            return Err(libraries.unsupported("`libraries`"));
        }
        if root.join("static_validator").exists() {
            let cause =
                "casemark does not support static validators, and would misjudge this problem";
            return Err(Error::in_file(&root.join("static_validator"), cause));
        }
        let constants = Constants::of(&problem)?;
        let found = || validator_folders(root).any(|folder| !children(&folder).is_empty());
        let filled = constants.filled_programs(root)?;
        let programs = filled.as_ref().map_or(root, TempDir::path);
        let folders =
            ["input_validators", "input_format_validators"].map(|name| programs.join(name));
        Ok(Self {
            root: root.to_owned(),
            version,
            filled,
            input_validators: folders.iter().flat_map(|folder| programs_in(folder)).collect(),
            constants,
            scored: is("scoring"),
            interactive: is("interactive"),
            custom_validator: is("custom")
                || is("interactive")
                || version != Version::Legacy && found(),
            validator_scores: is("score") || version != Version::Legacy,
            problem,
            overrides,
        })
    }

    /// Fills in all that a `casemark.toml` beside `problem.yaml` leaves open.
    pub fn describe(&self, assignment: &mut Assignment, settings: &Settings) -> Result<()> {
        self.check_keys(&self.problem, PROBLEM_KEYS, assignment)?;
        self.limits(assignment, settings)?;
        let name = self.problem.get("name").map(|name| name.get("en").unwrap_or(name));
        if let (None, Some(Ok(name))) = (&settings.name, name.map(Yaml::text)) {
            assignment.name = name.to_owned();
        }
        let (comparison, checker_args) = self.judging(&self.settings_above("secret")?)?;
        (assignment.comparison, assignment.checker_args) = (comparison, checker_args);
        if matches!(assignment.judge, Judge::Compare) && settings.compare.is_none() {
            assignment.judge = self.judge(&mut assignment.warnings)?;
        }
        self.list_validators(assignment);
        self.languages(assignment)?;
        assignment.known.extend(self.submissions(&assignment.languages, &mut assignment.warnings)?);
        // Only what the format names: a student may keep a solution in the package's folder.
        #[rustfmt::skip]
        let closed = [
            "data", "submissions", "solution", "generators", "gen", "graders", "output_validator",
            "output_validators", "input_validators", "input_format_validators", "problem.yaml",
        ];
        assignment.secrets.extend(closed.map(|name| self.root.join(name)));
        assignment.secrets.extend(self.filled.iter().map(|home| home.path().to_owned()));
        Ok(())
    }

    fn programs(&self) -> &Path {
        self.filled.as_ref().map_or(&self.root, TempDir::path)
    }

    /// Other tools add keys of their own, but a typo would change the verdicts.
    fn check_keys(&self, table: &Yaml, known: &[&str], assignment: &mut Assignment) -> Result<()> {
        for (error, typo) in table.unknown_keys(known)? {
            if typo {
                return Err(error);
            }
            assignment.warnings.push(error.to_string());
        }
        Ok(())
    }

    fn limits(&self, assignment: &mut Assignment, settings: &Settings) -> Result<()> {
        let limits = self.problem.get("limits");
        if let Some(limits) = limits {
            self.check_keys(limits, LIMIT_KEYS, assignment)?;
        }
        let number = |key, bounds| limits.map_or(Ok(None), |table| table.number_at(key, bounds));
        if settings.memory_limit.is_none() {
            assignment.limits.memory_bytes =
                mebibytes(number("memory", MEBIBYTES)?.unwrap_or(2048.0));
        }
        if let (None, Some(output)) = (settings.output_limit, number("output", MEBIBYTES)?) {
            assignment.limits.output_bytes = mebibytes(output);
            assignment.output_limit_stated = true;
        }
        let building = number("compilation_time", SECONDS)?.map(Duration::from_secs_f64);
        assignment.languages.build_time_limit = assignment.languages.build_time_limit.or(building);
        if settings.time_limit.is_some() {
            return Ok(());
        }
        if let Some(seconds) = number("time_limit", SECONDS)?.or(self.time_limit_beside()?) {
            assignment.limits.cpu = Duration::from_secs_f64(seconds);
            return Ok(());
        }
        let multipliers = limits.and_then(|table| table.get("time_multipliers"));
        let current = multipliers.map_or(Ok(None), |t| t.number_at("ac_to_time_limit", FACTOR))?;
        let usual = if self.version == Version::Legacy { 5.0 } else { 2.0 };
        assignment.derived_time = Some(DerivedTime {
            multiplier: current.or(number("time_multiplier", FACTOR)?).unwrap_or(usual),
            resolution: Duration::from_secs_f64(number("time_resolution", SECONDS)?.unwrap_or(1.0)),
        });
        Ok(())
    }

    /// From `.timelimit` or DOMjudge's `domjudge-problem.ini`.
    fn time_limit_beside(&self) -> Result<Option<f64>> {
        for (name, key) in [(".timelimit", ""), ("domjudge-problem.ini", "timelimit")] {
            let path = self.root.join(name);
            let text = if path.exists() { read_text(&path)? } else { continue };
            let mut lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
            if let Some(value) = lines.find_map(|line| line.strip_prefix(key)) {
                let number = value.trim_matches([' ', '=', '\'', '"']).parse().ok();
                let seconds = number.and_then(|number| SECONDS.check(number).ok());
                let wrong = || Error::in_file(&path, format!("the time limit must be {SECONDS}"));
                return seconds.map(Some).ok_or_else(wrong);
            }
        }
        Ok(None)
    }

    fn judge(&self, warnings: &mut Vec<String>) -> Result<Judge> {
        let [single, several] =
            ["output_validator", "output_validators"].map(|n| self.programs().join(n));
        let mut paths = programs_in(&several);
        if !programs_in(&single).is_empty() {
            paths = vec![lone_folder(&single)];
        }
        if !self.custom_validator {
            if let Some(unused) = paths.first() {
                let cause = "is not used, since problem.yaml does not say `validation: custom`";
                warnings.push(format!("{} {cause}", unused.display()));
            }
            return Ok(Judge::Compare);
        }
        let checker = |path| Checker { source: Source::Path(path), protocol: Protocol::Icpc };
        let mut checkers: Vec<_> = paths.into_iter().map(checker).collect();
        let folder = if self.version == Version::Legacy { several } else { single };
        match (checkers.len(), self.interactive) {
            (0, _) => {
                Err(Error::in_file(&folder, "has no validator, but problem.yaml calls for one"))
            }
            (_, false) => Ok(Judge::Checkers(checkers)),
            (1, true) => Ok(Judge::Interactor(checkers.remove(0))),
            (_, true) => {
                Err(Error::in_file(&folder, "an interactive problem has one validator only"))
            }
        }
    }

    fn list_validators(&self, assignment: &mut Assignment) {
        for path in self.input_validators.iter().cloned() {
            if is_description(&path) {
                let cause = "is passed over: it needs an interpreter of its own";
                assignment.warnings.push(format!("the input validator {} {cause}", name_of(&path)));
            } else {
                assignment.validators.push(Source::Path(path));
            }
        }
    }

    fn languages(&self, assignment: &mut Assignment) -> Result<()> {
        let languages = &mut assignment.languages;
        let codes = self.problem.words_at("languages")?;
        if languages.allowed.is_none() && !codes.is_empty() && codes != ["all"] {
            languages.allowed = Some(codes.iter().map(|code| name_for_icpc_code(code)).collect());
        }
        let include = self.programs().join("include");
        let mut own = Vec::new();
        for folder in children(&include).into_iter().filter(|path| path.is_dir()) {
            if !folder.ends_with("default") {
                own.push((Some(name_for_icpc_code(&name_of(&folder))), folder));
            }
        }
        let default = include.join("default");
        if default.is_dir() {
            // A language's own folder replaces the default one.
            let names = source_languages()
                .into_iter()
                .map(String::from)
                .chain(languages.overrides.keys().cloned());
            let rest = names.map(Some).filter(|name| own.iter().all(|(other, _)| other != name));
            languages.overlays.extend(rest.map(|name| (name, default.clone())));
        }
        languages.overlays.extend(own);
        Ok(())
    }
}

/// The names of the built-in languages that have source files of their own, in order.
fn source_languages() -> BTreeSet<&'static str> {
    let all = BUILT_IN.iter().map(|language| language.facts());
    all.filter(|it| !it.extensions.is_empty()).map(|it| it.name).collect()
}

fn validator_folders(root: &Path) -> impl Iterator<Item = PathBuf> {
    ["output_validator", "output_validators"].into_iter().map(|name| root.join(name))
}

/// Each file or sub-folder is a program, apart from notes and shared headers.
fn programs_in(folder: &Path) -> Vec<PathBuf> {
    let mut paths = children(folder);
    paths.retain(|path| {
        let name = name_of(path);
        let is_other = matches!(
            FileKind::of(&name),
            FileKind::Document | FileKind::Header | FileKind::Product
        ) || is_among("txt yaml", &extension(&name))
            || name.eq_ignore_ascii_case("readme");
        !(name.starts_with('-') || is_ignored(&name) || is_other)
    });
    paths
}

/// A validator that is a description of the input, not a program.
fn is_description(path: &Path) -> bool {
    path.extension().is_some_and(|kind| kind == "ctd" || kind == "viva")
}
