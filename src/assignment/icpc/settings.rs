//! What a package says of its limits, its judge and its languages: the lowest layer of the settings.

use super::{
    inherited::{Judging, judging, settings_above},
    package::{Package, Version},
    yaml::Yaml,
};
use crate::assignment::{
    bounds::{FACTOR, MEBIBYTES, SECONDS, mebibytes},
    files::read_text,
    judge::Protocol,
    settings::{DerivedTime, NamedJudge, Settings, TimeLimit},
};
use crate::language::name_for_icpc_code;
use crate::model::{Error, Result};
use crate::project::Source;
use std::time::Duration;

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

/// With the arguments that its validator gets for an input that is no stored case.
pub fn settings(package: &Package, warnings: &mut Vec<String>) -> Result<(Settings, Vec<String>)> {
    let (problem, limits) = (&package.problem, package.problem.get("limits"));
    check_keys(problem, PROBLEM_KEYS, warnings)?;
    limits.map_or(Ok(()), |limits| check_keys(limits, LIMIT_KEYS, warnings))?;
    let limit = |key, bounds| limits?.number_at(key, bounds).transpose();
    let name = problem.get("name").map(|name| name.get("en").unwrap_or(name));
    let Judging { comparison, checker_args, .. } =
        judging(package, &settings_above(package, "secret")?)?;
    let codes = problem.words_at("languages")?;
    let is_restricted = !codes.is_empty() && codes != ["all"];
    let settings = Settings {
        name: name.and_then(|it| Some(it.text().ok()?.to_owned())),
        time_limit: Some(time_limit(package)),
        memory_bytes: Some(limit("memory", MEBIBYTES).unwrap_or(Ok(2048.0)).map(mebibytes)),
        output_bytes: limit("output", MEBIBYTES).map(|it| it.map(mebibytes)),
        build_time_limit: limit("compilation_time", SECONDS)
            .map(|it| it.map(Duration::from_secs_f64)),
        comparing: comparison.into(),
        interactor: package.interactive.then(|| judge(package)),
        checker: (package.custom_validator && !package.interactive).then(|| judge(package)),
        languages: is_restricted
            .then(|| Ok(codes.iter().map(|it| name_for_icpc_code(it)).collect())),
        ..Settings::default()
    };
    Ok((settings, checker_args))
}

/// Other tools add keys of their own, but a typo would change the verdicts.
fn check_keys(table: &Yaml, known: &[&str], warnings: &mut Vec<String>) -> Result<()> {
    for (error, typo) in table.unknown_keys(known)? {
        if typo {
            return Err(error);
        }
        warnings.push(error.to_string());
    }
    Ok(())
}

fn time_limit(package: &Package) -> Result<TimeLimit> {
    let limits = package.problem.get("limits");
    let number = |key, bounds| limits.map_or(Ok(None), |table| table.number_at(key, bounds));
    if let Some(seconds) = number("time_limit", SECONDS)?.or(time_limit_beside(package)?) {
        return Ok(TimeLimit::Fixed(Duration::from_secs_f64(seconds)));
    }
    let multipliers = limits.and_then(|table| table.get("time_multipliers"));
    let current = multipliers.map_or(Ok(None), |t| t.number_at("ac_to_time_limit", FACTOR))?;
    let usual = if package.version == Version::Legacy { 5.0 } else { 2.0 };
    Ok(TimeLimit::Derived(DerivedTime {
        multiplier: current.or(number("time_multiplier", FACTOR)?).unwrap_or(usual),
        resolution: Duration::from_secs_f64(number("time_resolution", SECONDS)?.unwrap_or(1.0)),
    }))
}

/// From `.timelimit` or DOMjudge's `domjudge-problem.ini`.
fn time_limit_beside(package: &Package) -> Result<Option<f64>> {
    for (name, key) in [(".timelimit", ""), ("domjudge-problem.ini", "timelimit")] {
        let path = package.root.join(name);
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

fn judge(package: &Package) -> NamedJudge {
    let is_legacy = package.version == Version::Legacy;
    let folder =
        package.programs().join(if is_legacy { "output_validators" } else { "output_validator" });
    let paths = package.output_validators();
    let programs = match (paths.len(), package.interactive) {
        (0, _) => Err(Error::in_file(&folder, "has no validator, but problem.yaml calls for one")),
        (2.., true) => {
            Err(Error::in_file(&folder, "an interactive problem has one validator only"))
        }
        _ => Ok(paths.into_iter().map(Source::Path).collect()),
    };
    NamedJudge { programs, protocol: Some(Protocol::Icpc) }
}
