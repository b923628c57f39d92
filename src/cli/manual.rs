//! `casemark manual`: one manual page for every command.

use crate::model::{Exit, Result};
use crate::report::{self, Console};

/// Print the manual page, in roff
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  casemark manual > casemark.1")]
pub struct Args {}

pub fn run(top: clap::Command, console: &Console) -> Result<Exit> {
    console.print_data(|out| report::manual(top, out))?;
    Ok(Exit::Success)
}
