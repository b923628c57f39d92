//! Reads from disk the files that a program needs, and nothing that it should not see.

use super::{
    files::{File, Files, base_name, common_folder, extension, is_among, parent},
    imports,
    language::{Family, Languages},
    makefile,
};
use crate::model::{Error, MIB};
use std::{
    collections::BTreeSet,
    fmt::Display,
    path::{Path, PathBuf},
};
use walkdir::{DirEntry, WalkDir};

const MAX_DEPTH: usize = 32;
const MAX_LISTED: usize = 50_000;
const MAX_FILES: usize = 2_000;
const MAX_SOURCE_BYTES: u64 = 16 * MIB;
const MAX_TOTAL_BYTES: u64 = 64 * MIB;

const JUNK_FOLDERS: &str = "__MACOSX __pycache__ node_modules CMakeFiles nbproject site-packages";
const HEADERS: &str = "h hh hpp hxx h++ inc inl ipp tpp tcc";
const ANSWERS: &str = "out ans a expected answer";
const PRODUCTS: &str = "o obj so dylib dll exe class pyc gch pch d";

/// Why there is nothing to build.
pub enum Refusal {
    /// In words for the student.
    NoProgram(String),
    Error(Error),
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self::Error(error)
    }
}

impl Refusal {
    /// For a folder of the assignment's own, where any refusal is the assignment's mistake.
    pub fn about(self, path: &Path) -> Error {
        match self {
            Self::NoProgram(reason) => Error::in_file(path, reason),
            Self::Error(error) => error,
        }
    }
}

pub type Gathered<T> = Result<T, Refusal>;

pub fn refuse<T>(reason: impl Into<String>) -> Gathered<T> {
    Err(Refusal::NoProgram(reason.into()))
}

/// A file that the grader may not read is no fault of its author's.
fn unreadable(path: &Path, cause: impl Display) -> Refusal {
    let path = path.display();
    Error::Fault(format!("cannot read {path}: {cause}; check its permissions")).into()
}

pub fn read(path: &Path, most: u64) -> Gathered<File> {
    File::read(path, most).map_err(|cause| unreadable(path, cause))?.ok_or_else(|| {
        let name = path.file_name().unwrap_or_default().display();
        Refusal::NoProgram(format!("{name} is larger than the limit of {} MiB", most / MIB))
    })
}

pub fn read_source(path: &Path) -> Gathered<File> {
    let mut file = read(path, MAX_SOURCE_BYTES)?;
    file.normalize();
    Ok(file)
}

pub fn is_makefile(name: &str) -> bool {
    is_among("makefile gnumakefile", &base_name(name).to_lowercase())
}

pub fn is_header(name: &str) -> bool {
    is_among(HEADERS, &extension(name))
}

/// Source text, or a file that tells a toolchain how to treat it.
pub fn is_code(name: &str, languages: &Languages) -> bool {
    languages.of_file(name).is_some()
        || is_header(name)
        || is_makefile(name)
        || extension(name) == "mk"
        || is_among("go.mod package.json Cargo.toml", base_name(name))
}

pub fn looks_like_an_answer(name: &str) -> bool {
    let lower = base_name(name).to_lowercase();
    is_among(ANSWERS, &extension(name))
        || ["expected", "output"].iter().any(|it| lower.contains(it))
        || base_name(name) == "casemark.toml"
}

fn is_junk(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    if !entry.file_type().is_dir() {
        return name.starts_with(['.', '#'])
            || name.ends_with('~')
            || name.starts_with("tempCodeRunnerFile.")
            || is_among("Thumbs.db desktop.ini", &name);
    }
    let holds = |marker| entry.path().join(marker).exists();
    let beside = |marker| entry.path().with_file_name(marker).exists();
    name.starts_with('.')
        || is_among(JUNK_FOLDERS, &name)
        || name.ends_with(".dSYM")
        || ["pyvenv.cfg", "CACHEDIR.TAG", "CMakeCache.txt"].into_iter().any(holds)
        // A student may hand in a whole copy of the assignment.
        || is_among("cases reference graded", &name) && beside("casemark.toml")
}

pub struct Listed {
    pub name: String,
    pub path: PathBuf,
    size: u64,
}

/// The regular files of a folder, less junk. Links are not followed.
#[derive(Default)]
pub struct Listing {
    pub files: Vec<Listed>,
    folders: BTreeSet<String>,
}

impl Listing {
    pub fn of(root: &Path, hidden: &dyn Fn(&Path) -> bool) -> Gathered<Self> {
        Self::walk(root, hidden, false)
    }

    /// For the staff's own folders, which often share a header by a link.
    pub fn following_links(root: &Path) -> Gathered<Self> {
        Self::walk(root, &|_| false, true)
    }

    fn walk(root: &Path, hidden: &dyn Fn(&Path) -> bool, follow: bool) -> Gathered<Self> {
        let mut listing = Self::default();
        let walk =
            WalkDir::new(root).follow_links(follow).min_depth(1).sort_by_file_name().into_iter();
        for (count, entry) in walk.filter_entry(|it| !is_junk(it) && !hidden(it.path())).enumerate()
        {
            let entry = entry.map_err(|cause| unreadable(root, cause))?;
            if count >= MAX_LISTED {
                return refuse(format!("the folder holds more than {MAX_LISTED} files"));
            } else if entry.depth() > MAX_DEPTH {
                return refuse(format!("its folders are nested more than {MAX_DEPTH} deep"));
            }
            let relative = entry.path().strip_prefix(root).unwrap_or(entry.path());
            let name = relative.to_string_lossy().into_owned();
            if entry.file_type().is_dir() {
                listing.folders.insert(name);
            } else if entry.file_type().is_file() {
                let size = entry.metadata().map_err(|cause| unreadable(entry.path(), cause))?.len();
                listing.files.push(Listed { name, size, path: entry.into_path() });
            }
        }
        Ok(listing)
    }

