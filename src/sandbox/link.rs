//! casemark's end of one helper process.

use super::{
    command::Command,
    ready::{Interest, readable},
    streams::open_pipe,
    wire::{self, HELPER_ARGUMENT, Observations, Reply, Request, Setup},
};
use crate::model::Run;
use std::{
    borrow::Cow,
    cell::{Cell, RefCell},
    io::{self, PipeReader},
    os::{
        fd::{AsFd, BorrowedFd, OwnedFd},
        unix::{net::UnixStream, process::CommandExt},
    },
    process::{self, Child, Stdio},
};

pub struct Link {
    socket: UnixStream,
    helper: Child,
    last: RefCell<Option<Command>>,
    spare_pipes: Cell<Option<[PipeReader; 2]>>,
    ends_every_process: bool,
}

impl Link {
    /// Returns at once; the helper sets itself up meanwhile.
    pub fn open(setup: &Setup) -> io::Result<Self> {
        let (socket, theirs) = UnixStream::pair()?;
        // On Linux this name still works after the binary has been replaced on disk.
        let binary = match cfg!(target_os = "linux") {
            true => "/proc/self/exe".into(),
            false => std::env::current_exe()?,
        };
        let helper = process::Command::new(binary)
            .arg0("casemark")
            .arg(HELPER_ARGUMENT)
            .env_clear()
            .current_dir("/")
            .stdin(OwnedFd::from(theirs))
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            // Out of reach of a signal to casemark's group, so that it can clean up afterwards.
            .process_group(0)
            .spawn()?;
        let link = Self {
            socket,
            helper,
            last: RefCell::default(),
            spare_pipes: Cell::default(),
            ends_every_process: setup.layers.is_some(),
        };
        wire::send(&link.socket, setup, &[])?;
        Ok(link)
    }

    /// Starts a run, and returns where its standard output and standard error arrive.
    pub fn start(
        &self,
        command: &Command,
        stdin: BorrowedFd,
        stops_when_idle: bool,
    ) -> io::Result<[PipeReader; 2]> {
        let mut last = self.last.borrow_mut();
        if last.is_none() {
            let (ready, _): (Result<(), String>, _) = wire::receive(&self.socket).map_err(lost)?;
            ready.map_err(io::Error::other)?;
        }
        let is_new = last.as_ref() != Some(command);
        let command = is_new.then(|| Cow::Borrowed(&*last.insert(command.clone())));
        let request = Request::Start { command, stops_when_idle };
        if let Some(pipes) = self.spare_pipes.take().filter(|_| !is_new) {
            return wire::send(&self.socket, &request, &[stdin]).map(|()| pipes);
        }
        let (stdout, stderr) = (open_pipe()?, open_pipe()?);
        wire::send(&self.socket, &request, &[stdin, stdout.1.as_fd(), stderr.1.as_fd()])?;
        rustix::io::ioctl_fionbio(&stdout.0, true)?;
        rustix::io::ioctl_fionbio(&stderr.0, true)?;
        Ok([stdout.0, stderr.0])
    }

    /// Takes back the drained pipes of a run that is over, for the same program's next.
    pub fn recycle(&self, pipes: [PipeReader; 2]) {
        // The portable back end can miss a process, which could write into the next run's output.
        self.spare_pipes.set(self.ends_every_process.then_some(pipes));
    }

    /// Harmless when the run has already ended.
    pub fn cancel(&self) -> io::Result<()> {
        wire::send(&self.socket, &Request::Cancel, &[])
    }

    /// Ready once the run has ended and all its processes are gone.
    pub fn ended(&self) -> Interest<'_> {
        readable(self.socket.as_fd())
    }

    pub fn outcome(&self) -> io::Result<(Run, Observations)> {
        let (reply, _): (Reply, _) = wire::receive(&self.socket).map_err(lost)?;
        reply.map_err(io::Error::other)
    }

    /// Lets many helpers wind down at once, before each is waited for.
    pub fn dismiss(&self) {
        // A helper that is already gone needs no telling.
        let _ = wire::send(&self.socket, &Request::Quit, &[]);
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        self.dismiss();
        let _ = self.helper.wait();
    }
}

fn lost(cause: io::Error) -> io::Error {
    io::Error::other(format!("the process that supervises runs ended unexpectedly ({cause})"))
}
