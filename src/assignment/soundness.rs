//! Whether the cases can be judged by their rules. What is wrong here stops a grading before it starts.

use super::case::Case;
use crate::compare::{self, pattern_flaw};
use crate::model::{CompareMode, Error, MIB, Result, some_of};
use std::path::Path;

/// A run keeps no more than this of its standard error.
pub const MAX_STDERR_BYTES: u64 = 60 << 10;
/// Of all that one case expects in files.
pub const MAX_EXPECTED_FILES_BYTES: u64 = 64 * MIB;

/// Returns the warnings. `is_compared` says whether no program judges a case.
pub fn check(
    cases: &[Case],
    has_reference: bool,
    is_compared: impl Fn(&Case) -> bool,
) -> Result<Vec<String>> {
    for case in cases {
        check_sizes(case)?;
        if case.comparison.mode == CompareMode::Regex {
            check_patterns(case, is_compared(case))?;
        }
    }
    let named = |is_meant: &dyn Fn(&Case) -> bool| {
        let names: Vec<_> = cases.iter().filter(|it| is_meant(it)).map(|it| &*it.name).collect();
        (!names.is_empty()).then(|| some_of(&names))
    };
    let lacks_output = |it: &Case| !it.has_expected && it.judges_stdout() && is_compared(it);
    // Under `check_files`, some cases may rightly write nothing.
    let none_has_files = cases.iter().all(|it| it.expected_files.is_empty());
    let is_meant_to_write =
        |it: &Case| it.outfiles.is_some() || it.rules.check_files && none_has_files;
    let has_parts = cases.iter().any(|it| it.rules.program.is_some());
    let warnings = [
        named(&|it| has_parts && it.rules.program.is_none() && it.piece.is_none()).map(|names| {
            format!("no `program` is set for {names}, so any program of the upload may be run there; give them a group that has one")
        }),
        named(&|it| it.expected_stderr.is_some() && !it.judges_stderr()).map(|names| {
            format!("X.err is not judged for {names}; set `check_stderr = true`, or remove it")
        }),
        named(&|it| !has_reference && it.expected_files.is_empty() && is_meant_to_write(it)).map(|names| {
            format!("no file is judged for {names}: X.outfiles/ holds none, and there is no reference")
        }),
    ];
    match named(&lacks_output).filter(|_| !has_reference) {
        Some(names) => Err(Error::Invalid(format!(
            "no expected output for {names}; add it, name a reference, or set `compare = \"none\"`"
        ))),
        None => Ok(warnings.into_iter().flatten().collect()),
    }
}

/// An interactor does the typing, and is the only judge.
pub fn check_interactive(cases: &[Case]) -> Result<()> {
    let cause = |case: &Case| {
        if case.piece.is_some() {
            Some("call functions; give it an X.in")
        } else if case.session.is_some() {
            Some("be a session; give it an X.in")
        } else if case.judges_files() {
            Some("have its files judged; remove `check_files` and X.outfiles/")
        } else {
            (case.rules.check_stderr == Some(true)).then_some("have `check_stderr`; remove that")
        }
    };
    match cases.iter().find_map(|case| Some((&case.name, cause(case)?))) {
        Some((name, cause)) => Err(Error::Invalid(format!(
            "an interactor judges the case {name}, so it cannot {cause}"
        ))),
        None => Ok(()),
    }
}

fn check_sizes(case: &Case) -> Result<()> {
    let size = |path: &Path| path.metadata().map_or(0, |it| it.len());
    let stderr = case.expected_stderr.as_ref().filter(|_| case.judges_stderr());
    if let Some(path) = stderr.filter(|it| size(it) > MAX_STDERR_BYTES) {
        let cause = format!("is larger than the limit of {} KiB", MAX_STDERR_BYTES >> 10);
        return Err(Error::in_file(path, cause));
    }
    let total: u64 = case.expected_files.iter().map(|(source, _)| size(source)).sum();
    if total > MAX_EXPECTED_FILES_BYTES {
        let cause = format!("holds more than the limit of {} MiB", MAX_EXPECTED_FILES_BYTES / MIB);
        return Err(Error::in_file(case.outfiles.as_ref().unwrap_or(&case.input), cause));
    }
    Ok(())
}

fn check_patterns(case: &Case, is_compared: bool) -> Result<()> {
    let check = |path: &Path, first_line: usize, pattern: &[u8]| match pattern_flaw(pattern) {
        Some((line, cause)) => Err(Error::at_line(path, first_line + line - 1, cause)),
        None => Ok(()),
    };
    if let Some(session) = case.session.as_ref().filter(|_| is_compared) {
        let mut line = 1;
        for (index, piece) in session.pieces().enumerate() {
            let is_prompted = case.rules.any_prompts && index < session.steps.len();
            let prompt =
                piece.iter().rev().take_while(|&&byte| is_prompted && byte != b'\n').count();
            check(&case.expected, line, &piece[..piece.len() - prompt])?;
            line += 1 + memchr::memchr_iter(b'\n', piece).count();
        }
    } else if case.has_expected && is_compared {
        check(&case.expected, 1, &case.read_expected()?)?;
    }
    let stderr = case.expected_stderr.iter().filter(|_| case.judges_stderr());
    for path in stderr.chain(case.expected_files.iter().map(|(source, _)| source)) {
        let text = case.read(path)?;
        if compare::is_text(&text) {
            check(path, 1, &text)?;
        }
    }
    Ok(())
}