    /// The files that `wanted` picks; `is_text` says which of them to normalize.
    pub fn load(
        &self,
        wanted: impl Fn(&str) -> bool,
        is_text: impl Fn(&str) -> bool,
    ) -> Gathered<Files> {
        let picked: Vec<_> = self.files.iter().filter(|it| wanted(&it.name)).collect();
        if picked.len() > MAX_FILES {
            return refuse(format!("the program has more than {MAX_FILES} files"));
        } else if picked.iter().fold(0, |sum, it| it.size.saturating_add(sum)) > MAX_TOTAL_BYTES {
            let most = MAX_TOTAL_BYTES / MIB;
            return refuse(format!("the program's files are larger than the limit of {most} MiB"));
        }
        let mut files = Files::default();
        for Listed { name, path, .. } in picked {
            let file = if is_text(name) { read_source(path) } else { read(path, MAX_TOTAL_BYTES) };
            files.by_name.insert(name.clone(), file?);
        }
        Ok(files)
    }

    /// The code, and the small files that the code names: a table to include, a list of words.
    pub fn load_project(&self, languages: &Languages) -> Gathered<Files> {
        let mut files = self.load(|name| is_code(name, languages), |_| true)?;
        let texts: Vec<_> = files.by_name.values().map(File::as_text).collect();
        let is_part_of_name = |it: char| it.is_alphanumeric() || "._-+".contains(it);
        let words = texts.iter().flat_map(|text| text.split(|it| !is_part_of_name(it)));
        let words: BTreeSet<_> = words.collect();
        let has_makefile = files.names().any(is_makefile);
        let makefiles = files.names().filter(|it| is_makefile(it));
        let recipes: String = makefiles.map(|it| files.text(it) + "\n").collect();
        let made = makefile::products(&recipes);
        let mut room = MAX_SOURCE_BYTES;
        let mut named = Vec::new();
        for Listed { name, path, size } in &self.files {
            let is_build_input = has_makefile && is_among("s asm l y sh", &extension(name));
            let is_named = base_name(name).split(' ').all(|part| words.contains(part));
            let is_data = !looks_like_an_answer(name) && !is_among(PRODUCTS, &extension(name));
            let is_stale = extension(name).is_empty() && made.contains(base_name(name));
            let fits = *size <= room && named.len() < MAX_FILES;
            if (is_named || is_build_input) && is_data && !is_stale && fits && !files.has(name) {
                let file = read(path, MAX_SOURCE_BYTES)?;
                // A stale executable would make `make` think that all is done.
                if !(file.is_native() || extension(name).is_empty() && file.bytes.contains(&0)) {
                    room -= size;
                    named.push((name.clone(), file));
                }
            }
        }
        files.by_name.extend(named);
        if has_makefile {
            files.folders = self.folders.clone();
        }
        Ok(files)
    }
}

/// An absolute path as a name in [`Files`], whose root is then the file system's.
pub fn name_from_root(path: &Path) -> String {
    path.to_string_lossy().trim_start_matches('/').to_owned()
}

/// Adds those of `names` that exist, and all that they import. Names are from the root.
pub fn add_with_imports(
    files: &mut Files,
    mut names: Vec<String>,
    family: Family,
    roots: &[&str],
    hidden: &dyn Fn(&Path) -> bool,
) -> Gathered<()> {
    while let Some(name) = names.pop() {
        let path = Path::new("/").join(&name);
        let is_plain = || path.is_file() && path.canonicalize().is_ok_and(|real| real == path);
        if files.has(&name) || base_name(&name).starts_with('.') || !is_plain() || hidden(&path) {
            continue;
        } else if files.by_name.len() >= MAX_FILES {
            return refuse(format!("the program has more than {MAX_FILES} files"));
        }
        let file = read_source(&path)?;
        names.extend(imports::wanted_by(&name, &file.as_text(), family, roots));
        files.by_name.insert(name, file);
    }
    Ok(())
}

/// A staff member's source file with the headers and modules that it uses, and its name there.
pub fn with_neighbours(path: &Path, family: Family) -> Gathered<(Files, String)> {
    let unresolved = |cause| unreadable(path, cause);
    // A package may share a header between folders by a link.
    let folder = path.parent().unwrap_or(path).canonicalize().map_err(unresolved)?;
    let entry = name_from_root(&folder.join(path.file_name().unwrap_or_default()));
    let mut files = Files::default();
    let mut names = vec![entry.clone()];
    while let Some(name) = names.pop() {
        let path = if name == entry { path.to_owned() } else { Path::new("/").join(&name) };
        if !files.has(&name) && path.is_file() && files.by_name.len() < MAX_FILES {
            let file = read_source(&path)?;
            names.extend(imports::wanted_by(&name, &file.as_text(), family, &[parent(&entry)]));
            files.by_name.insert(name, file);
        }
    }
    let root = common_folder(files.names()).to_owned();
    let entry = entry[root.len()..].trim_start_matches('/').to_owned();
    Ok((files.inside(&root), entry))
}
