//! A run's working and temporary folders on the real disk, where there is no private mount.

use super::backend::step;
use crate::sandbox::{
    command::Folder,
    files::{empty_folder, set_mode, space_used},
};
use std::{
    fs, io,
    path::{Path, PathBuf},
};

pub struct Workspace {
    /// Holds `work` and `tmp` during a run, and nothing between runs.
    pub root: PathBuf,
    kept: Option<PathBuf>,
    /// What was there before the run is not held against it.
    given: u64,
}

impl Workspace {
    pub fn new(scratch: &Path) -> io::Result<Self> {
        let root = tempfile::Builder::new().prefix("run-").rand_bytes(10).tempdir_in(scratch);
        let root = step("make a scratch folder", root)?.keep();
        set_mode(&root, 0o755)?;
        Ok(Self { root, kept: None, given: 0 })
    }

    pub fn temporary(&self) -> PathBuf {
        self.root.join("tmp")
    }

    /// Returns the working folder.
    pub fn prepare(&mut self, folder: &Folder) -> io::Result<PathBuf> {
        step("make a temporary folder", fs::create_dir(self.temporary()))?;
        self.kept = folder.kept().cloned();
        let work = self.kept.clone().unwrap_or_else(|| self.root.join("work"));
        step("make a working folder", fs::create_dir_all(&work))?;
        self.given = if folder.furnish(&work)? { space_used(&work) } else { 0 };
        Ok(work)
    }

    pub fn space_used(&self) -> u64 {
        let kept = self.kept.as_deref().map_or(0, space_used);
        space_used(&self.root).saturating_add(kept).saturating_sub(self.given)
    }

    pub fn clear(&self) -> io::Result<()> {
        step("clear a working folder", empty_folder(&self.root))
    }
}
