//! A package's `problem.yaml`, and the programs that lie in its folders.

use super::{constants::Constants, names, yaml::Yaml};
use crate::archive::lone_folder;
use crate::assignment::files::{children, name_of};
use crate::files::{extension, is_among};
use crate::language::{BUILT_IN, FileKind, LanguageSettings, is_ignored, name_for_icpc_code};
use crate::model::{Error, Result};
use crate::project::Source;
use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};
use tempfile::TempDir;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Version {
    Legacy,
    /// Between the two: a package may keep to either's ways.
    Draft,
    Current,
}

#[derive(Debug)]
pub struct Package {
    pub(super) root: PathBuf,
    pub(super) version: Version,
    pub(super) problem: Yaml,
    pub(super) constants: Constants,
    /// Where the programs are, if constants had to be filled in or badly named files left out.
    filled: Option<TempDir>,
    pub(super) input_validators: Vec<PathBuf>,
    pub(super) scored: bool,
    pub(super) interactive: bool,
    pub(super) custom_validator: bool,
    pub(super) has_several_validators: bool,
    /// A legacy validator's `score.txt` counts only if the package says so.
    pub(super) validator_scores: bool,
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
    pub fn read(root: &Path) -> Result<Self> {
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
        let filled = constants.filled_programs(root)?;
        let programs = filled.as_ref().map_or(root, TempDir::path);
        let found = validator_folders(programs).any(|folder| !children(&folder).is_empty());
        let has_several_validators = output_validators(programs).len() > 1;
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
                || version != Version::Legacy && found,
            has_several_validators,
            validator_scores: is("score") || version != Version::Legacy,
            problem,
        })
    }

    /// Its input validators, less those that are only descriptions.
    pub fn validators(&self, warnings: &mut Vec<String>) -> Vec<Source> {
        let (described, programs): (Vec<_>, Vec<_>) =
            self.input_validators.iter().partition(|it| is_description(it));
        let cause = "is passed over: it needs an interpreter of its own";
        warnings.extend(
            described.iter().map(|it| format!("the input validator {} {cause}", name_of(it))),
        );
        programs.into_iter().cloned().map(Source::Path).collect()
    }

    /// Its output validators, whether or not `problem.yaml` calls for them.
    pub(super) fn output_validators(&self) -> Vec<PathBuf> {
        output_validators(self.programs())
    }

    /// Whether its output validator's working folder holds the submitted files.
    pub fn shows_submission(&self) -> bool {
        self.version != Version::Legacy
    }

    /// A warning, if files are passed over for their names.
    pub fn badly_named(&self) -> Option<String> {
        names::warning(&self.root)
    }

    /// A warning, if it has an output validator that does not judge.
    pub fn unused_validator(&self) -> Option<String> {
        let unused =
            self.output_validators().into_iter().next().filter(|_| !self.custom_validator)?;
        let cause = "is not used, since problem.yaml does not say `validation: custom`";
        Some(format!("{} {cause}", unused.display()))
    }

    /// The folders under `include/`, each with its language.
    pub fn overlays(&self, languages: &LanguageSettings) -> Vec<(Option<String>, PathBuf)> {
        let include = self.programs().join("include");
        let folders =
            children(&include).into_iter().filter(|it| it.is_dir() && !it.ends_with("default"));
        let own: Vec<_> = folders.map(|it| (Some(name_for_icpc_code(&name_of(&it))), it)).collect();
        let default = include.join("default");
        // A language's own folder replaces the default one.
        let names = source_languages()
            .into_iter()
            .map(String::from)
            .chain(languages.overrides.keys().cloned());
        let rest =
            names.map(Some).filter(|name| default.is_dir() && own.iter().all(|it| it.0 != *name));
        let mut overlays: Vec<_> = rest.map(|name| (name, default.clone())).collect();
        overlays.extend(own);
        overlays
    }

    /// Only what the format names: a student may keep a solution in the package's folder.
    pub fn secrets(&self) -> impl Iterator<Item = PathBuf> {
        #[rustfmt::skip]
        let closed = [
            "data", "submissions", "solution", "generators", "gen", "graders", "output_validator",
            "output_validators", "input_validators", "input_format_validators", "problem.yaml",
        ];
        let filled = self.filled.iter().map(|home| home.path().to_owned());
        closed.map(|name| self.root.join(name)).into_iter().chain(filled)
    }

    pub(super) fn programs(&self) -> &Path {
        self.filled.as_ref().map_or(&self.root, TempDir::path)
    }
}

/// The names of the built-in languages that have source files of their own, in order.
pub fn source_languages() -> BTreeSet<&'static str> {
    let all = BUILT_IN.iter().map(|language| language.facts());
    all.filter(|it| !it.extensions.is_empty()).map(|it| it.name).collect()
}

fn output_validators(programs: &Path) -> Vec<PathBuf> {
    let single = programs.join("output_validator");
    match programs_in(&single).is_empty() {
        true => programs_in(&programs.join("output_validators")),
        false => vec![lone_folder(&single)],
    }
}

/// A program is called by its file's name, with or without the extension.
pub fn is_called(program: &Path, name: &str) -> bool {
    name_of(program) == name || name_of(&program.with_extension("")) == name
}

fn validator_folders(root: &Path) -> impl Iterator<Item = PathBuf> {
    ["output_validator", "output_validators"].into_iter().map(|name| root.join(name))
}

/// Each file or sub-folder is a program, apart from notes and shared headers.
pub fn programs_in(folder: &Path) -> Vec<PathBuf> {
    let mut paths = children(folder);
    paths.retain(|path| {
        let name = name_of(path);
        let is_other = matches!(
            FileKind::of(&name),
            FileKind::Document | FileKind::Header | FileKind::Product
        ) || is_among("txt yaml", &extension(&name))
            || name.eq_ignore_ascii_case("readme");
        names::is_well_named(&name) && !is_ignored(&name) && !is_other
    });
    paths
}

/// A validator that is a description of the input, not a program.
pub fn is_description(path: &Path) -> bool {
    path.extension().is_some_and(|kind| kind == "ctd" || kind == "viva")
}
