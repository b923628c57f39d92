//! Reads what a run left in its working folder: within limits, and never through a link.

use crate::assignment::MAX_EXPECTED_FILES_BYTES;
use crate::language::is_litter;
use crate::model::{Left, LeftFile};
use std::{
    fs::{self, File, Permissions},
    io::Read,
    os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt},
    path::{Path, PathBuf},
};
use walkdir::{DirEntry, WalkDir};

/// That one case may expect.
pub const MAX_FILES: usize = 1000;
const MAX_DEPTH: usize = 16;
/// Of the entries that are looked at to find what else was written.
const MAX_LISTED: usize = 20_000;
/// Of the other files of a student's run, a few names serve to explain a missing one.
const MOST_NAMED: usize = 10;

/// Which files to read after a run.
#[derive(Debug, Clone, Default)]
pub struct Wanted {
    pub names: Vec<String>,
    /// Also all that the run wrote or changed, as for a reference.
    pub all_written: bool,
    /// For one file.
    pub most_bytes: u64,
}

/// `given` are the files that it started with: (source, relative name). At most one more than
/// [`MAX_FILES`] of the others are listed.
pub fn read(folder: &Path, wanted: &Wanted, given: &[(PathBuf, PathBuf)]) -> Vec<LeftFile> {
    let mut room = 2 * MAX_EXPECTED_FILES_BYTES;
    let mut take = |name: &str| {
        let (state, content) = read_one(folder, name, wanted.most_bytes.min(room))?;
        room -= content.len() as u64;
        Some(LeftFile { name: name.into(), state, content })
    };
    let mut files: Vec<_> = wanted.names.iter().filter_map(|name| take(name)).collect();
    let others = written(folder, given).filter(|name| !wanted.names.contains(name));
    if wanted.all_written {
        files.extend(others.take(MAX_FILES + 1).filter_map(|name| take(&name)));
    } else if files.len() < wanted.names.len() {
        let named = |name| LeftFile { name, state: Left::Unread, content: Vec::new() };
        files.extend(others.take(MOST_NAMED).map(named));
    }
    files
}

/// `None` where there is nothing of that name.
fn read_one(folder: &Path, name: &str, most_bytes: u64) -> Option<(Left, Vec<u8>)> {
    let (mut path, mut parts) = (folder.to_owned(), name.split('/').peekable());
    while let Some(part) = parts.next() {
        // Root could read it whatever its mode, and the grade must not depend on who runs us.
        fs::set_permissions(&path, Permissions::from_mode(0o700)).ok()?;
        path.push(part);
        let facts = path.symlink_metadata().ok()?;
        let is_plain = facts.is_file() && facts.nlink() == 1;
        if !if parts.peek().is_some() { facts.is_dir() } else { is_plain } {
            return Some((Left::NotPlain, Vec::new()));
        }
    }
    fs::set_permissions(&path, Permissions::from_mode(0o600)).ok()?;
    let file =
        File::options().read(true).custom_flags(libc::O_NOFOLLOW | libc::O_NONBLOCK).open(path);
    let mut content = Vec::new();
    file.ok()?.take(most_bytes + 1).read_to_end(&mut content).ok()?;
    Some(match content.len() as u64 > most_bytes {
        true => (Left::TooLarge(most_bytes), Vec::new()),
        false => (Left::Read(content.len()), content),
    })
}

/// The names of the plain files that are new, or differ from what was given.
fn written<'a>(
    folder: &'a Path,
    given: &'a [(PathBuf, PathBuf)],
) -> impl Iterator<Item = String> + 'a {
    let is_work =
        |entry: &DirEntry| entry.depth() == 0 || !is_litter(&entry.file_name().to_string_lossy());
    let walk = WalkDir::new(folder).max_depth(MAX_DEPTH).sort_by_file_name().into_iter();
    let files =
        walk.filter_entry(is_work).take(MAX_LISTED).flatten().filter(|it| it.file_type().is_file());
    files.filter_map(move |entry| {
        let name = entry.path().strip_prefix(folder).ok()?;
        let source = given.iter().rev().find_map(|(source, place)| {
            let below = name.strip_prefix(place).ok()?;
            Some(source.components().chain(below.components()).collect::<PathBuf>())
        });
        let is_unchanged = source.is_some_and(|source| is_same(&source, entry.path()));
        name.to_str().filter(|_| !is_unchanged).map(str::to_owned)
    })
}

fn is_same(source: &Path, copy: &Path) -> bool {
    let size = |path: &Path| path.symlink_metadata().ok().map(|it| it.len());
    size(source) == size(copy) && fs::read(source).ok() == fs::read(copy).ok()
}
