//! `casemark export`: packs an assignment for students or for Gradescope.

use super::{Exit, console::Console, gradescope::Platform, options::Common, workbench::Workbench};
use crate::assignment::Assignment;
use crate::handout::{Autograder, AutograderOptions, Kit, Original};
use crate::model::{Error, Result};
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
    platform: Platform,
    #[command(flatten)]
    common: Common,
}

pub fn run(args: &Args, console: &Console) -> Result<Exit> {
    let (Target::Student(Student { common, .. }) | Target::Gradescope(Gradescope { common, .. })) =
        &args.target;
    let (bench, suite) = Workbench::with_suite(common, &[], console)?;
    let (grader, flags) = (bench.grader_for(&suite)?, common.overrides());
    let original =
        Original { sandbox: &bench.sandbox, grader: &grader, suite: &suite, flags: &flags };
    match &args.target {
        Target::Student(args) => student(args, &original, console)?,
        Target::Gradescope(args) => gradescope(args, &original, console)?,
    }
    Ok(Exit::Success)
}

fn student(args: &Student, original: &Original, console: &Console) -> Result<()> {
    let kit = Kit::of(original)?;
    kit.write_into(&args.out)?;
    let (out, all) = (args.out.display(), original.suite.cases.len());
    if !kit.has_statement {
        console
            .note("the kit has no statement; add statement.md or statement.pdf to the assignment");
    }
    if kit.cases == all {
        console.note("no case lies under secret/, so the kit holds them all");
    }
    let now = Assignment::open(original.flags).and_then(|assignment| assignment.suite());
    if !now.is_ok_and(|suite| suite.cases.len() == all) {
        console.warn(&format!("{out} lies where the assignment's cases are sought; move it away"));
    }
    console.say(&format!("Wrote the kit to {out}, with {} of {all} cases", kit.cases))
}

fn gradescope(args: &Gradescope, original: &Original, console: &Console) -> Result<()> {
    if args.out.is_dir() {
        return Err(Error::in_file(&args.out, "is a folder; name a file, as autograder.zip"));
    }
    if args.out.exists() && !args.out.extension().is_some_and(|it| it.eq_ignore_ascii_case("zip")) {
        return Err(Error::in_file(&args.out, "exists and is no zip; name another file"));
    }
    let own = || {
        let lost = |cause| Error::Fault(format!("cannot find casemark's own file: {cause}"));
        std::env::current_exe().map_err(lost)
    };
    let binary = args.binary.clone().map_or_else(own, Ok)?;
    let arguments = args.platform.arguments();
    let options =
        AutograderOptions { binary: &binary, packages: &args.packages, arguments: &arguments };
    let autograder = Autograder::of(original, &options)?;
    autograder.write(&args.out)?;
    autograder.warnings.iter().for_each(|warning| console.warn(warning));
    let cases = original.suite.cases.len();
    let longest = original.grader.limits.wall().as_secs_f64() * cases as f64;
    if longest > args.platform.grading_time().as_secs_f64() {
        console.warn(&format!(
            "a program that always times out could take {longest:.0} s, so its last cases would \
             not be run; raise Gradescope's timeout and --time-budget, or lower the time limit"
        ));
    }
    let (out, points) = (args.out.display(), original.suite.scoring.max_score());
    console.say(&format!("Wrote {out}; on Gradescope, set the autograder's points to {points}"))
}
