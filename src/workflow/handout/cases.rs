//! The cases of a copy, each with a stored expected output, so that it needs no reference.

use super::{bundle::Bundle, original::Original};
use crate::assignment::{Case, Judge, Suite, TestFile, TestList};
use crate::language::Piece;
use crate::model::{CompareMode, Error, Result};
use serde_json::json;
use std::path::{Path, PathBuf};

/// Under `cases/`, with the file names that they have, since groups follow from those.
pub fn add_cases(original: &Original, bundle: &mut Bundle, suite: &Suite) -> Result<()> {
    let (assignment, folder) = (original.grader.assignment, Path::new("cases"));
    let place = |path: &Path| Some(folder.join(path.strip_prefix(&assignment.cases_dir).ok()?));
    for task in original.grader.preparation.tasks(&suite.runs())? {
        let case = task.case;
        if case.test.is_some() {
            continue;
        }
        let beside = |extension: &str| folder.join(format!("{}.{extension}", case.name));
        let expected = place(&case.expected).unwrap_or_else(|| beside("out"));
        match place(&case.input) {
            _ if case.session.is_some() => {}
            Some(name) => bundle.copy(name, &case.input)?,
            None if case.script.is_some() || case.piece.is_some() => {}
            None => bundle.write(beside("in"), ""),
        }
        let is_judged = case.judges_stdout() || !assignment.is_compared(case);
        if case.has_expected && !case.may_hold_prompts()
            || case.session.is_some() && task.expected()?.is_empty()
        {
            bundle.copy(expected, &case.expected)?;
        } else if assignment.judge.takes_answers_from_reference() && is_judged {
            bundle.write(expected, task.expected()?);
        }
        if let Some(stderr) = &task.stderr {
            bundle.write(beside("err"), &stderr[..]);
        }
        for (name, source) in &task.files {
            bundle.copy(beside("outfiles").join(name), source)?;
        }
        for source in case.script.iter().flat_map(|script| &script.sources) {
            bundle
                .copy(beside(&source.extension().unwrap_or_default().to_string_lossy()), source)?;
        }
        if let Some(call) = original.grader.staff.functions.piece_of(case) {
            bundle.write(beside("call"), with_needs(original, case, call));
        }
        if !case.args.is_empty() {
            let line = shlex::try_join(case.args.iter().map(String::as_str));
            let line = line.map_err(|cause| Error::in_file(&case.input, cause))?;
            bundle.write(beside("args"), line + "\n");
        }
        if case.has_own_exit_code {
            let code = case.exit_code.map_or("any".into(), |code| code.to_string());
            let has_rc = case.script.as_ref().is_some_and(|script| script.has_rc);
            bundle.write(beside(if has_rc { "rc" } else { "exit" }), code + "\n");
        }
        if let Some(advice) = &case.advice {
            bundle.write(beside("hint"), format!("{advice}\n"));
        }
        add_working_files(bundle, &beside("files"), case)?;
    }
    add_tests(original, bundle, suite);
    Ok(())
}

/// The call, with the names that the reference defines for it.
fn with_needs(original: &Original, case: &Case, Piece { text, mut needs, .. }: Piece) -> String {
    needs.retain(|it| case.call().is_none_or(|stated| !stated.needs.contains(it)));
    let reference = original.grader.staff.functions.library(&case.rules.program).ok();
    let language = reference.as_ref().and_then(|it| it.source()).map(|it| it.setup.language);
    match language
        .filter(|_| !needs.is_empty())
        .and_then(|it| it.facts().habits.comment_marks().first())
    {
        Some(mark) => format!("{}\n{mark} needs: {}\n", text.trim_end(), needs.join(", ")),
        None => text,
    }
}

/// The test files of the suite's groups, each with its helpers and its list of tests.
fn add_tests(original: &Original, bundle: &mut Bundle, suite: &Suite) {
    let assignment = original.grader.assignment;
    let lists = assignment.test_lists.get().into_iter().flatten();
    for (TestFile { group, piece }, list) in assignment.test_files.iter().zip(lists) {
        if suite.cases.iter().any(|case| {
            case.test.is_some()
                && case.name.starts_with(&format!("{group}/"))
                && case.secret == piece.is_secret
        }) {
            piece.files.by_name.iter().for_each(|(name, file)| bundle.write(name, &*file.bytes));
            bundle.write(TestList::file_for(&piece.name), list.clone().written());
        }
    }
}

/// A pass-fail package of these cases alone. Each carries the settings that it inherited.
pub fn add_as_package(original: &Original, bundle: &mut Bundle, suite: &Suite) -> Result<()> {
    let validation = match original.grader.assignment.judge {
        Judge::Compare => "default",
        Judge::Checkers(_) => "custom",
        Judge::Interactor(_) => "custom interactive",
    };
    let mut problem = format!("validation: {validation}\n");
    if original.judges().iter().any(|judge| judge.sees_submission) {
        // A draft shows the submitted files too. With this file it takes a score as an accept.
        problem += "problem_format_version: 2023-07-draft\n";
        bundle.write("data/secret/testdata.yaml", "");
    }
    bundle.write("problem.yaml", problem);
    for case in &suite.cases {
        let beside = |extension| PathBuf::from(format!("data/{}.{extension}", case.name));
        bundle.copy(beside("in"), &case.input)?;
        if case.has_expected {
            bundle.copy(beside("ans"), &case.expected)?;
        }
        let flags = match &case.checker_name {
            _ if original.judges().is_empty() => json!(default_validator_flags(case)),
            Some(name) if original.judges().len() > 1 => {
                json!({ "name": name, "flags": case.checker_args })
            }
            _ => json!(case.checker_args),
        };
        // JSON is YAML.
        let settings =
            json!({ "output_validator_args": flags, "args": case.args, "full_feedback": true });
        bundle.write(beside("yaml"), format!("{settings:#}\n"));
        if let Some(advice) = &case.advice {
            bundle.write(beside("hint"), format!("{advice}\n"));
        }
        add_working_files(bundle, &beside("files"), case)?;
    }
    Ok(())
}

pub fn add_working_files(bundle: &mut Bundle, folder: &Path, case: &Case) -> Result<()> {
    case.files.iter().try_for_each(|(source, name)| bundle.copy(folder.join(name), source))
}

fn default_validator_flags(case: &Case) -> Vec<String> {
    let rule = case.comparison;
    let minds_spaces = rule.mode == CompareMode::Icpc { space_change_sensitive: true };
    let switches =
        [("case_sensitive", !rule.ignore_case), ("space_change_sensitive", minds_spaces)];
    let mut flags: Vec<String> =
        switches.iter().filter(|(_, is_on)| *is_on).map(|(flag, _)| (*flag).into()).collect();
    if let Some(bounds) = rule.tolerance {
        for (kind, bound) in [("absolute", bounds.absolute), ("relative", bounds.relative)] {
            let words =
                bound.map(|bound| [format!("float_{kind}_tolerance"), format!("{bound:e}")]);
            flags.extend(words.into_iter().flatten());
        }
    }
    flags
}
