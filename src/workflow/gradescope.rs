//! What an exported zip runs, in Gradescope's folder layout.

use super::setup::{Setup, SetupOptions};
use crate::assignment::Overrides;
use crate::grade::Options;
use crate::model::{Exit, Result, Results};
use crate::project::Source;
use crate::report::{self, CheckPage, Console, Visibility};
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

#[derive(Debug, Clone, Copy)]
pub struct Platform {
    /// The autograder's timeout on Gradescope.
    pub time_budget: Duration,
    pub secret_results: Visibility,
}

impl Platform {
    /// The longest timeout that Gradescope offers.
    pub const LONGEST_BUDGET: Duration = Duration::from_secs(40 * 60);

    /// The rest of the budget is for the container to start and the results to be written.
    pub fn grading_time(&self) -> Duration {
        self.time_budget * 9 / 10
    }

    /// For `casemark gradescope`, which the exported zip runs.
    pub fn arguments(&self) -> Vec<String> {
        let when = self.secret_results.to_possible_value().unwrap_or_default();
        let budget = self.time_budget.as_secs_f64().to_string();
        ["--time-budget", &budget, "--secret-results", when.get_name()].map(String::from).into()
    }
}

pub fn run(platform: Platform, console: &Console) -> Result<Exit> {
    let started = Instant::now();
    let file = Path::new(RESULTS);
    // Gradescope reads the results, not the exit code, and only staff see what is printed.
    match grade(started + platform.grading_time(), console) {
        Ok(results) => {
            let (secret, elapsed) = (platform.secret_results, started.elapsed());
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
    let overrides = Overrides { assignment: Some(ASSIGNMENT.into()), ..Overrides::default() };
    let hidden = ["source", "results", "submission_metadata.json"].map(Into::into);
    let setup =
        Setup::open(&SetupOptions { overrides, ..SetupOptions::default() }, &hidden, console)?;
    // Now that the sandbox catches it, the signal ends every run and keeps what is finished.
    thread::spawn(move || {
        thread::sleep(deadline.saturating_duration_since(Instant::now()));
        raise(SIGTERM)
    });
    let suite = setup.suite()?.without_marks()?;
    setup.require_sandbox()?;
    // If time runs out, students have at least the cases that they can learn from.
    let open = suite.cases.iter().filter(|case| !case.secret);
    let options = Options {
        first: open.map(|it| it.name.to_string()).collect(),
        max_timeouts: setup.assignment.max_timeouts,
        ..Options::default()
    };
    let grader = setup.grader_for(&suite)?;
    grader.grade(&suite, &[grader.resolve(SUBMISSION, &Source::Path(SUBMISSION.into()))], &options)
}
