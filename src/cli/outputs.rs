//! The options that ask for reports besides the terminal page.

use crate::workflow::Delivery;
use std::path::PathBuf;

#[derive(Debug, Clone, Default, clap::Args)]
#[command(next_help_heading = "Reports")]
pub struct Outputs {
    /// Write the results as JSON; `-` is standard output, which then carries nothing else
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Write the results as JUnit XML; `-` as for --json
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Show only the verdicts of secret cases, in every format
    #[arg(long)]
    hide_secret: bool,
}

impl Outputs {
    pub fn delivery(&self) -> Delivery {
        let Self { json, junit, hide_secret } = self.clone();
        Delivery { json, junit, hide_secret, submission: None }
    }
}
