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
    check_outputs(&args.submission, report_file.as_deref(), args.save.as_deref())?;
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

    let supply = Repairer::supply(&grader, &runs);
    let mut repairer = Repairer::new(&grader, (&suite, &runs), supply.as_ref(), Profile::Ordinary)?;
    let mut repair = repairer.repair(
        &submission,
        original.as_ref(),
        args.time.unwrap_or(DEFAULT_TIME),
        "Repairing",
    )?;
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

/// Neither may change the submission, as a copy inside its folder would.
fn check_outputs(submission: &Path, report: Option<&Path>, copy: Option<&Path>) -> Result<()> {
    let submission = submission.canonicalize().unwrap_or_default();
    if let Some(report) = report.filter(|it| it.canonicalize().is_ok_and(|it| it == submission)) {
        return Err(Error::in_file(report, "is the submission; name another file"));
    }
    let Some(copy) = copy else { return Ok(()) };
    let whole = std::path::absolute(copy).unwrap_or_default();
    let nearest = whole.ancestors().find_map(|it| it.canonicalize().ok()).unwrap_or_default();
    if !nearest.is_dir() {
        Err(Error::in_file(&nearest, "is a file; name a folder for the mended copy"))
    } else if nearest.starts_with(submission) {
        Err(Error::in_file(copy, "lies in the submission, which is never changed; try ../mended"))
    } else {
        Ok(())
    }
}
