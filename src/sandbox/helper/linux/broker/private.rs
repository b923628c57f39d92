//! File operations that cannot leave a run's temporary folder, whatever links the run has laid.

use rustix::fs::{self, AtFlags, Mode, OFlags, ResolveFlags};
use std::{ffi::OsStr, io, os::fd::OwnedFd, path::Path};

pub struct PrivateTmp(OwnedFd);

impl PrivateTmp {
    pub fn new(folder: &Path) -> io::Result<Self> {
        Ok(Self(fs::open(folder, OFlags::PATH | OFlags::CLOEXEC, Mode::empty())?))
    }

    pub fn open(&self, path: &Path, flags: OFlags, mode: u64) -> io::Result<OwnedFd> {
        let creates = flags.contains(OFlags::CREATE) || flags.contains(OFlags::TMPFILE);
        let mode = Mode::from_raw_mode(if creates { mode as u32 & 0o777 } else { 0 });
        // Opening a named pipe must not hold the helper up.
        let file = self.beneath(path, flags | OFlags::NONBLOCK, mode)?;
        fs::fcntl_setfl(&file, flags)?;
        Ok(file)
    }

    pub fn remove(&self, path: &Path, flags: u64) -> io::Result<()> {
        let (folder, name) = self.parent(path)?;
        Ok(fs::unlinkat(folder, name, AtFlags::from_bits_retain(flags as u32))?)
    }

    pub fn make_folder(&self, path: &Path) -> io::Result<()> {
        let (folder, name) = self.parent(path)?;
        Ok(fs::mkdirat(folder, name, Mode::RWXU)?)
    }

    pub fn link(&self, [old, new]: [&Path; 2]) -> io::Result<()> {
        let (old, new) = (self.parent(old)?, self.parent(new)?);
        Ok(fs::linkat(old.0, old.1, new.0, new.1, AtFlags::empty())?)
    }

    pub fn rename(&self, [old, new]: [&Path; 2]) -> io::Result<()> {
        let (old, new) = (self.parent(old)?, self.parent(new)?);
        Ok(fs::renameat(old.0, old.1, new.0, new.1)?)
    }

    fn parent<'a>(&self, path: &'a Path) -> io::Result<(OwnedFd, &'a OsStr)> {
        let (folder, name) = path.parent().zip(path.file_name()).ok_or(rustix::io::Errno::EXIST)?;
        Ok((self.beneath(folder, OFlags::PATH | OFlags::DIRECTORY, Mode::empty())?, name))
    }

    fn beneath(&self, path: &Path, flags: OFlags, mode: Mode) -> io::Result<OwnedFd> {
        let resolve = ResolveFlags::BENEATH | ResolveFlags::NO_MAGICLINKS;
        let path = if path.as_os_str().is_empty() { Path::new(".") } else { path };
        Ok(fs::openat2(&self.0, path, flags | OFlags::CLOEXEC, mode, resolve)?)
    }
}
