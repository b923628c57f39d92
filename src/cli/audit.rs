//! `casemark audit`: tests the tests.

use super::options::Common;
use crate::model::{Exit, Result, audit::Standing};
use crate::report::{self, Console};
use crate::workflow::{
    Setup,
    audit::audit,
    destination::{send_with_page, writable_file},
};
use std::path::PathBuf;

/// Test the tests: legal inputs, a sound reference, and known solutions that fail as filed
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  casemark audit
  casemark audit -a tictactoe-tree --json audit.json")]
pub struct Args {
    /// Only these cases: a name, a group, a glob or part of a name; may be repeated
    #[arg(long = "case", value_name = "PATTERN")]
    patterns: Vec<String>,
    /// Write every finding and every catching case as JSON; `-` is standard output
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    #[command(flatten)]
    common: Common,
}

pub fn run(args: &Args, console: &Console) -> Result<Exit> {
    let (setup, whole) = Setup::with_suite(&args.common.options(), &[], console)?;
    let suite = whole.select(&args.patterns)?;
    let is_whole = suite.cases.len() == whole.cases.len();
    args.json.as_deref().map(writable_file).transpose()?;
    setup.note_weak_sandbox();
    if setup.assignment.reference.is_none() {
        setup.warn_of_possible_log();
    }
    let audit = audit(&setup.grader()?, &suite.without_marks()?, is_whole)?;
    send_with_page(
        args.json.as_deref(),
        console,
        |out| report::audit_json(&audit, out),
        |style, out| report::audit(&audit, style, out),
    )?;
    let faulted = audit.solutions.iter().any(|it| it.standing == Standing::GraderFault);
    Ok(if faulted { Exit::Fault } else { Exit::unless(!audit.passed) })
}
