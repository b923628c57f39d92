//! `casemark completions`: a completion script for a shell.

use crate::model::{Exit, Result};
use crate::report::Console;

/// Print the completion script for a shell
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  casemark completions bash > casemark.bash
  casemark completions zsh > _casemark")]
pub struct Args {
    /// The shell that is to read it
    shell: clap_complete::Shell,
}

pub fn run(args: &Args, mut top: clap::Command, console: &Console) -> Result<Exit> {
    // Into memory first, since the generator panics on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut top, "casemark", &mut script);
    console.print_data(|out| out.write_all(&script))?;
    Ok(Exit::Success)
}
