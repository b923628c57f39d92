//! `casemark hunt`: finds an input that breaks a program, and shrinks it.

use super::{
    Exit,
    console::Console,
    destination::{is_stdout, send, writable_file},
    generate::Seeding,
    options::{Common, seconds},
    subject::Subject,
    workbench::{DEFAULT_OUT, Workbench},
};
use crate::class::{Class, Staged, Student};
use crate::grade::{Entry, Event, Work};
use crate::hunt::{Budget, Hunter, Shelf, Supply};
use crate::model::{Hunt, HuntStatus, Result};
use crate::program::Source;
use crate::report::{self, HuntPage};
use std::{
    path::{Path, PathBuf},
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
    /// Build C and C++ with sanitizers, which expose programs that pass by luck
    #[arg(long)]
    sanitize: bool,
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
    let bench = Workbench::open(&args.common, &hidden, console)?;
    let shelf =
        args.save.as_ref().map(|it| Shelf::new(it, "hunt", &bench.assignment)).transpose()?;
    // One program can be hunted in without any cases.
    let suite = match args.class {
        Some(_) => Some(bench.suite()?),
        None => bench.assignment.suite().ok(),
    };
    let grader = suite.as_ref().map_or_else(|| bench.grader(), |suite| bench.grader_for(suite))?;
    let supply = Supply::new(&grader, suite.as_ref(), args.seeding.sequence())?;
    let hunter = Hunter {
        supply: &supply,
        budget: Budget { runs: args.runs.map(|runs| runs as usize), time: args.time },
        sanitize: args.sanitize,
        events: &|event: Event| console.show(event),
    };
    let mut hunt = match (&source, &args.class, &suite) {
        (None, Some(class), Some(suite)) => {
            bench.require_sandbox()?;
            hunter.hunt_class(suite, &entries(class, args, &bench, console)?)?
        }
        _ => {
            bench.note_weak_sandbox();
            hunter.hunt(&args.subject.id(), &args.subject.source()?)?
        }
    };
    let saved = shelf.map_or(Ok(()), |shelf| save(&mut hunt, &shelf, args.class.is_some()));
    deliver(args, &hunt, started.elapsed(), console).and(saved)?;
    Ok(exit(&hunt, args.class.is_some()))
}

fn entries(path: &Path, args: &Args, bench: &Workbench, console: &Console) -> Result<Vec<Entry>> {
    let (root, cases) = (&bench.assignment.root, &bench.assignment.cases_dir);
    let mut staffs = vec![root.clone(), root.join("reference"), cases.clone(), DEFAULT_OUT.into()];
    staffs.extend(args.json.iter().chain(&args.save).cloned());
    let class = Class::open(path, None, &staffs)?;
    let (mut students, notes) = class.students(&|_| false)?;
    notes.iter().for_each(|note| console.note(note));
    let staged = crate::class::stage(&class, &mut students, &bench.sandbox.private_dir()?)?;
    let entry = |(student, staged): (Student, Staged)| {
        let work = match staged {
            Staged::Work(path) => Work::Program(Source::Path(path)),
            Staged::Nothing(reason) => Work::NoProgram(reason),
            Staged::Unreadable(reason) => Work::Unreadable(reason),
        };
        Entry { id: student.id, work }
    };
    Ok(students.into_iter().zip(staged).map(entry).collect())
}

fn save(hunt: &mut Hunt, shelf: &Shelf, is_class: bool) -> Result<()> {
    let found = hunt.submissions.iter_mut().flat_map(|it| &mut it.counterexample);
    let (examples, places): (Vec<_>, Vec<_>) = match is_class {
        true => hunt.proposed_cases.iter_mut().map(|it| (&it.example, &mut it.saved)).unzip(),
        false => found.map(|it| (&it.example, &mut it.saved)).unzip(),
    };
    for (place, path) in places.into_iter().zip(shelf.put(examples)?) {
        *place = Some(path.display().to_string());
    }
    Ok(())
}

fn deliver(args: &Args, hunt: &Hunt, elapsed: Duration, console: &Console) -> Result<()> {
    let subject =
        args.class.as_ref().map_or_else(|| args.subject.label(), |it| it.display().to_string());
    let page = HuntPage { subject, elapsed };
    let format = if args.class.is_some() { report::class_hunt } else { report::hunt };
    let json = args.json.as_deref();
    let written =
        json.map_or(Ok(()), |path| send(path, console, |out| report::hunt_json(hunt, out)));
    match json.is_some_and(is_stdout) {
        true => console.print_aside(|style, out| format(hunt, &page, style, out)).and(written),
        false => console.print(|style, out| format(hunt, &page, style, out)).and(written),
    }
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
