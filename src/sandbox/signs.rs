//! Cheap signs that the machine may have spoilt a run. A sign only earns the run a closer look, so a
//! program gains nothing by faking one.

use super::{
    command::{Command, Folder, MAX_FILES},
    tasks::{TaskCount, TaskGauge},
    trouble::{ENDING_SIGNALS, Trouble},
    ulimit::Ulimit,
    wire::Setup,
};
use crate::model::{Ending, MIB, Run, Stop};
use std::{
    fs,
    path::PathBuf,
    sync::{Mutex, PoisonError},
    time::{Duration, Instant},
};

/// How systems, shells and compilers say that a process was refused something, or was killed.
const COMPLAINTS: &[&str] = &[
    "no space left",
    "quota exceeded",
    "file too large",
    "cannot allocate memory",
    "temporarily unavailable",
    "too many open files",
    "cross-device link",
    "start new thread",
    "native thread",
    "killed",
    "signal terminated program",
    "with signal",
    "signal: ",
    "sigkill",
    "sigterm",
    "terminated\n",
    "terminated abruptly",
    "failed due to signal",
];
/// The kernel takes longer than this to give up on finding memory, so a quicker run needs no look.
const QUICKEST_MEMORY_KILL: Duration = Duration::from_millis(20);

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Signs {
    /// What the machine was short of.
    pub shortage: Option<Trouble>,
    /// The run was killed, or complained of the machine.
    pub has_symptom: bool,
}

impl Signs {
    pub fn are_absent(self) -> bool {
        self == Self::default()
    }

    /// Whether other runs can be the cause.
    pub fn are_shared(self) -> bool {
        self.has_symptom || self.shortage.is_some_and(Trouble::is_shared)
    }

    pub fn and(self, other: Self) -> Self {
        let shortages = [self.shortage, other.shortage].into_iter().flatten();
        Self {
            shortage: shortages.max_by_key(|it| it.is_shared()),
            has_symptom: self.has_symptom || other.has_symptom,
        }
    }
}

pub struct Gauges {
    pub tasks: TaskGauge,
    scratch: PathBuf,
    /// With namespaces, a fresh folder is in memory.
    runs_use_disk: bool,
    counts_reserved_memory: bool,
    /// How many processes the kernel has killed for memory, and when that was last seen to rise.
    memory_kills: Mutex<(u64, Option<Instant>)>,
}

/// The machine before a run.
pub struct Reading {
    at: Instant,
    tasks: Option<TaskCount>,
    is_disk_low: bool,
}

impl Gauges {
    pub fn new(setup: &Setup) -> Self {
        let layers = setup.layers.unwrap_or_default();
        Self {
            tasks: TaskGauge::new(layers.separate_user, setup.workers),
            scratch: setup.scratch.clone().into(),
            runs_use_disk: !layers.namespaces,
            counts_reserved_memory: counts_reserved_memory(),
            memory_kills: Mutex::new((memory_kills(), None)),
        }
    }

    pub fn read(&self, command: &Command) -> Reading {
        let is_disk_low = self.is_disk_low_for(command);
        Reading { at: Instant::now(), tasks: self.tasks.count(), is_disk_low }
    }

    pub fn signs(&self, before: &Reading, command: &Command, run: &Run) -> Signs {
        let passed_own_limit = match run.ending {
            Ending::Stopped(Stop::Memory | Stop::Processes) => true,
            Ending::Stopped(Stop::Disk) => !Ulimit::FileSize.is_too_low_for(command),
            _ => run.memory_kib > command.limits.memory_bytes / 1024,
        };
        if passed_own_limit {
            return Signs::default();
        }
        let is_slow = run.cpu > command.limits.cpu;
        // Very many tasks start and end during a time-out, which is tried again alone anyway.
        let tasks = before.tasks.filter(|_| !is_slow && run.ending != Ending::Stopped(Stop::Wall));
        let shortage = if run.ending == Ending::Stopped(Stop::Starved) && !is_slow {
            Some(Trouble::Busy)
        } else if before.is_disk_low || self.is_disk_low_for(command) {
            Some(Trouble::Disk)
        } else if self.tasks.is_always_short()
            || tasks.is_some_and(|it| self.tasks.may_have_run_out(it))
        {
            Some(Trouble::Tasks)
        } else if self.counts_reserved_memory
            || run.wall > QUICKEST_MEMORY_KILL && self.has_killed_for_memory_since(before.at)
        {
            Some(Trouble::Memory)
        } else {
            let mut ulimits = Ulimit::OF_ONE_PROCESS.into_iter();
            ulimits.find(|it| it.is_too_low_for(command)).map(Trouble::Ulimit)
        };
        Signs { shortage, has_symptom: !is_slow && (seems_killed(run.ending) || complains(run)) }
    }

