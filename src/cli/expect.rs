//! `casemark expect`: writes the reference's output beside each input.

use super::options::Common;
use crate::model::{Exit, Result};
use crate::report::{self, Console};
use crate::workflow::{Setup, expect::refresh_all};

/// Write the reference's outputs, sessions and files beside each case
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  casemark expect
  casemark expect --check
  casemark expect --cases inputs --reference solution.py")]
pub struct Args {
    /// Write nothing, and exit with 1 if an expected output is stale or absent
    #[arg(long)]
    check: bool,
    /// Only these cases: a name, a group, a glob or part of a name; may be repeated
    #[arg(long = "case", value_name = "PATTERN")]
    patterns: Vec<String>,
    #[command(flatten)]
    common: Common,
}

pub fn run(args: &Args, console: &Console) -> Result<Exit> {
    let options = args.common.options();
    let setup = Setup::open(&options, &[], console)?;
    let Some(found) = refresh_all(&setup, &options.overrides, &args.patterns, !args.check)? else {
        console.say("An interactive assignment has no expected outputs; nothing to do.")?;
        return Ok(Exit::Success);
    };
    report::expect(&found, console)?;
    Ok(found.exit())
}
