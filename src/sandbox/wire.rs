//! What casemark and its helper processes say to each other, and how.

use super::{
    command::{Command, raw_paths},
    trouble::Trouble,
};
use crate::model::{Layers, Run};
use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer,
    SendAncillaryMessage, SendFlags, recvmsg, sendmsg,
};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use std::{
    borrow::Cow,
    ffi::OsString,
    io::{self, IoSlice, IoSliceMut, Read, Write},
    mem::MaybeUninit,
    os::{
        fd::{BorrowedFd, OwnedFd},
        unix::net::UnixStream,
    },
    path::PathBuf,
};

/// The first argument that turns the binary into a helper.
pub const HELPER_ARGUMENT: &str = "__helper";

/// The first message to a helper.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Setup {
    /// `None` selects the portable back end.
    pub layers: Option<Layers>,
    pub scratch: OsString,
    #[serde(with = "raw_paths")]
    pub hidden: Vec<PathBuf>,
    /// How many runs there may be at once.
    pub workers: u64,
    /// Landlock is used as Linux 5.13 has it, whatever this kernel could do.
    pub first_landlock: bool,
    /// Every run is traced.
    pub traces: bool,
}

#[derive(Serialize, Deserialize)]
pub enum Request<'a> {
    /// `None` is the same command as the last time. It comes with the three standard streams, or
    /// with standard input alone where the last run's pipes serve again.
    Start {
        command: Option<Cow<'a, Command>>,
        stops_when_idle: bool,
    },
    Cancel,
    Quit,
}

/// Set-up errors travel apart from runs, so that none can become a student's verdict.
pub type Reply = Result<(Run, Observations), String>;

/// What a helper saw of the machine during a run.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub struct Observations {
    pub was_traced: bool,
    /// What the machine did to the run. Most of that shows only under tracing.
    pub trouble: Option<Trouble>,
    /// The run was stopped early, because it did nothing.
    pub was_idle: bool,
}

impl Observations {
    pub fn and(self, other: Self) -> Self {
        Self {
            was_traced: self.was_traced || other.was_traced,
            trouble: self.trouble.or(other.trouble),
            was_idle: self.was_idle || other.was_idle,
        }
    }
}

pub fn send(socket: &UnixStream, message: &impl Serialize, fds: &[BorrowedFd]) -> io::Result<()> {
    let body = serde_json::to_vec(message)?;
    let frame = [&body.len().to_ne_bytes(), body.as_slice()].concat();
    send_bytes(socket, &frame, fds)
}

pub fn send_bytes(socket: &UnixStream, frame: &[u8], fds: &[BorrowedFd]) -> io::Result<()> {
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(3))];
    let mut control = SendAncillaryBuffer::new(&mut space);
    if !fds.is_empty() {
        control.push(SendAncillaryMessage::ScmRights(fds));
    }
    let sent = rustix::io::retry_on_intr(|| {
        sendmsg(socket, &[IoSlice::new(frame)], &mut control, SendFlags::empty())
    })?;
    (&*socket).write_all(&frame[sent..])
}

pub fn receive<T: DeserializeOwned>(mut socket: &UnixStream) -> io::Result<(T, Vec<OwnedFd>)> {
    let mut length = [0; size_of::<usize>()];
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(3))];
    let mut control = RecvAncillaryBuffer::new(&mut space);
    let received = rustix::io::retry_on_intr(|| {
        recvmsg(socket, &mut [IoSliceMut::new(&mut length)], &mut control, RecvFlags::empty())
    })?;
    let mut fds = Vec::new();
    for message in control.drain() {
        if let RecvAncillaryMessage::ScmRights(rights) = message {
            fds.extend(rights);
        }
    }
    for fd in &fds {
        rustix::io::fcntl_setfd(fd, rustix::io::FdFlags::CLOEXEC)?;
    }
    socket.read_exact(&mut length[received.bytes..])?;
    let mut body = vec![0; usize::from_ne_bytes(length)];
    socket.read_exact(&mut body)?;
    Ok((serde_json::from_slice(&body)?, fds))
}
