//! Writes the reference's output beside each input, or checks that it is there.

use super::setup::Setup;
use crate::assignment::{Case, Overrides};
use crate::compare;
use crate::grade::Grader;
use crate::model::{CompareMode, Comparison, Error, Expectation, Expectations, Result};
use crate::store::replace_file;

/// For the cases that `patterns` pick. `None` where an interactor judges alone, with no outputs.
pub fn refresh_all(
    setup: &Setup,
    flags: &Overrides,
    patterns: &[String],
    writes: bool,
) -> Result<Option<Expectations>> {
    let own_cases = flags.cases.is_none();
    if writes && own_cases && setup.assignment.origin.is_temporary() {
        return Err(Error::Invalid(format!(
            "{} is not a folder, so nothing written to it would last; use --check, or --cases DIR",
            setup.assignment.name
        )));
    } else if !setup.assignment.judge.takes_answers_from_reference() {
        return Ok(None);
    }
    let grader = setup.grader()?;
    grader.staff.reference()?;
    let suite = setup.suite()?.select(patterns)?;
    // The validator states what the assignment's cases promise; other inputs need not keep to that.
    let validates = own_cases || flags.validator.is_some();
    let refresh = |case: &Case| (case.name.clone(), refresh(&grader, case, validates, writes));
    Ok(Some(Expectations {
        cases: grader.stages.run("Solving", &suite.cases, refresh),
        were_written: writes,
    }))
}

/// What the case's expected output was found to be.
fn refresh(grader: &Grader, case: &Case, validates: bool, writes: bool) -> Result<Expectation> {
    let input = case.read_input()?;
    let refused = |cause: String| {
        Error::Invalid(format!("{} ({}): {cause}", case.name, case.input.display()))
    };
    if validates && let Some(objection) = grader.staff.validate(&input, case)? {
        return Err(refused(format!("the validator rejects it: {objection}")));
    }
    let answer = grader.staff.solve(&input, Some(case))?;
    let output = answer.map_err(|refusal| refused(format!("the reference {refusal}")))?.stdout;
    // What an editor or git does to line ends is no change.
    let is_exact = case.comparison.mode == CompareMode::Exact;
    let mode = if is_exact { CompareMode::Exact } else { CompareMode::Lines };
    let state = if !case.has_expected {
        Expectation::Absent
    } else if compare::matches(
        &Comparison { mode, ..Comparison::default() },
        &case.read_expected()?,
        &output,
    ) {
        Expectation::Current
    } else {
        Expectation::Stale
    };
    if writes && state != Expectation::Current {
        replace_file(&case.expected, |out| out.write_all(&output))?;
    }
    Ok(state)
}
