//! A class as it arrives, in a folder or an archive: its top entries and what lies under them.

use crate::archive::{self, Content, Rules, UnpackError, decode_name, is_archive};
use crate::language::is_litter;
use crate::model::{Error, MIB, Result, natural_order};
use crate::store::is_out_folder;
use encoding_rs::Encoding;
use std::{
    collections::BTreeMap,
    fs::{self, File},
    io,
    os::unix::{ffi::OsStrExt, fs::PermissionsExt},
    path::{Path, PathBuf},
};
use walkdir::WalkDir;

const MOST_ENTRIES: usize = 2_000_000;
const MOST_BYTES: u64 = 65_536 * MIB;

pub struct Download {
    path: PathBuf,
    /// The name of the folder or archive that holds the top entries.
    pub name: String,
    pub tops: Vec<Top>,
    /// Top entries named like litter, which may yet be all that a student uploaded.
    pub junk: Vec<Top>,
    /// Entries of an archive that climb out before they name any student.
    pub strays: Vec<String>,
    pub encoding: Option<&'static Encoding>,
    /// Says that a zip's names may have been misread.
    pub encoding_note: Option<String>,
    /// For an archive: its entries' names, and the wrapping folders to take off them.
    packed: Option<(Vec<String>, String)>,
    left_out: Vec<PathBuf>,
}

#[derive(Debug, Clone, Default)]
pub struct Top {
    pub name: String,
    pub is_folder: bool,
    pub is_clone: bool,
    /// `None` inside an archive.
    pub path: Option<PathBuf>,
}

/// Takes a top entry's name, the rest of the path, and the content.
pub type Visit<'a> = &'a mut dyn FnMut(&str, &str, Content) -> Result<()>;

impl Download {
    /// `left_out` are files and folders of the staff's that may lie among the students'.
    pub fn open(
        path: &Path,
        encoding: Option<&'static Encoding>,
        left_out: &[PathBuf],
    ) -> Result<Self> {
        let real = path.canonicalize().map_err(|cause| Error::unreadable(path, cause))?;
        let mut download = Self {
            path: path.to_owned(),
            name: decode_name(real.file_name().unwrap_or_default().as_bytes(), encoding),
            tops: Vec::new(),
            junk: Vec::new(),
            strays: Vec::new(),
            encoding,
            encoding_note: None,
            packed: None,
            left_out: left_out.iter().filter_map(|path| path.canonicalize().ok()).collect(),
        };
        if is_out_folder(&real) {
            return Err(Error::in_file(
                path,
                "is where a grading is written, and cannot be a class",
            ));
        } else if real.is_dir() {
            download.list_folder(&real).map_err(|cause| Error::unreadable(path, cause))?;
        } else if is_archive(path) && real.is_file() {
            let names = download.names_in_archive()?;
            download.name = archive::without_extension(&download.name).to_owned();
            download.list_archive(names, String::new());
        } else {
            let cause =
                "is no folder and no archive; to grade one submission, use `casemark check`";
            return Err(Error::in_file(path, cause));
        }
        Ok(download)
    }

    pub fn is_packed(&self) -> bool {
        self.packed.is_some()
    }

    /// The inside of one top entry, read as the class.
    pub fn descend(&self, top: &Top) -> Option<Self> {
        let Some((names, wrapping)) = &self.packed else {
            return Self::open(top.path.as_ref()?, self.encoding, &self.left_out).ok();
        };
        let mut inner = Self {
            path: self.path.clone(),
            name: top.name.clone(),
            tops: Vec::new(),
            junk: Vec::new(),
            strays: Vec::new(),
            encoding: self.encoding,
            encoding_note: self.encoding_note.clone(),
            packed: None,
            left_out: Vec::new(),
        };
        inner.list_archive(names.clone(), format!("{wrapping}{}/", top.name));
        top.is_folder.then_some(inner)
    }

    /// Everything under the wanted top entries. A file on disk is opened only when it is wanted.
    pub fn each(&self, wanted: &dyn Fn(&str) -> bool, visit: Visit) -> Result<()> {
        let Some((_, wrapping)) = &self.packed else {
            let mut tops = self.tops.iter().filter(|top| wanted(&top.name));
            return tops.try_for_each(|top| self.walk(top, visit));
        };
        let mut each = |name: &str, content: Content| match split_top(name, wrapping) {
            Some((top, rest)) if wanted(top) => {
                visit(top, rest, content).map_err(UnpackError::Fault)
            }
            _ => Ok(()),
        };
        archive::each_entry(&self.path, self.rules(), &mut each)
            .map(drop)
            .map_err(|refusal| refusal.into_error(&self.path))
    }

    fn rules(&self) -> Rules {
        let encoding = self.encoding;
        Rules { bytes: MOST_BYTES, entries: MOST_ENTRIES, inner_links: false, encoding }
    }

