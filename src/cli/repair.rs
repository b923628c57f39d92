//! `casemark repair`: finds the faulty line.

use super::{
    options::{Common, seconds},
    subject::Subject,
};
use crate::build::Profile;
use crate::model::{Error, Exit, REPAIR_FORMAT, RepairReport, RepairStatus, Result};
use crate::report::{self, Console};
use crate::workflow::{
    Setup,
    destination::{send_with_page, writable_file},
    hunt::InputSupply,
    repair::{DEFAULT_TIME, Repairer},
};
use std::{
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

/// Find the faulty line: one or two small edits after which every case passes
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  casemark repair hw4.c
  casemark repair -a tictactoe-tree examples/class/misses-a-row.c --save mended")]
pub struct Args {
    /// A source file, a folder or an archive, in C, C++, Python or Java; it is never changed
    submission: PathBuf,
    /// Search for this long [default: 10]
    #[arg(long, value_name = "SECONDS", value_parser = seconds, allow_negative_numbers = true)]
    time: Option<Duration>,
    /// Write the mended copy into this folder
    #[arg(long, value_name = "DIR")]
    save: Option<PathBuf>,
    /// Write the edits as JSON; `-` is standard output, which then carries nothing else
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    #[command(flatten)]
    common: Common,
}

pub fn run(args: &Args, console: &Console) -> Result<Exit> {
    let started = Instant::now();
    let subject = Subject { submission: Some(args.submission.clone()), command: Vec::new() };
    let source = subject.source()?;
    let report_file = args.json.as_deref().map(writable_file).transpose()?.flatten();
    for output in report_file.iter().chain(&args.save) {
        require_outside(output, &args.submission)?;
    }
    let (setup, whole) =
        Setup::with_suite(&args.common.options(), report_file.as_slice(), console)?;
    setup.note_weak_sandbox();
    let grader = setup.grader_for(&whole)?;
    let suite = whole.without_marks()?;
    let (runs, submission) = (suite.runs(), grader.resolve(&subject.id(), &source));
    let original = Repairer::original(&grader, &args.submission, &submission)?;
    if let (Ok(original), Some(folder)) = (&original, &args.save) {
        original.require_room_in(folder)?;
    }

    let supply = InputSupply::if_possible(&grader, &runs).ok();
    let mut repairer = Repairer::new(&grader, (&suite, &runs), supply.as_ref(), Profile::Ordinary)?;
    let mut repair =
        repairer.repair(&submission, original.as_ref(), args.time.unwrap_or(DEFAULT_TIME))?;
    let is_mended = repair.status == RepairStatus::Mended;
    let copy = original.ok().filter(|_| is_mended).and_then(|it| it.changed(&mut repair.edits));
    let saved = copy.zip(args.save.as_ref()).map(|(copy, folder)| copy.write_into(folder));
    let passes = is_mended || repair.status == RepairStatus::NotNeeded;
    let found = RepairReport {
        format: REPAIR_FORMAT,
        assignment: setup.assignment.name.clone(),
        submission: subject.label(),
        repair,
        saved: saved.iter().flatten().next().map(|it| it.display().to_string()),
    };
    send_with_page(
        args.json.as_deref(),
        console,
        |out| report::repair_json(&found, out),
        |style, out| report::repair(&found, started.elapsed(), style, out),
    )?;
    saved.transpose()?;
    Ok(Exit::unless(!passes))
}

/// A copy inside a submission's folder would become a part of it.
fn require_outside(output: &Path, submission: &Path) -> Result<()> {
    let whole = std::path::absolute(output).unwrap_or_default();
    let nearest = whole.ancestors().find_map(|it| it.canonicalize().ok()).unwrap_or_default();
    match submission.canonicalize().is_ok_and(|it| nearest.starts_with(it)) {
        true => Err(Error::in_file(
            output,
            "lies in the submission, which is never changed; name a place outside it",
        )),
        false => Ok(()),
    }
}
