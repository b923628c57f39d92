//! Writes what the reference does beside each case, or checks that it is there.

use super::setup::Setup;
use crate::assignment::{Case, Overrides};
use crate::compare;
use crate::grade::{Grader, Solved};
use crate::model::{CompareMode, Comparison, Error, Expectation, Expectations, ItemKind, Result};
use crate::store::replace_file;
use std::{
    borrow::Cow,
    fs,
    path::{Path, PathBuf},
};

/// One file of a case's expectations.
struct Stored<'a> {
    path: PathBuf,
    state: Expectation,
    /// `None` for a file that the reference does not leave.
    content: Option<Cow<'a, [u8]>>,
}

/// What came of one case.
struct Refreshed {
    state: Expectation,
    unjudged_files: Vec<String>,
    has_unjudged_errors: bool,
}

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
    setup.assignment.reference_source()?;
    // Only a case has a stored expectation.
    let suite = setup.suite()?.select(patterns)?;
    let suite = suite.only_where(|it| it.kind() == ItemKind::Case);
    grader.staff.functions.prepare(&Vec::from_iter(&suite.cases), Some(grader.stages));
    let mut started = suite.cases.iter().filter(|it| it.piece.is_none());
    started.try_for_each(|case| grader.staff.reference(case).map(drop))?;
    // The validator states what the assignment's cases promise; other inputs need not keep to that.
    let validates = own_cases || flags.validator.is_some();
    let all =
        grader.stages.run("Solving", &suite.cases, |it| refresh(&grader, it, validates, writes));
    let (cases, unjudged_files, unjudged_errors) = Default::default();
    let mut found = Expectations { cases, were_written: writes, unjudged_files, unjudged_errors };
    for (Case { name, .. }, refreshed) in suite.cases.iter().zip(all) {
        if let Ok(Refreshed { unjudged_files, has_unjudged_errors, .. }) = &refreshed {
            found.unjudged_files.extend(unjudged_files.iter().map(|it| format!("{it} in {name}")));
            found.unjudged_errors.extend(has_unjudged_errors.then(|| name.clone()));
        }
        found.cases.push((name.clone(), refreshed.map(|it| it.state)));
    }
    if writes && let Ok(written) = setup.assignment.suite().and_then(|it| it.select(patterns)) {
        // Only for its warnings about what was written. An error has been told with its case.
        grader.preparation.tasks(&written.runs()).ok();
    }
    Ok(Some(found))
}

fn refresh(grader: &Grader, case: &Case, validates: bool, writes: bool) -> Result<Refreshed> {
    let input = case.read_input()?;
    let refused = |cause: String| {
        Error::Invalid(format!("{} ({}): {cause}", case.name, case.main_file().display()))
    };
    grader.preparation.check_runnable(case)?;
    if validates
        && case.piece.is_none()
        && let Some(objection) = grader.staff.validate(&input, case)?
    {
        return Err(refused(format!("the validator rejects it: {objection}")));
    }
    let solved = grader.staff.solve(&input, case, true)?;
    let solved = solved.map_err(|refusal| refused(format!("the reference {refusal}")))?;
    let beside = |ending: &str| grader.assignment.cases_dir.join(format!("{}.{ending}", case.name));
    let is_compared = grader.assignment.is_compared(case);
    let mut stored = Vec::new();
    if case.judges_stdout() || !is_compared {
        stored.push(output(case, &input, &solved, is_compared)?);
    }
    if case.judges_stderr() {
        let path = case.expected_stderr.clone().unwrap_or_else(|| beside("err"));
        let state = state_of(&path, case.comparison.for_stderr(), &solved.run.stderr)?;
        stored.push(Stored { path, state, content: Some(solved.stderr(case)) });
    }
    if case.judges_files() {
        stored.extend(files(
            case,
            &solved,
            &case.outfiles.clone().unwrap_or_else(|| beside("outfiles")),
        )?);
    }
    stored.retain(|it| it.state != Expectation::Current);
    let is_pattern =
        |it: &&Stored| it.state == Expectation::Stale && case.comparison.mode == CompareMode::Regex;
    if let Some(pattern) = stored.iter().find(is_pattern).filter(|_| writes) {
        let cause =
            "the reference does not match this pattern; mend it, or remove it to get a new one";
        return Err(Error::in_file(&pattern.path, cause));
    }
    stored.iter().filter(|_| writes).try_for_each(write)?;
    let written = solved.run.files.iter().filter(|_| !case.judges_files());
    Ok(Refreshed {
        state: stored.iter().map(|it| it.state).max().unwrap_or(Expectation::Current),
        unjudged_files: written.map(|file| file.name.clone()).collect(),
        has_unjudged_errors: !case.judges_stderr() && !solved.run.stderr.trim_ascii().is_empty(),
    })
}

