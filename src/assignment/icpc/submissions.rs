//! A package's example submissions, and what each must get.

use super::{
    package::{Package, Version, programs_in, source_languages},
    yaml::Yaml,
};
use crate::assignment::{
    files::{children, name_of},
    known::{Demand, Filed, KnownSubmission, ScoreDemand, TimedCases},
};
use crate::language::{LanguageSettings, name_for_icpc_code};
use crate::model::{Result, Verdict};
use crate::project::Source;
use wildmatch::WildMatch;

#[rustfmt::skip]
const KEYS: &[&str] = &[
    "language", "entrypoint", "authors", "model_solution", "permitted", "required", "score",
    "message", "use_for_time_limit",
];
const ANY: &str = "AC WA TLE RTE";
const EVERY_CASE: &str = "*";
const MOST_ALTERNATIVES: usize = 1000;

pub fn submissions(
    package: &Package,
    languages: &LanguageSettings,
    warnings: &mut Vec<String>,
) -> Result<Vec<KnownSubmission>> {
    let home = package.programs().join("submissions");
    let rules = Yaml::read(&home.join("submissions.yaml"), |text| text)?;
    let mut known = Vec::new();
    for folder in children(&home).into_iter().filter(|path| path.is_dir()) {
        let label = name_of(&folder);
        let usual = usual_demand(package, &label);
        let (mut permitted, mut required) =
            usual.map_or((codes(ANY), Vec::new()), |(may, must)| (codes(may), codes(must)));
        if let Some(replacement) = rules.get(&label) {
            permitted = verdicts(replacement, "permitted")?.unwrap_or(permitted);
            required = verdicts(replacement, "required")?.unwrap_or(required);
        }
        for path in programs_in(&folder) {
            let name = format!("{label}/{}", name_of(&path));
            let mut also = demands(&rules, &name, warnings)?;
            if label == "partially_accepted" {
                also.push(Demand { score: Some(ScoreDemand::Partial), ..Demand::default() });
            }
            let filed_as = match usual.is_some() || !also.is_empty() {
                true => Filed::Verdicts {
                    label: label.clone(),
                    permitted: permitted.clone(),
                    required: required.clone(),
                },
                false => Filed::Unknown { label: label.clone() },
            };
            let foreign_language =
                stated(&rules, &name, "language")?.map(name_for_icpc_code).filter(|it| {
                    !source_languages().contains(it.as_str())
                        && !languages.overrides.contains_key(it)
                });
            // A Java entry point names a class, not a file, and is found in the usual way.
            let entry = stated(&rules, &name, "entrypoint")?.map(|entry| path.join(entry));
            let source = Source::Path(entry.filter(|it| it.is_file()).unwrap_or(path));
            let is_timed_by_folder = match package.version {
                Version::Legacy => permitted == [Verdict::Passed],
                _ => !permitted.contains(&Verdict::TimeLimit),
            };
            let timed_on = timed_cases(&rules, &name, is_timed_by_folder)?;
            known.push(KnownSubmission {
                name,
                source,
                filed_as,
                also,
                foreign_language,
                timed_on,
            });
        }
    }
    warnings.dedup();
    Ok(known)
}

/// The verdicts that a folder permits, and those of which it requires one.
fn usual_demand(package: &Package, folder: &str) -> Option<(&'static str, &'static str)> {
    let current = package.version == Version::Current;
    Some(match folder {
        "accepted" => ("AC", ""),
        "partially_accepted" => (ANY, ""),
        "rejected" => (ANY, "WA TLE RTE"),
        "brute_force" => ("AC TLE RTE", "TLE RTE"),
        "wrong_answer" => ("AC WA", "WA"),
        "time_limit_exceeded" | "time_limit" if current => ("AC TLE", "TLE"),
        "time_limit_exceeded" | "time_limit" => ("AC WA TLE", "TLE"),
        "run_time_error" | "runtime_error" if current => ("AC RTE", "RTE"),
        "run_time_error" | "runtime_error" => (ANY, "RTE"),
        _ => return None,
    })
}

/// What the last rule that covers `submission` says for `key`.
fn stated<'r>(rules: &'r Yaml, submission: &str, key: &str) -> Result<Option<&'r str>> {
    let mut value = None;
    for (glob, rule) in rules.entries()? {
        if glob_covers(glob.text()?, submission) {
            value = rule.get(key).or(value);
        }
    }
    value.map(Yaml::text).transpose()
}

/// A rule of `submissions.yaml`, or the part of one that is about some cases.
struct Scope<'r> {
    cases: Option<String>,
    rule: &'r Yaml,
    whole_rule: &'r Yaml,
}

