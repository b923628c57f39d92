//! What a process did, apart from what that means for a grade.

use serde::{Deserialize, Serialize};
use std::time::Duration;

/// Why the sandbox ended a run.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stop {
    Cpu,
    Wall,
    /// The machine was too busy to give it its time.
    Starved,
    Memory,
    Stdout,
    Stderr,
    /// It wrote too much to files.
    Disk,
    /// It started too many processes or threads.
    Processes,
    /// The other side of an interactive run had decided the case.
    Cancelled,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    Exited(i32),
    Signalled(i32),
    Stopped(Stop),
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Run {
    pub ending: Ending,
    pub cpu: Duration,
    pub wall: Duration,
    /// Peak resident memory.
    pub memory_kib: u64,
    /// The deepest stack that was sampled; 0 for a run too short to sample.
    pub stack_kib: u64,
    /// Whole, unless the run was stopped for printing too much: then only its start.
    #[serde(skip)]
    pub stdout: Vec<u8>,
    /// Its start and its end, when long.
    #[serde(skip)]
    pub stderr: Vec<u8>,
}
