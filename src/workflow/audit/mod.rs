//! Tests the tests: the inputs, the reference, and the solutions whose verdicts are known.

mod known;
mod mutants;
mod staff;
mod trials;

use crate::assignment::Suite;
use crate::grade::Grader;
use crate::model::{
    Result,
    audit::{Audit, Solution, Standing},
};
use crate::workflow::hunt::CaseWriter;

const FORMAT: u32 = 1;

/// `is_whole` is false for a selection of the cases.
pub fn audit(grader: &Grader, with_rules: &Suite, is_whole: bool) -> Result<Audit> {
    // A reference only supplies outputs, so the rules are for the known solutions.
    let suite = &with_rules.runs_needed();
    let mut checks = vec![staff::inputs(grader, suite)?];
    let (reference, all_answered) = staff::reference(grader, suite)?;
    checks.extend(reference);
    let solutions = if all_answered {
        grader.derive_time_limit(suite)?;
        checks.extend(trials::overlay(grader, suite)?);
        let mut nothing = trials::nothing(grader, suite, is_whole)?;
        nothing.summary.extend(trials::free_rule_points(with_rules));
        checks.push(nothing);
        known::solutions(grader, with_rules)?
    } else {
        Vec::new()
    };
    let is_sound = |it: &Solution| matches!(it.standing, Standing::AsFiled | Standing::NotChecked);
    Ok(Audit {
        format: FORMAT,
        assignment: grader.assignment.name.clone(),
        passed: checks.iter().all(|check| check.findings.is_empty())
            && solutions.iter().all(is_sound),
        cases: suite.cases.len(),
        time_limit_ms: grader.runner.limits().cpu.as_millis(),
        checks,
        solutions,
        mutants: None,
    })
}

/// A survivor fails the audit only if an input shows that it is wrong. `writer` saves those inputs.
pub fn add_mutants(
    audit: &mut Audit,
    grader: &Grader,
    suite: &Suite,
    writer: Option<CaseWriter>,
) -> Result<()> {
    let mutants = audit.mutants.insert(mutants::mutants(grader, &suite.runs())?);
    audit.passed &= mutants.proposed_cases.is_empty();
    let Some(mut writer) = writer else { return Ok(()) };
    writer.writes_sessions = mutants.makes_sessions;
    let paths = writer.put(mutants.proposed_cases.iter().map(|it| &it.example))?;
    for (case, path) in mutants.proposed_cases.iter_mut().zip(paths) {
        case.saved = Some(path.display().to_string());
    }
    Ok(())
}
