//! `casemark check`: grades one submission.

use super::{
    options::{Common, MaxTimeouts, Sanitize},
    outputs::Outputs,
    subject::Subject,
};
use crate::grade::Options;
use crate::model::{Exit, Points, Result, Results, Status, Verdict};
use crate::report::{self, CheckPage, Console};
use crate::workflow::{Delivery, Setup, watch};
use std::time::Instant;

/// Grade one submission: diffs, hints and a score
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  casemark check hw4.cpp
  casemark check -a tictactoe-tree hw4.py --case sample
  casemark check --cases tests --junit report.xml -- python3 main.py")]
pub struct Args {
    #[command(flatten)]
    subject: Subject,
    /// Run only these cases: a name, a group, a glob or part of a name; may be repeated
    #[arg(long = "case", value_name = "PATTERN")]
    patterns: Vec<String>,
    /// Skip the cases after the first failure
    #[arg(long)]
    fail_fast: bool,
    /// Succeed at this score, or this share of the maximum (80%), even if some cases fail
    #[arg(long, value_name = "POINTS", value_parser = threshold, allow_negative_numbers = true)]
    min_score: Option<Threshold>,
    #[command(flatten)]
    sanitize: Sanitize,
    #[command(flatten)]
    max_timeouts: MaxTimeouts,
    /// Grade again whenever a file is saved, last failures first, until Ctrl-C
    #[arg(long)]
    watch: bool,
    #[command(flatten)]
    outputs: Outputs,
    #[command(flatten)]
    common: Common,
}

#[derive(Debug, Clone)]
enum Threshold {
    Score(Points),
    Percent(Points),
}

pub fn run(args: &Args, console: &Console) -> Result<Exit> {
    if !args.watch {
        return check(args, console, None);
    }
    let again = |round: &watch::Round| check(args, console, Some(round));
    let reports = args.outputs.delivery().files()?;
    watch::run(&args.subject.source()?, &args.common.options().overrides, &reports, console, again)
}

fn check(args: &Args, console: &Console, round: Option<&watch::Round>) -> Result<Exit> {
    let started = Instant::now();
    let source = args.subject.source()?;
    let delivery =
        Delivery { submission: args.subject.submission.clone(), ..args.outputs.delivery() };
    let setup_options = args.outputs.setup_options(&args.common);
    let (setup, whole) = Setup::with_suite(&setup_options, &delivery.files()?, console)?;
    let selected = (!args.patterns.is_empty()).then(|| whole.select(&args.patterns)).transpose()?;
    setup.note_weak_sandbox();
    let options = Options {
        fail_fast: args.fail_fast,
        max_timeouts: args.max_timeouts.or_that_of(&setup.assignment),
        profile: args.sanitize.profile(),
        ..Options::default()
    };
    let grader = setup.recording_grader_for(&whole, round.map(watch::Round::store))?;
    let suite = &selected.unwrap_or(whole).without_marks()?;
    let submission = [grader.resolve(&args.subject.id(), &source)];
    let results = match round {
        Some(round) => round.grade(&grader, suite, &submission, options, &delivery)?,
        None => grader.grade(suite, &submission, &options)?,
    };

    let view = delivery.view(&results);
    let shown = view.as_deref().unwrap_or(&results);
    let page = CheckPage {
        subject: args.subject.label(),
        rerun: &rerun_command,
        elapsed: started.elapsed(),
    };
    delivery.deliver(shown, console, |style, out| report::check(shown, &page, style, out))?;
    Ok(exit(&results, args.min_score.as_ref()))
}

fn exit(results: &Results, threshold: Option<&Threshold>) -> Exit {
    let Some(submission) = results.submissions.first().filter(|_| results.complete) else {
        return Exit::Interrupted;
    };
    let Some(score) = &submission.score else { return Exit::Fault };
    // The score is compared as it is shown, so that 66.67 meets --min-score 66.67.
    let is_met = match threshold {
        None => {
            submission.cases.iter().all(|it| it.verdict == Verdict::Passed && it.partial.is_none())
        }
        Some(Threshold::Score(least)) => score.rounded() >= *least || score >= least,
        Some(Threshold::Percent(least)) => {
            score * &Points::whole(100) >= least * &results.max_score
        }
    };
    Exit::unless(submission.status != Status::Graded || !is_met)
}

fn threshold(text: &str) -> Result<Threshold, String> {
    let number = text.trim_end_matches('%').parse().ok().filter(|number: &f64| *number >= 0.0);
    let points = number
        .and_then(Points::from_decimal)
        .ok_or("expected points, as 80, or a share, as 80%")?;
    Ok(if text.ends_with('%') { Threshold::Percent(points) } else { Threshold::Score(points) })
}

/// The command as it was typed, for one case, and without what would overwrite a report.
fn rerun_command(case: &str) -> String {
    const DROPPED_WITH_VALUE: [&str; 6] =
        ["--case", "--json", "--junit", "--min-score", "--color", "--jobs"];
    const DROPPED: [&str; 2] = ["--fail-fast", "--watch"];
    let mut typed = std::env::args_os().skip(1).map(|word| word.display().to_string());
    let mut words = vec!["casemark".to_owned()];
    let mut command = Vec::new();
    while let Some(word) = typed.next() {
        let name = word.split('=').next().unwrap_or_default();
        if word == "--" {
            command.extend([word].into_iter().chain(&mut typed));
        } else if DROPPED_WITH_VALUE.contains(&&*word) {
            typed.next();
        } else if !DROPPED_WITH_VALUE.contains(&name) && !DROPPED.contains(&name) {
            words.push(word);
        }
    }
    match case.starts_with('-') {
        true => words.push(format!("--case={case}")),
        false => words.extend(["--case".into(), case.into()]),
    }
    shlex::try_join(words.iter().chain(&command).map(String::as_str)).unwrap_or_default()
}
