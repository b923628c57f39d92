//! Runs one process under limits. Knows nothing of cases.

use crate::model::{Error, Limits, Result, Run};
use std::{
    ffi::OsString,
    path::{Path, PathBuf},
};

/// One process to start, and all that it may touch.
#[derive(Debug, Clone)]
pub struct Command {
    /// An absolute path first, then the arguments. No shell is involved.
    pub argv: Vec<OsString>,
    /// Added to the fixed environment (PATH, HOME, TMPDIR, a UTF-8 locale, TZ), or replacing part of it.
    pub env: Vec<(OsString, OsString)>,
    /// Files and folders that it may read and execute, beside the system's own (/usr, /lib, parts of /etc).
    pub readable: Vec<PathBuf>,
    pub folder: Folder,
    pub limits: Limits,
}

/// The working folder, the only place where a process may write.
#[derive(Debug, Clone)]
pub enum Folder {
    /// A new one that is thrown away, holding copies of these files and folders: (source, relative name).
    Fresh { files: Vec<(PathBuf, PathBuf)> },
    /// A folder from [`Sandbox::scratch_dir`] whose content outlives the run, as a build's does.
    Kept(PathBuf),
}

/// Shared by all threads. Its scratch space goes when it is dropped.
pub struct Sandbox {
    scratch: tempfile::TempDir,
}

impl Sandbox {
    /// A new empty folder with a plain ASCII path, which a run can be given.
    pub fn scratch_dir(&self) -> Result<PathBuf> {
        let dir = tempfile::tempdir_in(self.scratch.path());
        Ok(dir.map_err(|cause| Error::unwritable(self.scratch.path(), cause))?.keep())
    }

    /// Where a run finds the toolchain installed under `prefix`. Put the answer in `readable`.
    pub fn reach(&self, prefix: &Path) -> Result<PathBuf> {
        Ok(prefix.to_owned())
    }

    /// Whether `path` is, or lies in, something that no student's program may read.
    pub fn hides(&self, _path: &Path) -> bool {
        false
    }

    /// An error is ours (set-up failed, interrupted), never the program's.
    pub fn run(&self, _command: &Command, _stdin: &[u8]) -> Result<Run> {
        Err(Error::Fault("this build cannot run programs".into()))
    }
}
