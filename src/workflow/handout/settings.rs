//! The `casemark.toml` of a copy: the original's settings as they were merged.

use super::original::Original;
use crate::model::{CompareMode, MIB, Result};
use toml::{Table, Value};

/// Only keys that are known to give nothing away.
const CARRIED_OVER: [&str; 3] = ["checker_full_score", "sandbox", "language"];

/// All but the points and the programs.
pub fn settings(original: &Original) -> Result<Table> {
    let (assignment, limits) = (original.grader.assignment, original.grader.runner.limits());
    let mut table = original.stated()?;
    table.retain(|key, _| CARRIED_OVER.contains(&key));
    let comparing = assignment.stated_comparing;
    let mode = comparing.mode.map(|mode| match mode {
        CompareMode::Exact => "exact",
        CompareMode::Lines => "lines",
        CompareMode::Tokens | CompareMode::Icpc { .. } => "tokens",
    });
    let mebibytes = |bytes: u64| number(bytes as f64 / MIB as f64);
    let building = assignment.languages.build_time_limit;
    let values = [
        ("format", Some(1.into())),
        ("name", Some(assignment.name.as_str().into())),
        ("time_limit", Some(number(limits.cpu.as_secs_f64()))),
        ("build_time_limit", building.map(|limit| number(limit.as_secs_f64()))),
        ("memory_limit", Some(mebibytes(limits.memory_bytes))),
        ("output_limit", assignment.output_limit_stated.then(|| mebibytes(limits.output_bytes))),
        ("compare", mode.map(Value::from)),
        ("float_tolerance", comparing.tolerance.and_then(|it| it.absolute).map(Value::from)),
        ("ignore_case", comparing.ignore_case.then_some(true.into())),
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
