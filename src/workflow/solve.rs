//! Prints the reference's output for one input.

use super::setup::{Setup, SetupOptions};
use crate::assignment::{Assignment, Case, CaseRules, clean_text};
use crate::model::{Comparison, Error, Exit, MIB, Result};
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
    let (blank, comparison) = (setup.assignment.blank_case(), Comparison::default());
    let rules = CaseRules { check_stderr: None, check_files: false, ..blank.rules };
    let case =
        Case { verbatim: true, rules, checker_args: blank.checker_args, ..Case::blank(comparison) };
    let answer = setup.grader()?.staff.solve(&clean_text(input), &case, false)?;
    let solved =
        answer.map_err(|refusal| Error::in_file(name, format!("the reference {refusal}")))?;
    console.print_data(|out| out.write_all(&solved.output))?;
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
