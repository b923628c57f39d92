//! The command line: its arguments, and the wiring from them to the other modules.

mod audit;
mod check;
mod completions;
mod doctor;
mod expect;
mod export;
mod generate;
mod grade;
mod gradescope;
mod hunt;
mod init;
mod manual;
mod merge;
mod options;
mod outputs;
mod paperwork;
mod repair;
mod solve;
mod subject;

use crate::grade::BUILTIN_ARGUMENT;
use crate::model::{Exit, Result};
use crate::report::{ColorChoice, Console};
use crate::{reference, sandbox};
use clap::{CommandFactory, Parser, Subcommand};
use std::{io, process::ExitCode};

#[cfg(not(unix))]
compile_error!("casemark runs on Linux and macOS; on Windows, install it inside WSL");

/// An autograder for programs, functions and whole classes.
#[derive(Debug, Parser)]
#[command(name = "casemark", version, max_term_width = 100, after_help = EXIT_CODES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// When to use colour; `auto` also obeys NO_COLOR
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto", display_order = 900)]
    color: ColorChoice,
}

const EXIT_CODES: &str = "Exit codes:
  0    all passed, or the command did its job
  1    the work under test fell short
  2    the command line, the assignment or an input file is wrong
  3    the grader failed; no student is marked down for it
  130  interrupted; finished work is kept";

#[derive(Debug, Subcommand)]
enum Command {
    Check(check::Args),
    Grade(grade::Args),
    Merge(merge::Args),
    Expect(expect::Args),
    Solve(solve::Args),
    Hunt(hunt::Args),
    Repair(repair::Args),
    Generate(generate::Args),
    Audit(audit::Args),
    Init(init::Args),
    Export(export::Args),
    Doctor(doctor::Args),
    Completions(completions::Args),
    Manual(manual::Args),
    Gradescope(gradescope::Args),
}

pub fn main() -> ExitCode {
    match std::env::args_os().nth(1) {
        Some(word) if word == sandbox::HELPER_ARGUMENT => return sandbox::helper_main(),
        Some(word) if word == BUILTIN_ARGUMENT => return act_as_builtin(),
        _ => {}
    }
    let cli = Cli::parse();
    let console = Console::new(cli.color);
    let exit = dispatch(cli.command, &console).unwrap_or_else(|error| {
        console.error(&error);
        Exit::of(&error)
    });
    ExitCode::from(exit as u8)
}

fn dispatch(command: Command, console: &Console) -> Result<Exit> {
    match command {
        Command::Check(args) => check::run(&args, console),
        Command::Grade(args) => grade::run(&args, console),
        Command::Merge(args) => merge::run(&args, console),
        Command::Expect(args) => expect::run(&args, console),
        Command::Solve(args) => solve::run(&args, console),
        Command::Hunt(args) => hunt::run(&args, console),
        Command::Repair(args) => repair::run(&args, console),
        Command::Generate(args) => generate::run(&args, console),
        Command::Audit(args) => audit::run(&args, console),
        Command::Init(args) => init::run(&args, console),
        Command::Export(args) => export::run(&args, console),
        Command::Doctor(args) => doctor::run(&args, console),
        Command::Completions(args) => completions::run(&args, Cli::command(), console),
        Command::Manual(_) => manual::run(Cli::command(), console),
        Command::Gradescope(args) => gradescope::run(&args, console),
    }
}

/// A built-in interactor or player needs a process of its own, like any other.
fn act_as_builtin() -> ExitCode {
    let words: Vec<String> =
        std::env::args_os().skip(2).map(|it| it.display().to_string()).collect();
    let named = words.split_first().and_then(|(name, args)| Some((reference::find(name)?, args)));
    let Some((builtin, args)) = named else { return ExitCode::from(Exit::Invalid as u8) };
    let (input, output, errors) =
        (&mut io::stdin().lock(), &mut io::stdout().lock(), &mut io::stderr());
    let code = (builtin.main)(args, &mut reference::Streams { input, output, errors });
    ExitCode::from(code.unwrap_or(Exit::Fault as u8))
}
