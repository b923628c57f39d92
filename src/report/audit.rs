//! The page and the JSON of an audit.

use super::{escape::visible, json::write_json, mutants, style::Style, words};
use crate::model::audit::{Audit, Check, NOTHING, Solution, Standing};
use colored::Colorize;
use std::io::{self, Write};

const FINDINGS_SHOWN: usize = 10;
const CATCHES_SHOWN: usize = 3;

pub fn audit_json(audit: &Audit, out: &mut dyn Write) -> io::Result<()> {
    write_json(audit, out)
}

pub fn audit(audit: &Audit, style: Style, out: &mut dyn Write) -> io::Result<()> {
    let (name, seconds) = (visible(&audit.assignment), audit.time_limit_ms as f64 / 1000.0);
    let noun = if audit.cases == 1 { "case" } else { "cases" };
    writeln!(out, "{name} · {} {noun} · time limit {seconds} s\n", audit.cases)?;
    audit.checks.iter().try_for_each(|check| check_lines(check, style, out))?;
    if let Some(it) = &audit.mutants {
        let mark = mark(Some(it.proposed_cases.is_empty()), style);
        writeln!(out, "{mark} {:<14} {}", "mutants", mutants::summary(it))?;
    }
    if !audit.solutions.is_empty() {
        writeln!(out)?;
    }
    let widths = audit.solutions.iter().map(|it| it.name.chars().count());
    let width = widths.max().unwrap_or(0).min(60);
    audit.solutions.iter().try_for_each(|it| solution_lines(it, width, style, out))?;
    let survivors = audit.mutants.iter().flat_map(|it| mutants::survivor_lines(it, style));
    survivors.into_iter().try_for_each(|line| writeln!(out, "{line}"))?;
    writeln!(out, "\n{}", conclusion(audit))
}

fn check_lines(check: &Check, style: Style, out: &mut dyn Write) -> io::Result<()> {
    let mark = mark(check.done.then_some(check.findings.is_empty()), style);
    writeln!(out, "{mark} {:<14} {}", check.name, check.summary)?;
    for finding in check.findings.iter().take(FINDINGS_SHOWN) {
        writeln!(out, "    {}: {}", visible(&*finding.case), indented(&finding.text))?;
    }
    match check.findings.len().saturating_sub(FINDINGS_SHOWN) {
        0 => Ok(()),
        more => writeln!(out, "    and {more} more"),
    }
}

fn solution_lines(
    it: &Solution,
    width: usize,
    style: Style,
    out: &mut dyn Write,
) -> io::Result<()> {
    let checked = it.standing != Standing::NotChecked;
    let mark = mark(checked.then_some(it.standing == Standing::AsFiled), style);
    let score = it.score.as_ref().map_or_else(String::new, |score| format!(" · scores {score}"));
    writeln!(out, "{mark} {:<width$}  {}{score}", visible(&it.name), visible(&it.filed_as))?;
    if let Some(reason) = &it.reason {
        let lead = match it.standing {
            Standing::NotChecked => "not checked",
            Standing::GraderFault => "the grader failed",
            _ => "not as filed",
        };
        writeln!(out, "    {lead}: {}", indented(reason))?;
    }
    let names: Vec<_> =
        it.caught_by.iter().take(CATCHES_SHOWN).map(|it| visible(&*it.case)).collect();
    let names = names.join(", ");
    match it.caught_by.len() {
        0 => Ok(()),
        1 => writeln!(out, "    caught only by {names}"),
        2..=CATCHES_SHOWN => writeln!(out, "    caught by {names}"),
        all => writeln!(out, "    caught by {names} and {} more", all - CATCHES_SHOWN),
    }
}

fn conclusion(audit: &Audit) -> String {
    let count = |standing| audit.solutions.iter().filter(|it| it.standing == standing).count();
    let mut line = if audit.passed { "Audit passed" } else { "Audit failed" }.to_owned();
    let (as_filed, unchecked) = (count(Standing::AsFiled), count(Standing::NotChecked));
    if !audit.solutions.is_empty() {
        let checked = audit.solutions.len() - unchecked;
        line += &format!(" · {as_filed} of {checked} known solutions as filed");
    } else if audit.mutants.is_none()
        && audit.checks.iter().all(|it| !it.done || it.name == NOTHING && audit.passed)
    {
        return "Nothing to audit: name a validator, a reference or [submissions]".into();
    }
    if unchecked > 0 {
        line += &format!(" · {unchecked} not checked");
    }
    if let Some(survivors) = audit.mutants.as_ref().map(|it| &it.survivors) {
        let wrong = survivors.iter().filter(|it| it.told_apart_by.is_some()).count();
        line.extend(
            (wrong > 0).then(|| format!(" · {} passed", words::count(wrong, "wrong mutant"))),
        );
        let open = survivors.len() - wrong;
        line.extend((open > 0).then(|| format!(" · {open} possibly equivalent")));
    }
    line
}

/// `None` is for what was not checked.
fn mark(passed: Option<bool>, style: Style) -> String {
    let mark = match passed {
        Some(true) => "✓".green(),
        Some(false) => "✗".red(),
        None => "-".dimmed(),
    };
    if style.color { mark.to_string() } else { mark.input }
}

/// Later lines stand behind a bar, so that no text from a program can start one.
fn indented(text: &str) -> String {
    text.lines().map(visible).collect::<Vec<_>>().join("\n      │ ")
}
