//! What is particular to the run of an `X.call`: that it returned, and why it failed.

use super::{judged::Judged, task::Task};
use crate::assignment::Case;
use crate::build::Program;
use crate::compare::differ_only_in_order;
use crate::diagnose::{Functions, prints_besides, prints_result};
use crate::language::is_generated;
use crate::model::{CompareMode, Ending, HintKind, MIB, Result, Run, Verdict};
use memchr::memmem;

/// Notes whether the call returned, and takes the harness's traces out of standard error.
pub fn settle(case: &Case, mut run: Run) -> Run {
    let Some(call) = case.call() else { return run };
    let returned = format!("\n{}\n", call.id());
    let at = memmem::rfind(&run.stderr, returned.as_bytes());
    // With X.exit, ending the program is what the function is to do.
    run.left_early =
        at.is_none() && matches!(run.ending, Ending::Exited(_)) && !case.has_own_exit_code;
    if let Some(at) = at {
        run.stderr.drain(at..at + returned.len());
    }
    run.stderr = without_harness(&run.stderr, &call.id());
    run
}

/// A failed `assert` in the call stays, and names `main` for the call's function.
pub fn without_harness(stderr: &[u8], id: &str) -> Vec<u8> {
    let lines = stderr.split_inclusive(|it| *it == b'\n').map(|line| {
        let text = String::from_utf8_lossy(line);
        match is_generated(&text) {
            true if text.contains("Assertion `") => text.replace(id, "main").into_bytes(),
            true => Vec::new(),
            false => line.to_vec(),
        }
    });
    lines.flatten().collect()
}

/// Whether a Python call printed the expected value, with a set or a dictionary in another order.
pub fn has_equal_value(program: &Program, task: &Task, run: &Run) -> Result<bool> {
    let is_forgiving =
        task.case.comparison.mode == CompareMode::Lines && task.expected_bytes <= MIB;
    if !is_forgiving || !prints_values(program) || task.session.is_some() {
        return Ok(false);
    }
    let expected = task.expected()?;
    let [(before, value), (their_before, their_value)] = [&expected[..], &run.stdout].map(|text| {
        let text = text.trim_ascii_end();
        text.split_at(memchr::memrchr(b'\n', text).unwrap_or(0))
    });
    Ok(before == their_before && differ_only_in_order(value, their_value))
}

fn prints_values(program: &Program) -> bool {
    program.harnessed.is_some() && program.language.is_some_and(|it| it.facts().is_interpreted)
}

/// Gives a failed call the hint that is about its function, and not about a program.
pub fn explain(mut judged: Judged, program: &Program, task: &Task, run: &Run) -> Result<Judged> {
    let Some(call) = task.case.call() else { return Ok(judged) };
    if let Some(detail) =
        judged.crash.as_ref().filter(|it| it.location.is_none()).and_then(|it| it.detail.as_ref())
    {
        if detail.starts_with("SyntaxError") || detail.starts_with("IndentationError") {
            let reason = format!("the assignment's own {} does not compile: {detail}", call.name);
            return Ok(Judged::without_run(Verdict::GraderFault, Some(reason)));
        }
        let hint = Functions::of_program(program).and_then(|it| it.of_error(detail, &call.text));
        judged.hint = hint.or(judged.hint);
    } else if judged.verdict == Verdict::WrongAnswer
        && judged.crash.is_none()
        && prints_values(program)
    {
        // The hints on outputs speak of prompts and of printing.
        let is_apt = |kind| {
            matches!(kind, HintKind::ExtraOutput | HintKind::LetterCase | HintKind::NumberFormat)
        };
        let expected = task.expected()?;
        judged.hint = prints_result(&expected, &run.stdout)
            .or_else(|| prints_besides(&call.text, &expected, &run.stdout))
            .or(judged.hint.filter(|it| is_apt(it.kind)));
    }
    judged.hint.take_if(|it| it.kind == HintKind::ExitCode);
    Ok(judged)
}
