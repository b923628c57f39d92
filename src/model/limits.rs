//! What one run may use.

use serde::{Deserialize, Serialize};
use std::time::Duration;

pub const MIB: u64 = 1 << 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Limits {
    /// CPU time of the whole process tree.
    pub cpu: Duration,
    /// Resident memory of the whole process tree.
    pub memory_bytes: u64,
    /// Standard output.
    pub output_bytes: u64,
    /// The CPU time at which a run is stopped, where that is earlier than usual.
    pub early_cutoff: Option<Duration>,
}

impl Limits {
    /// A run is stopped only here, so that one just over the limit can be told from an endless one.
    pub fn cpu_cutoff(&self) -> Duration {
        self.early_cutoff.unwrap_or(self.cpu * 3 / 2)
    }

    /// Whether a run is stopped before it has had its full time.
    pub fn are_short(&self) -> bool {
        self.cpu_cutoff() < self.cpu
    }

    /// Half of what a run may use.
    pub fn cpu_far_from_limit(&self) -> Duration {
        self.cpu.min(self.cpu_cutoff()) / 2
    }

    /// Whether a run has used at most half of each, so that how it was started decides nothing.
    pub fn are_far_above(&self, cpu: Duration, wall: Duration, memory_kib: u64) -> bool {
        cpu <= self.cpu_far_from_limit()
            && wall <= self.wall() / 2
            && memory_kib <= self.memory_bytes / 1024 / 2
    }

    /// A tight limit on the answer is no reason to fail a program for its debug lines.
    pub fn stderr_bytes(&self) -> u64 {
        self.output_bytes.max(64 * MIB)
    }

    /// The backstop for a program that waits rather than computes.
    pub fn wall(&self) -> Duration {
        match self.are_short() {
            true => self.cpu_cutoff().max(Duration::from_millis(100)) * 3,
            false => self.cpu * 2 + Duration::from_secs(1),
        }
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            cpu: Duration::from_secs(2),
            memory_bytes: 256 * MIB,
            output_bytes: 8 * MIB,
            early_cutoff: None,
        }
    }
}
