//! `casemark merge`: joins the shards of one class.

use super::{
    Exit,
    console::Console,
    grade::{paperwork::PaperworkFlags, publish::Publisher},
    outputs::Outputs,
    workbench::DEFAULT_OUT,
};
use crate::class::{Joined, OutFolder, Paperwork, Repairs, out_folder::SUBMISSIONS};
use crate::model::{Error, Result};
use std::path::PathBuf;

const EXAMPLES: &str = "Examples:
  casemark merge --out graded parts/*
  casemark merge --out graded parts/* --gradebook export.csv --column HW3";

/// Join the folders that `grade --shard` wrote into what one grading would have
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The --out folder of every shard
    #[arg(value_name = "PART", required = true)]
    parts: Vec<PathBuf>,
    /// Where the results go
    #[arg(long, value_name = "DIR", default_value = DEFAULT_OUT)]
    out: PathBuf,
    #[command(flatten)]
    paperwork: PaperworkFlags,
    #[command(flatten)]
    outputs: Outputs,
}

pub fn run(args: &Args, console: &Console) -> Result<Exit> {
    let mut joined = Joined::read(&args.parts)?;
    let real = args.out.canonicalize().ok();
    if args.parts.iter().any(|part| part.canonicalize().ok() == real) {
        return Err(Error::in_file(&args.out, "is one of the parts; name another with --out"));
    }
    let out = OutFolder::open(&args.out)?;
    args.outputs.files()?;
    let (flags, theirs) = (&args.paperwork, &joined.paperwork);
    let gradebook = match flags.gradebook()? {
        Some(own) => Some(own),
        None => agreed(theirs, |it| &it.gradebook, "gradebooks", "--gradebook")?,
    };
    let inherited = agreed(theirs, |it| &it.exceptions, "exceptions", "--exceptions");
    let had_none = inherited.as_ref().is_ok_and(|files| *files == Default::default());
    let exceptions = match flags.exceptions(&out)? {
        Some(_) if flags.exceptions.is_none() && !had_none => {
            let cause = "has exceptions, and so had the shards; choose with --exceptions";
            return Err(Error::in_file(&args.out, cause));
        }
        Some(own) => own,
        None => inherited?,
    };
    Repairs::refuse_new(&exceptions, joined.graded.named_students(), &joined.graded.results, &out)?;
    let never_lower = flags.never_lower || theirs.iter().any(|it| it.never_lower);
    joined.graded.paperwork = Paperwork { gradebook, exceptions, never_lower };
    joined.copy_submissions(&out.draft(SUBMISSIONS))?;

    let opening = format!("Merged all shards, {} of them", args.parts.len());
    let publisher = Publisher { out: &out, outputs: &args.outputs, console, opening };
    publisher.class(joined.graded, had_none && flags.exceptions.is_none())
}

/// What every shard was given.
fn agreed<T: Clone + Default + PartialEq>(
    shards: &[Paperwork],
    given: impl Fn(&Paperwork) -> &T,
    what: &str,
    flag: &str,
) -> Result<T> {
    let first = shards.first().map(&given).cloned().unwrap_or_default();
    if shards.iter().any(|shard| *given(shard) != first) {
        let cause = format!("the shards were given different {what}; choose with {flag}");
        return Err(Error::Invalid(cause));
    }
    Ok(first)
}
