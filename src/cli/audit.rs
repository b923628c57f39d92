//! `casemark audit`: tests the tests.

use super::options::Common;
use crate::model::{Exit, Result, audit::Standing};
use crate::report::{self, Console};
use crate::workflow::{
    Setup,
    audit::{add_mutants, audit},
    destination::{send_with_page, writable_file},
    hunt::CaseWriter,
};
use std::path::PathBuf;

/// Test the tests: legal inputs, a sound reference, and known solutions that fail as filed
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  casemark audit
  casemark audit -a tictactoe-tree --json audit.json
  casemark audit --mutants --save cases/secret/mutants")]
pub struct Args {
    /// Only these cases: a name, a group, a glob or part of a name; may be repeated
    #[arg(long = "case", value_name = "PATTERN")]
    patterns: Vec<String>,
    /// Also put small mistakes into the reference, and show those that the cases let through
    #[arg(long)]
    mutants: bool,
    /// Write the generated inputs that catch those mistakes into this folder, as X.in and X.out
    #[arg(long, value_name = "DIR", requires = "mutants")]
    save: Option<PathBuf>,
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
    let writer = args.save.as_ref().map(|it| CaseWriter::new(it, "mutant", &setup.assignment));
    let (writer, grader, suite) = (writer.transpose()?, setup.grader()?, suite.without_marks()?);
    let mut audit = audit(&grader, &suite, is_whole)?;
    // The page comes first: it often says why no mutants could be made.
    let mutated = args.mutants.then(|| add_mutants(&mut audit, &grader, &suite, writer));
    audit.passed &= mutated.as_ref().is_none_or(Result::is_ok);
    send_with_page(
        args.json.as_deref(),
        console,
        |out| report::audit_json(&audit, out),
        |style, out| report::audit(&audit, style, out),
    )?;
    mutated.transpose()?;
    let faulted = audit.solutions.iter().any(|it| it.standing == Standing::GraderFault);
    Ok(if faulted { Exit::Fault } else { Exit::unless(!audit.passed) })
}
