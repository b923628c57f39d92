//! The options that mean the same wherever they apply.

use crate::assignment::{Assignment, MEBIBYTES, Overrides, Protocol, SECONDS, mebibytes};
use crate::build::Profile;
use crate::model::CompareMode;
use crate::workflow::SetupOptions;
use clap::ValueEnum;
use std::{num::NonZero, path::PathBuf, time::Duration};

#[derive(Debug, Clone, Default, clap::Args)]
#[command(next_help_heading = "Assignment (a flag beats casemark.toml)")]
pub struct Common {
    /// A folder, an ICPC package, or a bundled assignment's name [default: the current folder]
    #[arg(short, long, value_name = "DIR|NAME")]
    pub assignment: Option<PathBuf>,
    /// Use these cases instead of the assignment's, at one point each
    #[arg(long, value_name = "DIR")]
    pub cases: Option<PathBuf>,
    /// The solution whose output is right: a file, a folder, a command line or builtin:NAME
    #[arg(long, value_name = "PROGRAM")]
    pub reference: Option<String>,
    /// Run as `PROGRAM SEED SIZE`; prints one input
    #[arg(long, value_name = "PROGRAM")]
    pub generator: Option<String>,
    /// Reads an input, and exits with 0 or 42 if it is legal
    #[arg(long, value_name = "PROGRAM")]
    pub validator: Option<String>,
    /// CPU time for a case; the wall-clock limit is twice that plus a second [default: 2]
    #[arg(long, value_name = "SECONDS", value_parser = seconds, allow_negative_numbers = true)]
    pub time_limit: Option<Duration>,
    /// Resident memory for a case [default: 256]
    #[arg(long, value_name = "MIB", value_parser = size, allow_negative_numbers = true)]
    pub memory_limit: Option<u64>,
    /// Standard output for a case [default: 8, or more where the expected output needs it]
    #[arg(long, value_name = "MIB", value_parser = size, allow_negative_numbers = true)]
    pub output_limit: Option<u64>,
    /// How outputs are compared [default: lines]
    #[arg(long, value_name = "MODE")]
    pub compare: Option<Mode>,
    /// Accept real numbers within this absolute or relative error
    #[arg(long, value_name = "E", allow_negative_numbers = true)]
    pub float_tolerance: Option<f64>,
    /// Treat capital and small letters alike
    #[arg(long)]
    pub ignore_case: bool,
    /// Which file or folder of a submission is the program, as in 'ex1.*'
    #[arg(long, value_name = "GLOB")]
    pub program: Option<String>,
    /// A program that decides whether an output, or a testlib interactor's log, is right
    #[arg(long, value_name = "PROGRAM")]
    pub checker: Option<String>,
    /// A program that talks with the submission and judges it
    #[arg(long, value_name = "PROGRAM")]
    pub interactor: Option<String>,
    /// How the checker or interactor is called [default: icpc]
    #[arg(long, value_name = "PROTOCOL")]
    pub checker_protocol: Option<CheckerProtocol>,
    /// Programs to run at once [default: the cores that casemark may use]
    #[arg(short, long, value_name = "N", help_heading = "Machine")]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=256))]
    pub jobs: Option<u16>,
    /// Apply limits only: programs can read the answers and your files
    #[arg(long, help_heading = "Machine")]
    pub no_sandbox: bool,
    /// Take no shortcut in starting Python, Java or javac: slower, with the same grades
    #[arg(long, help_heading = "Machine")]
    pub cold: bool,
}

#[derive(Debug, Clone, Copy, ValueEnum)]
pub enum Mode {
    Exact,
    Lines,
    Tokens,
    Numbers,
    Contains,
    Regex,
    None,
}

#[derive(Debug, Clone, Copy, ValueEnum)]
pub enum CheckerProtocol {
    Icpc,
    Testlib,
}

impl Common {
    pub fn options(&self) -> SetupOptions {
        SetupOptions {
            overrides: self.overrides(),
            jobs: self.jobs,
            no_sandbox: self.no_sandbox,
            cold: self.cold,
        }
    }

    fn overrides(&self) -> Overrides {
        Overrides {
            assignment: self.assignment.clone(),
            cases: self.cases.clone(),
            reference: self.reference.clone(),
            generator: self.generator.clone(),
            validator: self.validator.clone(),
            checker: self.checker.clone(),
            interactor: self.interactor.clone(),
            checker_protocol: self.checker_protocol.map(|protocol| match protocol {
                CheckerProtocol::Icpc => Protocol::Icpc,
                CheckerProtocol::Testlib => Protocol::Testlib,
            }),
            time_limit: self.time_limit,
            memory_bytes: self.memory_limit,
            output_bytes: self.output_limit,
            compare: self.compare.map(|mode| match mode {
                Mode::Exact => CompareMode::Exact,
                Mode::Lines => CompareMode::Lines,
                Mode::Tokens => CompareMode::Tokens,
                Mode::Numbers => CompareMode::Numbers,
                Mode::Contains => CompareMode::Contains,
                Mode::Regex => CompareMode::Regex,
                Mode::None => CompareMode::Unjudged,
            }),
            float_tolerance: self.float_tolerance,
            ignore_case: self.ignore_case,
            program: self.program.clone(),
            hide_secret: false,
        }
    }
}

#[derive(Debug, Clone, Copy, clap::Args)]
pub struct Sanitize {
    /// Build C and C++ with sanitizers, which expose programs that pass by luck
    #[arg(long)]
    sanitize: bool,
}

impl Sanitize {
    pub fn profile(self) -> Profile {
        if self.sanitize { Profile::Sanitized } else { Profile::Ordinary }
    }
}

#[derive(Debug, Clone, Copy, clap::Args)]
pub struct MaxTimeouts {
    /// After N time-outs, a program's other cases get a tenth of their time, and are skipped if
    /// they need more; 0 gives every case its full time [default: 0]
    #[arg(long, value_name = "N")]
    max_timeouts: Option<usize>,
}

impl MaxTimeouts {
    pub fn or_that_of(self, assignment: &Assignment) -> Option<NonZero<usize>> {
        self.max_timeouts.map_or(assignment.max_timeouts, NonZero::new)
    }
}

pub fn seconds(text: &str) -> Result<Duration, String> {
    let number = text.parse().map_err(|_| format!("expected {SECONDS}, without a unit"))?;
    SECONDS.check(number).map(Duration::from_secs_f64)
}

fn size(text: &str) -> Result<u64, String> {
    let number = text.parse().map_err(|_| format!("expected {MEBIBYTES}, without a unit"))?;
    MEBIBYTES.check(number).map(mebibytes)
}
