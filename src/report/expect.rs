//! What `expect` says of the expected outputs.

use super::console::Console;
use crate::model::{Error, Expectation, Expectations, Result, some_of};

const MOST_LISTED: usize = 40;

pub fn expect(found: &Expectations, console: &Console) -> Result<()> {
    let [absent, stale] =
        if found.were_written { ["written", "changed"] } else { ["absent", "stale"] };
    let changes = found.cases.iter().filter_map(|(name, state)| match state {
        Ok(Expectation::Absent) => Some(format!("{absent:>9}  {name}")),
        Ok(Expectation::Stale) => Some(format!("{stale:>9}  {name}")),
        _ => None,
    });
    let mut lines: Vec<_> = changes.collect();
    let more = lines.split_off(lines.len().min(MOST_LISTED)).len();
    lines.extend((more > 0).then(|| format!("           and {more} more")));
    lines.iter().try_for_each(|line| console.say(line))?;
    if found.errors().any(|error| matches!(error, Error::Interrupted)) {
        return Err(Error::Interrupted);
    }
    // A validator that does not build fails every case with the same words.
    let mut distinct: Vec<_> = found.errors().collect();
    distinct.dedup_by_key(|error| error.to_string());
    distinct.iter().take(MOST_LISTED).for_each(|error| console.error(error));
    if !found.unjudged_files.is_empty() {
        console.warn(&format!(
            "the reference wrote files that nobody judges: {}. To judge them, set `check_files = true`",
            some_of(&found.unjudged_files)
        ));
    }
    if !found.unjudged_errors.is_empty() {
        console.warn(&format!(
            "the reference wrote to standard error, which nobody judges, in {}. To judge it, set \
             `check_stderr = true`",
            some_of(&found.unjudged_errors)
        ));
    }
    let tallies = [
        (found.count(Expectation::Absent), absent),
        (found.count(Expectation::Stale), stale),
        (found.count(Expectation::Current), "up to date"),
        (found.errors().count(), "failed and left alone"),
    ];
    let parts: Vec<String> =
        tallies.iter().filter(|it| it.0 > 0).map(|(n, what)| format!("{n} {what}")).collect();
    let parts =
        if parts.is_empty() { vec!["none, since a unit test needs none".into()] } else { parts };
    let advice = if found.are_behind() { "; `casemark expect` writes them" } else { "" };
    console.say(&format!("Expected outputs: {}{advice}", parts.join(", ")))
}