fn scopes<'r>(rules: &'r Yaml, submission: &str) -> Result<Vec<Scope<'r>>> {
    let mut scopes = Vec::new();
    for (glob, rule) in rules.entries()? {
        if !glob_covers(glob.text()?, submission) {
            continue;
        }
        scopes.push(Scope { cases: None, rule, whole_rule: rule });
        for (key, inner) in rule.entries()? {
            if !KEYS.contains(&key.text()?) {
                if !inner.is_map() {
                    rule.only_keys(KEYS)?;
                }
                inner.only_keys(KEYS)?;
                let cases = Some(key.text()?.to_owned());
                scopes.push(Scope { cases, rule: inner, whole_rule: rule });
            }
        }
    }
    Ok(scopes)
}

/// The cases on which a solution may not time out, and which so bound the time limit from below.
fn timed_cases(rules: &Yaml, submission: &str, by_folder: bool) -> Result<Vec<TimedCases>> {
    const KEY: &str = "use_for_time_limit";
    let (mut timed, mut excused) = (Vec::new(), Vec::new());
    for Scope { cases, rule, whole_rule } in scopes(rules, submission)? {
        let glob = cases.unwrap_or_else(|| EVERY_CASE.into());
        let is_timed = match rule.get(KEY).or(whole_rule.get(KEY)) {
            Some(choice) if choice.text()? == "lower" => true,
            Some(choice) if choice.text()? == "upper" || !choice.flag()? => {
                // It opts out of this rule and of the folder's, but not of another glob's.
                excused.push(glob.clone());
                false
            }
            _ => verdicts(rule, "permitted")?.is_some_and(|it| !it.contains(&Verdict::TimeLimit)),
        };
        timed.extend(is_timed.then_some(TimedCases { glob, except: Vec::new() }));
    }
    timed.extend(by_folder.then(|| TimedCases { glob: EVERY_CASE.into(), except: excused }));
    Ok(timed)
}

/// Whether a time limit that is derived must leave room for `known` on this case.
pub fn is_timed(known: &KnownSubmission, case: &str) -> bool {
    let covers = |glob: &String| glob_covers(glob, case);
    known.foreign_language.is_none()
        && known.timed_on.iter().any(|it| covers(&it.glob) && !it.except.iter().any(covers))
}

fn demands(rules: &Yaml, submission: &str, warnings: &mut Vec<String>) -> Result<Vec<Demand>> {
    let mut demands = Vec::new();
    for Scope { cases, rule, .. } in scopes(rules, submission)? {
        if let Some(message) = rule.get("message") {
            warnings.push(message.error("`message` is not checked").to_string());
        }
        demands.push(Demand {
            cases,
            permitted: verdicts(rule, "permitted")?,
            required: verdicts(rule, "required")?.unwrap_or_default(),
            score: rule.get("score").map(score).transpose()?,
        });
    }
    Ok(demands)
}

fn score(value: &Yaml) -> Result<ScoreDemand> {
    let ends: Vec<_> = value.words()?.iter().map(|word| word.parse::<f64>().ok()).collect();
    match *ends.as_slice() {
        [Some(only)] => Ok(ScoreDemand::Between(only, only)),
        [Some(least), Some(most)] if least <= most => Ok(ScoreDemand::Between(least, most)),
        _ => Err(value.error("`score` is a number, or a list of the least and the most")),
    }
}

fn verdicts(rule: &Yaml, key: &str) -> Result<Option<Vec<Verdict>>> {
    let Some(list) = rule.get(key) else { return Ok(None) };
    let words = list.words()?;
    match words.iter().find(|word| codes(word).is_empty()) {
        Some(word) => Err(list.error(format!("`{word}` is not one of {ANY}"))),
        None => Ok(Some(codes(&words.join(" ")))),
    }
}

/// The format has no verdicts for memory and output; judges report them as these.
fn codes(list: &str) -> Vec<Verdict> {
    let meaning = |code| match code {
        "AC" => &[Verdict::Passed][..],
        "WA" => &[Verdict::WrongAnswer, Verdict::OutputLimit],
        "TLE" => &[Verdict::TimeLimit],
        "RTE" => &[Verdict::Crashed, Verdict::MemoryLimit, Verdict::OutputLimit],
        _ => &[],
    };
    list.split(' ').flat_map(meaning).copied().collect()
}

/// Whether the glob matches the path or a folder above it. `*` stops at `/`; `{a,b}` is either.
pub fn glob_covers(glob: &str, path: &str) -> bool {
    let mut pending = vec![glob.trim_end_matches('/').to_owned()];
    for _ in 0..MOST_ALTERNATIVES {
        let Some(glob) = pending.pop() else { break };
        let braces =
            glob.split_once('}').and_then(|(head, after)| Some((head.rsplit_once('{')?, after)));
        if let Some(((before, choices), after)) = braces {
            pending.extend(choices.split(',').map(|choice| format!("{before}{choice}{after}")));
            continue;
        }
        let mut parts = path.split('/');
        if glob
            .split('/')
            .all(|own| parts.next().is_some_and(|part| WildMatch::new(own).matches(part)))
        {
            return true;
        }
    }
    false
}
