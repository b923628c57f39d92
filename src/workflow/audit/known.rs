//! Grades the known solutions, and holds each to the verdict that it is filed under.

use crate::assignment::{Demand, Filed, KnownSubmission, Origin, ScoreDemand, Suite, glob_covers};
use crate::files::{File, base_name};
use crate::grade::{Grader, Options, Submission, Work};
use crate::language::Languages;
use crate::model::{
    Diagnostic, ItemResult, MIB, PartResult, Result, Status, SubmissionResult, Verdict,
    audit::{Catch, Solution, Standing},
};
use crate::project::Source;
use std::path::Path;

pub fn solutions(grader: &Grader, suite: &Suite) -> Result<Vec<Solution>> {
    let known = &grader.assignment.known;
    if known.is_empty() {
        return Ok(Vec::new());
    }
    // A package may hold solutions in any language; casemark.toml lists only what should run.
    let any_language = matches!(grader.assignment.origin, Origin::Icpc(_));
    let submissions: Vec<_> =
        known.iter().map(|known| submission(grader, known, any_language)).collect();
    let options = Options { verdicts_only: true, ..Options::default() };
    let results = grader.grade(suite, &submissions, &options)?.require_complete()?;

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

fn submission(grader: &Grader, known: &KnownSubmission, any_language: bool) -> Submission {
    let work = match (&known.source, &known.filed_as) {
        (Source::Path(path), _) if !path.exists() => Work::Missing,
        _ if let Some(language) = &known.foreign_language => {
            Work::nothing_to_run(format!("it is written in {language}"))
        }
        (_, Filed::Unknown { label }) => Work::nothing_to_run(format!("`{label}` is no verdict")),
        (Source::Path(path), _)
            if any_language
                && let Some(tool) =
                    absent_interpreter(path, &grader.builder.resolver.languages) =>
        {
            Work::nothing_to_run(format!("it is written for {tool}"))
        }
        (source, _) => return grader.resolve(&known.name, source),
    };
    Submission::whole(&known.name, work)
}

/// What a script's first line asks for, if that is another dialect of one of our languages, or a
/// tool that is not installed.
fn absent_interpreter(script: &Path, languages: &Languages) -> Option<String> {
    let file = File::read(script, 16 * MIB).ok()??;
    let tool = base_name(file.shebang()?.first()?).to_owned();
    let ours = languages.of_file(&script.to_string_lossy()).filter(|it| it.is_built_in());
    let is_absent = match ours {
        Some(setup) => setup.language.other_dialect(&file.as_text()).is_some(),
        None => {
            !std::env::split_paths(&std::env::var_os("PATH")?).any(|it| it.join(&tool).is_file())
        }
    };
    is_absent.then_some(tool)
}

fn standing(
    known: &KnownSubmission,
    result: &SubmissionResult,
    suite: &Suite,
    any_language: bool,
) -> (Standing, Option<String>) {
    // One part that does not build is a solution that does not build.
    let parts = result.programs();
    let part = parts.iter().find(|it| it.status != Status::Graded).unwrap_or(&parts[0]);
    let fault = match (part.status, &known.filed_as) {
        (Status::GraderFault, _) => return (Standing::GraderFault, result.reason.clone()),
        (Status::NoProgram, _) if any_language => {
            return (Standing::NotChecked, result.reason.clone());
        }
        (Status::Missing, _) => Some("there is no such file".into()),
        (Status::BuildFailed, Filed::BuildFailed) => None,
        (Status::BuildFailed | Status::NoProgram, _) => Some(build_fault(part)),
        (Status::Graded, Filed::Verdicts { permitted, required, .. }) => {
            let (permitted, required) = (Some(permitted.clone()), required.clone());
            let filed = Demand { permitted, required, ..Demand::default() };
            [&filed].into_iter().chain(&known.also).find_map(|demand| unmet(demand, result, suite))
        }
        (Status::Graded | Status::AwaitingMarks, _) => Some("it builds".into()),
    };
    (if fault.is_some() { Standing::NotAsFiled } else { Standing::AsFiled }, fault)
}

fn build_fault(result: &PartResult) -> String {
    let reason = result.reason.clone().unwrap_or_default();
    match result.build.as_ref().and_then(|build| build.first_error()) {
        Some(Diagnostic { location: Some(at), message, .. }) => {
            format!("{reason}: {at}: {message}")
        }
        Some(Diagnostic { message, .. }) => format!("{reason}: {message}"),
        None => reason,
    }
}

/// As it is spelled under `[submissions]`.
fn label(verdict: Verdict) -> String {
    serde_json::json!(verdict).as_str().unwrap_or_default().to_owned()
}

fn unmet(demand: &Demand, result: &SubmissionResult, suite: &Suite) -> Option<String> {
    let covers = |name: &str| demand.cases.as_ref().is_none_or(|glob| glob_covers(glob, name));
    let cases: Vec<&ItemResult> = result.cases.iter().filter(|case| covers(&case.name)).collect();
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
