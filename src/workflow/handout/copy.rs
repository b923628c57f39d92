//! Begins a copy of an assignment, and proves that the finished one judges alike.

use super::{bundle::Bundle, original::Original, programs::add_programs, settings::settings};
use crate::assignment::{
    Assignment, Case, CaseRules, CheckerChoice, Judge, Overrides, SETTINGS_FILE, Suite,
};
use crate::grade::Grader;
use crate::model::{Error, Result};
use std::{collections::HashMap, mem::discriminant};
use toml::Table;

/// The settings and programs of a copy.
pub fn begin(original: &Original) -> Result<(Bundle, Table)> {
    if original.is_package()
        && (original.flags.cases.is_some() || original.stated()?.contains_key("cases"))
    {
        let cause = "an ICPC package cannot be exported with other cases; put them under data/";
        return Err(Error::in_file(&original.grader.assignment.root, cause));
    }
    let (mut bundle, mut settings) = (Bundle::default(), settings(original)?);
    add_programs(original, &mut bundle, &mut settings)?;
    Ok((bundle, settings))
}

/// Adds the settings, then opens the copy as its users will. Returns its cases and points.
pub fn finish(
    original: &Original,
    bundle: &mut Bundle,
    settings: &Table,
    wanted: &Suite,
) -> Result<Suite> {
    bundle.write(SETTINGS_FILE, settings.to_string());
    let folder = original.sandbox.private_dir()?;
    bundle.write_into(&folder)?;
    let opened = || {
        let flags = Overrides { assignment: Some(folder.clone()), ..Overrides::default() };
        let copy = Assignment::open(&flags)?;
        // This builds the checker.
        Grader::new(original.sandbox, &copy, &|_| {}, None)?;
        Ok((copy.suite()?, copy))
    };
    let (suite, copy) = opened().map_err(|error| match error {
        Error::Invalid(cause) => original.unfaithful(&format!("it does not open: {cause}")),
        other => other,
    })?;
    let kind = |judge: &Judge| (discriminant(judge), judge.checkers().len());
    if kind(&copy.judge) != kind(&original.grader.assignment.judge) {
        return Err(original.unfaithful("it has another kind of judge"));
    }
    if suite.cases.len() != wanted.cases.len() {
        return Err(original.unfaithful("it has another number of cases"));
    }
    // The copy's tables are sorted by name, and so its rules may come in another order.
    let by_name: HashMap<_, _> = suite.cases.iter().map(|it| (&it.name, it)).collect();
    for (case, in_place) in wanted.cases.iter().zip(&suite.cases) {
        let copied = by_name.get(&case.name).filter(|_| case.demand.is_some()).unwrap_or(&in_place);
        if !is_alike(case, copied, original.grader.assignment.is_compared(case))? {
            return Err(original.unfaithful(&format!("its case {} differs", case.name)));
        }
    }
    Ok(suite)
}

fn is_alike(case: &Case, copied: &Case, compares: bool) -> Result<bool> {
    let is_judged_alike = match compares {
        true => case.comparison == copied.comparison,
        false => case.checker_args == copied.checker_args,
    };
    // A copy may leave out some checkers, and so number the others anew.
    let running = |it: &Case| {
        let rules = CaseRules { checker: CheckerChoice::Usual, ..it.rules.clone() };
        let script = it.script.as_ref().map(|script| script.whole.clone());
        (rules, discriminant(&it.rules.checker), script, it.session.is_some())
    };
    let has_own_output = case.has_expected && !case.may_hold_prompts();
    Ok(is_judged_alike
        && running(case) == running(copied)
        && (&case.name, case.secret, &case.args) == (&copied.name, copied.secret, &copied.args)
        && (case.exit_code, case.files.len()) == (copied.exit_code, copied.files.len())
        && case.read_input()? == copied.read_input()?
        && (!has_own_output || case.read_expected()? == copied.read_expected()?))
}
