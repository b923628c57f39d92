//! The options that ask for reports besides the terminal page.

use super::options::Common;
use crate::workflow::{Delivery, SetupOptions};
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
    /// With `--hide-secret` passed on, since an error can give a secret case away too.
    pub fn setup_options(&self, common: &Common) -> SetupOptions {
        let mut options = common.options();
        options.overrides.hide_secret = self.hide_secret;
        options
    }

    pub fn delivery(&self) -> Delivery {
        let Self { json, junit, hide_secret } = self.clone();
        Delivery { json, junit, hide_secret, submission: None }
    }
}
