//! What the machine can do to a run that is no fault of the program's.

use super::ulimit::Ulimit;
use serde::{Deserialize, Serialize};
use std::fmt;

/// The signals with which a person, a scheduler or the kernel ends a process.
pub const ENDING_SIGNALS: [i32; 4] = [libc::SIGHUP, libc::SIGINT, libc::SIGKILL, libc::SIGTERM];

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Trouble {
    Disk,
    Tasks,
    Memory,
    OpenFiles,
    Ulimit(Ulimit),
    /// By this signal, which no process of the run sent.
    Killed(i32),
    Busy,
    OldLandlock,
}

impl Trouble {
    /// Whether other runs can have caused it.
    pub fn is_shared(self) -> bool {
        !matches!(self, Self::Ulimit(it) if it != Ulimit::Tasks)
    }
}

/// The cause, and what to do.
impl fmt::Display for Trouble {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Self::Ulimit(ulimit) => return write!(out, "{ulimit}; raise that limit"),
            Self::Killed(signal) => {
                return write!(
                    out,
                    "something outside casemark killed the run (signal {signal}); check that the \
                     machine has enough memory"
                );
            }
            Self::Disk => {
                "the disk of the temporary folder is full; make room there, or set TMPDIR to \
                 another folder"
            }
            Self::Tasks => {
                "the machine allows no more processes and threads; end some, or raise the \
                 container's limit"
            }
            Self::Memory => "the machine has no memory to spare; end other programs",
            Self::OpenFiles => "the machine has too many open files; end other programs",
            Self::Busy => "the machine is too busy; try again later",
            Self::OldLandlock => {
                "this kernel's Landlock lets no file move to another folder; use Linux 5.19 or later"
            }
        })
    }
}
