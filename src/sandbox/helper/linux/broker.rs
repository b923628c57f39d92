//! Stands in for namespaces where there are none: answers, for a run, the calls that Landlock
//! would judge too loosely (signals, modes) or too strictly (`/tmp`, `/dev/shm`, `/proc/self`).
//!
//! A run can change a path after it has been read here. So a call is passed on only where its
//! arguments are plain numbers or Landlock still judges it, and the broker itself acts only
//! beneath the run's own folders.

mod listener;
mod private;

use super::user::User;
use crate::sandbox::ready::Interest;
use libc::*;
use listener::{Answer, Listener, Question};
use private::PrivateTmp;
use rustix::fs::{Mode, OFlags};
use std::{
    fs, io,
    os::fd::{AsRawFd, OwnedFd},
    path::{Path, PathBuf},
};

pub const SIGNALS: &[c_long] =
    &[SYS_kill, SYS_tkill, SYS_tgkill, SYS_rt_sigqueueinfo, SYS_rt_tgsigqueueinfo];
#[rustfmt::skip]
pub const MODE_CHANGES: &[c_long] = &[
    SYS_fchmod, SYS_fchmodat,
    #[cfg(target_arch = "x86_64")] SYS_chmod,
];
#[rustfmt::skip]
pub const FILE_CALLS: &[c_long] = &[
    SYS_openat, SYS_unlinkat, SYS_mkdirat, SYS_linkat, SYS_renameat2,
    #[cfg(target_arch = "x86_64")] SYS_open,
    #[cfg(target_arch = "x86_64")] SYS_unlink,
    #[cfg(target_arch = "x86_64")] SYS_rmdir,
    #[cfg(target_arch = "x86_64")] SYS_mkdir,
    #[cfg(target_arch = "x86_64")] SYS_link,
    #[cfg(target_arch = "x86_64")] SYS_rename,
];
/// What runtimes and sanitizers read about themselves. None of these is a link.
const OWN_FACTS: [&str; 7] = ["maps", "stat", "statm", "status", "cmdline", "environ", "auxv"];

pub struct Broker {
    listener: Listener,
    group: i32,
    user: User,
    own_folders: Vec<PathBuf>,
    tmp: Option<PrivateTmp>,
}

impl Broker {
    pub fn new(
        listener: OwnedFd,
        group: i32,
        user: User,
        own_folders: Vec<PathBuf>,
        tmp: Option<PathBuf>,
    ) -> Self {
        let tmp = tmp.and_then(|folder| PrivateTmp::new(&folder).ok());
        Self { listener: Listener::new(listener), group, user, own_folders, tmp }
    }

