//! Prints the reference's output for one input.

use super::setup::{Setup, SetupOptions};
use crate::assignment::{Assignment, clean_text};
use crate::model::{Error, Exit, MIB, Result};
use crate::report::Console;
use std::{
    fs::File,
    io::{self, IsTerminal, Read},
    path::Path,
};

const LARGEST_INPUT: u64 = 1024 * MIB;

/// Without a `file`, the input is standard input.
pub fn run(file: Option<&Path>, options: &SetupOptions, console: &Console) -> Result<Exit> {
    // Said before any waiting for input, and while Ctrl-C still ends the command at once.
    Assignment::open(&options.overrides)?.reference_source()?;
    let name = file.unwrap_or(Path::new("standard input"));
    if file.is_none() && io::stdin().is_terminal() {
        console.note("type the input, then Ctrl-D");
    }
    let input = read(file).map_err(|cause| Error::unreadable(name, cause))?;
    let setup = Setup::open(options, &[], console)?;
    let answer = setup.grader()?.staff.solve(&clean_text(input), None)?;
    let run = answer.map_err(|refusal| Error::in_file(name, format!("the reference {refusal}")))?;
    console.print_data(|out| out.write_all(&run.stdout))?;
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
