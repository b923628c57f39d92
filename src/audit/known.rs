//! Grades the known solutions, and holds each to the verdict that it is filed under.

use crate::assignment::{Demand, Filed, KnownSubmission, Origin, ScoreDemand, Suite, glob_covers};
use crate::grade::{Entry, Grader, Options, Work};
use crate::model::{CaseResult, Error, Points, Result, Status, SubmissionResult, Verdict};
use crate::program::Source;
use serde::Serialize;
use std::{path::Path, sync::Arc};

#[derive(Debug, Serialize)]
pub struct Solution {
    pub name: String,
    pub filed_as: String,
    pub standing: Standing,
    /// Why it is not as filed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    pub score: Option<Points>,
    /// The cases that it fails.
    pub caught_by: Vec<Catch>,
}

#[derive(Debug, Serialize)]
pub struct Catch {
    pub case: Arc<str>,
    pub verdict: Verdict,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Standing {
    AsFiled,
    NotAsFiled,
    /// Its language or its folder is unknown.
    NotChecked,
    GraderFault,
}

pub fn solutions(grader: &Grader, suite: &Suite) -> Result<Vec<Solution>> {
    let known = &grader.assignment.known;
    if known.is_empty() {
        return Ok(Vec::new());
    }
    // A package may hold solutions in any language; casemark.toml lists only what should run.
    let any_language = matches!(grader.assignment.origin, Origin::Icpc(_));
    let entries: Vec<_> = known.iter().map(|known| entry(known, any_language)).collect();
    let options = Options { verdicts_only: true, ..Options::default() };
    let results = grader.grade(suite, &entries, &options)?;
    if !results.complete {
        return Err(Error::Interrupted);
    }

    let solutions = known.iter().zip(results.submissions).map(|(known, result)| {
        let (standing, reason) = standing(known, &result, suite, any_language);
        let failed = result
            .cases
            .iter()
            .filter(|it| !matches!(it.verdict, Verdict::Passed | Verdict::Skipped));
        Solution {
            name: known.name.clone(),
            filed_as: match &known.filed_as {
                Filed::Verdicts { label, .. } | Filed::Unknown { label } => label.clone(),
                Filed::BuildFailed => "build_failed".into(),
            },
            standing,
            reason,
            caught_by: failed
                .map(|it| Catch { case: it.name.clone(), verdict: it.verdict })
                .collect(),
            score: result.score.filter(|_| standing != Standing::NotChecked),
        }
    });
    Ok(solutions.collect())
}

fn entry(known: &KnownSubmission, any_language: bool) -> Entry {
    let work = match (&known.source, &known.filed_as) {
        (Source::Path(path), _) if !path.exists() => Work::Missing,
        _ if let Some(language) = &known.foreign_language => {
            Work::NoProgram(format!("it is written in {language}"))
        }
        (_, Filed::Unknown { label }) => Work::NoProgram(format!("`{label}` is no verdict")),
        (Source::Path(path), _) if any_language && let Some(tool) = absent_interpreter(path) => {
            Work::NoProgram(format!("it is written for {tool}"))
        }
        (source, _) => Work::Program(source.clone()),
    };
    Entry { id: known.name.clone(), work }
}

/// What a script's first line asks for, if that is Python 2 or another language's missing tool.
fn absent_interpreter(script: &Path) -> Option<String> {
    let text = std::fs::read_to_string(script).ok()?;
    let words = text.lines().next()?.strip_prefix("#!")?.split_whitespace();
    let tool = words
        .filter_map(|word| word.rsplit('/').next())
        .find(|it| *it != "env" && !it.starts_with('-'))?;
    let folders = std::env::var_os("PATH")?;
    let installed = std::env::split_paths(&folders).any(|folder| folder.join(tool).is_file());
    let supported = script.extension().is_some_and(|kind| kind == "py" || kind == "js");
    (tool.starts_with("python2") || !(installed || supported)).then(|| tool.to_owned())
}

fn standing(
    known: &KnownSubmission,
    result: &SubmissionResult,
    suite: &Suite,
    any_language: bool,
) -> (Standing, Option<String>) {
    let fault = match (result.status, &known.filed_as) {
        (Status::GraderFault, _) => return (Standing::GraderFault, result.reason.clone()),
        (Status::NoProgram, _) if any_language => {
            return (Standing::NotChecked, result.reason.clone());
        }
        (Status::Missing, _) => Some("there is no such file".into()),
        (Status::BuildFailed, Filed::BuildFailed) => None,
        (Status::BuildFailed | Status::NoProgram, _) => Some(build_fault(result)),
        (Status::Graded, Filed::Verdicts { permitted, required, .. }) => {
            let (permitted, required) = (Some(permitted.clone()), required.clone());
            let filed = Demand { permitted, required, ..Demand::default() };
            [&filed].into_iter().chain(&known.also).find_map(|demand| unmet(demand, result, suite))
        }
        (Status::Graded, _) => Some("it builds".into()),
    };
    (if fault.is_some() { Standing::NotAsFiled } else { Standing::AsFiled }, fault)
}

fn build_fault(result: &SubmissionResult) -> String {
    let reason = result.reason.clone().unwrap_or_default();
    let messages = result.build.as_ref().and_then(|build| build.messages.as_ref());
    let messages = messages.map(|it| String::from_utf8_lossy(&it.text.0)).unwrap_or_default();
    match messages.lines().find(|line| line.to_lowercase().contains("error")) {
        Some(first) => format!("{reason}: {}", first.trim()),
        None => reason,
    }
}

/// As it is spelled under `[submissions]`.
fn label(verdict: Verdict) -> String {
    serde_json::json!(verdict).as_str().unwrap_or_default().to_owned()
}

fn unmet(demand: &Demand, result: &SubmissionResult, suite: &Suite) -> Option<String> {
    let covers = |name: &str| demand.cases.as_ref().is_none_or(|glob| glob_covers(glob, name));
    let cases: Vec<&CaseResult> = result.cases.iter().filter(|case| covers(&case.name)).collect();
    let scope = demand.cases.as_ref().map_or_else(String::new, |glob| format!(" of {glob}"));
    if let Some(permitted) = &demand.permitted
        && let Some(case) = cases.iter().find(|case| !permitted.contains(&case.verdict))
    {
        let why = case.failure.as_ref().map_or_else(|| label(case.verdict), |it| it.reason.clone());
        return Some(format!("on {}: {why}", case.name));
    }
    if let Some(&wanted) = demand.required.first()
        && !cases.iter().any(|case| demand.required.contains(&case.verdict))
    {
        return Some(match cases.iter().all(|case| case.verdict == Verdict::Passed) {
            true => format!("no case{scope} catches it"),
            false => format!("no case{scope} gives: {}", label(wanted)),
        });
    }
    let score = match demand.cases {
        None => result.score.clone()?,
        Some(_) => result.groups.iter().filter(|it| covers(&it.name)).map(|it| &it.score).sum(),
    };
    match demand.score? {
        ScoreDemand::Partial => (score.is_zero() || score >= suite.scoring.max_score())
            .then(|| format!("it scores {score}, which is not a part of the points")),
        // A stated score has only a few decimals.
        ScoreDemand::Between(least, most) => (!(least - 0.005..=most + 0.005)
            .contains(&score.to_f64()))
        .then(|| format!("its score{scope} is {score}, outside {least} to {most}")),
    }
}
