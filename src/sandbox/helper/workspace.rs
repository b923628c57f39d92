//! A run's working and temporary folders on the real disk, where there is no private mount.

use super::backend::step;
use crate::sandbox::{
    command::Folder,
    files::{empty_folder, set_mode, space_used},
};
use std::{
    fs::{self, File},
    io,
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
};

pub struct Workspace {
    /// Holds `work` and `tmp`.
    pub root: PathBuf,
    kept: Option<PathBuf>,
    /// What was there before the run is not held against it.
    given: u64,
    /// The empty folders, as long as they can serve again.
    pristine: Option<Stamp>,
}

impl Workspace {
    pub fn new(scratch: &Path) -> io::Result<Self> {
        let root = tempfile::Builder::new().prefix("run-").rand_bytes(10).tempdir_in(scratch);
        let root = step("make a scratch folder", root)?.keep();
        set_mode(&root, 0o755)?;
        Ok(Self { root, kept: None, given: 0, pristine: None })
    }

    pub fn temporary(&self) -> PathBuf {
        self.root.join("tmp")
    }

    /// Returns the working folder. `hand_over` gives what is new in a folder to the run's user.
    pub fn prepare(
        &mut self,
        folder: &Folder,
        hand_over: impl Fn(&Path) -> io::Result<()>,
    ) -> io::Result<PathBuf> {
        let folders = [self.root.clone(), self.temporary(), self.root.join("work")];
        if self.pristine.is_none() {
            step("clear a working folder", empty_folder(&self.root))?;
            step("make a working folder", folders[1..].iter().try_for_each(fs::create_dir))?;
            hand_over(&self.root)?;
            self.pristine = Some(Stamp::of(&folders)?);
        }
        self.kept = folder.kept().cloned();
        let [_, _, work] = folders;
        self.given = 0;
        if folder.furnish(&work)? {
            hand_over(&work)?;
            self.given = space_used(&work);
        }
        Ok(self.kept.clone().unwrap_or(work))
    }

    pub fn space_used(&self) -> u64 {
        let kept = self.kept.as_deref().map_or(0, space_used);
        space_used(&self.root).saturating_add(kept).saturating_sub(self.given)
    }

    pub fn is_pristine(&self) -> bool {
        self.pristine.as_ref().is_some_and(Stamp::holds)
    }

    pub fn clear(&mut self) -> io::Result<()> {
        if self.pristine.take_if(|stamp| !stamp.holds()).is_some() {
            step("clear a working folder", empty_folder(&self.root))?;
        }
        Ok(())
    }
}

/// Tells whether anything has happened to some folders. Most runs write nothing, and then the next
/// can have the same ones.
pub struct Stamp(Vec<(File, [i64; 5])>);

impl Stamp {
    pub fn of(folders: &[PathBuf]) -> io::Result<Self> {
        let stamped = folders.iter().map(|path| {
            let folder = File::open(path)?;
            // The clock is too coarse to tell a change just after now; any change undoes this.
            folder.set_modified(std::time::UNIX_EPOCH)?;
            let state = state(&folder)?;
            Ok((folder, state))
        });
        stamped.collect::<io::Result<_>>().map(Self)
    }

    pub fn holds(&self) -> bool {
        self.0.iter().all(|(folder, then)| state(folder).is_ok_and(|now| now == *then))
    }
}

fn state(folder: &File) -> io::Result<[i64; 5]> {
    let it = folder.metadata()?;
    Ok([it.mtime(), it.ctime(), it.ctime_nsec(), it.mode().into(), it.size() as i64])
}
