//! `casemark gradescope`: what an exported zip runs, in Gradescope's folder layout.

use super::{
    Exit,
    console::Console,
    options::{Common, seconds},
    workbench::Workbench,
};
use crate::grade::{Entry, Options, Work};
use crate::model::{Result, Results};
use crate::program::Source;
use crate::report::{self, CheckPage, Visibility};
use crate::store::replace_file;
use clap::ValueEnum;
use signal_hook::{consts::SIGTERM, low_level::raise};
use std::{
    path::Path,
    thread,
    time::{Duration, Instant},
};

const ASSIGNMENT: &str = "source/assignment";
const SUBMISSION: &str = "submission";
const RESULTS: &str = "results/results.json";

/// Grade the submission in a Gradescope container; the exported run_autograder calls this
#[derive(Debug, clap::Args)]
#[command(hide = true, after_help = "Examples:\n  casemark gradescope --time-budget 600")]
pub struct Args {
    #[command(flatten)]
    platform: Platform,
}

#[derive(Debug, clap::Args)]
pub struct Platform {
    /// The autograder's timeout on Gradescope; grading stops in time to report
    #[arg(long, value_name = "SECONDS", value_parser = seconds, default_value = "600")]
    time_budget: Duration,
    /// When students see the verdicts of secret cases, and with them the score
    #[arg(long, value_name = "WHEN", default_value = "after-published")]
    secret_results: Visibility,
}

impl Platform {
    /// The rest of the budget is for the container to start and the results to be written.
    pub fn grading_time(&self) -> Duration {
        self.time_budget * 9 / 10
    }

    pub fn arguments(&self) -> Vec<String> {
        let when = self.secret_results.to_possible_value().unwrap_or_default();
        let budget = self.time_budget.as_secs_f64().to_string();
        ["--time-budget", &budget, "--secret-results", when.get_name()].map(String::from).into()
    }
}

pub fn run(args: &Args, console: &Console) -> Result<Exit> {
    let started = Instant::now();
    let file = Path::new(RESULTS);
    // Gradescope reads the results, not the exit code, and only staff see what is printed.
    match grade(started + args.platform.grading_time(), console) {
        Ok(results) => {
            let (secret, elapsed) = (args.platform.secret_results, started.elapsed());
            replace_file(file, |out| report::gradescope(&results, secret, elapsed, out))?;
            let rerun = |case: &str| {
                shlex::try_join(["casemark", "check", SUBMISSION, "--case", case])
                    .unwrap_or_default()
            };
            let page = CheckPage { subject: SUBMISSION.into(), rerun: &rerun, elapsed };
            console.print(|style, out| report::check(&results, &page, style, out))?;
        }
        Err(error) if file.exists() => {
            console.error(&error);
            replace_file(file, report::gradescope_fault)?;
        }
        Err(error) => return Err(error),
    }
    Ok(Exit::Success)
}

fn grade(deadline: Instant, console: &Console) -> Result<Results> {
    let common = Common { assignment: Some(ASSIGNMENT.into()), ..Common::default() };
    let hidden = ["source", "results", "submission_metadata.json"].map(Into::into);
    let bench = Workbench::open(&common, &hidden, console)?;
    // Now that the sandbox catches it, the signal ends every run and keeps what is finished.
    thread::spawn(move || {
        thread::sleep(deadline.saturating_duration_since(Instant::now()));
        raise(SIGTERM)
    });
    let suite = bench.suite()?;
    bench.require_sandbox()?;
    let entry =
        Entry { id: SUBMISSION.into(), work: Work::Program(Source::Path(SUBMISSION.into())) };
    // If time runs out, students have at least the cases that they can learn from.
    let open = suite.cases.iter().filter(|case| !case.secret);
    let options =
        Options { first: open.map(|it| it.name.to_string()).collect(), ..Options::default() };
    bench.grader_for(&suite)?.grade(&suite, &[entry], &options)
}
