//! Answers a run's calls on files. Whatever is not the run's own is left to the kernel.

use super::{
    super::{super::backend::checked, account::account_file, user::User},
    folders::{Given, OwnFolders, hold, name_of},
    listener::{Answer, Question},
};
use crate::sandbox::streams::input_file;
use libc::*;
use rustix::fs::{self, AtFlags, Mode, OFlags, RenameFlags};
use std::{
    io,
    os::fd::{AsRawFd, OwnedFd},
    path::{Path, PathBuf},
};

/// libc does not name it for every system that has it.
const RENAMEAT: c_long = if cfg!(target_arch = "x86_64") { 264 } else { 38 };
#[rustfmt::skip]
pub const MODE_CHANGES: &[c_long] = &[
    SYS_fchmod, SYS_fchmodat,
    #[cfg(target_arch = "x86_64")] SYS_chmod,
];
#[rustfmt::skip]
pub const FILE_CALLS: &[c_long] = &[
    SYS_openat, SYS_unlinkat, SYS_mkdirat, SYS_linkat, SYS_symlinkat, SYS_mknodat, RENAMEAT,
    SYS_renameat2, SYS_faccessat, SYS_faccessat2,
    #[cfg(target_arch = "x86_64")] SYS_open,
    #[cfg(target_arch = "x86_64")] SYS_creat,
    #[cfg(target_arch = "x86_64")] SYS_unlink,
    #[cfg(target_arch = "x86_64")] SYS_rmdir,
    #[cfg(target_arch = "x86_64")] SYS_mkdir,
    #[cfg(target_arch = "x86_64")] SYS_link,
    #[cfg(target_arch = "x86_64")] SYS_symlink,
    #[cfg(target_arch = "x86_64")] SYS_rename,
    #[cfg(target_arch = "x86_64")] SYS_access,
    #[cfg(target_arch = "x86_64")] SYS_stat,
    #[cfg(target_arch = "x86_64")] SYS_lstat,
];
/// Each with the place of its flags, which say whether it asks about a descriptor or a path.
pub const STATUS_CALLS: [(c_long, u32); 2] = [(SYS_newfstatat, 3), (SYS_statx, 2)];
/// What runtimes and sanitizers read about themselves. None of these is a link.
const OWN_FACTS: [&str; 7] = ["maps", "stat", "statm", "status", "cmdline", "environ", "auxv"];
/// The size of the kernel's `statx`, which is larger than its `stat`.
const STATX_BYTES: usize = 256;

pub struct Files {
    pub folders: OwnFolders,
    pub user: User,
    pub home: PathBuf,
    /// The run can open files whatever their modes, which must not hold for its own.
    pub overrides_modes: bool,
    /// The first Landlock lets no file move between two folders, even the run's own.
    pub moves_every_file: bool,
}

impl Files {
    #[allow(non_upper_case_globals, reason = "libc names system calls as C does")]
    pub fn answer(&self, question: &Question) -> io::Result<Answer> {
        let (call, [a, b, c, d, e]) = in_newest_form(question.call, question.arguments);
        if call == SYS_fchmod {
            return self.change_mode(&hold(&question.descriptor(a))?, b);
        }
        let given = match call {
            SYS_symlinkat => Given::read(question, b, c),
            _ => Given::read(question, a, b),
        };
        match (call, given) {
            (SYS_fchmodat, None) => Err(io::Error::from_raw_os_error(EFAULT)),
            (SYS_fchmodat, Some(given)) => self.change_mode(&self.folders.find(&given)?, c),
            (SYS_openat, given) => self.open(question, given, c, d),
            (_, None) => Ok(Answer::Proceed),
            (SYS_faccessat | SYS_faccessat2, Some(given)) => self.check_access(&given, c as c_int),
            (SYS_newfstatat, Some(given)) => self.describe(&given, c, d, None),
            (SYS_statx, Some(given)) => self.describe(&given, e, c, Some(d)),
            (SYS_linkat | SYS_renameat2, Some(old)) => match Given::read(question, c, d) {
                Some(new) => self.give_new_name(call, &old, &new, e),
                None => Ok(Answer::Proceed),
            },
            (_, Some(given)) if !self.folders.is_redirected(&given) => Ok(Answer::Proceed),
            (_, Some(given)) => {
                let Some(it) = self.folders.entry(&given)? else { return Ok(Answer::Proceed) };
                match call {
                    SYS_unlinkat => {
                        fs::unlinkat(it.folder, it.name, AtFlags::from_bits_retain(c as u32))?
                    }
                    SYS_mkdirat => fs::mkdirat(it.folder, it.name, permissions(c))?,
                    SYS_symlinkat => fs::symlinkat(question.path(a)?, it.folder, it.name)?,
                    SYS_mknodat if c as mode_t & S_IFMT == S_IFIFO => {
                        fs::mknodat(it.folder, it.name, fs::FileType::Fifo, permissions(c), 0)?
                    }
                    _ => return Ok(Answer::Proceed),
                }
                Ok(Answer::Done)
            }
        }
    }

