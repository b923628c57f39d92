//! `casemark hunt`: finds an input that breaks a program, and shrinks it.

use super::{
    generate::Seeding,
    options::{Common, Sanitize, seconds},
    subject::Subject,
};
use crate::model::{Event, Exit, Hunt, HuntStatus, Result};
use crate::report::{self, Console, HuntPage};
use crate::workflow::{
    Setup,
    destination::{send_with_page, writable_file},
    hunt::{Budget, CaseWriter, Hunter, InputSupply, hunt, hunt_class, submissions_in},
};
use std::{
    path::PathBuf,
    time::{Duration, Instant},
};

/// Find an input that breaks a program, and shrink it
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  casemark hunt hw4.cpp --save my-cases
  casemark hunt --reference slow.py --generator gen.py --validator valid.py -- python3 fast.py
  casemark hunt --class submissions.zip --save cases/secret/hunted")]
pub struct Args {
    #[command(flatten)]
    subject: Subject,
    /// Hunt in every submission with full marks, and propose the fewest cases that catch them
    #[arg(long, value_name = "CLASS", conflicts_with_all = ["submission", "command"])]
    class: Option<PathBuf>,
    /// Search for this long in each program [default: 3, or longer to make 400 runs]
    #[arg(long, value_name = "SECONDS", value_parser = seconds, allow_negative_numbers = true)]
    time: Option<Duration>,
    /// Try this many distinct inputs on each program [default with --class: 400]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    runs: Option<u32>,
    #[command(flatten)]
    seeding: Seeding,
    /// Write the counterexample, or the proposed cases, into this folder as X.in and X.out
    #[arg(long, value_name = "DIR")]
    save: Option<PathBuf>,
    #[command(flatten)]
    sanitize: Sanitize,
    /// Write the results as JSON; `-` is standard output, which then carries nothing else
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    #[command(flatten)]
    common: Common,
}

pub fn run(args: &Args, console: &Console) -> Result<Exit> {
    let started = Instant::now();
    let source = args.class.is_none().then(|| args.subject.source()).transpose()?;
    let report_file = args.json.as_deref().map(writable_file).transpose()?.flatten();
    let hidden: Vec<PathBuf> = args.class.iter().cloned().chain(report_file).collect();
    let setup = Setup::open(&args.common.options(), &hidden, console)?;
    let mut writer =
        args.save.as_ref().map(|it| CaseWriter::new(it, "hunt", &setup.assignment)).transpose()?;
    // One program can be hunted in without any cases.
    let suite = match args.class {
        Some(_) => Some(setup.suite()?),
        None => setup.assignment.suite().ok(),
    };
    let suite = suite.map(|it| it.of_part(&setup.assignment.rules.program));
    let grader = suite.as_ref().map_or_else(|| setup.grader(), |suite| setup.grader_for(suite))?;
    let supply = InputSupply::new(&grader, suite.as_ref(), args.seeding.sequence())?;
    supply.require_huntable()?;
    writer.iter_mut().for_each(|it| it.writes_sessions = supply.makes_sessions());
    let hunter = Hunter {
        supply: &supply,
        budget: Budget { runs: args.runs.map(|runs| runs as usize), time: args.time },
        profile: args.sanitize.profile(),
        events: &|event: Event| console.show(event),
    };
    let mut hunt = match (&source, &args.class, &suite) {
        (None, Some(class), Some(suite)) => {
            setup.require_sandbox()?;
            let outputs: Vec<_> = args.json.iter().chain(&args.save).cloned().collect();
            hunt_class(&hunter, suite, &submissions_in(class, &outputs, &setup, &grader)?)?
        }
        _ => {
            setup.note_weak_sandbox();
            hunt(&hunter, &grader.resolve(&args.subject.id(), &args.subject.source()?))?
        }
    };
    let saved = writer.map_or(Ok(()), |writer| writer.save(&mut hunt, args.class.is_some()));
    let subject =
        args.class.as_ref().map_or_else(|| args.subject.label(), |it| it.display().to_string());
    let page = HuntPage { subject, elapsed: started.elapsed() };
    let format = if args.class.is_some() { report::class_hunt } else { report::hunt };
    send_with_page(
        args.json.as_deref(),
        console,
        |out| report::hunt_json(&hunt, out),
        |style, out| format(&hunt, &page, style, out),
    )
    .and(saved)?;
    Ok(exit(&hunt, args.class.is_some()))
}

fn exit(hunt: &Hunt, is_class: bool) -> Exit {
    if !hunt.complete {
        Exit::Interrupted
    } else if hunt.count(HuntStatus::GraderFault) > 0 {
        Exit::Fault
    } else if is_class {
        Exit::unless(hunt.count(HuntStatus::Counterexample) > 0)
    } else {
        Exit::unless(hunt.count(HuntStatus::NothingFound) == 0)
    }
}
