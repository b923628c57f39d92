//! `casemark expect`: writes the reference's output beside each input.

use super::{Exit, console::Console, options::Common, workbench::Workbench};
use crate::assignment::{Case, Judge};
use crate::compare;
use crate::grade::Grader;
use crate::model::{CompareMode, Comparison, Error, Result};
use crate::store::replace_file;

const MOST_LISTED: usize = 40;

/// Write the reference's output beside each input
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  casemark expect
  casemark expect --check
  casemark expect --cases inputs --reference solution.py")]
pub struct Args {
    /// Write nothing, and exit with 1 if an expected output is stale or absent
    #[arg(long)]
    check: bool,
    /// Only these cases: a name, a group, a glob or part of a name; may be repeated
    #[arg(long = "case", value_name = "PATTERN")]
    patterns: Vec<String>,
    #[command(flatten)]
    common: Common,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum State {
    Current,
    Absent,
    Stale,
}

pub fn run(args: &Args, console: &Console) -> Result<Exit> {
    let bench = Workbench::open(&args.common, &[], console)?;
    let own_cases = args.common.cases.is_none();
    if !args.check && own_cases && bench.assignment.origin.is_temporary() {
        return Err(Error::Invalid(format!(
            "{} is not a folder, so nothing written to it would last; use --check, or --cases DIR",
            bench.assignment.name
        )));
    }
    if matches!(bench.assignment.judge, Judge::Interactor(_)) {
        console.say("An interactive assignment has no expected outputs; nothing to do.")?;
        return Ok(Exit::Success);
    }
    let grader = bench.grader()?;
    grader.reference()?;
    let suite = bench.suite()?.select(&args.patterns)?;
    // The validator states what the assignment's cases promise; other inputs need not keep to that.
    let validates = own_cases || args.common.validator.is_some();
    let states = grader
        .stage("Solving", &suite.cases, |case| refresh(&grader, case, validates, !args.check));

    let [absent, stale] = if args.check { ["absent", "stale"] } else { ["written", "changed"] };
    let changes = suite.cases.iter().zip(&states).filter_map(|(case, state)| match state {
        Ok(State::Absent) => Some(format!("{absent:>9}  {}", case.name)),
        Ok(State::Stale) => Some(format!("{stale:>9}  {}", case.name)),
        _ => None,
    });
    list(changes.collect(), |line| console.say(line))?;
    let errors: Vec<&Error> = states.iter().filter_map(|state| state.as_ref().err()).collect();
    if errors.iter().any(|error| matches!(error, Error::Interrupted)) {
        return Err(Error::Interrupted);
    }
    // A validator that does not build fails every case with the same words.
    let mut distinct = errors.clone();
    distinct.dedup_by_key(|error| error.to_string());
    distinct.iter().take(MOST_LISTED).for_each(|error| console.error(error));
    let count =
        |wanted| states.iter().filter(|it| it.as_ref().is_ok_and(|it| *it == wanted)).count();
    let tallies = [
        (count(State::Absent), absent),
        (count(State::Stale), stale),
        (count(State::Current), "up to date"),
        (errors.len(), "failed and left alone"),
    ];
    let parts: Vec<String> =
        tallies.iter().filter(|it| it.0 > 0).map(|(n, what)| format!("{n} {what}")).collect();
    let is_behind = args.check && count(State::Absent) + count(State::Stale) > 0;
    let advice = if is_behind { "; `casemark expect` writes them" } else { "" };
    console.say(&format!("Expected outputs: {}{advice}", parts.join(", ")))?;
    Ok(match errors.first() {
        None => Exit::unless(is_behind),
        Some(_) if errors.iter().any(|error| matches!(error, Error::Fault(_))) => Exit::Fault,
        Some(_) => Exit::Invalid,
    })
}

fn list(mut lines: Vec<String>, say: impl Fn(&str) -> Result<()>) -> Result<()> {
    let more = lines.split_off(lines.len().min(MOST_LISTED)).len();
    lines.extend((more > 0).then(|| format!("           and {more} more")));
    lines.iter().try_for_each(|line| say(line))
}

/// What the case's expected output was found to be.
fn refresh(grader: &Grader, case: &Case, validates: bool, writes: bool) -> Result<State> {
    let input = case.read_input()?;
    let refused = |cause: String| {
        Error::Invalid(format!("{} ({}): {cause}", case.name, case.input.display()))
    };
    if validates && let Some(objection) = grader.validate(&input, &case.validator_args)? {
        return Err(refused(format!("the validator rejects it: {objection}")));
    }
    let answer = grader.solve(&input, Some(case))?;
    let output = answer.map_err(|refusal| refused(format!("the reference {refusal}")))?.stdout;
    // What an editor or git does to line ends is no change.
    let is_exact = case.comparison.mode == CompareMode::Exact;
    let mode = if is_exact { CompareMode::Exact } else { CompareMode::Lines };
    let state = if !case.has_expected {
        State::Absent
    } else if compare::matches(
        &Comparison { mode, ..Comparison::default() },
        &case.read_expected()?,
        &output,
    ) {
        State::Current
    } else {
        State::Stale
    };
    if writes && state != State::Current {
        replace_file(&case.expected, |out| out.write_all(&output))?;
    }
    Ok(state)
}
