//! Why something was not unpacked.

use crate::model::Error;
use std::path::Path;

#[derive(Debug, Clone)]
pub enum UnpackError {
    /// The fault of whoever made it, in words that follow its name: "is encrypted; …".
    Unusable(String),
    /// Ours, such as a full disk.
    Fault(Error),
}

impl UnpackError {
    /// For an archive that the user named, where a bad one ends the command.
    pub fn into_error(self, archive: &Path) -> Error {
        match self {
            Self::Unusable(cause) => Error::in_file(archive, cause),
            Self::Fault(error) => error,
        }
    }
}

pub fn unwritable(path: &Path, cause: std::io::Error) -> UnpackError {
    UnpackError::Fault(Error::unwritable(path, cause))
}
