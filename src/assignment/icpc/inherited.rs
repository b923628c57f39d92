//! The settings that a case inherits from the folders above it.

use super::{
    flags,
    package::{Package, Version},
    yaml::Yaml,
};
use crate::model::{Comparison, Result};

#[rustfmt::skip]
const KEYS: &[&str] = &[
    "on_reject", "grading", "grader_flags", "accept_score", "reject_score", "range",
    "input_validator_flags", "output_validator_flags", "max_score", "score_aggregation",
    "static_validation_score", "require_pass", "args", "input_validator_args",
    "static_validator_args", "output_validator_args", "input_visualizer_args",
    "output_visualizer_args", "full_feedback", "hint", "description",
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
    match file.get("static_validation_score") {
        Some(score) => Err(score.unsupported("static validators")),
        None => Ok(file),
    }
}

/// The comparison, and the arguments for a custom validator.
pub fn judging(package: &Package, settings: &Inherited) -> Result<(Comparison, Vec<String>)> {
    let own = settings.get("output_validator_args").or(settings.get("output_validator_flags"));
    let mut words = package.problem.words_at("validator_flags")?;
    words.extend(own.map_or(Ok(Vec::new()), Yaml::words)?);
    let read = if package.custom_validator { &[] } else { words.as_slice() };
    let place = own.or(package.problem.get("validator_flags")).unwrap_or(&package.problem);
    let stated = flags::comparison(read, package.version == Version::Current);
    Ok((stated.map_err(|cause| place.error(cause))?, words))
}
