//! The kernel's channel for the system calls that a filter hands to a supervisor.

use crate::sandbox::ready::{Interest, readable};
use libc::{c_long, seccomp_notif, seccomp_notif_addfd, seccomp_notif_resp};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use std::{
    ffi::OsString,
    fs::File,
    io,
    os::{
        fd::{AsFd, AsRawFd, OwnedFd},
        unix::{ffi::OsStringExt, fs::FileExt},
    },
    path::PathBuf,
};

/// Empty once no process uses the filter any more.
pub struct Listener(Option<OwnedFd>);

#[derive(Clone, Copy)]
pub struct Question {
    pub id: u64,
    pub thread: u32,
    pub call: c_long,
    pub arguments: [u64; 5],
}

pub enum Answer {
    /// The kernel carries the call out as usual.
    Proceed,
    Done,
    /// Done, with these bytes as the result in the caller's memory.
    Written {
        address: u64,
        bytes: Vec<u8>,
    },
    /// The caller gets this file as a new descriptor, or in place of one that it has.
    File {
        file: OwnedFd,
        close_on_exec: bool,
        replaces: Option<u32>,
    },
    /// The caller must wait.
    Later,
}

impl Listener {
    pub fn new(listener: OwnedFd) -> Self {
        const SET_FLAGS: u32 = 0x4008_2104;
        const WAKE_ON_THIS_PROCESSOR: usize = 1;
        // SAFETY: takes only numbers. It saves time, and a kernel before 6.6 refuses it.
        unsafe { libc::ioctl(listener.as_raw_fd(), SET_FLAGS as _, WAKE_ON_THIS_PROCESSOR) };
        Self(Some(listener))
    }

    pub fn has_question(&self) -> Interest<'_> {
        readable(self.0.as_ref()?.as_fd())
    }

    pub fn next(&mut self) -> Option<Question> {
        // On some kernels, receiving from a listener that has hung up waits for ever.
        let mut state = [PollFd::new(self.0.as_ref()?, PollFlags::IN)];
        poll(&mut state, Some(&Timespec::default())).ok()?;
        let events = state[0].revents();
        if !events.contains(PollFlags::IN) {
            self.0.take_if(|_| events.contains(PollFlags::HUP));
            return None;
        }
        // SAFETY: the struct is plain numbers, and the kernel wants it zeroed.
        let mut notice: seccomp_notif = unsafe { std::mem::zeroed() };
        self.control(libc::SECCOMP_IOCTL_NOTIF_RECV, &mut notice).ok()?;
        let [a, b, c, d, e, _] = notice.data.args;
        let call = notice.data.nr.into();
        Some(Question { id: notice.id, thread: notice.pid, call, arguments: [a, b, c, d, e] })
    }

    /// False once the caller has died or been interrupted.
    pub fn is_still_asked(&self, question: &Question) -> bool {
        self.control(libc::SECCOMP_IOCTL_NOTIF_ID_VALID, &mut { question.id }).is_ok()
    }

    pub fn reply(&self, question: &Question, answer: io::Result<Answer>) {
        let mut response = seccomp_notif_resp { id: question.id, val: 0, error: 0, flags: 0 };
        let value = answer.and_then(|answer| match answer {
            Answer::Proceed => {
                response.flags = libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32;
                Ok(0)
            }
            Answer::Done => Ok(0),
            Answer::Later => Err(io::Error::from_raw_os_error(libc::EAGAIN)),
            Answer::Written { address, bytes } => {
                let memory = File::options().write(true).open(question.memory())?;
                // Otherwise another process may have got the caller's id meanwhile.
                if self.is_still_asked(question) {
                    memory.write_all_at(&bytes, address)?;
                }
                Ok(0)
            }
            Answer::File { file, close_on_exec, replaces } => {
                let mut addition = seccomp_notif_addfd {
                    id: question.id,
                    flags: replaces.map_or(0, |_| libc::SECCOMP_ADDFD_FLAG_SETFD as u32),
                    srcfd: file.as_raw_fd() as u32,
                    newfd: replaces.unwrap_or(0),
                    newfd_flags: if close_on_exec { libc::O_CLOEXEC as u32 } else { 0 },
                };
                let number = self.control(libc::SECCOMP_IOCTL_NOTIF_ADDFD, &mut addition)?;
                Ok(if replaces.is_some() { 0 } else { number })
            }
        });
        match value {
            Ok(value) => response.val = value.into(),
            Err(error) => response.error = -error.raw_os_error().unwrap_or(libc::EACCES),
        }
        // It fails only when the caller has died meanwhile.
        let _ = self.control(libc::SECCOMP_IOCTL_NOTIF_SEND, &mut response);
    }

    fn control<T>(&self, request: libc::Ioctl, data: &mut T) -> io::Result<i32> {
        let fd = self.0.as_ref().map_or(-1, AsRawFd::as_raw_fd);
        loop {
            // SAFETY: each request above is paired with the struct whose size it encodes.
            let result = unsafe { libc::ioctl(fd, request, std::ptr::from_mut(data)) };
            match io::Error::last_os_error() {
                _ if result >= 0 => return Ok(result),
                error if error.kind() == io::ErrorKind::Interrupted => {}
                error => return Err(error),
            }
        }
    }
}

impl Question {
    /// The path at an address in the caller's memory.
    pub fn path(&self, address: u64) -> io::Result<PathBuf> {
        let mut bytes = self.bytes(address, libc::PATH_MAX as usize)?;
        bytes.truncate(memchr::memchr(0, &bytes).ok_or(io::ErrorKind::InvalidFilename)?);
        Ok(OsString::from_vec(bytes).into())
    }

    /// The helper's name for one of the caller's descriptors.
    pub fn descriptor(&self, number: u64) -> PathBuf {
        match number as i32 {
            libc::AT_FDCWD => format!("/proc/{}/cwd", self.thread).into(),
            number => format!("/proc/{}/fd/{number}", self.thread).into(),
        }
    }

    /// Up to `most` bytes of the caller's memory.
    pub fn bytes(&self, address: u64, most: usize) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; most];
        let here = libc::iovec { iov_base: bytes.as_mut_ptr().cast(), iov_len: most };
        let there = libc::iovec { iov_base: address as _, iov_len: most };
        // SAFETY: the kernel writes only into `bytes`, which has that length.
        let copied = unsafe { libc::process_vm_readv(self.thread as i32, &here, 1, &there, 1, 0) };
        // That is quicker, but in a container root may not use it on another user's process.
        let count = match usize::try_from(copied) {
            Ok(count) => count,
            Err(_) => File::open(self.memory())?.read_at(&mut bytes, address)?,
        };
        bytes.truncate(count);
        Ok(bytes)
    }

    fn memory(&self) -> String {
        format!("/proc/{}/mem", self.thread)
    }
}