    pub fn question(&self) -> Interest<'_> {
        self.listener.has_question()
    }

    pub fn answer(&mut self) {
        let Some(question) = self.listener.next() else { return };
        let answer = self.user.acting_for(|| self.decide(&question));
        self.listener.reply(&question, answer);
    }

    #[allow(non_upper_case_globals, reason = "libc names system calls as C does")]
    fn decide(&self, question: &Question) -> io::Result<Answer> {
        let [a, b, c, d, ..] = question.arguments;
        let here = AT_FDCWD as u64;
        match question.call {
            call if SIGNALS.contains(&call) => self.signal(a as i32),
            SYS_fchmod => self.change_mode(&question.descriptor(a), b),
            SYS_fchmodat => self.change_mode(&question.located(a, b)?, c),
            SYS_openat => self.open(question, b, c, d),
            SYS_unlinkat => self.redirect(question, [b], |tmp, [path]| tmp.remove(path, c)),
            SYS_mkdirat => self.redirect(question, [b], |tmp, [path]| tmp.make_folder(path)),
            SYS_linkat => self.redirect(question, [b, d], PrivateTmp::link),
            SYS_renameat2 => self.redirect(question, [b, d], PrivateTmp::rename),
            #[cfg(target_arch = "x86_64")]
            call @ (SYS_chmod | SYS_open | SYS_unlink | SYS_rmdir | SYS_mkdir | SYS_link
            | SYS_rename) => {
                let (call, arguments) = match call {
                    SYS_chmod => (SYS_fchmodat, [here, a, b, 0]),
                    SYS_open => (SYS_openat, [here, a, b, c]),
                    SYS_unlink => (SYS_unlinkat, [here, a, 0, 0]),
                    SYS_rmdir => (SYS_unlinkat, [here, a, AT_REMOVEDIR as u64, 0]),
                    SYS_mkdir => (SYS_mkdirat, [here, a, b, 0]),
                    SYS_link => (SYS_linkat, [here, a, here, b]),
                    _ => (SYS_renameat2, [here, a, here, b]),
                };
                self.decide(&Question { call, arguments, ..*question })
            }
            _ => Err(io::Error::from_raw_os_error(ENOSYS)),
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

    fn change_mode(&self, path: &Path, mode: u64) -> io::Result<Answer> {
        // Held open, so that the file checked is the file changed.
        let file = rustix::fs::open(path, OFlags::PATH | OFlags::CLOEXEC, Mode::empty())?;
        let held = format!("/proc/self/fd/{}", file.as_raw_fd());
        if !self.is_own(&fs::read_link(&held)?) {
            return Err(io::Error::from_raw_os_error(EPERM));
        }
        rustix::fs::chmod(held, Mode::from_raw_mode(mode as u32 & 0o777))?;
        Ok(Answer::Done)
    }

    fn open(&self, question: &Question, path: u64, flags: u64, mode: u64) -> io::Result<Answer> {
        let flags = OFlags::from_bits_retain(flags as u32);
        let reads = !flags.intersects(OFlags::WRONLY | OFlags::RDWR);
        // Before Linux 6.2 Landlock lets a file that may be read be emptied this way.
        if flags.contains(OFlags::TRUNC) && (reads || flags.contains(OFlags::ACCMODE)) {
            return Err(io::Error::from_raw_os_error(EACCES));
        }
        let Ok(path) = question.path(path) else { return Ok(Answer::Proceed) };
        let fact = path.strip_prefix("/proc/self").ok().and_then(Path::to_str);
        let file = if let Some(fact) = fact.filter(|fact| reads && OWN_FACTS.contains(fact)) {
            fs::File::open(format!("/proc/{}/{fact}", question.thread))?.into()
        } else if let Some((tmp, relative)) = self.in_tmp(&path) {
            match tmp.open(relative, flags, mode) {
                // It may be one of the real files under /tmp that the run was given.
                Err(error) if error.kind() == io::ErrorKind::NotFound => {
                    return Ok(Answer::Proceed);
                }
                opened => opened?,
            }
        } else {
            return Ok(Answer::Proceed);
        };
        Ok(Answer::File { file, close_on_exec: flags.contains(OFlags::CLOEXEC) })
    }

    fn redirect<const N: usize>(
        &self,
        question: &Question,
        addresses: [u64; N],
        action: impl Fn(&PrivateTmp, [&Path; N]) -> io::Result<()>,
    ) -> io::Result<Answer> {
        let paths = addresses.map(|address| question.path(address).unwrap_or_default());
        let inside: Vec<&Path> =
            paths.iter().filter_map(|path| Some(self.in_tmp(path)?.1)).collect();
        match (&self.tmp, inside.try_into()) {
            (Some(tmp), Ok(inside)) => action(tmp, inside).map(|()| Answer::Done),
            _ => Ok(Answer::Proceed),
        }
    }

    fn in_tmp<'a>(&self, path: &'a Path) -> Option<(&PrivateTmp, &'a Path)> {
        let relative =
            ["/tmp", "/dev/shm"].iter().find_map(|shared| path.strip_prefix(shared).ok())?;
        // On the way to the run's own folders, the real /tmp is meant.
        let first = relative.iter().next();
        let is_real = |own: &PathBuf| first.is_some() && own.iter().nth(2) == first;
        Some((self.tmp.as_ref()?, relative)).filter(|_| !self.own_folders.iter().any(is_real))
    }

    fn is_own(&self, path: &Path) -> bool {
        self.own_folders.iter().any(|folder| path.starts_with(folder))
    }
}
