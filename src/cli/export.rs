//! `casemark export`: packs an assignment for students or for Gradescope.

use super::{gradescope::PlatformFlags, options::Common};
use crate::model::{Exit, Result};
use crate::report::Console;
use crate::workflow::{Setup, export, handout::Original};
use std::path::PathBuf;

/// Pack an assignment for students or for Gradescope
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  casemark export student --out kit
  casemark export gradescope --out autograder.zip")]
pub struct Args {
    #[command(subcommand)]
    target: Target,
}

#[derive(Debug, clap::Subcommand)]
enum Target {
    Student(Student),
    Gradescope(Gradescope),
}

/// Make the self-check kit: the statement, the settings and the visible cases
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  casemark export student --out kit
  casemark export student -a tictactoe-tree --out kit")]
struct Student {
    /// A new or empty folder
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    #[command(flatten)]
    common: Common,
}

/// Make the autograder zip, with casemark inside
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  casemark export gradescope --out autograder.zip
  casemark export gradescope -a tictactoe-tree --secret-results visible --time-budget 1200")]
struct Gradescope {
    /// The zip to write
    #[arg(long, value_name = "FILE", default_value = "autograder.zip")]
    out: PathBuf,
    /// A static casemark for x86-64 Linux [default: this one]
    #[arg(long, value_name = "PATH")]
    binary: Option<PathBuf>,
    /// Another Ubuntu package to install; may be repeated
    #[arg(long = "package", value_name = "NAME")]
    packages: Vec<String>,
    #[command(flatten)]
    platform: PlatformFlags,
    #[command(flatten)]
    common: Common,
}

pub fn run(args: &Args, console: &Console) -> Result<Exit> {
    let (Target::Student(Student { common, .. }) | Target::Gradescope(Gradescope { common, .. })) =
        &args.target;
    let options = common.options();
    let (setup, suite) = Setup::with_suite(&options, &[], console)?;
    setup.warn_of_possible_log();
    let grader = setup.grader_for(&suite)?;
    let original = Original {
        sandbox: &setup.sandbox,
        grader: &grader,
        suite: &suite,
        flags: &options.overrides,
    };
    match &args.target {
        Target::Student(args) => export::student(&original, &args.out, console)?,
        Target::Gradescope(Gradescope { out, binary, packages, platform, .. }) => {
            export::gradescope(
                &original,
                out,
                binary.clone(),
                packages,
                platform.platform(),
                console,
            )?;
        }
    }
    Ok(Exit::Success)
}
