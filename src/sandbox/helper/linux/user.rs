//! Who a run runs as.

use super::super::backend::step;
use crate::model::Layers;
use crate::sandbox::{command::MAX_TASKS, tasks::shared_ceiling};
use rustix::{process::Gid, thread};
use std::{
    fs, io,
    os::unix::fs::{MetadataExt, lchown},
    path::Path,
};
use walkdir::WalkDir;

/// Above the ids that people and containers are given, and below those that break as negative.
const HIGH_IDS: u32 = 2_100_000_000;
const MOST_PROCESS_IDS: u32 = 1 << 22;
/// For a container that maps only 16 bits: the range that systemd keeps for passing users.
const LOW_IDS: std::ops::Range<u32> = 61_184..65_520;

#[derive(Debug, Clone, Copy)]
pub struct User {
    /// The user and group id, where it is not casemark's own.
    pub separate: Option<u32>,
    /// For `RLIMIT_NPROC`, which backs up the supervisor's count between two samples.
    pub task_ceiling: u64,
}

impl User {
    pub fn choose(layers: Layers, workers: u64) -> io::Result<Self> {
        if !layers.separate_user {
            return Ok(Self { separate: None, task_ceiling: shared_ceiling(workers) });
        }
        let map = fs::read_to_string("/proc/self/uid_map").unwrap_or_default();
        let mapped = map.split_whitespace().nth(2).and_then(|count| count.parse().ok());
        // No two helpers share a process id, so no two runs share a user id.
        let id = match mapped.unwrap_or(u32::MAX) > HIGH_IDS + MOST_PROCESS_IDS {
            true => HIGH_IDS + std::process::id(),
            false => LOW_IDS.start + std::process::id() % LOW_IDS.len() as u32,
        };
        Ok(Self { separate: Some(id), task_ceiling: MAX_TASKS + 16 })
    }

    /// The part of becoming this user that the helper can do for all its runs at once.
    pub fn shed_groups(self) -> rustix::io::Result<()> {
        // Kernels too old to have ambient capabilities refuse this.
        let _ = thread::clear_ambient_capability_set();
        let Some(group) = self.separate.map(Gid::from_raw) else { return Ok(()) };
        thread::set_thread_groups(&[])?;
        thread::set_thread_res_gid(group, group, group)
    }

    pub fn hand_over(self, folder: &Path) -> io::Result<()> {
        let Some(id) = self.separate else { return Ok(()) };
        for entry in WalkDir::new(folder) {
            let entry = entry?;
            // A file with a second name is also someone else's.
            if entry.file_type().is_dir() || entry.path().symlink_metadata()?.nlink() == 1 {
                step("hand a folder to another user", lchown(entry.path(), Some(id), Some(id)))?;
            }
        }
        Ok(())
    }

    /// Does `work` with the run's rights over files, which also opens the run's part of `/proc`.
    pub fn acting_for<T>(self, overrides_modes: bool, work: impl FnOnce() -> T) -> T {
        // SAFETY: takes only a number, and changes only this thread.
        let assume = |id| unsafe { libc::setfsuid(id) };
        self.separate.map(assume);
        // The kernel shows a process only to one that has all of its capabilities.
        if overrides_modes && let Ok(mut own) = thread::capabilities(None) {
            own.effective |= thread::CapabilitySet::DAC_OVERRIDE;
            let _ = thread::set_capabilities(None, own);
        }
        let result = work();
        self.separate.map(|_| assume(0));
        result
    }

    /// So that a later run under the same id cannot change what this one built.
    pub fn take_back(self, folder: &Path) {
        for entry in self.separate.into_iter().flat_map(|_| WalkDir::new(folder)).flatten() {
            // It fails only for a path too long for anyone to use.
            let _ = lchown(entry.path(), Some(0), Some(0));
        }
    }
}
