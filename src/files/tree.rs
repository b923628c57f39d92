//! Files by name.

use super::{
    file::File,
    names::{parent, relative_to},
};
use crate::model::{Error, Result};
use std::{
    borrow::Cow,
    collections::{BTreeMap, BTreeSet},
    fs::{self, Permissions},
    io,
    os::unix::fs::PermissionsExt,
    path::Path,
};

/// Names are relative, with `/` between their parts.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Files {
    pub by_name: BTreeMap<String, File>,
    /// Folders that must exist even when empty, as a Makefile's `obj/` must.
    pub folders: BTreeSet<String>,
}

impl Files {
    pub fn single(name: &str, file: File) -> Self {
        Self { by_name: [(name.to_owned(), file)].into(), ..Self::default() }
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.by_name.keys().map(String::as_str)
    }

    pub fn has(&self, name: &str) -> bool {
        self.by_name.contains_key(name)
    }

    pub fn text(&self, name: &str) -> Cow<'_, str> {
        self.by_name.get(name).map(File::as_text).unwrap_or_default()
    }

    /// What lies under `folder`, named from there.
    pub fn inside(self, folder: &str) -> Self {
        let rename = |name: &str| relative_to(folder, name).map(str::to_owned);
        let by_name = self.by_name.into_iter();
        Self {
            by_name: by_name.filter_map(|(name, file)| Some((rename(&name)?, file))).collect(),
            folders: self.folders.iter().filter_map(|name| rename(name)).collect(),
        }
    }

    pub fn moved_into(self, folder: &str) -> Self {
        let by_name = self.by_name.into_iter();
        Self {
            by_name: by_name.map(|(name, file)| (format!("{folder}/{name}"), file)).collect(),
            folders: self.folders.iter().map(|name| format!("{folder}/{name}")).collect(),
        }
    }

    /// Readable by everyone whatever the umask, since a run may have a user id of its own.
    pub fn write_into(&self, folder: &Path) -> Result<()> {
        let open_up = |path: &Path, mode| fs::set_permissions(path, Permissions::from_mode(mode));
        let write = || -> io::Result<()> {
            let parents = self.names().map(parent).chain(self.folders.iter().map(String::as_str));
            let needed: BTreeSet<_> = parents.flat_map(|it| Path::new(it).ancestors()).collect();
            for name in needed {
                fs::create_dir_all(folder.join(name))?;
                open_up(&folder.join(name), 0o755)?;
            }
            for (name, file) in &self.by_name {
                fs::write(folder.join(name), &file.bytes)?;
                open_up(&folder.join(name), if file.executable { 0o755 } else { 0o644 })?;
            }
            Ok(())
        };
        write().map_err(|cause| Error::unwritable(folder, cause))
    }
}
