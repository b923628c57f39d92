//! The limits that casemark inherits from its account, and hands on to every run.

use super::command::{Command, MAX_OPEN_FILES};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use serde::{Deserialize, Serialize};
use std::{fmt, sync::OnceLock, time::Duration};

/// The hard limit on every Mac. An account that allows this much has a whole stack.
const LEAST_STACK: u64 = 65_520 << 10;
/// Each worker holds a dozen descriptors, and many systems start a process with 256 or 1024.
const OWN_OPEN_FILES: u64 = 10_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Ulimit {
    AddressSpace,
    Data,
    FileSize,
    OpenFiles,
    Stack,
    CpuTime,
    Tasks,
}

impl Ulimit {
    /// Those that hold for each process apart, whatever else is running.
    pub const OF_ONE_PROCESS: [Self; 6] = [
        Self::AddressSpace,
        Self::Data,
        Self::FileSize,
        Self::OpenFiles,
        Self::Stack,
        Self::CpuTime,
    ];

    /// The hard limit, in bytes, seconds or pieces.
    pub fn most(self) -> Option<u64> {
        hard_limit(self.resource())
    }

    /// Whether the account allows less than `command` is promised. Tasks are shared among runs, so
    /// `Gauges` counts those.
    pub fn is_too_low_for(self, command: &Command) -> bool {
        let promised = match self {
            Self::AddressSpace | Self::Data => u64::MAX,
            Self::FileSize => command.folder.capacity(),
            Self::OpenFiles => MAX_OPEN_FILES,
            Self::Stack => command.stack_bytes.min(LEAST_STACK),
            Self::CpuTime => command.limits.cpu.as_secs_f64().ceil() as u64,
            Self::Tasks => 0,
        };
        self.most().is_some_and(|most| most < promised)
    }

    /// The kernel counts CPU time against the limit more coarsely than it reports it.
    pub fn cpu_time_is_used_up_by(cpu: Duration) -> bool {
        Self::CpuTime.most().is_some_and(|seconds| cpu.as_secs_f64() >= seconds as f64 * 0.8)
    }

    /// The one that bounds how much memory a process may reserve, if any does.
    pub fn on_memory() -> Option<Self> {
        [Self::AddressSpace, Self::Data].into_iter().find(|it| it.most().is_some())
    }

    fn resource(self) -> Resource {
        match self {
            Self::AddressSpace => Resource::As,
            Self::Data => Resource::Data,
            Self::FileSize => Resource::Fsize,
            Self::OpenFiles => Resource::Nofile,
            Self::Stack => Resource::Stack,
            Self::CpuTime => Resource::Cpu,
            Self::Tasks => Resource::Nproc,
        }
    }
}

impl fmt::Display for Ulimit {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let most = self.most().unwrap_or(u64::MAX);
        let (flag, amount, what) = match self {
            Self::AddressSpace => ('v', most >> 10, "KiB of address space"),
            Self::Data => ('d', most >> 10, "KiB of data"),
            Self::FileSize => ('f', most >> 10, "KiB in a file"),
            Self::OpenFiles => ('n', most, "open files"),
            Self::Stack => ('s', most >> 10, "KiB of stack"),
            Self::CpuTime => ('t', most, "s of CPU time"),
            Self::Tasks => ('u', most, "processes and threads"),
        };
        write!(out, "`ulimit -{flag}` allows only {amount} {what}")
    }
}

/// Remembered, since each run asks many times and neither casemark nor a helper changes its own.
pub fn hard_limit(resource: Resource) -> Option<u64> {
    static KNOWN: [OnceLock<Option<u64>>; 16] = [const { OnceLock::new() }; 16];
    *KNOWN[resource as usize].get_or_init(|| getrlimit(resource).maximum)
}

/// The account's limit on the stack, for a runtime that is told its size. One that is too low is
/// left out: a runtime that kept to it would report the account's limit as the program's mistake.
pub fn fair_stack_limit() -> Option<u64> {
    Ulimit::Stack.most().filter(|&most| most >= LEAST_STACK)
}

/// A soft limit is only a default, so it must not decide a grade. Hard limits are left alone.
pub fn lift_soft_limits() {
    use Ulimit::*;
    for ulimit in [AddressSpace, Data, FileSize, OpenFiles, CpuTime, Tasks] {
        let limit = getrlimit(ulimit.resource());
        let current = match ulimit {
            OpenFiles => {
                limit.current.map(|now| now.max(OWN_OPEN_FILES.min(limit.maximum.unwrap_or(!0))))
            }
            _ => limit.maximum,
        };
        // macOS refuses some values that it reports as allowed; its default then stands.
        let _ = setrlimit(ulimit.resource(), Rlimit { current, ..limit });
    }
}
