//! A program's files, held in memory between being read and being staged, so that what is
//! hashed is exactly what is built.

use crate::model::{Error, MIB, Result};
use blake3::Hasher;
use std::{
    borrow::Cow,
    collections::{BTreeMap, BTreeSet},
    fs::{self, Permissions},
    io::{self, Read},
    os::unix::fs::PermissionsExt,
    path::Path,
};
use walkdir::WalkDir;

/// For an executable, and for all that a build leaves behind.
pub const MAX_PRODUCT_BYTES: u64 = 512 * MIB;
const MAX_PRODUCTS: usize = 20_000;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct File {
    pub bytes: Vec<u8>,
    pub executable: bool,
}

impl File {
    pub fn text(text: &str) -> Self {
        Self { bytes: text.into(), executable: false }
    }

    /// `None` for one that is larger than `most`.
    pub fn read(path: &Path, most: u64) -> io::Result<Option<Self>> {
        let mut file = fs::File::open(path)?;
        let facts = file.metadata()?;
        if facts.len() > most {
            return Ok(None);
        }
        let mut bytes = Vec::with_capacity(facts.len() as usize);
        file.by_ref().take(most).read_to_end(&mut bytes)?;
        Ok(Some(Self { bytes, executable: facts.permissions().mode() & 0o100 != 0 }))
    }

    pub fn as_text(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(&self.bytes)
    }

    /// Machine code of the kind that this system runs.
    pub fn is_native(&self) -> bool {
        if cfg!(target_os = "macos") {
            [b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe"].iter().any(|it| self.bytes.starts_with(*it))
        } else {
            self.bytes.starts_with(b"\x7fELF")
        }
    }

    pub fn is_script(&self) -> bool {
        self.bytes.starts_with(b"#!")
    }

    /// Undoes what editors do to source text: UTF-16, a BOM, CRLF or CR, a closing Ctrl-Z.
    pub fn normalize(&mut self) {
        let text = &crate::model::without_bom(std::mem::take(&mut self.bytes))[..];
        let text = text.strip_suffix(b"\x1a").unwrap_or(text);
        let only_cr = !text.contains(&b'\n');
        let kept = text.iter().enumerate().filter_map(|(at, &byte)| match byte {
            b'\r' if only_cr => Some(b'\n'),
            b'\r' if text.get(at + 1) == Some(&b'\n') => None,
            byte => Some(byte),
        });
        self.bytes = kept.collect();
    }

    /// For compilers that refuse anything but UTF-8, even in a comment.
    pub fn recode_as_utf8(&mut self) {
        self.bytes = crate::model::decode(&self.bytes, None).text.into_owned().into();
    }
}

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

    /// The regular files that a build left in `folder`, or `None` if they are too much.
    pub fn left_in(folder: &Path, wanted: impl Fn(&str) -> bool) -> io::Result<Option<Self>> {
        let mut files = Self::default();
        let mut room = MAX_PRODUCT_BYTES;
        for (count, entry) in WalkDir::new(folder).into_iter().enumerate() {
            if count > MAX_PRODUCTS {
                return Ok(None);
            }
            let entry = entry?;
            let name = entry.path().strip_prefix(folder).unwrap_or(entry.path()).to_string_lossy();
            if entry.file_type().is_file() && wanted(&name) {
                let Some(file) = File::read(entry.path(), room)? else { return Ok(None) };
                room -= file.bytes.len() as u64;
                files.by_name.insert(name.into_owned(), file);
            }
        }
        Ok(Some(files))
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

    pub fn hash_into(&self, hasher: &mut Hasher) {
        for (name, file) in &self.by_name {
            hash_parts(hasher, [name.as_bytes(), &[file.executable.into()], &file.bytes]);
        }
        hash_parts(hasher, &self.folders);
    }

    /// Without `folders`, which no finished build needs.
    pub fn pack_into(&self, packed: &mut Vec<u8>) {
        for (name, file) in &self.by_name {
            for part in [name.as_bytes(), &[file.executable.into()], &file.bytes] {
                pack(packed, part);
            }
        }
    }

    pub fn unpack(mut packed: &[u8]) -> Option<Self> {
        let mut files = Self::default();
        while !packed.is_empty() {
            let name = std::str::from_utf8(unpack(&mut packed)?).ok()?;
            let executable = unpack(&mut packed)? == [1];
            let bytes = unpack(&mut packed)?.to_vec();
            files.by_name.insert(joined("", name)?, File { bytes, executable });
        }
        Some(files)
    }
}

pub fn pack(packed: &mut Vec<u8>, part: &[u8]) {
    packed.extend((part.len() as u64).to_le_bytes());
    packed.extend(part);
}

pub fn unpack<'a>(packed: &mut &'a [u8]) -> Option<&'a [u8]> {
    let (length, rest) = packed.split_first_chunk()?;
    let (part, rest) = rest.split_at_checked(u64::from_le_bytes(*length).try_into().ok()?)?;
    *packed = rest;
    Some(part)
}

/// With lengths and an end mark, so that no two lists hash alike.
pub fn hash_parts(hasher: &mut Hasher, parts: impl IntoIterator<Item = impl AsRef<[u8]>>) {
    for part in parts {
        hasher.update(&(part.as_ref().len() as u64).to_le_bytes()).update(part.as_ref());
    }
    hasher.update(&u64::MAX.to_le_bytes());
}

pub fn parent(name: &str) -> &str {
    name.rsplit_once('/').map_or("", |(parent, _)| parent)
}

pub fn base_name(name: &str) -> &str {
    name.rsplit_once('/').map_or(name, |(_, base)| base)
}

pub fn stem(name: &str) -> &str {
    base_name(name).rsplit_once('.').map_or(base_name(name), |(stem, _)| stem)
}

/// In lower case, without its dot.
pub fn extension(name: &str) -> String {
    base_name(name).rsplit_once('.').map_or("", |(_, extension)| extension).to_lowercase()
}

/// Whether `word` is one of the words of `list`.
pub fn is_among(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|it| it == word)
}

pub fn relative_to<'a>(folder: &str, name: &'a str) -> Option<&'a str> {
    if folder.is_empty() { Some(name) } else { name.strip_prefix(folder)?.strip_prefix('/') }
}

/// `relative` as seen from `folder`, without `.` and `..`; `None` if it climbs out.
pub fn joined(folder: &str, relative: &str) -> Option<String> {
    let mut parts = Vec::new();
    for part in folder.split('/').chain(relative.split('/')) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()?),
            part => parts.push(part),
        }
    }
    Some(parts.join("/"))
}

/// The deepest folder that holds all of `names`.
pub fn common_folder<'a>(names: impl IntoIterator<Item = &'a str>) -> &'a str {
    let mut names = names.into_iter();
    let mut common = names.next().map_or("", parent);
    for name in names {
        while relative_to(common, name).is_none() {
            common = parent(common);
        }
    }
    common
}
