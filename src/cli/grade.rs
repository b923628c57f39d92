//! `casemark grade`: grades a class.

use super::{Exit, console::Console, options::Common, outputs::Outputs, workbench::Workbench};
use crate::grade::{Entry, Options, Work};
use crate::model::{Error, Result};
use crate::program::Source;
use crate::report;
use std::path::PathBuf;

/// Grade a class
#[derive(Debug, clap::Args)]
pub struct Args {
    /// A folder with one file or folder per student
    class: PathBuf,
    #[command(flatten)]
    outputs: Outputs,
    #[command(flatten)]
    common: Common,
}

pub fn run(args: &Args, console: &Console) -> Result<Exit> {
    let hidden = [args.outputs.files()?, vec![args.class.clone()]].concat();
    let bench = Workbench::open(&args.common, &hidden, console)?;
    let suite = bench.suite()?;
    bench.require_sandbox()?;
    let listing = args.class.read_dir().map_err(|cause| Error::unreadable(&args.class, cause))?;
    let entry = |path: PathBuf| Entry {
        id: path.file_stem().unwrap_or_default().display().to_string(),
        work: Work::Program(Source::Path(path)),
    };
    let entries: Vec<Entry> = listing.flatten().map(|found| entry(found.path())).collect();
    let results = bench.grader_for(&suite)?.grade(&suite, &entries, &Options::default())?;
    args.outputs.deliver(&results, console, |style, out| report::class(&results, style, out))?;
    Ok(if results.complete { Exit::Success } else { Exit::Interrupted })
}
