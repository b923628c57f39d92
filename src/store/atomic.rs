//! Replaces a file in one step, so that nobody ever reads half of it.

use crate::model::{Error, Result};
use std::{
    fs::{self, Permissions},
    io::{self, BufWriter, Write},
    os::unix::fs::PermissionsExt,
    path::Path,
};
use tempfile::NamedTempFile;

pub fn replace_file(
    path: &Path,
    content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<()> {
    // Through a link, so that it stays a link.
    let real = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let write = || {
        let mut writer = BufWriter::new(draft_beside(&real)?);
        content(&mut writer)?;
        let draft = writer.into_inner().map_err(io::IntoInnerError::into_error)?;
        if let Ok(old) = fs::metadata(&real) {
            draft.as_file().set_permissions(old.permissions())?;
        }
        draft.persist(&real).map(drop).map_err(|failed| failed.error)
    };
    write().map_err(|cause| Error::unwritable(path, cause))
}

/// A hidden file in the folder of `path`, which is made if need be. It goes when it is dropped.
pub fn draft_beside(path: &Path) -> io::Result<NamedTempFile> {
    let folder = path.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    let mut builder = tempfile::Builder::new();
    builder.prefix(".casemark-").permissions(Permissions::from_mode(0o666)).tempfile_in(folder)
}
