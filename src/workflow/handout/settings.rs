//! The `casemark.toml` of a copy: the original's settings as they were merged.

use super::original::Original;
use crate::model::{MIB, Result};
use toml::{Table, Value};

/// Only keys that are known to give nothing away.
const CARRIED_OVER: [&str; 8] = [
    "max_timeouts",
    "checker_full_score",
    "sandbox",
    "language",
    "check_stderr",
    "check_files",
    "terminal",
    "prompts",
];

/// All but the points and the programs.
pub fn settings(original: &Original) -> Result<Table> {
    let (assignment, limits) = (original.grader.assignment, original.grader.runner.limits());
    let mut table = original.stated()?;
    table.retain(|key, _| CARRIED_OVER.contains(&key));
    let comparing = assignment.stated_comparing;
    let (own, either) = match comparing.tolerance {
        Some(tolerance) if tolerance.in_punctuation => (Some(tolerance), None),
        tolerance => (None, tolerance),
    };
    let mebibytes = |bytes: u64| number(bytes as f64 / MIB as f64);
    let building = assignment.languages.build_time_limit;
    let values = [
        ("format", Some(1.into())),
        ("name", Some(assignment.name.as_str().into())),
        ("time_limit", Some(number(limits.cpu.as_secs_f64()))),
        ("build_time_limit", building.map(|limit| number(limit.as_secs_f64()))),
        ("memory_limit", Some(mebibytes(limits.memory_bytes))),
        ("output_limit", assignment.output_limit_stated.then(|| mebibytes(limits.output_bytes))),
        ("compare", comparing.mode.map(|mode| mode.name().into())),
        ("float_tolerance", either.and_then(|it| it.absolute).map(Value::from)),
        ("absolute_tolerance", own.and_then(|it| it.absolute).map(Value::from)),
        ("relative_tolerance", own.and_then(|it| it.relative).map(Value::from)),
        ("ignore_case", comparing.ignore_case.map(Value::from)),
        ("program", assignment.rules.program.clone().map(Value::from)),
        ("ignore_exit_code", assignment.exit_code.is_none().then_some(true.into())),
        ("languages", assignment.languages.allowed.clone().map(Value::from)),
    ];
    table.extend(values.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?))));
    Ok(table)
}

/// `2` rather than `2.0`.
pub fn number(value: f64) -> Value {
    if value.fract() == 0.0 { (value as i64).into() } else { value.into() }
}
