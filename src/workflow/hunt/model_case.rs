//! The rules by which a generated input is run and judged: those that the stored cases have.

use crate::assignment::{Assignment, Case, Origin, Suite};
use crate::model::{CompareMode, Error, Result};
use std::sync::Arc;

/// It is like the last case of `suite`, where there is one.
pub fn model_case(assignment: &Assignment, suite: Option<&Suite>) -> Result<Case> {
    let refuse = |cause: &str| Err(Error::in_file(&assignment.root, cause));
    let all = suite.map_or(&[][..], |suite| &suite.cases);
    let cases: Vec<_> =
        all.iter().filter(|case| case.script.is_none() && case.piece.is_none()).collect();
    let mut case = Case { name: "generated".into(), has_expected: true, ..assignment.blank_case() };
    if suite.is_some_and(|it| it.parts().len() > 1) {
        let globs = assignment.parts.join(", ");
        return refuse(&format!(
            "has several programs, and a generator makes input for one; choose it with --program, from: {globs}"
        ));
    } else if cases.is_empty() && !all.is_empty() {
        return refuse(
            "has only scripts, calls or unit tests, and a generator makes none of those; add a case with X.in",
        );
    }
    let Some(last) = cases.last() else { return Ok(case) };
    (case.verbatim, case.validator_args) = (last.verbatim, last.validator_args.clone());
    if last.checker_name.is_some() {
        (case.checker_name, case.checker_args) =
            (last.checker_name.clone(), last.checker_args.clone());
    }
    if matches!(assignment.origin, Origin::Icpc(_)) {
        return Ok(case);
    }
    let judging = |it: &Case| (it.comparison, it.rules.checker, it.rules.any_prompts);
    let Some(model) = cases
        .iter()
        .rfind(|it| judging(it) == judging(&case))
        .or_else(|| Some(last).filter(|_| cases.iter().all(|it| judging(it) == judging(last))))
    else {
        return refuse(
            "judges its groups in different ways, so there is no one rule for a new input; take some with --cases DIR",
        );
    };
    (case.comparison, case.rules) = (model.comparison, model.rules.clone());
    if !model.has_own_exit_code {
        case.exit_code = model.exit_code;
    }
    case.rules.check_files = model.judges_files();
    case.session = model.session.as_ref().map(|_| Arc::default());
    Ok(case)
}

/// A counterexample is an input and the reference's whole output, and nothing else.
pub fn require_huntable(assignment: &Assignment, case: &Case) -> Result<()> {
    let mode = case.comparison.mode;
    let cause = if case.judges_files() || case.judges_stderr() {
        "judges files or standard error, and `hunt` compares only standard output".into()
    } else if assignment.is_compared(case)
        && !mode.expects_whole_text()
        && mode != CompareMode::Numbers
    {
        format!(
            "has `compare = \"{}\"`, so the reference's output is not what a new case would expect",
            mode.name()
        )
    } else {
        return Ok(());
    };
    let advice = "add cases with `casemark generate`, and then use `check`";
    Err(Error::in_file(&assignment.root, format!("{cause}; {advice}")))
}
