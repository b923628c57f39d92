//! Copying, measuring and removing folders that a program may have tampered with.

use std::{
    fs::{self, Permissions},
    io,
    os::unix::fs::{MetadataExt, PermissionsExt, symlink},
    path::Path,
};
use walkdir::WalkDir;

/// Deeper folders cannot be measured in good time, so they count as too large.
const MAX_DEPTH: usize = 64;

pub fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
    fs::set_permissions(path, Permissions::from_mode(mode))
}

/// Repeats `from` at `to`, with `place` for each file. Links inside stay links.
pub fn replicate(
    from: &Path,
    to: &Path,
    place: impl Fn(&Path, &Path) -> io::Result<()>,
) -> io::Result<()> {
    fs::create_dir_all(to.parent().unwrap_or(to))?;
    for entry in WalkDir::new(from) {
        let entry = entry?;
        let target = match entry.path().strip_prefix(from) {
            Ok(relative) if entry.depth() > 0 => to.join(relative),
            _ => to.to_owned(),
        };
        if entry.depth() > 0 && entry.path_is_symlink() {
            symlink(fs::read_link(entry.path())?, target)?;
        } else if entry.path().is_dir() {
            fs::create_dir_all(&target)?;
            set_mode(&target, 0o755)?;
        } else if entry.path().is_file() {
            place(entry.path(), &target)?;
        }
    }
    Ok(())
}

/// A copy that its owner can change and anyone can read.
pub fn copy_file(from: &Path, to: &Path) -> io::Result<()> {
    fs::copy(from, to)?;
    set_mode(to, if fs::metadata(from)?.mode() & 0o100 == 0 { 0o644 } else { 0o755 })
}

/// The disk space under `folder`; the largest number where part of it is kept from view.
pub fn space_used(folder: &Path) -> u64 {
    let sizes = WalkDir::new(folder).max_depth(MAX_DEPTH).into_iter().map(|entry| match entry {
        Ok(entry) if entry.depth() == MAX_DEPTH => u64::MAX,
        Ok(entry) => entry.path().symlink_metadata().map_or(0, |data| data.blocks().max(8) * 512),
        Err(error) => match error.io_error().map(io::Error::kind) {
            Some(io::ErrorKind::PermissionDenied | io::ErrorKind::InvalidFilename) => u64::MAX,
            // It has gone meanwhile, or the machine has no descriptor to spare.
            _ => 0,
        },
    });
    sizes.fold(0, u64::saturating_add)
}

/// Removes a folder whatever its modes and depth: each sub-folder is lifted to the top first.
pub fn remove_tree(folder: &Path) -> io::Result<()> {
    if fs::remove_dir(folder).is_ok() {
        return Ok(());
    }
    empty_folder(folder)?;
    fs::remove_dir(folder)
}

pub fn empty_folder(top: &Path) -> io::Result<()> {
    set_mode(top, 0o755)?;
    let mut pending = vec![top.to_owned()];
    let mut names = (0_u64..).map(|number| top.join(format!("lifted-{number}")));
    while let Some(folder) = pending.pop() {
        for entry in fs::read_dir(&folder)?.collect::<io::Result<Vec<_>>>()? {
            let mut path = entry.path();
            if !entry.file_type()?.is_dir() {
                fs::remove_file(path)?;
            } else if fs::remove_dir(&path).is_err() {
                set_mode(&path, 0o700)?;
                if folder != top
                    && let Some(free) = names.find(|name| name.symlink_metadata().is_err())
                {
                    fs::rename(&path, &free)?;
                    path = free;
                }
                pending.push(path);
            }
        }
        if folder != top {
            fs::remove_dir(folder)?;
        }
    }
    Ok(())
}

/// Whether the modes on the way let a user who owns nothing get at `path`.
pub fn open_to_strangers(path: &Path) -> bool {
    path.ancestors().all(lets_strangers_in)
}

pub fn lets_strangers_in(path: &Path) -> bool {
    fs::metadata(path)
        .is_ok_and(|data| data.mode() & if data.is_dir() { 0o001 } else { 0o004 } != 0)
}

/// Whether `folder` is mounted `noexec`, as `/tmp` is on many shared machines.
pub fn forbids_programs(folder: &Path) -> bool {
    #[cfg(target_os = "linux")]
    let forbidding = rustix::fs::StatVfsMountFlags::NOEXEC;
    #[cfg(not(target_os = "linux"))]
    let forbidding = rustix::fs::StatVfsMountFlags::empty();
    rustix::fs::statvfs(folder).is_ok_and(|mount| mount.f_flag.intersects(forbidding))
}
