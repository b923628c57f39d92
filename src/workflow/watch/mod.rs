//! `check --watch`: grades again on every save.

mod round;
mod watched;

pub use round::Round;

use crate::assignment::{Assignment, Overrides};
use crate::model::{Error, Exit, Result};
use crate::project::Source;
use crate::report::Console;
use crate::sandbox::interrupted;
use std::{
    io::{self, IsTerminal},
    path::PathBuf,
};
use watched::{Watched, places_in, places_of};

const CLEAR_SCREEN: &str = "\x1b[H\x1b[2J";

/// Calls `check` now and after every change, until Ctrl-C. `reports` are the files that it writes.
pub fn run(
    source: &Source,
    flags: &Overrides,
    reports: &[PathBuf],
    console: &Console,
    check: impl Fn(&Round) -> Result<Exit>,
) -> Result<Exit> {
    let own = places_of(source);
    let mut staffs = places_in(&Assignment::open(flags)?);
    let mut failed = Vec::new();
    for number in 1.. {
        let watched = Watched::new([&own[..], &staffs].concat(), reports);
        if io::stdout().is_terminal() && std::env::var_os("TERM").is_some_and(|it| it != "dumb") {
            console.print(|_, out| write!(out, "{CLEAR_SCREEN}"))?;
        }
        let round = Round::new(&watched, failed, console);
        let outcome = round.until_stale(|| check(&round));
        failed = round.into_failed();
        match outcome {
            _ if interrupted() => break,
            Err(_) if watched.has_changed() => {}
            // With nothing graded yet, it is the command line that needs mending.
            Err(error @ Error::Invalid(_)) if number == 1 => return Err(error),
            Err(error) => console.error(&error),
            Ok(_) => {}
        }
        console
            .print_aside(|_, out| writeln!(out, "\nRound {number} · watching; Ctrl-C ends it"))?;
        if !watched.wait() {
            break;
        }
        if let Ok(assignment) = Assignment::open(flags) {
            staffs = places_in(&assignment);
        }
    }
    Ok(Exit::Interrupted)
}
