//! `casemark init`: starts an assignment.

use crate::model::{Exit, Result};
use crate::report::Console;
use crate::workflow::handout::start_assignment;
use std::path::PathBuf;

/// Start an assignment that works as it is
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  casemark init hw1
  casemark init hw4 -a tictactoe-tree")]
pub struct Args {
    /// The folder to make; no file is ever overwritten
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Copy this bundled assignment instead of the small example
    #[arg(short, long, value_name = "NAME")]
    assignment: Option<String>,
}

pub fn run(args: &Args, console: &Console) -> Result<Exit> {
    start_assignment(&args.folder, args.assignment.as_deref())?;
    let folder = args.folder.to_string_lossy();
    let quoted = shlex::try_quote(&folder).unwrap_or_default();
    console.say(&format!("Made an assignment in {folder}. Change it to your own, and then:"))?;
    console.say(&format!("  casemark expect -a {quoted}    writes the expected outputs"))?;
    console.say(&format!("  casemark audit -a {quoted}     tests the tests"))?;
    Ok(Exit::Success)
}
