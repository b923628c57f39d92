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
    /// For standard output, and again for standard error.
    pub output_bytes: u64,
}

impl Limits {
    /// The backstop for a program that waits rather than computes.
    pub fn wall(&self) -> Duration {
        self.cpu * 2 + Duration::from_secs(1)
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self { cpu: Duration::from_secs(2), memory_bytes: 256 * MIB, output_bytes: 8 * MIB }
    }
}
