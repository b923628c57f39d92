//! `casemark doctor`: what this machine can enforce and build.

use super::options::Common;
use crate::model::{Exit, Result};
use crate::report::{self, Console};
use crate::workflow::{Setup, doctor};

/// Say what this machine can enforce and build
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  casemark doctor
  casemark doctor -a hw3")]
pub struct Args {
    #[command(flatten)]
    common: Common,
}

pub fn run(args: &Args, console: &Console) -> Result<Exit> {
    let machine = doctor::examine(&Setup::open(&args.common.options(), &[], console)?)?;
    console.print(|_, out| report::doctor(&machine, out))?;
    Ok(Exit::Success)
}
