//! `casemark completions`: a completion script for a shell.

use super::{Cli, Exit, console::Console};
use crate::model::Result;
use clap::CommandFactory;

/// Print the completion script for a shell
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  casemark completions bash > casemark.bash
  casemark completions zsh > _casemark")]
pub struct Args {
    /// The shell that is to read it
    shell: clap_complete::Shell,
}

pub fn run(args: &Args, console: &Console) -> Result<Exit> {
    // Into memory first, since the generator panics on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "casemark", &mut script);
    console.print(|_, out| out.write_all(&script))?;
    Ok(Exit::Success)
}
