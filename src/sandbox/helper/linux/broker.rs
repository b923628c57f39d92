//! Stands in for namespaces where there are none: answers, for a run, the calls that Landlock
//! would judge too loosely (signals, modes, sockets) or too strictly (`/tmp`, `/proc/self`).
//!
//! A run can change a path after it has been read here. So a call is passed on only where its
//! arguments are plain numbers or the kernel still judges it, and the broker itself acts only
//! beneath the run's own folders.

mod files;
mod folders;
mod listener;
mod sockets;

pub use files::{FILE_CALLS, Files, MODE_CHANGES, STATUS_CALLS};
pub use folders::OwnFolders;
pub use listener::Listener;
pub use sockets::SOCKET_CALLS;

use crate::sandbox::ready::Interest;
use libc::*;
use listener::{Answer, Question};
use sockets::Sockets;
use std::io;

pub const SIGNALS: &[c_long] =
    &[SYS_kill, SYS_tkill, SYS_tgkill, SYS_rt_sigqueueinfo, SYS_rt_tgsigqueueinfo];

pub struct Broker {
    listener: Listener,
    group: i32,
    files: Files,
    sockets: Sockets,
    /// The questions whose answer is not yet known.
    waiting: Vec<Question>,
}

impl Broker {
    pub fn new(listener: Listener, group: i32, files: Files) -> Self {
        let (sockets, waiting) = Default::default();
        Self { listener, group, files, sockets, waiting }
    }

    /// Once the run is over, its listener can serve the next.
    pub fn into_listener(self) -> Listener {
        self.listener
    }

    pub fn question(&self) -> Interest<'_> {
        self.listener.has_question()
    }

    pub fn answer(&mut self) {
        if let Some(question) = self.listener.next() {
            self.take_up(question);
        }
    }

    pub fn answer_waiting(&mut self) {
        for question in std::mem::take(&mut self.waiting) {
            if self.listener.is_still_asked(&question) {
                self.take_up(question);
            }
        }
    }

    fn take_up(&mut self, question: Question) {
        let (user, overrides_modes) = (self.files.user, self.files.overrides_modes);
        user.acting_for(overrides_modes, || match self.decide(&question) {
            Ok(Answer::Later) => self.waiting.push(question),
            answer => self.listener.reply(&question, answer),
        });
    }

    fn decide(&mut self, question: &Question) -> io::Result<Answer> {
        if SIGNALS.contains(&question.call) {
            self.signal(question.arguments[0] as i32)
        } else if SOCKET_CALLS.contains(&question.call) {
            self.sockets.answer(question, &self.files.folders)
        } else {
            self.files.answer(question)
        }
    }

    /// No process of a run can leave its group, so the group is the run.
    fn signal(&self, target: i32) -> io::Result<Answer> {
        // SAFETY: takes only a number.
        let is_own = target > 0 && unsafe { getpgid(target) } == self.group;
        match is_own || target == 0 || target == -self.group {
            true => Ok(Answer::Proceed),
            false => Err(io::Error::from_raw_os_error(ESRCH)),
        }
    }
}
