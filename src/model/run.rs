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
    /// `None` unless it ran on a terminal.
    #[serde(rename = "typing", default, skip_serializing_if = "Option::is_none")]
    pub typing: Option<Typing>,
    /// What it left in its working folder, where that was looked at.
    #[serde(rename = "files", default, skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<LeftFile>,
    /// It was a call, and the process exited before that had returned.
    #[serde(rename = "left_early", default, skip_serializing_if = "std::ops::Not::not")]
    pub left_early: bool,
}

impl Run {
    /// One that used nothing and printed nothing.
    pub fn ended(ending: Ending) -> Self {
        Self {
            ending,
            cpu: Duration::ZERO,
            wall: Duration::ZERO,
            memory_kib: 0,
            stack_kib: 0,
            stdout: Vec::new(),
            stderr: Vec::new(),
            typing: None,
            files: Vec::new(),
            left_early: false,
        }
    }

    /// See [`Typing::waits`].
    pub fn waits(&self) -> &[usize] {
        self.typing.as_ref().map_or(&[], |it| &it.waits)
    }
}

/// The most lines that one case may type.
pub const MAX_TYPED_LINES: usize = 10_000;
/// Ctrl-D. It hands over an unfinished line; on an empty one it is the end of the input.
pub const END_KEY: u8 = 4;

/// When a run on a terminal was given its input.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Typing {
    /// How many bytes it had printed when it was given each line, and then the end of the input.
    #[serde(rename = "waits")]
    pub waits: Vec<usize>,
    /// The machine could not show that it waited, so it was taken to wait once it was quiet.
    #[serde(rename = "is_timed")]
    pub is_timed: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct LeftFile {
    /// From the working folder, with `/` between its parts.
    #[serde(rename = "name")]
    pub name: String,
    #[serde(rename = "state")]
    pub state: Left,
    /// Empty unless the state is [`Left::Read`].
    #[serde(skip)]
    pub content: Vec<u8>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Left {
    /// With its size.
    #[serde(rename = "read")]
    Read(usize),
    /// It was written, and nobody asked for its content.
    #[serde(rename = "unread")]
    Unread,
    /// It is a link, a folder or a pipe, or lies behind a link.
    #[serde(rename = "not_plain")]
    NotPlain,
    /// With the limit, in bytes.
    #[serde(rename = "too_large")]
    TooLarge(u64),
}
