//! What a process did, apart from what that means for a grade.

use serde::{Deserialize, Serialize};
use std::time::Duration;

/// Why the sandbox ended a run.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Stop {
    #[serde(rename = "cpu")]
    Cpu,
    #[serde(rename = "wall")]
    Wall,
    /// The machine was too busy to give it its time.
    #[serde(rename = "starved")]
    Starved,
    #[serde(rename = "memory")]
    Memory,
    #[serde(rename = "stdout")]
    Stdout,
    #[serde(rename = "stderr")]
    Stderr,
    /// It wrote too much to files.
    #[serde(rename = "disk")]
    Disk,
    /// It started too many processes or threads.
    #[serde(rename = "processes")]
    Processes,
    /// The other side of an interactive run had decided the case.
    #[serde(rename = "cancelled")]
    Cancelled,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Ending {
    #[serde(rename = "exited")]
    Exited(i32),
    #[serde(rename = "signalled")]
    Signalled(i32),
    #[serde(rename = "stopped")]
    Stopped(Stop),
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Run {
    #[serde(rename = "ending")]
    pub ending: Ending,
    #[serde(rename = "cpu")]
    pub cpu: Duration,
    #[serde(rename = "wall")]
    pub wall: Duration,
    /// Peak resident memory.
    #[serde(rename = "memory_kib")]
    pub memory_kib: u64,
    /// The deepest stack that was sampled; 0 for a run too short to sample.
    #[serde(rename = "stack_kib")]
    pub stack_kib: u64,
    /// Whole, unless the run was stopped for printing too much: then only its start.
    #[serde(skip)]
    pub stdout: Vec<u8>,
    /// Its start and its end, when long.
    #[serde(skip)]
    pub stderr: Vec<u8>,
}