    fn change_mode(&self, file: &OwnedFd, mode: u64) -> io::Result<Answer> {
        if !self.folders.contain(file) {
            return Err(io::Error::from_raw_os_error(EPERM));
        }
        fs::chmod(name_of(file), permissions(mode))?;
        Ok(Answer::Done)
    }

    fn open(
        &self,
        question: &Question,
        given: Option<Given>,
        flags: u64,
        mode: u64,
    ) -> io::Result<Answer> {
        let flags = OFlags::from_bits_retain(flags as u32);
        let reads = !flags.intersects(OFlags::WRONLY | OFlags::RDWR);
        // Before Linux 6.2 Landlock lets a file that may be read be emptied this way.
        if flags.contains(OFlags::TRUNC) && (reads || flags.contains(OFlags::ACCMODE)) {
            return Err(io::Error::from_raw_os_error(EACCES));
        }
        let Some(given) = given else { return Ok(Answer::Proceed) };
        if self.overrides_modes && !flags.intersects(OFlags::PATH | OFlags::EXCL) {
            let to_read = if flags.contains(OFlags::WRONLY) { 0 } else { R_OK };
            self.check_access(&given, to_read | if reads { 0 } else { W_OK })?;
        }
        let creates = flags.contains(OFlags::CREATE) || flags.contains(OFlags::TMPFILE);
        let mode = permissions(if creates { mode } else { 0 });
        let fact = given.path.strip_prefix("/proc/self").ok().and_then(Path::to_str);
        let file = if let Some(fact) = fact.filter(|fact| reads && OWN_FACTS.contains(fact)) {
            std::fs::File::open(format!("/proc/{}/{fact}", question.thread))?.into()
        } else if let Some(text) =
            account_file(&given.path, self.user, &self.home).filter(|_| reads)
        {
            input_file(text.as_bytes())?.into()
        // Opening a named pipe must not hold the helper up.
        } else if let Some(file) =
            self.folders.open_redirected(&given, flags | OFlags::NONBLOCK, mode)
        {
            let file = file?;
            fs::fcntl_setfl(&file, flags)?;
            file
        } else {
            return Ok(Answer::Proceed);
        };
        Ok(Answer::File { file, close_on_exec: flags.contains(OFlags::CLOEXEC), replaces: None })
    }

    /// The run owns its files, so the owner's part of the mode decides.
    fn check_access(&self, given: &Given, wanted: c_int) -> io::Result<Answer> {
        let may_be_own = self.overrides_modes || self.folders.is_redirected(given);
        let file = may_be_own.then(|| self.folders.find(given).ok()).flatten();
        let Some(file) = file.filter(|it| self.folders.contain(it)) else {
            return Ok(Answer::Proceed);
        };
        match (fs::fstat(file)?.st_mode >> 6) as c_int & wanted == wanted {
            true => Ok(Answer::Done),
            false => Err(io::Error::from_raw_os_error(EACCES)),
        }
    }

