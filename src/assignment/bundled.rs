//! The assignments that come inside the binary.

use crate::model::{Error, Result};
use include_dir::{Dir, include_dir};
use std::fs;
use tempfile::TempDir;

/// Gathered by build.rs.
static BUNDLED: Dir = include_dir!("$OUT_DIR/bundled");

pub fn names() -> Vec<&'static str> {
    BUNDLED.dirs().filter_map(|folder| folder.path().to_str()).collect()
}

/// A temporary folder that holds the assignment under its name; `None` for an unknown name.
pub fn unpack(name: &str) -> Result<Option<TempDir>> {
    let Some(folder) = BUNDLED.dirs().find(|folder| folder.path().as_os_str() == name) else {
        return Ok(None);
    };
    let home = scratch()?;
    fs::create_dir(home.path().join(name))
        .and_then(|()| folder.extract(home.path()))
        .map_err(|cause| Error::unwritable(home.path(), cause))?;
    Ok(Some(home))
}

pub fn scratch() -> Result<TempDir> {
    TempDir::with_prefix("casemark-assignment-")
        .map_err(|cause| Error::unwritable(&std::env::temp_dir(), cause))
}
