//! One process to start, and all that it may touch.

use super::files::{copy_file, replicate};
use crate::model::{Limits, MIB};
use serde::{Deserialize, Serialize};
use std::{
    ffi::{OsStr, OsString},
    io,
    path::{Path, PathBuf},
};

/// Processes and threads that one run may have at a time.
pub const MAX_TASKS: u64 = 256;
pub const MAX_OPEN_FILES: u64 = 1024;
/// Files and folders that one run may make.
pub const MAX_FILES: u64 = 20_000;
/// What a run finds its account to be called.
pub const USER_NAME: &str = "casemark";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Command {
    /// An absolute path first, then the arguments. No shell is involved.
    pub argv: Vec<OsString>,
    /// Added to the fixed environment, or replacing part of it.
    pub env: Vec<(OsString, OsString)>,
    /// Files and folders that it may read and execute, beside the system's own.
    #[serde(with = "raw_paths")]
    pub readable: Vec<PathBuf>,
    pub folder: Folder,
    pub limits: Limits,
    pub stack_bytes: u64,
    pub streams: Streams,
}

/// What a run's standard streams are.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Streams {
    Pipes,
    /// The same, but the command starts a fork server, and the run is a fork of that.
    PipesOfFork,
    /// Input and output are a terminal, on which each line is typed when the run waits for it.
    Terminal,
    /// The same, with standard error on the terminal too.
    TerminalWithErrors,
}

impl Streams {
    pub(super) fn has_terminal(self) -> bool {
        matches!(self, Self::Terminal | Self::TerminalWithErrors)
    }
}

/// The working folder, the only lasting place where a process may write.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(from = "RawFolder", into = "RawFolder")]
pub enum Folder {
    /// A new one that is thrown away, with copies of these files and folders: (source, relative name).
    Fresh { files: Vec<(PathBuf, PathBuf)> },
    /// A folder from `Sandbox::scratch_dir` whose content outlives the run, as a build's does.
    Kept(PathBuf),
}

impl Folder {
    /// How much a run may write to files.
    pub fn capacity(&self) -> u64 {
        match self {
            Self::Fresh { .. } => 256 * MIB,
            Self::Kept(_) => 768 * MIB,
        }
    }

    /// Copies a fresh folder's files into `work`, and says whether there were any.
    pub(super) fn furnish(&self, work: &Path) -> io::Result<bool> {
        let Self::Fresh { files } = self else { return Ok(false) };
        for (source, name) in files {
            replicate(source, &work.join(name), copy_file).map_err(|cause| {
                io::Error::other(format!("cannot copy {}: {cause}", source.display()))
            })?;
        }
        Ok(!files.is_empty())
    }

    pub(super) fn kept(&self) -> Option<&PathBuf> {
        match self {
            Self::Fresh { .. } => None,
            Self::Kept(path) => Some(path),
        }
    }
}

impl Command {
    /// Adds `folders` to the end of a search path such as `PATH`.
    pub fn search_last(&mut self, variable: OsString, folders: &OsStr) {
        match self.env.iter_mut().find(|(name, _)| *name == variable) {
            Some((_, value)) => value.extend([":".as_ref(), folders]),
            None => self.env.push((variable, folders.into())),
        }
    }

    pub fn search_first(&mut self, variable: OsString, folder: &OsStr) {
        match self.env.iter_mut().find(|(name, _)| *name == variable) {
            Some((_, value)) => *value = [folder, value].join(":".as_ref()),
            None => self.env.push((variable, folder.into())),
        }
    }

    /// The whole environment of a run. Nothing of the user's is in it.
    pub(super) fn environment(&self, temporary: &Path) -> Vec<(OsString, OsString)> {
        let locale = if cfg!(target_os = "macos") { "en_US.UTF-8" } else { "C.UTF-8" };
        let fixed: [(&str, OsString); 9] = [
            ("PATH", "/usr/local/bin:/usr/bin:/bin".into()),
            ("HOME", temporary.into()),
            ("TMPDIR", temporary.into()),
            ("LANG", locale.into()),
            ("LC_ALL", locale.into()),
            ("USER", USER_NAME.into()),
            ("LOGNAME", USER_NAME.into()),
            ("TZ", "UTC".into()),
            // The leak check of `-fsanitize=address` needs ptrace, and fails the run without it.
            ("LSAN_OPTIONS", "detect_leaks=0".into()),
        ];
        // On a dumb terminal, programs leave out colours and cursor codes.
        let terminal = self.streams.has_terminal().then(|| ("TERM", "dumb".into()));
        let usual = fixed.into_iter().chain(terminal);
        let kept = usual.filter(|(name, _)| self.env.iter().all(|own| own.0 != *name));
        kept.map(|(name, value)| (name.into(), value)).chain(self.env.iter().cloned()).collect()
    }
}

/// Serde refuses a path that is not UTF-8, but takes the same bytes as an `OsString`.
#[derive(Serialize, Deserialize)]
enum RawFolder {
    Fresh(Vec<(OsString, OsString)>),
    Kept(OsString),
}

impl From<Folder> for RawFolder {
    fn from(folder: Folder) -> Self {
        match folder {
            Folder::Fresh { files } => {
                Self::Fresh(files.into_iter().map(|(from, to)| (from.into(), to.into())).collect())
            }
            Folder::Kept(path) => Self::Kept(path.into()),
        }
    }
}

impl From<RawFolder> for Folder {
    fn from(folder: RawFolder) -> Self {
        match folder {
            RawFolder::Fresh(files) => Self::Fresh {
                files: files.into_iter().map(|(from, to)| (from.into(), to.into())).collect(),
            },
            RawFolder::Kept(path) => Self::Kept(path.into()),
        }
    }
}

pub(super) mod raw_paths {
    use serde::{Deserialize, Deserializer, Serializer};
    use std::{ffi::OsString, path::PathBuf};

    pub fn serialize<S: Serializer>(paths: &[PathBuf], serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(paths.iter().map(|path| path.as_os_str()))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<PathBuf>, D::Error> {
        Ok(Vec::<OsString>::deserialize(from)?.into_iter().map(PathBuf::from).collect())
    }
}
