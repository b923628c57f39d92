//! The seam between supervising a run and the system that it runs on.

use crate::sandbox::{
    command::{Command, MAX_OPEN_FILES},
    ready::Interest,
    trouble::Trouble,
    ulimit::hard_limit,
};
use rustix::process::{Resource, Rlimit};
use std::{io, os::fd::BorrowedFd, path::PathBuf, time::Duration};

/// A look at all the processes of a run.
#[derive(Debug, Default)]
pub struct Sample {
    pub cpu: Duration,
    pub memory_kib: u64,
    pub stack_kib: u64,
    pub tasks: u64,
}

#[derive(Debug, Default)]
pub struct Starvation {
    /// How long the run's threads were ready to go on while other work had the processors.
    pub waited: Duration,
    /// One of them is running or ready to, so the run is not waiting of its own accord.
    pub is_runnable: bool,
}

/// Whether a run waits for its terminal, at a moment when the terminal has nothing for it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(not(target_os = "linux"), expect(dead_code, reason = "only Linux shows a wait"))]
pub enum Waiting {
    No,
    Yes,
    /// It reads, but may also be about to print. It waits if that stays so for this long.
    After(Duration),
    /// It does nothing, and this machine cannot show why.
    Quiet,
}

/// One look at whether a run waits.
#[derive(Debug, Clone, Copy)]
#[cfg_attr(not(target_os = "linux"), expect(dead_code, reason = "only Linux shows a wait"))]
pub struct Look {
    /// The number of the terminal's device.
    pub terminal: u64,
    /// A hasty look may answer `No` for a run that is busy in any way.
    pub is_hasty: bool,
    /// The last thing on the terminal is an unfinished line that the run printed.
    pub has_prompted: bool,
}

pub trait Backend {
    /// How long to leave between samples.
    const TICK: Duration;

    /// Starts the main process and returns its id.
    fn start(&mut self, command: &Command, streams: [BorrowedFd; 3]) -> io::Result<i32>;

    fn sample(&mut self, memory_limit_kib: u64) -> Sample;

    /// Bytes that the run has added to the disk.
    fn space_used(&self) -> u64;

    fn starvation(&self) -> Starvation;

    fn waiting(&mut self, look: Look) -> Waiting;

    /// Whether this refusal comes from the sandbox's own rules, and not from the machine.
    fn is_own_rule(&self, refusal: Trouble) -> bool {
        refusal == Trouble::OldLandlock
    }

    /// Ready when the run waits for [`Backend::answer`].
    fn question(&self) -> Interest<'_> {
        None
    }

    fn answer(&mut self) {}

    /// A quick way to know that the writable folders are still empty. `false` says nothing.
    fn has_pristine_folders(&self) -> bool;

    /// All the folders in which a run with a fresh working folder may write.
    fn writable_folders(&self) -> Vec<PathBuf>;

    /// Sends SIGKILL to every process of the run.
    fn kill_all(&mut self);

    /// Whether processes whose parents died become the helper's children.
    fn adopts_orphans(&self) -> bool;

    /// Called once no process is left.
    fn clean_up(&mut self) -> io::Result<()>;
}

/// The kernel's own limits on a run, held to what this process may grant. Address space is left
/// alone: Java, Node and the sanitizers reserve far more than they use.
pub fn resource_limits(command: &Command) -> Vec<(Resource, Rlimit)> {
    [
        // Only a backstop: the supervisor stops a run well before.
        (Resource::Cpu, command.limits.cpu_cutoff().as_secs() + 2),
        (Resource::Stack, command.stack_bytes.next_multiple_of(1 << 16)),
        (Resource::Fsize, command.folder.capacity()),
        (Resource::Nofile, MAX_OPEN_FILES),
        // To a kernel that pipes core dumps to a crash reporter, 1 means none; 0 does not.
        (Resource::Core, 1),
    ]
    .map(|(resource, value)| within_reach(resource, value))
    .into()
}

pub fn within_reach(resource: Resource, value: u64) -> (Resource, Rlimit) {
    let value = Some(hard_limit(resource).map_or(value, |most| most.min(value)));
    (resource, Rlimit { current: value, maximum: value })
}

/// Says which step an error came from.
pub fn step<T, E: Into<io::Error>>(name: &str, result: Result<T, E>) -> io::Result<T> {
    result.map_err(|cause| io::Error::other(format!("cannot {name}: {}", cause.into())))
}

/// The result of a raw system call.
#[cfg(target_os = "linux")]
pub fn checked(result: libc::c_long) -> io::Result<libc::c_long> {
    if result < 0 { Err(io::Error::last_os_error()) } else { Ok(result) }
}
