//! The settings that a case inherits from the folders above it.

use super::{
    flags,
    package::{Package, Version, is_called},
    yaml::Yaml,
};
use crate::assignment::files::name_of;
use crate::model::{Comparison, Result, some_of};

#[rustfmt::skip]
const KEYS: &[&str] = &[
    "on_reject", "grading", "grader_flags", "accept_score", "reject_score", "range",
    "input_validator_flags", "output_validator_flags", "max_score", "score_aggregation",
    "static_validation_score", "require_pass", "args", "input_validator_args",
    "static_validator_args", "output_validator_args", "input_visualizer_args",
    "output_visualizer_args", "full_feedback", "hint", "description", "scoring",
];

/// The settings files from `data/` down to one folder or case. The last to have a key decides.
#[derive(Debug, Clone, Default)]
pub struct Inherited(pub Vec<Yaml>);

impl Inherited {
    pub fn get(&self, key: &str) -> Option<&Yaml> {
        self.0.iter().rev().find_map(|file| file.get(key))
    }

    /// Only from the folder's own file.
    pub fn own(&self, key: &str) -> Option<&Yaml> {
        self.0.last()?.get(key)
    }

    /// A key of the folder's `scoring` map, which the drafts had for `max_score` and its kin.
    pub fn drafted(&self, key: &str) -> Option<&Yaml> {
        self.own("scoring")?.get(key)
    }

    pub fn words(&self, key: &str) -> Result<Vec<String>> {
        self.get(key).map_or(Ok(Vec::new()), Yaml::words)
    }
}

/// For a folder under `data/`, or for `data/` itself if the name is empty.
pub fn settings_above(package: &Package, folder: &str) -> Result<Inherited> {
    let mut path = package.root.join("data");
    let mut inherited = Inherited::default();
    for part in [""].into_iter().chain(folder.split('/').filter(|part| !part.is_empty())) {
        path.push(part);
        let current = path.join("test_group.yaml");
        let file = if current.exists() { current } else { path.join("testdata.yaml") };
        inherited.0.push(settings_in(package, &file)?);
    }
    Ok(inherited)
}

pub fn settings_in(package: &Package, path: &std::path::Path) -> Result<Yaml> {
    let file = Yaml::read(path, |text| package.constants.fill(text))?;
    file.only_keys(KEYS)?;
    if let Some(grading) = file.get("grading").filter(|kind| kind.text().ok() != Some("default")) {
        return Err(grading.unsupported("custom graders"));
    }
    if let Some(scoring) = file.get("scoring") {
        scoring.only_keys(&["score", "aggregation"])?;
    }
    match file.get("static_validation_score") {
        Some(score) => Err(score.unsupported("static validators")),
        None => Ok(file),
    }
}

/// How the outputs of a folder or a case are judged.
pub struct Judging {
    pub comparison: Comparison,
    /// For a custom validator.
    pub checker_args: Vec<String>,
    /// The one of several custom validators that is used.
    pub checker_name: Option<String>,
}

pub fn judging(package: &Package, settings: &Inherited) -> Result<Judging> {
    let own = settings.get("output_validator_args").or(settings.get("output_validator_flags"));
    let (checker_name, own_words) = match own {
        Some(own) => validator_and_words(package, own)?,
        None => Default::default(),
    };
    let words = [package.problem.words_at("validator_flags")?, own_words].concat();
    let read = if package.custom_validator { &[] } else { words.as_slice() };
    let place = own.or(package.problem.get("validator_flags")).unwrap_or(&package.problem);
    let stated = flags::comparison(read, package.version == Version::Current);
    let comparison = stated.map_err(|cause| place.error(cause))?;
    Ok(Judging { comparison, checker_args: words, checker_name })
}

/// The legacy format may name a validator, alone or in a map with its `flags`.
fn validator_and_words(package: &Package, stated: &Yaml) -> Result<(Option<String>, Vec<String>)> {
    if !stated.is_map() && !package.has_several_validators {
        return Ok((None, stated.words()?));
    }
    let validators = package.output_validators();
    let called =
        |name: &str| validators.iter().find(|it| is_called(it, name)).map(|it| name_of(it));
    if !stated.is_map() {
        return Ok(match stated.text().ok().and_then(called) {
            Some(name) => (Some(name), Vec::new()),
            None => (None, stated.words()?),
        });
    }
    stated.only_keys(&["name", "flags"])?;
    let chosen = match stated.get("name").filter(|_| package.custom_validator) {
        Some(name) => Some(called(name.text()?).ok_or_else(|| {
            let known: Vec<_> = validators.iter().map(|it| name_of(it)).collect();
            name.error(format!("no output validator has this name; there is {}", some_of(&known)))
        })?),
        None => None,
    };
    Ok((chosen.filter(|_| package.has_several_validators), stated.words_at("flags")?))
}
