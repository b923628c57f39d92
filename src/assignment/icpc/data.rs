//! The cases under a package's `data/`.

use super::{
    inherited::{Inherited, Judging, judging, settings_above, settings_in},
    names::is_well_named,
    package::{Package, is_called, is_description},
    points::scoring,
    yaml::Yaml,
};
use crate::assignment::{
    case::{Case, ValidatorArgs},
    cases::{Listing, advice, working_files},
    files::{name_of, read_text},
    settings::Comparing,
    suite::Suite,
};
use crate::model::{Error, Result, some_of};
use std::collections::{BTreeMap, HashSet};

/// `stated` is what the higher layers say of the comparison.
pub fn suite(package: &Package, stated: Comparing) -> Result<Suite> {
    let data = package.root.join("data");
    let listing = Listing::of(&data, false)?;
    let judged = |path: &&str| {
        (path.starts_with("sample/") || path.starts_with("secret/")) && is_well_named(path)
    };
    let all = listing.files.iter().chain(&listing.file_folders);
    let files: HashSet<_> = all.map(String::as_str).filter(judged).collect();
    let mut names: Vec<_> = files.iter().filter_map(|path| path.strip_suffix(".in")).collect();
    names.sort_by(|a, b| a.split('/').cmp(b.split('/')));
    if names.is_empty() {
        return Err(Error::in_file(&data, "has no cases, such as secret/1.in with secret/1.ans"));
    }
    let warnings = check_pairs(package, &files)?;
    let mut folders = BTreeMap::new();
    let mut cases = Vec::new();
    for name in names {
        let folder = name.rsplit_once('/').map_or("", |(folder, _)| folder);
        if !folders.contains_key(folder) {
            folders.insert(folder, settings_above(package, folder)?);
        }
        let mut case = case(package, name, folder, folders[folder].clone(), &files)?;
        case.comparison = stated.over(case.comparison.into()).comparison();
        cases.push(case);
    }
    let scoring = scoring(package, &mut cases)?;
    Ok(Suite::new(cases, scoring, warnings))
}

fn check_pairs(package: &Package, files: &HashSet<&str>) -> Result<Vec<String>> {
    let lacking = |own: &str, twin: &str| {
        let lacks = |name: &str| !files.contains(format!("{name}{twin}").as_str());
        let mut paths: Vec<_> =
            files.iter().filter(|path| path.strip_suffix(own).is_some_and(lacks)).collect();
        paths.sort();
        let cause = format!("no {twin} file for {}", some_of(&paths));
        (!paths.is_empty()).then(|| Error::in_file(&package.root.join("data"), cause))
    };
    match (lacking(".in", ".ans"), lacking(".ans", ".in")) {
        (_, orphans) if package.interactive => Ok(orphans.iter().map(Error::to_string).collect()),
        (Some(error), _) | (_, Some(error)) => Err(error),
        (None, None) => Ok(Vec::new()),
    }
}

fn case(
    package: &Package,
    name: &str,
    folder: &str,
    mut settings: Inherited,
    files: &HashSet<&str>,
) -> Result<Case> {
    let path = |ending: &str| package.root.join(format!("data/{name}{ending}"));
    let beside = |ending| files.contains(format!("{name}{ending}").as_str()).then(|| path(ending));
    if let Some(own) = beside(".yaml") {
        settings.0.push(settings_in(package, &own)?);
    }
    let hint = match (settings.get("hint"), beside(".hint")) {
        (Some(hint), _) => advice(hint.text()?),
        (None, Some(file)) => advice(&read_text(&file)?),
        (None, None) => None,
    };
    let Judging { comparison, checker_args, checker_name } = judging(package, &settings)?;
    let shown = settings.get("full_feedback").map(Yaml::flag).transpose()?;
    let args = settings.words("args")?;
    let mut validator_args = validator_args(package, &settings)?;
    validator_args.values_mut().for_each(|own| own.extend(args.iter().cloned()));
    let mut own_files = beside(".files").map_or(Ok(Vec::new()), |it| working_files(&it))?;
    own_files.retain(|(_, name)| is_well_named(name));
    Ok(Case {
        name: name.into(),
        group: folder.to_owned(),
        secret: !shown.unwrap_or(name.starts_with("sample/")),
        input: path(".in"),
        expected: path(".ans"),
        has_expected: beside(".ans").is_some(),
        verbatim: true,
        args,
        files: own_files,
        advice: hint,
        checker_args,
        checker_name,
        validator_args,
        ..Case::blank(comparison)
    })
}

/// The arguments of each input validator.
fn validator_args(package: &Package, settings: &Inherited) -> Result<ValidatorArgs> {
    let stated = settings.get("input_validator_args").or(settings.get("input_validator_flags"));
    let of_one = |path: &std::path::PathBuf| {
        let Some(stated) = stated else { return Ok(Vec::new()) };
        if !stated.is_map() {
            return stated.words();
        }
        let (whole, stem) = (name_of(path), name_of(&path.with_extension("")));
        // The legacy format has one `name` with its `flags`.
        let words = match stated.get("name").map(Yaml::text) {
            Some(name) => name.map(|name| stated.get("flags").filter(|_| is_called(path, name)))?,
            None => stated.get(&whole).or(stated.get(&stem)),
        };
        words.map_or(Ok(Vec::new()), Yaml::words)
    };
    let programs = package.input_validators.iter().filter(|path| !is_description(path));
    programs.map(|path| Ok((path.clone(), of_one(path)?))).collect()
}
