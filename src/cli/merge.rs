//! `casemark merge`: joins the shards of one class.

use super::{outputs::Outputs, paperwork::PaperworkFlags};
use crate::model::{Exit, Result};
use crate::report::Console;
use crate::workflow::{DEFAULT_OUT, merge};
use std::path::PathBuf;

const EXAMPLES: &str = "Examples:
  casemark merge --out graded parts/*
  casemark merge --out graded parts/* --gradebook export.csv --column HW3";

/// Join the folders that `grade --shard` wrote into what one grading would have
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The --out folder of every shard
    #[arg(value_name = "PART", required = true)]
    parts: Vec<PathBuf>,
    /// Where the results go
    #[arg(long, value_name = "DIR", default_value = DEFAULT_OUT)]
    out: PathBuf,
    #[command(flatten)]
    paperwork: PaperworkFlags,
    #[command(flatten)]
    outputs: Outputs,
}

pub fn run(args: &Args, console: &Console) -> Result<Exit> {
    merge::run(&args.parts, &args.out, &args.paperwork.sources(), &args.outputs.delivery(), console)
}
