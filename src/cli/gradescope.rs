//! `casemark gradescope`: what an exported zip runs, in Gradescope's folder layout.

use super::options::seconds;
use crate::model::{Exit, Result};
use crate::report::{Console, Visibility};
use crate::workflow::gradescope::{self, Platform};
use std::time::Duration;

/// Grade the submission in a Gradescope container; the exported run_autograder calls this
#[derive(Debug, clap::Args)]
#[command(hide = true, after_help = "Examples:\n  casemark gradescope --time-budget 600")]
pub struct Args {
    #[command(flatten)]
    platform: PlatformFlags,
}

#[derive(Debug, clap::Args)]
pub struct PlatformFlags {
    /// The autograder's timeout on Gradescope; grading stops in time to report
    #[arg(long, value_name = "SECONDS", value_parser = seconds, default_value = "600")]
    time_budget: Duration,
    /// When students see the verdicts of secret cases, and with them the score
    #[arg(long, value_name = "WHEN", default_value = "after-published")]
    secret_results: Visibility,
}

impl PlatformFlags {
    pub fn platform(&self) -> Platform {
        Platform { time_budget: self.time_budget, secret_results: self.secret_results }
    }
}

pub fn run(args: &Args, console: &Console) -> Result<Exit> {
    gradescope::run(args.platform.platform(), console)
}
