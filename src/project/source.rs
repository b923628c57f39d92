//! A program as it was named.

use crate::reference::Builtin;
use std::{ffi::OsString, fmt, path::PathBuf};

#[derive(Debug, Clone)]
pub enum Source {
    /// A source file, an executable, a folder or an archive.
    Path(PathBuf),
    /// Words as typed, with the folder that they were typed in.
    Command {
        argv: Vec<OsString>,
        folder: PathBuf,
    },
    Builtin(&'static Builtin),
}

impl fmt::Display for Source {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Path(path) => path.display().fmt(formatter),
            Self::Command { argv, .. } => {
                write!(formatter, "`{}`", argv.join(" ".as_ref()).display())
            }
            Self::Builtin(builtin) => write!(formatter, "builtin:{}", builtin.name),
        }
    }
}
