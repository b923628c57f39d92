//! `casemark solve`: the reference's output for one input.

use super::{Exit, console::Console, options::Common, workbench::Workbench};
use crate::assignment::clean_text;
use crate::model::{Error, MIB, Result};
use std::{
    fs::File,
    io::{self, IsTerminal, Read},
    path::{Path, PathBuf},
};

const LARGEST_INPUT: u64 = 1024 * MIB;

/// Print the reference's output for one input
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  casemark solve cases/sample/1.in
  casemark solve -a tictactoe-tree < my-tree.txt")]
pub struct Args {
    /// The input [default: standard input]
    #[arg(value_name = "FILE")]
    file: Option<PathBuf>,
    #[command(flatten)]
    common: Common,
}

pub fn run(args: &Args, console: &Console) -> Result<Exit> {
    // Said before any waiting for input, and while Ctrl-C still ends the command at once.
    crate::assignment::Assignment::open(&args.common.overrides())?.reference_source()?;
    let file = args.file.as_deref().filter(|path| *path != "-");
    let name = file.unwrap_or(Path::new("standard input"));
    if file.is_none() && io::stdin().is_terminal() {
        console.note("type the input, then Ctrl-D");
    }
    let input = read(file).map_err(|cause| Error::unreadable(name, cause))?;
    let bench = Workbench::open(&args.common, &[], console)?;
    let answer = bench.grader()?.solve(&clean_text(input), None)?;
    let run = answer.map_err(|refusal| Error::in_file(name, format!("the reference {refusal}")))?;
    console.print(|_, out| out.write_all(&run.stdout))?;
    Ok(Exit::Success)
}

fn read(file: Option<&Path>) -> io::Result<Vec<u8>> {
    let source: Box<dyn Read> = match file {
        Some(path) => Box::new(File::open(path)?),
        None => Box::new(io::stdin()),
    };
    let mut input = Vec::new();
    if source.take(LARGEST_INPUT + 1).read_to_end(&mut input)? as u64 > LARGEST_INPUT {
        return Err(io::Error::other(format!(
            "it is larger than the limit of {} MiB",
            LARGEST_INPUT / MIB
        )));
    }
    Ok(input)
}
