//! `casemark generate`: writes new cases from the generator, with their expected outputs.

use super::options::Common;
use crate::model::{Exit, Result};
use crate::report::Console;
use crate::workflow::{
    generate::{self, Wanted},
    hunt::Sequence,
};
use std::path::{Component, Path, PathBuf};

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
    #[arg(long, value_name = "N", default_value_t = Sequence::USUAL.seed)]
    seed: u64,
    /// The largest SIZE that the generator is given
    #[arg(long, value_name = "N", default_value_t = Sequence::USUAL.max_size)]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=LARGEST_SIZE))]
    max_size: u64,
}

impl Seeding {
    pub fn sequence(&self) -> Sequence {
        Sequence { seed: self.seed, max_size: self.max_size }
    }
}

pub fn run(args: &Args, console: &Console) -> Result<Exit> {
    let Args { group, count, size, seeding, common } = args;
    let wanted =
        Wanted { group, count: (*count).into(), size: *size, sequence: seeding.sequence() };
    generate::run(&wanted, &common.options(), console)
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