    fn list_folder(&mut self, folder: &Path) -> io::Result<()> {
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            let (path, name) = (entry.path(), entry.file_name());
            let name = decode_name(name.as_bytes(), self.encoding);
            if !self.is_left_out(&path) && !self.holds_only_left_out(&path) {
                let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir());
                let is_clone = is_folder && path.join(".git").exists();
                let list = if is_litter(&name) { &mut self.junk } else { &mut self.tops };
                list.push(Top { name, is_folder, is_clone, path: Some(path) });
            }
        }
        self.tops.sort_by(|a, b| natural_order(&a.name, &b.name));
        Ok(())
    }

    fn is_left_out(&self, path: &Path) -> bool {
        self.left_out.iter().any(|other| other == path) || is_out_folder(path)
    }

    /// As `parts` does with `--out CLASS/parts/1`.
    fn holds_only_left_out(&self, folder: &Path) -> bool {
        let mut inside = fs::read_dir(folder).into_iter().flatten().flatten().peekable();
        self.left_out.iter().any(|path| path.starts_with(folder))
            && inside.peek().is_some()
            && inside.all(|e| self.is_left_out(&e.path()) || self.holds_only_left_out(&e.path()))
    }

    fn names_in_archive(&mut self) -> Result<Vec<String>> {
        let mut names = Vec::new();
        let mut note = |name: &str, content: Content| {
            let is_folder = matches!(content, Content::Folder) && !name.ends_with('/');
            names.push(if is_folder { format!("{name}/") } else { name.to_owned() });
            if names.len() > MOST_ENTRIES {
                return Err(UnpackError::Unusable(format!("has over {MOST_ENTRIES} entries")));
            }
            Ok(())
        };
        let unsure = archive::each_entry(&self.path, self.rules(), &mut note)
            .map_err(|refusal| refusal.into_error(&self.path))?;
        self.encoding_note = unsure.first().map(|name| archive::read_as_cp437(name));
        Ok(names)
    }

    fn list_archive(&mut self, names: Vec<String>, wrapping: String) {
        let mut tops = BTreeMap::<&str, Top>::new();
        for name in &names {
            if name.starts_with("../") || (name.starts_with('/') && name != "/") {
                self.strays.push(name.clone());
            } else if let Some((top, rest)) = split_top(name, &wrapping) {
                let top = tops.entry(top).or_insert(Top { name: top.into(), ..Top::default() });
                top.is_folder |= !rest.is_empty() || name.ends_with('/');
                top.is_clone |= rest.split('/').next() == Some(".git");
            }
        }
        (self.junk, self.tops) = tops.into_values().partition(|top| is_litter(&top.name));
        self.tops.sort_by(|a, b| natural_order(&a.name, &b.name));
        self.packed = Some((names, wrapping));
    }

    fn walk(&self, top: &Top, visit: Visit) -> Result<()> {
        let Some(root) = &top.path else { return Ok(()) };
        let unreadable = |path: &Path, cause: &dyn std::fmt::Display| {
            let cause = format!("{} cannot be read: {cause}", path.display());
            Content::Refused(UnpackError::Fault(Error::Fault(cause)))
        };
        let walk = WalkDir::new(root).follow_root_links(false).sort_by_file_name().into_iter();
        for entry in walk.filter_entry(|entry| {
            // Cargo marks its `target` so, which can be larger than any submission may be.
            let is_no_work =
                |path: &Path| self.is_left_out(path) || path.join("CACHEDIR.TAG").exists();
            let is_left_out = entry.file_type().is_dir() && is_no_work(entry.path());
            !is_left_out && !is_litter(&entry.file_name().to_string_lossy())
        }) {
            let entry = match entry {
                Ok(entry) => entry,
                Err(error) => {
                    let cause = error.io_error().map_or(error.to_string(), io::Error::to_string);
                    return visit(&top.name, "", unreadable(error.path().unwrap_or(root), &cause));
                }
            };
            let (path, kind) = (entry.path(), entry.file_type());
            let rest = path.strip_prefix(root).unwrap_or(path).as_os_str().as_bytes();
            let rest = decode_name(rest, self.encoding);
            if kind.is_symlink() {
                visit(&top.name, &rest, Content::Link(String::new()))?;
            } else if kind.is_dir() && entry.depth() > 0 {
                // A Makefile may write into one that was handed in empty.
                visit(&top.name, &rest, Content::Folder)?;
            } else if kind.is_file() {
                match File::open(path).and_then(|file| Ok((file.metadata()?, file))) {
                    Ok((about, mut file)) => {
                        let executable = about.permissions().mode() & 0o100 != 0;
                        visit(&top.name, &rest, Content::File { data: &mut file, executable })?;
                    }
                    Err(cause) => visit(&top.name, &rest, unreadable(path, &cause))?,
                }
            }
        }
        Ok(())
    }
}

fn split_top<'a>(name: &'a str, wrapping: &str) -> Option<(&'a str, &'a str)> {
    let name = name.trim_start_matches("./").strip_prefix(wrapping)?;
    let (top, rest) = name.split_once('/').unwrap_or((name, ""));
    (!matches!(top, "" | "." | "..")).then_some((top, rest))
}
