//! How many more processes and threads the machine has room for, as far as `/proc` and `/sys` tell.

use super::{command::MAX_TASKS, trouble::Trouble, ulimit::Ulimit};
use std::{
    fs::{self, File},
    os::unix::fs::{FileExt, MetadataExt},
    path::Path,
    sync::atomic::{AtomicU64, Ordering},
};

/// Helpers come and go between two counts.
const MARGIN: u64 = 16;

pub struct TaskGauge {
    /// The most tasks that the account may have. `None` where each run has a user id of its own.
    account_limit: Option<u64>,
    /// How many tasks there was room for before any run.
    first_room: u64,
    /// The machine's count of tasks at which the room is used up.
    full_at: AtomicU64,
    load: Option<File>,
}

/// All tasks of the machine, at one moment.
#[derive(Clone, Copy)]
pub struct TaskCount {
    alive: u64,
    newest_id: u64,
}

impl TaskGauge {
    pub fn new(separate_user: bool, workers: u64) -> Self {
        let limit = || shared_ceiling(workers).min(Ulimit::Tasks.most().unwrap_or(u64::MAX));
        let mut gauge = Self {
            account_limit: (!separate_user).then(limit),
            first_room: 0,
            full_at: AtomicU64::new(u64::MAX),
            load: File::open("/proc/loadavg").ok(),
        };
        gauge.first_room = gauge.measure_room();
        gauge
    }

    pub fn count(&self) -> Option<TaskCount> {
        let mut line = [0; 128];
        let length = self.load.as_ref()?.read_at(&mut line, 0).ok()?;
        let (alive, newest_id) =
            str::from_utf8(&line[..length]).ok()?.split_once('/')?.1.trim().split_once(' ')?;
        Some(TaskCount { alive: alive.parse().ok()?, newest_id: newest_id.parse().ok()? })
    }

    /// Whether even a run that is alone cannot have all that it is promised.
    pub fn is_always_short(&self) -> bool {
        self.first_room < MAX_TASKS + MARGIN
            || Ulimit::Tasks.most().is_some_and(|it| it < MAX_TASKS)
    }

    pub fn has_room_for(&self, runs: u64) -> bool {
        self.first_room >= MAX_TASKS * runs
    }

    /// Whether the room ran out, if every task that has started since `before` was alive at once.
    pub fn may_have_run_out(&self, before: TaskCount) -> bool {
        let Some(now) = self.count() else { return false };
        // Ids start again from the bottom when they are used up.
        let started = now.newest_id.checked_sub(before.newest_id).unwrap_or(now.newest_id);
        let is_full = before.alive + started + MARGIN >= self.full_at.load(Ordering::Relaxed);
        if is_full {
            // The tasks of other users move the count too.
            self.measure_room();
        }
        is_full
    }

    /// The limit to name when a task is refused.
    pub fn culprit(&self) -> Trouble {
        let used = self.account_limit.map_or(0, |_| own_tasks());
        match Ulimit::Tasks.most() {
            Some(most) if most.saturating_sub(used) <= room_in_control_groups() => {
                Trouble::Ulimit(Ulimit::Tasks)
            }
            _ => Trouble::Tasks,
        }
    }

    fn measure_room(&self) -> u64 {
        let of_account = self.account_limit.map_or(u64::MAX, |it| it.saturating_sub(own_tasks()));
        let room = of_account.min(room_in_control_groups());
        let alive = self.count().map_or(0, |it| it.alive);
        self.full_at.store(alive.saturating_add(room), Ordering::Relaxed);
        room
    }
}

/// For runs under casemark's own user id, whose tasks the kernel may count all together.
pub fn shared_ceiling(workers: u64) -> u64 {
    own_tasks() + MAX_TASKS * (workers + 2)
}

fn own_tasks() -> u64 {
    let me = rustix::process::getuid().as_raw();
    let processes = fs::read_dir("/proc").into_iter().flatten().flatten();
    let tasks = processes.filter_map(|process| process.path().join("task").metadata().ok());
    tasks.filter(|tasks| tasks.uid() == me).map(|tasks| tasks.nlink().saturating_sub(2)).sum()
}

/// Under the limit of a container, or of a systemd slice.
fn room_in_control_groups() -> u64 {
    let groups = fs::read_to_string("/proc/self/cgroup").unwrap_or_default();
    let own = groups.lines().filter_map(|line| match line.split_once(':')?.1.split_once(':')? {
        ("", path) => Some(format!("/sys/fs/cgroup{path}")),
        ("pids", path) => Some(format!("/sys/fs/cgroup/pids{path}")),
        _ => None,
    });
    let room = |group: &Path| {
        let number = |name| fs::read_to_string(group.join(name)).ok()?.trim().parse::<u64>().ok();
        Some(number("pids.max")?.saturating_sub(number("pids.current")?))
    };
    let least = |own: String| Path::new(&own).ancestors().filter_map(room).min();
    own.filter_map(least).min().unwrap_or(u64::MAX)
}
