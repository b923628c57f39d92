//! A runtime that has started once, inside the sandbox, and forks each run of one command.
//!
//! Its standard output and standard error are a socket. For each run it is sent one byte with the
//! three streams, and answers `ended STATUS MICROSECONDS KIB`, with its own start counted in.
//! It adopts orphans, and does not answer for a run that has left a process behind. Whatever else it
//! says, such as a warning while it starts, ends it.
//!
//! A run here is only a try. One that comes near a limit or leaves anything behind is given up
//! with its server, and casemark makes it again, cold.

use super::backend::Backend;
use crate::model::{Ending, Run};
use crate::sandbox::{
    command::{Command, MAX_TASKS},
    ready::{self, readable},
    wire,
};
use std::{
    io::{self, Read},
    os::{
        fd::{AsFd, BorrowedFd},
        unix::{fs::MetadataExt, net::UnixStream},
    },
    path::PathBuf,
    time::{Duration, Instant},
};
use walkdir::WalkDir;

/// Forking takes the server's own CPU time, which has the limit of one run.
const MOST_RUNS: u32 = 250;

pub struct ForkServer {
    command: Command,
    pub id: i32,
    socket: UnixStream,
    /// What the writable folders held before the first run.
    files: Vec<FileState>,
    runs: u32,
}

/// A path, with its size and the time of its last change.
type FileState = (PathBuf, Option<(u64, i64, i64)>);

impl ForkServer {
    /// The runtime sets up its standard input from `stdin`, which every later one is like.
    pub fn start(
        backend: &mut impl Backend,
        command: &Command,
        stdin: BorrowedFd,
    ) -> io::Result<Self> {
        let (socket, theirs) = UnixStream::pair()?;
        let id = backend.start(command, [stdin, theirs.as_fd(), theirs.as_fd()])?;
        Ok(Self { command: command.clone(), id, socket, files: file_states(backend), runs: 0 })
    }

    pub fn serves(&self, command: &Command) -> bool {
        self.command == *command && self.runs < MOST_RUNS
    }

    /// `None` if the run does not stand. The server must then be ended.
    pub fn run<B: Backend>(
        &mut self,
        backend: &mut B,
        streams: [BorrowedFd; 3],
        casemark: BorrowedFd,
    ) -> Option<Run> {
        self.runs += 1;
        let started = Instant::now();
        wire::send_bytes(&self.socket, b"!", &streams).ok()?;
        self.await_answer(backend, casemark, started)?;
        let run = Run { wall: started.elapsed(), ..self.read_answer()? };
        let is_clean = backend.has_pristine_folders() || file_states(backend) == self.files;
        (is_clean && self.command.limits.are_far_above(run.cpu, run.wall, run.memory_kib))
            .then_some(run)
    }

    fn await_answer<B: Backend>(
        &self,
        backend: &mut B,
        casemark: BorrowedFd,
        started: Instant,
    ) -> Option<()> {
        let mut next_sample = started + B::TICK;
        // The server's time includes that of its earlier runs.
        let mut first_cpu = None;
        loop {
            let interests = [readable(self.socket.as_fd()), readable(casemark), backend.question()];
            let left = next_sample.saturating_duration_since(Instant::now());
            match ready::wait(interests, Some(left)).ok()? {
                [_, true, _] => return None,
                [true, ..] => return Some(()),
                [.., true] => backend.answer(),
                _ => {}
            }
            if Instant::now() >= next_sample {
                let sample = backend.sample(self.command.limits.memory_bytes / 1024);
                let cpu = sample.cpu.saturating_sub(*first_cpu.get_or_insert(sample.cpu));
                if !self.command.limits.are_far_above(cpu, started.elapsed(), sample.memory_kib)
                    || sample.tasks > MAX_TASKS / 2
                    || backend.space_used() > self.command.folder.capacity() / 2
                {
                    return None;
                }
                next_sample = Instant::now() + B::TICK;
            }
        }
    }

    /// `None` unless the run exited by itself.
    fn read_answer(&mut self) -> Option<Run> {
        let mut answer = [0; 80];
        let length = self.socket.read(&mut answer).ok()?;
        let line = str::from_utf8(&answer[..length]).ok()?;
        let numbers = line.strip_prefix("ended ")?.strip_suffix('\n')?.split(' ');
        let numbers: Vec<u64> = numbers.map(|it| it.parse().ok()).collect::<Option<_>>()?;
        let [status, microseconds, memory_kib] = numbers[..] else { return None };
        let status = i32::try_from(status).ok().filter(|it| libc::WIFEXITED(*it))?;
        let ending = Ending::Exited(libc::WEXITSTATUS(status));
        Some(Run { cpu: Duration::from_micros(microseconds), memory_kib, ..Run::ended(ending) })
    }
}

fn file_states(backend: &impl Backend) -> Vec<FileState> {
    let entries = backend.writable_folders().into_iter().flat_map(WalkDir::new).flatten();
    let state = |entry: walkdir::DirEntry| {
        let facts =
            entry.path().symlink_metadata().ok().map(|it| (it.size(), it.ctime(), it.ctime_nsec()));
        (entry.into_path(), facts)
    };
    entries.map(state).collect()
}
