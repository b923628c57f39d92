//! `casemark solve`: the reference's output for one input.

use super::options::Common;
use crate::model::{Exit, Result};
use crate::report::Console;
use crate::workflow::solve;
use std::path::PathBuf;

/// Print the reference's output for one input
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  casemark solve cases/sample/1.in
  casemark solve -a tictactoe-tree < my-tree.txt")]
pub struct Args {
    /// The input [default: standard input]
    #[arg(value_name = "FILE")]
    file: Option<PathBuf>,
    #[command(flatten)]
    common: Common,
}

pub fn run(args: &Args, console: &Console) -> Result<Exit> {
    solve::run(args.file.as_deref().filter(|path| *path != "-"), &args.common.options(), console)
}
