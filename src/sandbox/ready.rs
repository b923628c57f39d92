//! Waiting on several descriptors at once.

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use std::{io, os::fd::BorrowedFd, time::Duration};

pub type Interest<'a> = Option<(BorrowedFd<'a>, PollFlags)>;

pub fn readable(fd: BorrowedFd) -> Interest {
    Some((fd, PollFlags::IN))
}

/// Which of the descriptors are ready or closed. None is, after a signal or the time-out.
pub fn wait<const N: usize>(
    interests: [Interest; N],
    timeout: Option<Duration>,
) -> io::Result<[bool; N]> {
    let mut fds: Vec<PollFd> = interests
        .iter()
        .flatten()
        .map(|&(fd, flags)| PollFd::from_borrowed_fd(fd, flags))
        .collect();
    let timeout = timeout.and_then(|duration| Timespec::try_from(duration).ok());
    match poll(&mut fds, timeout.as_ref()) {
        Ok(_) | Err(rustix::io::Errno::INTR) => {}
        Err(error) => return Err(error.into()),
    }
    let mut answers = fds.iter().map(|fd| !fd.revents().is_empty());
    Ok(interests.map(|interest| interest.is_some() && answers.next() == Some(true)))
}
