//! What came of a build or of one step, and its form in the build cache.

use crate::files::{File, Files, joined};
use crate::model::{Ending, Guess, Limits, MIB, Run, Stop};
use std::{io, time::Duration};

#[derive(Debug, Clone, Default)]
pub struct Outcome {
    pub failure: Option<StepFailure>,
    pub messages: Vec<u8>,
    pub products: Files,
    /// What was chosen to get it built.
    pub guesses: Vec<Guess>,
    /// `None` when it came from the cache.
    pub wall: Option<Duration>,
    pub cpu: Duration,
    /// The machine may have caused its failure, or that of a better build.
    pub is_doubtful: bool,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum StepFailure {
    /// The command ended by itself, with an error.
    Rejected,
    Signalled(i32),
    Stopped(Stop),
    TooManyProducts,
    UnreadableProducts(io::ErrorKind),
}

impl StepFailure {
    pub fn of(run: &Run) -> Option<Self> {
        let said = |phrase: &str| memchr::memmem::find(&run.stderr, phrase.as_bytes()).is_some();
        Some(match run.ending {
            Ending::Exited(0) => return None,
            Ending::Exited(_) if said("File size limit exceeded") => Self::Stopped(Stop::Disk),
            Ending::Exited(_) => Self::Rejected,
            Ending::Signalled(libc::SIGXFSZ) => Self::Stopped(Stop::Disk),
            Ending::Signalled(signal) => Self::Signalled(signal),
            Ending::Stopped(stop) => Self::Stopped(stop),
        })
    }

    pub fn is_time_limit(self) -> bool {
        matches!(self, Self::Stopped(Stop::Cpu | Stop::Wall))
    }

    pub fn words(self, limits: Limits) -> String {
        let limit = match self {
            Self::Rejected | Self::Stopped(Stop::Cancelled) => return "it does not compile".into(),
            Self::Signalled(signal) => return format!("the compiler crashed (signal {signal})"),
            Self::TooManyProducts => return "the build left too many or too large files".into(),
            Self::UnreadableProducts(cause) => {
                return format!("the built files cannot be read: {cause}");
            }
            Self::Stopped(Stop::Disk) => "on the size of its files".into(),
            Self::Stopped(Stop::Cpu) => format!("of {} s of CPU time", limits.cpu.as_secs_f64()),
            Self::Stopped(Stop::Wall | Stop::Starved) => {
                format!("of {} s of waiting", limits.wall().as_secs_f64())
            }
            Self::Stopped(Stop::Memory) => {
                format!("of {} MiB of memory", limits.memory_bytes / MIB)
            }
            Self::Stopped(Stop::Stdout | Stop::Stderr) => {
                format!("of {} MiB of messages", limits.output_bytes / MIB)
            }
            Self::Stopped(Stop::Processes) => "on processes".into(),
        };
        format!("the build hit its limit {limit}")
    }
}

/// A failure with one of these may not happen again once a library is installed.
const SOMETHING_MISSING: [&str; 3] = ["No such file", "not found", "cannot find -l"];

impl Outcome {
    pub fn says(&self, phrase: &str) -> bool {
        memchr::memmem::find(&self.messages, phrase.as_bytes()).is_some()
    }

    /// Counts the time of work that came before this.
    pub fn add_time_of(&mut self, earlier: &Self) {
        self.cpu += earlier.cpu;
        self.wall = [self.wall, earlier.wall].into_iter().flatten().reduce(|a, b| a + b);
    }

    /// `None` for an outcome that may be another one next time.
    pub fn packed(&self) -> Option<Vec<u8>> {
        let is_rejected = match self.failure {
            _ if self.is_doubtful => return None,
            None => false,
            Some(StepFailure::Rejected) if !SOMETHING_MISSING.iter().any(|it| self.says(it)) => {
                true
            }
            Some(_) => return None,
        };
        let mut packed = vec![is_rejected.into()];
        pack(&mut packed, &serde_json::to_vec(&self.guesses).ok()?);
        pack(&mut packed, &self.messages);
        for (name, file) in &self.products.by_name {
            for part in [name.as_bytes(), &[file.executable.into()], &file.bytes] {
                pack(&mut packed, part);
            }
        }
        Some(packed)
    }

    pub fn unpack(packed: &[u8]) -> Option<Self> {
        let (&is_rejected, mut packed) = packed.split_first()?;
        let mut outcome = Self {
            failure: (is_rejected != 0).then_some(StepFailure::Rejected),
            guesses: serde_json::from_slice(unpack(&mut packed)?).ok()?,
            messages: unpack(&mut packed)?.to_vec(),
            ..Self::default()
        };
        while !packed.is_empty() {
            let name = str::from_utf8(unpack(&mut packed)?).ok()?;
            let executable = unpack(&mut packed)? == [1];
            let bytes = unpack(&mut packed)?.into();
            outcome.products.by_name.insert(joined("", name)?, File { bytes, executable });
        }
        Some(outcome)
    }
}

fn pack(packed: &mut Vec<u8>, part: &[u8]) {
    packed.extend((part.len() as u64).to_le_bytes());
    packed.extend(part);
}

fn unpack<'a>(packed: &mut &'a [u8]) -> Option<&'a [u8]> {
    let (length, rest) = packed.split_first_chunk()?;
    let (part, rest) = rest.split_at_checked(u64::from_le_bytes(*length).try_into().ok()?)?;
    *packed = rest;
    Some(part)
}
