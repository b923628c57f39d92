//! The cases under a package's `data/`, with the settings that they inherit.

use super::{Package, Version, flags, is_description, yaml::Yaml};
use crate::assignment::{
    Case, Suite, ValidatorArgs,
    cases::{Listing, advice, working_files},
    files::{name_of, read_text},
};
use crate::model::{Comparison, Error, Result, some_of};
use std::collections::{BTreeMap, HashSet};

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
pub struct Inherited(Vec<Yaml>);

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

impl Package {
    pub fn suite(&self) -> Result<Suite> {
        let data = self.root.join("data");
        let listing = Listing::of(&data, false)?;
        let judged = |path: &&str| {
            (path.starts_with("sample/") || path.starts_with("secret/")) && !path.contains("/-")
        };
        let all = listing.files.iter().chain(&listing.file_folders);
        let files: HashSet<_> = all.map(String::as_str).filter(judged).collect();
        let mut names: Vec<_> = files.iter().filter_map(|path| path.strip_suffix(".in")).collect();
        names.sort_by(|a, b| a.split('/').cmp(b.split('/')));
        if names.is_empty() {
            return Err(Error::in_file(
                &data,
                "has no cases, such as secret/1.in with secret/1.ans",
            ));
        }
        let warnings = self.check_pairs(&files)?;
        let mut folders = BTreeMap::new();
        let mut cases = Vec::new();
        for name in names {
            let folder = name.rsplit_once('/').map_or("", |(folder, _)| folder);
            if !folders.contains_key(folder) {
                folders.insert(folder, self.settings_above(folder)?);
            }
            cases.push(self.case(name, folder, folders[folder].clone(), &files)?);
        }
        let scoring = self.scoring(&mut cases)?;
        Ok(Suite { cases, scoring, warnings })
    }

    fn check_pairs(&self, files: &HashSet<&str>) -> Result<Vec<String>> {
        let lacking = |own: &str, twin: &str| {
            let lacks = |name: &str| !files.contains(format!("{name}{twin}").as_str());
            let mut paths: Vec<_> =
                files.iter().filter(|path| path.strip_suffix(own).is_some_and(lacks)).collect();
            paths.sort();
            let cause = format!("no {twin} file for {}", some_of(&paths));
            (!paths.is_empty()).then(|| Error::in_file(&self.root.join("data"), cause))
        };
        match (lacking(".in", ".ans"), lacking(".ans", ".in")) {
            (_, orphans) if self.interactive => Ok(orphans.iter().map(Error::to_string).collect()),
            (Some(error), _) | (_, Some(error)) => Err(error),
            (None, None) => Ok(Vec::new()),
        }
    }

    /// For a folder under `data/`, or for `data/` itself if the name is empty.
    pub(super) fn settings_above(&self, folder: &str) -> Result<Inherited> {
        let mut path = self.root.join("data");
        let mut inherited = Inherited::default();
        for part in [""].into_iter().chain(folder.split('/').filter(|part| !part.is_empty())) {
            path.push(part);
            let current = path.join("test_group.yaml");
            let file = if current.exists() { current } else { path.join("testdata.yaml") };
            inherited.0.push(self.settings_in(&file)?);
        }
        Ok(inherited)
    }

    fn settings_in(&self, path: &std::path::Path) -> Result<Yaml> {
        let file = Yaml::read(path, |text| self.constants.fill(text))?;
        file.only_keys(KEYS)?;
        if let Some(grading) =
            file.get("grading").filter(|kind| kind.text().ok() != Some("default"))
        {
            return Err(grading.unsupported("custom graders"));
        }
        match file.get("static_validation_score") {
            Some(score) => Err(score.unsupported("static validators")),
            None => Ok(file),
        }
    }

    fn case(
        &self,
        name: &str,
        folder: &str,
        mut settings: Inherited,
        files: &HashSet<&str>,
    ) -> Result<Case> {
        let path = |ending: &str| self.root.join(format!("data/{name}{ending}"));
        let beside =
            |ending| files.contains(format!("{name}{ending}").as_str()).then(|| path(ending));
        if let Some(own) = beside(".yaml") {
            settings.0.push(self.settings_in(&own)?);
        }
        let hint = match (settings.get("hint"), beside(".hint")) {
            (Some(hint), _) => advice(hint.text()?),
            (None, Some(file)) => advice(&read_text(&file)?),
            (None, None) => None,
        };
        let (comparison, checker_args) = self.judging(&settings)?;
        let shown = settings.get("full_feedback").map(Yaml::flag).transpose()?;
        let args = settings.words("args")?;
        let mut validator_args = self.validator_args(&settings)?;
        validator_args.values_mut().for_each(|own| own.extend(args.iter().cloned()));
        Ok(Case {
            name: name.into(),
            group: folder.to_owned(),
            secret: !shown.unwrap_or(name.starts_with("sample/")),
            input: path(".in"),
            expected: path(".ans"),
            has_expected: beside(".ans").is_some(),
            verbatim: true,
            comparison,
            args,
            files: beside(".files").map_or(Ok(Vec::new()), |folder| working_files(&folder))?,
            exit_code: Some(0),
            advice: hint,
            checker_args,
            validator_args,
        })
    }

    /// The arguments of each input validator.
    fn validator_args(&self, settings: &Inherited) -> Result<ValidatorArgs> {
        let stated = settings.get("input_validator_args").or(settings.get("input_validator_flags"));
        let of_one = |path: &std::path::PathBuf| {
            let Some(stated) = stated else { return Ok(Vec::new()) };
            if !stated.is_map() {
                return stated.words();
            }
            let (whole, stem) = (name_of(path), name_of(&path.with_extension("")));
            // The legacy format has one `name` with its `flags`.
            let words = match stated.get("name").map(Yaml::text) {
                Some(name) => {
                    name.map(|name| stated.get("flags").filter(|_| name == whole || name == stem))?
                }
                None => stated.get(&whole).or(stated.get(&stem)),
            };
            words.map_or(Ok(Vec::new()), Yaml::words)
        };
        let programs = self.input_validators.iter().filter(|path| !is_description(path));
        programs.map(|path| Ok((path.clone(), of_one(path)?))).collect()
    }

    /// The comparison, and the arguments for a custom validator.
    pub(super) fn judging(&self, settings: &Inherited) -> Result<(Comparison, Vec<String>)> {
        let own = settings.get("output_validator_args").or(settings.get("output_validator_flags"));
        let mut words = self.problem.words_at("validator_flags")?;
        words.extend(own.map_or(Ok(Vec::new()), Yaml::words)?);
        let read = if self.custom_validator { &[] } else { words.as_slice() };
        let place = own.or(self.problem.get("validator_flags")).unwrap_or(&self.problem);
        let stated = flags::comparison(read, self.version == Version::Current);
        Ok((self.overrides.over(stated.map_err(|cause| place.error(cause))?), words))
    }
}