/// What a stored text must pass to stand. An author's own list of lines or pattern stands while
/// the reference passes it. In a whole text, what an editor or git does to line ends is no change.
fn measure(comparison: Comparison) -> Comparison {
    match comparison.mode {
        CompareMode::Exact => Comparison::by(CompareMode::Exact),
        mode if mode.expects_whole_text() => Comparison::by(CompareMode::Lines),
        _ => comparison,
    }
}

fn output<'a>(
    case: &Case,
    input: &[u8],
    solved: &'a Solved,
    is_compared: bool,
) -> Result<Stored<'a>> {
    let is_loose = is_compared && !case.comparison.mode.expects_whole_text();
    let whole = Some(case.comparison).filter(|it| it.mode.expects_whole_text()).unwrap_or_default();
    let is_stored =
        case.has_expected || case.session.is_some() && case.read_expected()? == solved.output;
    let state = if !is_stored {
        Expectation::Absent
    } else if is_loose && solved.passes(case, input)?
        || compare::matches(&measure(whole), &case.read_expected()?, &solved.output)
    {
        Expectation::Current
    } else {
        Expectation::Stale
    };
    Ok(Stored { path: case.expected.clone(), state, content: Some((&solved.output).into()) })
}

fn files<'a>(case: &Case, solved: &'a Solved, folder: &Path) -> Result<Vec<Stored<'a>>> {
    let mut stored = Vec::new();
    let source = |name: &str| case.expected_files.iter().find(|it| it.1 == Path::new(name));
    for (file, content) in solved.files(case) {
        let path = source(&file.name).map_or_else(|| folder.join(&file.name), |it| it.0.clone());
        let state = state_of(&path, case.comparison.for_files(), &file.content)?;
        stored.push(Stored { path, state, content: Some(content) });
    }
    let unleft =
        case.expected_files.iter().filter(|(path, _)| stored.iter().all(|it| it.path != *path));
    let unleft: Vec<_> = unleft
        .map(|(path, _)| Stored { path: path.clone(), state: Expectation::Stale, content: None })
        .collect();
    // These go first, since one may be in the way of a new folder.
    Ok(unleft.into_iter().chain(stored).collect())
}

fn state_of(path: &Path, comparison: Comparison, actual: &[u8]) -> Result<Expectation> {
    if !path.is_file() {
        return Ok(Expectation::Absent);
    }
    let stored = fs::read(path).map_err(|cause| Error::unreadable(path, cause))?;
    Ok(match compare::file_difference(&measure(comparison), &stored, actual) {
        None => Expectation::Current,
        Some(_) => Expectation::Stale,
    })
}

fn write(Stored { path, content, .. }: &Stored) -> Result<()> {
    let unwritable = |cause| Error::unwritable(path, cause);
    let Some(content) = content else { return fs::remove_file(path).map_err(unwritable) };
    path.parent().map_or(Ok(()), fs::create_dir_all).map_err(unwritable)?;
    replace_file(path, |out| out.write_all(content))
}
