//! `casemark generate`: writes new cases from the generator, with their expected outputs.

use super::{Exit, console::Console, options::Common, workbench::Workbench};
use crate::assignment::{Suite, clean_text};
use crate::hunt::{Sequence, Shelf, Supply, fresh_examples};
use crate::model::{Error, Result};
use std::{
    collections::HashSet,
    fs,
    path::{Component, Path, PathBuf},
};

const LARGEST_SIZE: u64 = 1_000_000_000;
const MOST_CASES: i64 = 10_000;

/// Write new cases from the generator, with their expected outputs
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  casemark generate --group secret/random --count 20
  casemark generate --group secret/large --count 3 --size 100000
  casemark generate --cases tests --reference solution.py --generator gen.py")]
pub struct Args {
    /// The sub-folder of the case folder to write into
    #[arg(long, value_name = "GROUP", default_value = "secret/generated", value_parser = group)]
    group: PathBuf,
    /// How many cases to add; their sizes climb from 1 to the largest
    #[arg(short = 'n', long, value_name = "N", default_value_t = 10)]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=MOST_CASES))]
    count: u16,
    /// Give the generator this SIZE for every case
    #[arg(long, value_name = "N", conflicts_with = "max_size")]
    #[arg(value_parser = clap::value_parser!(u64).range(0..=LARGEST_SIZE))]
    size: Option<u64>,
    #[command(flatten)]
    seeding: Seeding,
    #[command(flatten)]
    common: Common,
}

/// What the generator is given, here and in `hunt`.
#[derive(Debug, clap::Args)]
pub struct Seeding {
    /// The same seed gives the same inputs
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// The largest SIZE that the generator is given
    #[arg(long, value_name = "N", default_value_t = 100)]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=LARGEST_SIZE))]
    max_size: u64,
}

impl Seeding {
    pub fn sequence(&self) -> Sequence {
        Sequence { seed: self.seed, max_size: self.max_size }
    }
}

pub fn run(args: &Args, console: &Console) -> Result<Exit> {
    if let Some(folder) = args.common.cases.as_ref().filter(|folder| !folder.exists()) {
        fs::create_dir_all(folder)
            .map_err(|cause| Error::in_file(folder, format!("cannot be made: {cause}")))?;
    }
    let bench = Workbench::open(&args.common, &[], console)?;
    let assignment = &bench.assignment;
    if args.common.cases.is_none() && assignment.origin.is_temporary() {
        return Err(Error::Invalid(format!(
            "{} is not a folder, so nothing written to it would last; add --cases DIR",
            assignment.name
        )));
    }
    let folder = assignment.cases_dir.join(&args.group);
    let shelf = Shelf::new(&folder, "generated", assignment)?;
    // There may be no cases yet, or a group in the settings that waits for these.
    let suite = assignment.suite().ok();
    let grader = bench.grader()?;
    let supply = Supply::new(&grader, suite.as_ref(), args.seeding.sequence())?;
    let known = known_inputs(suite.as_ref(), &assignment.cases_dir);
    let examples = fresh_examples(&supply, args.count.into(), args.size, known)?;
    let written = shelf.put(&examples)?.len();

    let here = std::env::current_dir().unwrap_or_default();
    let shown = folder.strip_prefix(&here).unwrap_or(&folder).display();
    console.say(&format!(
        "Wrote {written} new case{} to {shown}",
        if written == 1 { "" } else { "s" }
    ))?;
    if assignment.validators.is_empty() {
        console.note("there is no validator, so nothing checked that the inputs are legal");
    }
    if written < args.count.into() {
        return Err(Error::Invalid(format!(
            "the generator gave only {written} of {} new inputs, and then repeated itself; make it \
             use its SEED, or allow a larger size",
            args.count
        )));
    }
    // It warns if the new cases are in no group that has points.
    if let Err(error) = bench.suite() {
        console.warn(&error.to_string());
    }
    Ok(Exit::Success)
}

fn known_inputs(suite: Option<&Suite>, folder: &Path) -> HashSet<blake3::Hash> {
    let inputs: Box<dyn Iterator<Item = Vec<u8>>> = match suite {
        Some(suite) => Box::new(suite.cases.iter().flat_map(|case| case.read_input())),
        None => {
            let files = walkdir::WalkDir::new(folder).into_iter().flatten();
            let inputs = files.filter(|it| {
                it.file_type().is_file() && it.path().extension() == Some("in".as_ref())
            });
            Box::new(inputs.flat_map(|it| fs::read(it.path())).map(clean_text))
        }
    };
    inputs.map(|input| blake3::hash(&input)).collect()
}

fn group(text: &str) -> Result<PathBuf, String> {
    let parts = Path::new(text).components().filter(|part| *part != Component::CurDir);
    let is_plain =
        |part| matches!(part, Component::Normal(name) if !name.to_string_lossy().starts_with('.'));
    match parts.clone().all(is_plain) {
        true => Ok(parts.collect()),
        false => Err("expected a folder inside the case folder, such as secret/random".into()),
    }
}
