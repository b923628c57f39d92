//! Takes the wrapping off a submission: archives inside it, and lone top folders.

use super::{
    entries::Content,
    error::{UnpackError, unwritable},
    names::{is_archive, without_extension},
    rules::Rules,
    unpacker::Unpacker,
};
use crate::files::File;
use crate::language::{FileKind, is_shelf};
use crate::model::{Error, Guess, GuessKind, MIB};
use std::{
    collections::BTreeSet,
    fmt::Display,
    fs, io, mem,
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
};
use walkdir::WalkDir;

const DEEPEST_ARCHIVE: usize = 4;
/// The sources that are searched for an archive's name.
const MOST_SEARCHED: usize = 100;

/// Replaces each archive by what it holds, all within the one set of limits.
///
/// A bad archive may lie beside a good program, so it is only left out: the answer has a
/// sentence for each thing that was.
pub fn open_nested(mut unpacker: Unpacker) -> Result<Vec<String>, UnpackError> {
    let root = unpacker.root.clone();
    let mut left_out = Vec::new();
    open_archives(&mut unpacker, &root, 1, &mut left_out)?;
    unwrap(&root).map_err(|cause| unwritable(&root, cause))?;
    Ok([left_out, unpacker.notes].concat())
}

/// One of the sentences of [`open_nested`], for the student.
pub fn left_out_guess(note: impl Display) -> Guess {
    Guess::new(GuessKind::SetAside, [], format!("In unpacking: {note}."))
}

fn open_archives(
    unpacker: &mut Unpacker,
    folder: &Path,
    depth: usize,
    left_out: &mut Vec<String>,
) -> Result<(), UnpackError> {
    let failed = |cause| unwritable(folder, cause);
    let walk = WalkDir::new(folder).min_depth(1).sort_by_file_name().into_iter();
    let paths: io::Result<Vec<_>> = walk.map(|entry| Ok(entry?.into_path())).collect();
    let paths = paths.map_err(failed)?;
    let is_wrapping = |path: &&PathBuf| is_archive(path) && !is_data(path, &paths);
    let archives: Vec<_> = paths.iter().filter(is_wrapping).collect();
    for archive in &archives {
        let name = archive.file_name().unwrap_or_default().to_string_lossy();
        let beside = archive.parent().unwrap_or(folder);
        let opened = tempfile::tempdir_in(beside).map_err(failed)?;
        let outcome = open_one(unpacker, archive, opened.path(), depth);
        fs::remove_file(archive).map_err(failed)?;
        match outcome {
            Ok(()) => open_archives(unpacker, opened.path(), depth + 1, left_out)?,
            Err(UnpackError::Unusable(cause)) => {
                left_out.push(format!("{name} {cause}"));
                continue;
            }
            Err(fault) => return Err(fault),
        }
        // Two archives may be two versions, which must not be mixed.
        let alone = archives.iter().filter(|other| other.parent() == Some(beside)).count() == 1;
        let own = beside.join(without_extension(&name).trim_start_matches('.'));
        let alone = alone && !is_shelf(without_extension(&name));
        let home = if alone || own.is_file() { beside } else { &own };
        let clashes = move_into(&lone_folder(opened.path()), home).map_err(failed)?;
        left_out.extend(
            clashes.iter().map(|clash| {
                format!("{clash} in {name} was left out for another file of that name")
            }),
        );
    }
    Ok(())
}

/// Whether a source names the archive in a string, and so reads it as it is.
fn is_data(archive: &Path, files: &[PathBuf]) -> bool {
    let name = archive.file_name().unwrap_or_default().display();
    let endings = ['"', '\''].map(|quote| format!("{name}{quote}"));
    let sources = files.iter().filter(|it| FileKind::of(&it.to_string_lossy()) == FileKind::Source);
    let mut sources = sources.take(MOST_SEARCHED).filter_map(|it| File::read(it, MIB).ok()?);
    sources.any(|source| endings.iter().any(|it| source.as_text().contains(it)))
}

fn open_one(
    unpacker: &mut Unpacker,
    archive: &Path,
    into: &Path,
    depth: usize,
) -> Result<(), UnpackError> {
    if depth > DEEPEST_ARCHIVE {
        let cause = format!("lies inside more archives than the limit of {DEEPEST_ARCHIVE}");
        return Err(UnpackError::Unusable(cause));
    }
    let root = mem::replace(&mut unpacker.root, into.to_owned());
    let outcome = unpacker.add_archive(archive);
    unpacker.root = root;
    outcome
}

/// Descends for as long as a folder holds nothing but one folder.
pub fn lone_folder(folder: &Path) -> PathBuf {
    let entries: Vec<_> = fs::read_dir(folder).into_iter().flatten().take(2).collect();
    match entries.as_slice() {
        [Ok(only)] if only.file_type().is_ok_and(|kind| kind.is_dir()) => lone_folder(&only.path()),
        _ => folder.to_owned(),
    }
}

fn unwrap(root: &Path) -> io::Result<()> {
    let inner = lone_folder(root);
    let top = inner.ancestors().find(|folder| folder.parent() == Some(root));
    let Some(top) = top else { return Ok(()) };
    // Moved aside first, since it may hold something of its wrapper's name.
    let aside = tempfile::tempdir_in(root)?;
    let moved = aside.path().join("inner");
    fs::rename(&inner, &moved)?;
    if top != inner {
        fs::remove_dir_all(top)?;
    }
    move_into(&moved, root).map(drop)
}

/// What is there already stays; gives the names of the files that differed from it.
fn move_into(from: &Path, to: &Path) -> io::Result<Vec<String>> {
    fs::create_dir_all(to)?;
    let mut clashes = Vec::new();
    for entry in fs::read_dir(from)?.collect::<io::Result<Vec<_>>>()? {
        let (old, new) = (entry.path(), to.join(entry.file_name()));
        if !new.exists() {
            fs::rename(old, new)?;
        } else if old.is_dir() && new.is_dir() {
            clashes.extend(move_into(&old, &new)?);
        } else if fs::read(old).ok() != fs::read(new).ok() {
            clashes.push(entry.file_name().to_string_lossy().into_owned());
        }
    }
    clashes.sort();
    Ok(clashes)
}

/// Also opens the archives inside and unwraps lone top folders; see [`open_nested`].
pub fn unpack_submission(archive: &Path, into: &Path) -> Result<Vec<String>, UnpackError> {
    let mut unpacker = Unpacker::new(into, Rules::SUBMISSION)?;
    unpacker.add_archive(archive)?;
    open_nested(unpacker)
}

/// As [`unpack_submission`], for files on the disk, each with its name in the submission.
pub fn unpack_files<'a>(
    files: impl Iterator<Item = (&'a str, &'a Path)>,
    folders: &BTreeSet<String>,
    into: &Path,
) -> Result<Vec<String>, UnpackError> {
    let mut unpacker = Unpacker::new(into, Rules::SUBMISSION)?;
    folders.iter().try_for_each(|name| unpacker.add(name, Content::Folder))?;
    for (name, path) in files {
        let unreadable = |cause| UnpackError::Fault(Error::unreadable(path, cause));
        let mut data = fs::File::open(path).map_err(unreadable)?;
        let executable = data.metadata().map_err(unreadable)?.permissions().mode() & 0o111 != 0;
        unpacker.add(name, Content::File { data: &mut data, executable })?;
    }
    open_nested(unpacker)
}
