//! Tests the tests: the inputs, the reference, and the solutions whose verdicts are known.

mod known;
mod staff;

use crate::assignment::Suite;
use crate::grade::Grader;
use crate::model::{
    Result,
    audit::{Audit, Solution, Standing},
};

const FORMAT: u32 = 1;

pub fn audit(grader: &Grader, suite: &Suite) -> Result<Audit> {
    let mut checks = vec![staff::inputs(grader, suite)?];
    let (reference, all_answered) = staff::reference(grader, suite)?;
    checks.extend(reference);
    let solutions = if all_answered {
        grader.derive_time_limit(suite)?;
        known::solutions(grader, suite)?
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
    })
}