    /// `statx` has a `mask` of the facts that it wants, and `stat` has none.
    fn describe(
        &self,
        given: &Given,
        address: u64,
        flags: u64,
        mask: Option<u64>,
    ) -> io::Result<Answer> {
        let mut how = OFlags::PATH;
        how.set(OFlags::NOFOLLOW, flags as c_int & AT_SYMLINK_NOFOLLOW != 0);
        let Some(Ok(file)) = self.folders.open_redirected(given, how, Mode::empty()) else {
            return Ok(Answer::Proceed);
        };
        let mut bytes = vec![0_u8; if mask.is_some() { STATX_BYTES } else { size_of::<stat>() }];
        let (file, out) = (file.as_raw_fd(), bytes.as_mut_ptr());
        // SAFETY: `out` has the size of the struct that the call fills in.
        checked(unsafe {
            match mask {
                Some(mask) => syscall(SYS_statx, file, c"".as_ptr(), AT_EMPTY_PATH, mask, out),
                None => syscall(SYS_fstat, file, out),
            }
        })?;
        Ok(Answer::Written { address, bytes })
    }

    fn give_new_name(
        &self,
        call: c_long,
        old: &Given,
        new: &Given,
        flags: u64,
    ) -> io::Result<Answer> {
        if !self.moves_every_file && ![old, new].iter().any(|it| self.folders.is_redirected(it)) {
            return Ok(Answer::Proceed);
        }
        let (Some(old), Some(new)) = (self.folders.entry(old)?, self.folders.entry(new)?) else {
            return Ok(Answer::Proceed);
        };
        if call == SYS_renameat2 {
            let flags = RenameFlags::from_bits_retain(flags as u32);
            fs::renameat_with(old.folder, old.name, new.folder, new.name, flags)?;
        } else if flags == 0 {
            fs::linkat(old.folder, old.name, new.folder, new.name, AtFlags::empty())?;
        } else {
            // It follows a link, which may lead anywhere.
            return Ok(Answer::Proceed);
        }
        Ok(Answer::Done)
    }
}

fn permissions(mode: u64) -> Mode {
    Mode::from_raw_mode(mode as u32 & 0o777)
}

/// Most calls have an older form with fewer arguments.
#[allow(non_upper_case_globals, reason = "libc names system calls as C does")]
fn in_newest_form(call: c_long, arguments: [u64; 5]) -> (c_long, [u64; 5]) {
    let [a, b, c, d, _] = arguments;
    if call == RENAMEAT {
        return (SYS_renameat2, [a, b, c, d, 0]);
    }
    #[cfg(target_arch = "x86_64")]
    let (call, arguments) = {
        let here = AT_FDCWD as u64;
        match call {
            SYS_chmod => (SYS_fchmodat, [here, a, b, 0, 0]),
            SYS_open => (SYS_openat, [here, a, b, c, 0]),
            SYS_creat => (SYS_openat, [here, a, (O_CREAT | O_WRONLY | O_TRUNC) as u64, b, 0]),
            SYS_unlink => (SYS_unlinkat, [here, a, 0, 0, 0]),
            SYS_rmdir => (SYS_unlinkat, [here, a, AT_REMOVEDIR as u64, 0, 0]),
            SYS_mkdir => (SYS_mkdirat, [here, a, b, 0, 0]),
            SYS_link => (SYS_linkat, [here, a, here, b, 0]),
            SYS_symlink => (SYS_symlinkat, [a, here, b, 0, 0]),
            SYS_rename => (SYS_renameat2, [here, a, here, b, 0]),
            SYS_access => (SYS_faccessat, [here, a, b, 0, 0]),
            SYS_stat => (SYS_newfstatat, [here, a, b, 0, 0]),
            SYS_lstat => (SYS_newfstatat, [here, a, b, AT_SYMLINK_NOFOLLOW as u64, 0]),
            _ => (call, arguments),
        }
    };
    (call, arguments)
}
