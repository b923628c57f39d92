//! A set of files, planned in full before any is written.

use crate::language::is_ignored;
use crate::model::{Error, Result};
use crate::store::draft_beside;
use std::{
    collections::BTreeMap,
    fs::{self, File, OpenOptions},
    io::{self, BufWriter, Read, Seek, Write},
    os::unix::fs::{OpenOptionsExt, PermissionsExt},
    path::{Path, PathBuf},
};
use walkdir::{DirEntry, WalkDir};
use zip::{CompressionMethod, ZipWriter, write::SimpleFileOptions};

#[derive(Debug)]
enum Content {
    Copy(PathBuf),
    Bytes(Vec<u8>),
}

#[derive(Debug)]
struct Item {
    content: Content,
    executable: bool,
}

#[derive(Debug, Default)]
pub struct Bundle(BTreeMap<PathBuf, Item>);

impl Bundle {
    pub fn write(&mut self, name: impl Into<PathBuf>, bytes: impl Into<Vec<u8>>) {
        let content = Content::Bytes(bytes.into());
        self.0.insert(name.into(), Item { content, executable: false });
    }

    pub fn write_program(&mut self, name: &str, bytes: impl Into<Vec<u8>>) {
        let content = Content::Bytes(bytes.into());
        self.0.insert(name.into(), Item { content, executable: true });
    }

    /// A file, or all in a folder but hidden files and litter. Links are followed.
    pub fn copy(&mut self, name: impl AsRef<Path>, source: &Path) -> Result<()> {
        let is_wanted = |entry: &DirEntry| {
            entry.depth() == 0 || !is_ignored(&entry.file_name().to_string_lossy())
        };
        for entry in WalkDir::new(source).follow_links(true).into_iter().filter_entry(is_wanted) {
            let entry = entry.map_err(|cause| Error::unreadable(source, cause))?;
            let facts = fs::metadata(entry.path())
                .map_err(|cause| Error::unreadable(entry.path(), cause))?;
            if let (true, Ok(below)) = (facts.is_file(), entry.path().strip_prefix(source)) {
                let place = name.as_ref().components().chain(below.components()).collect();
                let executable = facts.permissions().mode() & 0o100 != 0;
                self.0
                    .insert(place, Item { content: Content::Copy(entry.into_path()), executable });
            }
        }
        Ok(())
    }

    pub fn nest(&mut self, folder: &str, inner: Self) {
        let nested = inner.0.into_iter().map(|(name, item)| (Path::new(folder).join(name), item));
        self.0.extend(nested);
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn names(&self) -> impl Iterator<Item = &Path> {
        self.0.keys().map(PathBuf::as_path)
    }

    pub fn executables(&self) -> impl Iterator<Item = &Path> {
        self.0.iter().filter(|(_, item)| item.executable).map(|(name, _)| name.as_path())
    }

    /// The files on disk that are copied.
    pub fn sources(&self) -> impl Iterator<Item = &Path> {
        self.0.values().filter_map(|item| match &item.content {
            Content::Copy(source) => Some(source.as_path()),
            Content::Bytes(_) => None,
        })
    }

    /// Writes nothing if any of its top-level names is taken.
    pub fn write_into(&self, folder: &Path) -> Result<()> {
        if folder.symlink_metadata().is_ok() && !folder.is_dir() {
            return Err(Error::in_file(folder, "is not a folder; name a new or empty one"));
        }
        let mut tops = self.names().filter_map(|name| Some(folder.join(name.iter().next()?)));
        if let Some(taken) = tops.find(|top| top.symlink_metadata().is_ok()) {
            let cause = "already exists, so nothing was written; name a new or empty folder";
            return Err(Error::in_file(&taken, cause));
        }
        for (name, item) in &self.0 {
            let (path, mut content) = (folder.join(name), item.open()?);
            let mode = if item.executable { 0o777 } else { 0o666 };
            fs::create_dir_all(path.parent().unwrap_or(folder))
                .and_then(|()| {
                    OpenOptions::new().write(true).create_new(true).mode(mode).open(&path)
                })
                .and_then(|mut file| io::copy(&mut content, &mut file))
                .map_err(|cause| Error::unwritable(&path, cause))?;
        }
        Ok(())
    }

    /// The same files give the same bytes. An older zip is replaced in one step.
    pub fn write_zip(&self, path: &Path) -> Result<()> {
        let unwritable = |cause| Error::unwritable(path, cause);
        let draft = draft_beside(path).map_err(unwritable)?;
        let mut zip = ZipWriter::new(BufWriter::new(draft.as_file()));
        for (name, item) in &self.0 {
            add_to_zip(&mut zip, name, item.executable, &mut item.open()?).map_err(unwritable)?;
        }
        zip.finish().map_err(io::Error::from).and_then(|mut it| it.flush()).map_err(unwritable)?;
        draft.persist(path).map(drop).map_err(|failed| unwritable(failed.error))
    }
}

impl Item {
    fn open(&self) -> Result<Box<dyn Read + '_>> {
        Ok(match &self.content {
            Content::Bytes(bytes) => Box::new(bytes.as_slice()),
            Content::Copy(path) => {
                Box::new(File::open(path).map_err(|cause| Error::unreadable(path, cause))?)
            }
        })
    }
}

fn add_to_zip(
    zip: &mut ZipWriter<impl Write + Seek>,
    name: &Path,
    executable: bool,
    content: &mut dyn Read,
) -> io::Result<()> {
    let usual = SimpleFileOptions::default();
    let options = match executable {
        // Compressing casemark itself would take longer than all the rest of an export.
        true => usual.unix_permissions(0o755).compression_method(CompressionMethod::Stored),
        false => usual.unix_permissions(0o644),
    };
    zip.start_file(name.to_string_lossy(), options)?;
    io::copy(content, zip).map(drop)
}
