//! Lists the files under a case folder, without opening them.

use super::names::{self, is_one_of, split_extension};
use crate::language::is_ignored;
use crate::model::{Error, Result};
use crate::store::is_out_folder;
use std::{
    fs,
    io::Read,
    path::{Path, PathBuf},
};

const MAX_FILES: usize = 250_000;
const MAX_DEPTH: usize = 16;
/// What lies beside the cases in a folder that holds a whole assignment.
#[rustfmt::skip]
const BESIDE_CASES: &[&str] = &[
    "build", "target", "bin", "obj", "venv", "cmake-build-debug", "src", "docs", "reference",
    "submissions", "students", "class", "graded",
];

#[derive(Debug, Default)]
pub struct Listing {
    /// Relative to the folder, with `/` between the parts.
    pub files: Vec<String>,
    /// Folders named `X.files` or `X.outfiles`, which are not entered.
    pub file_folders: Vec<String>,
    /// Folders such as `src` and `build`, which are not entered either.
    pub beside: Vec<String>,
    pub links: Vec<PathBuf>,
}

impl Listing {
    /// `shared` says that the folder holds more than cases.
    pub fn of(root: &Path, shared: bool) -> Result<Self> {
        let mut listing = Self::default();
        listing.enter(root, "", shared)?;
        listing.files.sort_unstable();
        listing.beside.sort_unstable();
        Ok(listing)
    }

    fn enter(&mut self, folder: &Path, prefix: &str, shared: bool) -> Result<()> {
        if prefix.matches('/').count() > MAX_DEPTH {
            let cause =
                format!("is more than {MAX_DEPTH} folders deep; does a link lead in a circle?");
            return Err(Error::in_file(folder, cause));
        }
        let unreadable = |cause| Error::unreadable(folder, cause);
        for entry in fs::read_dir(folder).map_err(unreadable)? {
            let entry = entry.map_err(unreadable)?;
            let name = entry.file_name().into_string().map_err(|_| {
                Error::in_file(&entry.path(), "the name is not valid UTF-8; rename the file")
            })?;
            if is_ignored(&name) {
                continue;
            }
            let mut kind = entry.file_type().map_err(unreadable)?;
            if kind.is_symlink() {
                match self.follow(&entry.path(), folder) {
                    Ok(Some(target)) => kind = target,
                    Err(error) if names::role_of_extension(split_extension(&name).1).is_some() => {
                        return Err(error);
                    }
                    Err(error) if !shared && !names::is_other_kind(&name) => return Err(error),
                    _ => continue,
                }
            }
            let path = format!("{prefix}{name}");
            if !kind.is_dir() {
                self.files.push(path);
            } else if is_one_of(split_extension(&name).1, &["files", "outfiles"]) {
                self.file_folders.push(path);
            } else if shared && prefix.is_empty() && is_one_of(&name, BESIDE_CASES) {
                self.beside.push(path);
            } else if !is_out_folder(&entry.path()) {
                self.enter(&entry.path(), &format!("{path}/"), shared)?;
            }
            if self.files.len() > MAX_FILES {
                let cause = format!("brings the case folder over the limit of {MAX_FILES} files");
                return Err(Error::in_file(folder, cause));
            }
        }
        Ok(())
    }

    /// `None` for a link back up the tree.
    fn follow(&mut self, link: &Path, folder: &Path) -> Result<Option<fs::FileType>> {
        let broken = |cause| Error::in_file(link, format!("is a link that leads nowhere: {cause}"));
        let target = link.canonicalize().map_err(broken)?;
        if folder.canonicalize().map_err(broken)?.starts_with(&target) {
            return Ok(None);
        }
        let kind = fs::metadata(&target).map_err(broken)?.file_type();
        self.links.push(target);
        Ok(Some(kind))
    }
}

/// A compiled program or a script, such as a forgotten `a.out`.
pub fn is_program(path: &Path) -> bool {
    let mut start = [0; 4];
    path.is_file()
        && fs::File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && matches!(
            &start,
            b"\x7fELF"
                | b"\xCF\xFA\xED\xFE"
                | b"\xCA\xFE\xBA\xBE"
                | b"!<ar"
                | [b'#', b'!', b'/', _]
        )
}