    /// What the machine lacks for `command` even when nothing else runs, in words.
    pub fn standing_shortages(&self, command: &Command, workers: u64) -> Vec<String> {
        let ulimits = Ulimit::OF_ONE_PROCESS.into_iter().filter(|it| it.is_too_low_for(command));
        let mut found: Vec<String> = ulimits.map(|it| Trouble::Ulimit(it).to_string()).collect();
        if self.tasks.is_always_short() || !self.tasks.has_room_for(workers) {
            found.push(self.tasks.culprit().to_string());
        }
        if let Some((bytes, files)) = self.low_disk_room() {
            let folder = self.scratch.parent().unwrap_or(&self.scratch).display();
            let files = files.map(|it| format!(" in {it} files")).unwrap_or_default();
            found.push(format!(
                "{folder} has room for only {} MiB{files}; make room, or set TMPDIR to another folder",
                bytes / MIB
            ));
        }
        if self.counts_reserved_memory {
            found.push("`vm.overcommit_memory` is 2, so unused stacks count as memory".into());
        }
        found
    }

    fn is_disk_low_for(&self, command: &Command) -> bool {
        (self.runs_use_disk || command.folder.kept().is_some()) && self.low_disk_room().is_some()
    }

    /// The free bytes, and the free inodes if they are few, where a run could use them up.
    fn low_disk_room(&self) -> Option<(u64, Option<u64>)> {
        let disk = rustix::fs::statvfs(&self.scratch).ok()?;
        // A file system that has no fixed number of blocks or inodes reports a total of 0.
        let bytes =
            if disk.f_blocks == 0 { !0 } else { disk.f_bavail.saturating_mul(disk.f_frsize) };
        let files = Some(disk.f_favail).filter(|&free| disk.f_files > 0 && free < MAX_FILES);
        let promised = Folder::Fresh { files: Vec::new() }.capacity();
        (bytes < promised || files.is_some()).then_some((bytes, files))
    }

    fn has_killed_for_memory_since(&self, start: Instant) -> bool {
        let mut seen = self.memory_kills.lock().unwrap_or_else(PoisonError::into_inner);
        let count = memory_kills();
        if count > seen.0 {
            *seen = (count, Some(Instant::now()));
        }
        seen.1.is_some_and(|when| when >= start)
    }
}

/// Whether the kernel refuses to reserve more memory than it has.
pub fn counts_reserved_memory() -> bool {
    fs::read("/proc/sys/vm/overcommit_memory").is_ok_and(|mode| mode.starts_with(b"2"))
}

fn memory_kills() -> u64 {
    let counts = fs::read_to_string("/proc/vmstat").unwrap_or_default();
    counts.lines().find_map(|line| line.strip_prefix("oom_kill ")?.parse().ok()).unwrap_or(0)
}

fn seems_killed(ending: Ending) -> bool {
    match ending {
        Ending::Signalled(signal) => ENDING_SIGNALS.contains(&signal),
        // As shells and the JVM report it.
        Ending::Exited(code) => ENDING_SIGNALS.contains(&(code - 128)),
        Ending::Stopped(_) => false,
    }
}

fn complains(run: &Run) -> bool {
    let said = run.stderr.to_ascii_lowercase();
    !said.is_empty()
        && COMPLAINTS.iter().any(|it| memchr::memmem::find(&said, it.as_bytes()).is_some())
}
