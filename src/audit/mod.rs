//! Tests the tests: the inputs, the reference, and the solutions whose verdicts are known.

mod known;
mod staff;

pub use known::{Solution, Standing};

use crate::assignment::Suite;
use crate::grade::Grader;
use crate::model::Result;
use serde::Serialize;
use std::sync::Arc;

const FORMAT: u32 = 1;

/// In the shape of `audit --json`. Fields are only ever added.
#[derive(Debug, Serialize)]
pub struct Audit {
    pub format: u32,
    pub assignment: String,
    pub passed: bool,
    pub cases: usize,
    pub time_limit_ms: u128,
    pub checks: Vec<Check>,
    pub solutions: Vec<Solution>,
}

/// One question that is put to every case.
#[derive(Debug, Serialize)]
pub struct Check {
    /// `inputs`, `outputs`, `deterministic` or `limits`.
    pub name: &'static str,
    /// False where the assignment has no program to check it with.
    pub done: bool,
    pub summary: String,
    pub findings: Vec<Finding>,
}

#[derive(Debug, Serialize)]
pub struct Finding {
    pub case: Arc<str>,
    pub text: String,
}

pub fn audit(grader: &mut Grader, suite: &Suite) -> Result<Audit> {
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
        time_limit_ms: grader.limits.cpu.as_millis(),
        checks,
        solutions,
    })
}
