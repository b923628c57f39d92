//! Finds what a run means by a path, and holds it open. So the file that is checked is the file that
//! is changed, whatever links the run lays meanwhile.

use super::listener::Question;
use rustix::fs::{self, Mode, OFlags, ResolveFlags};
use std::{
    ffi::OsString,
    io,
    os::fd::{AsRawFd, OwnedFd},
    path::{Path, PathBuf},
};

/// What the run's temporary folder stands in for.
const SHARED: [&str; 2] = ["/tmp", "/dev/shm"];

pub struct OwnFolders {
    paths: Vec<PathBuf>,
    temporary: OwnedFd,
}

/// A path as a run gave it, with the descriptor that it is relative to.
pub struct Given {
    pub path: PathBuf,
    /// The helper's name for the same place.
    real: PathBuf,
}

/// A name in one of the run's own folders.
pub struct Entry {
    pub folder: OwnedFd,
    pub name: OsString,
}

impl Given {
    pub fn new(question: &Question, folder: u64, path: PathBuf) -> Self {
        Self { real: question.descriptor(folder).join(&path), path }
    }

    /// `None` where the path cannot be read from the run's memory.
    pub fn read(question: &Question, folder: u64, address: u64) -> Option<Self> {
        Some(Self::new(question, folder, question.path(address).ok()?))
    }
}

impl OwnFolders {
    pub fn new(paths: Vec<PathBuf>, temporary: &Path) -> io::Result<Self> {
        Ok(Self { paths, temporary: hold(temporary)? })
    }

    /// Whether the path names a shared folder, for which the run has a private one.
    pub fn is_redirected(&self, given: &Given) -> bool {
        self.in_temporary(given).is_some()
    }

    /// Opens a path that is redirected. `None` for any other, and for a missing file: that may be
    /// one of the real files under /tmp that the run was given.
    pub fn open_redirected(
        &self,
        given: &Given,
        flags: OFlags,
        mode: Mode,
    ) -> Option<io::Result<OwnedFd>> {
        let opened = self.beneath_temporary(self.in_temporary(given)?, flags, mode);
        Some(opened).filter(|it| !it.as_ref().is_err_and(|it| it.kind() == io::ErrorKind::NotFound))
    }

    /// The file at a path, wherever it lies.
    pub fn find(&self, given: &Given) -> io::Result<OwnedFd> {
        self.open_redirected(given, OFlags::PATH, Mode::empty())
            .unwrap_or_else(|| hold(&given.real))
    }

    /// `None` for a path that ends outside the run's own folders.
    pub fn entry(&self, given: &Given) -> io::Result<Option<Entry>> {
        let redirected = self.in_temporary(given);
        let path = redirected.unwrap_or(&given.real);
        let (Some(above), Some(name)) = (path.parent(), path.file_name()) else { return Ok(None) };
        let folder = match redirected {
            Some(_) => self.beneath_temporary(above, OFlags::PATH, Mode::empty())?,
            None => hold(above)?,
        };
        Ok(self.contain(&folder).then(|| Entry { folder, name: name.into() }))
    }

    pub fn temporary_entry(&self, name: String) -> io::Result<Entry> {
        Ok(Entry { folder: self.temporary.try_clone()?, name: name.into() })
    }

    pub fn contain(&self, file: &OwnedFd) -> bool {
        let path = std::fs::read_link(name_of(file));
        path.is_ok_and(|path| self.paths.iter().any(|folder| path.starts_with(folder)))
    }

    fn in_temporary<'a>(&self, given: &'a Given) -> Option<&'a Path> {
        let relative = SHARED.iter().find_map(|shared| given.path.strip_prefix(shared).ok())?;
        // On the way to the run's own folders, the real /tmp is meant.
        let is_on_the_way = |own: &PathBuf| {
            let mut ways = SHARED.iter().filter_map(|shared| own.strip_prefix(shared).ok());
            ways.any(|way| way.iter().next() == relative.iter().next())
        };
        (!self.paths.iter().any(is_on_the_way)).then_some(relative)
    }

    fn beneath_temporary(&self, path: &Path, flags: OFlags, mode: Mode) -> io::Result<OwnedFd> {
        let resolve = ResolveFlags::BENEATH | ResolveFlags::NO_MAGICLINKS;
        let path = if path.as_os_str().is_empty() { Path::new(".") } else { path };
        Ok(fs::openat2(&self.temporary, path, flags | OFlags::CLOEXEC, mode, resolve)?)
    }
}

/// A descriptor that can name a file, but not read it.
pub fn hold(path: &Path) -> io::Result<OwnedFd> {
    Ok(fs::open(path, OFlags::PATH | OFlags::CLOEXEC, Mode::empty())?)
}

/// A path to a file that the helper holds open.
pub fn name_of(file: &OwnedFd) -> PathBuf {
    format!("/proc/self/fd/{}", file.as_raw_fd()).into()
}
