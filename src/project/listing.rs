//! Reads from disk the files that a program needs, and nothing that it should not see.

use super::error::{Resolved, no_program, unreadable};
use crate::files::{File, Files, base_name, common_folder, extension, is_among, relative_to};
use crate::language::{
    BUILT_IN, FileKind, Languages, is_generated_folder, is_ignored, is_paperwork,
};
use crate::model::{Guess, MIB};
use regex_lite::Regex;
use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
    sync::LazyLock,
};
use walkdir::{DirEntry, WalkDir};

const MAX_DEPTH: usize = 32;
const MAX_LISTED: usize = 50_000;
pub const MAX_FILES: usize = 2_000;
const MAX_SOURCE_BYTES: u64 = 16 * MIB;
pub const MAX_TOTAL_BYTES: u64 = 64 * MIB;
/// Also for all that a build leaves behind.
pub const MAX_EXECUTABLE_BYTES: u64 = 512 * MIB;

const DATA: &str = "txt csv tsv dat json";
const ANSWERS: &str = "out ans a expected answer";

pub fn read(path: &Path, most: u64) -> Resolved<File> {
    let Some(file) = File::read(path, most).map_err(|cause| unreadable(path, cause))? else {
        let name = path.file_name().unwrap_or_default().display();
        return no_program(format!("{name} is larger than the limit of {} MiB", most / MIB));
    };
    Ok(file)
}

pub fn read_source(path: &Path) -> Resolved<File> {
    let mut file = read(path, MAX_SOURCE_BYTES)?;
    file.normalize();
    Ok(file)
}

pub fn looks_like_an_answer(name: &str) -> bool {
    let lower = base_name(name).to_lowercase();
    is_among(ANSWERS, &extension(name))
        || ["expected", "output"].iter().any(|it| lower.contains(it))
        || base_name(name) == "casemark.toml"
}

/// The kinds of data whose names a program puts together: `name + ".txt"`, `f"level{n}.txt"`, `"%d.txt"`.
fn endings_of_computed_names(text: &str) -> impl Iterator<Item = &str> {
    static NAME: LazyLock<Option<Regex>> = LazyLock::new(|| {
        Regex::new(&format!(r#"(?:["']|[}}%][\w-]*)\.({})["'`]"#, DATA.replace(' ', "|"))).ok()
    });
    let names = NAME.iter().flat_map(|it| it.captures_iter(text));
    names.filter_map(|it| Some(it.get(1)?.as_str()))
}

fn is_left_out(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    // A student may hand in a whole copy of the assignment.
    let is_the_assignments = || {
        is_among("cases reference graded", &name)
            && entry.path().with_file_name("casemark.toml").exists()
    };
    is_ignored(&name)
        || entry.file_type().is_dir() && (is_generated_folder(entry.path()) || is_the_assignments())
}

#[derive(Clone)]
pub struct Listed {
    pub name: String,
    pub path: PathBuf,
    size: u64,
}

/// The regular files of a folder, less junk. Links are not followed.
#[derive(Default)]
pub struct Listing {
    pub files: Vec<Listed>,
    pub folders: BTreeSet<String>,
}

impl Listing {
    pub fn of(root: &Path, hidden: &dyn Fn(&Path) -> bool) -> Resolved<Self> {
        Self::walk(root, hidden, false)
    }

    /// For the staff's own folders, which often share a header by a link.
    pub fn following_links(root: &Path) -> Resolved<Self> {
        Self::walk(root, &|_| false, true)
    }

    fn walk(root: &Path, hidden: &dyn Fn(&Path) -> bool, follow: bool) -> Resolved<Self> {
        let mut listing = Self::default();
        let walk =
            WalkDir::new(root).follow_links(follow).min_depth(1).sort_by_file_name().into_iter();
        for (count, entry) in
            walk.filter_entry(|it| !is_left_out(it) && !hidden(it.path())).enumerate()
        {
            let entry = entry.map_err(|cause| unreadable(root, cause))?;
            if count >= MAX_LISTED {
                return no_program(format!("the folder holds more than {MAX_LISTED} files"));
            } else if entry.depth() > MAX_DEPTH {
                return no_program(format!("its folders are nested more than {MAX_DEPTH} deep"));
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

    /// What lies in these folders, under the same names.
    pub fn within(&self, folders: &[String]) -> Self {
        let is_inside = |name: &str| folders.iter().any(|it| relative_to(it, name).is_some());
        Self {
            files: self.files.iter().filter(|it| is_inside(&it.name)).cloned().collect(),
            folders: self.folders.iter().filter(|it| is_inside(it)).cloned().collect(),
        }
    }

    /// All but what an earlier build left. The smallest go first, as far as the limits reach.
    pub fn load_all(&self, languages: &Languages) -> Resolved<Files> {
        let mut listed: Vec<_> = self.files.iter().collect();
        listed.retain(|it| FileKind::of(&it.name) != FileKind::Product);
        listed.sort_by_key(|it| it.size);
        let (mut wanted, mut total) = (BTreeSet::new(), 0);
        for Listed { name, size, .. } in listed.into_iter().take(MAX_FILES) {
            total += size;
            wanted
                .extend((*size <= MAX_SOURCE_BYTES && total <= MAX_TOTAL_BYTES).then_some(&**name));
        }
        let is_text =
            |name: &str| languages.is_code(name) || FileKind::of(name) == FileKind::Source;
        let mut files = self.load(|name| wanted.contains(name), is_text)?;
        files.by_name.retain(|_, file| !file.is_native());
        let top = common_folder(files.names()).to_owned();
        Ok(files.inside(&top))
    }

    /// The files that `wanted` picks; `is_text` says which of them to normalize.
    pub fn load(
        &self,
        wanted: impl Fn(&str) -> bool,
        is_text: impl Fn(&str) -> bool,
    ) -> Resolved<Files> {
        let picked: Vec<_> = self.files.iter().filter(|it| wanted(&it.name)).collect();
        if picked.len() > MAX_FILES {
            return no_program(format!("the program has more than {MAX_FILES} files"));
        } else if picked.iter().fold(0, |sum, it| it.size.saturating_add(sum)) > MAX_TOTAL_BYTES {
            let most = MAX_TOTAL_BYTES / MIB;
            return no_program(format!(
                "the program's files are larger than the limit of {most} MiB"
            ));
        }
        let mut files = Files::default();
        for Listed { name, path, .. } in picked {
            let file = if is_text(name) { read_source(path) } else { read(path, MAX_TOTAL_BYTES) };
            files.by_name.insert(name.clone(), file?);
        }
        Ok(files)
    }

    /// The code, and the small files that the code names: a table to include, a list of words.
    pub fn load_project(&self, languages: &Languages) -> Resolved<(Files, Vec<Guess>)> {
        let mut files = self.load(|name| languages.is_code(name), |_| true)?;
        let texts: Vec<_> = files.by_name.values().map(File::as_text).collect();
        let is_part_of_name = |it: char| it.is_alphanumeric() || "._-+".contains(it);
        let words = texts.iter().flat_map(|text| text.split(|it| !is_part_of_name(it)));
        // On Windows, a file is found in any letter case.
        let words: BTreeSet<_> = words.map(str::to_lowercase).collect();
        let needs: Vec<_> = BUILT_IN.iter().map(|it| it.build_needs(&files)).collect();
        let mut room = MAX_SOURCE_BYTES;
        let (mut named, mut refused, mut unnamed) = (Vec::new(), Vec::new(), Vec::new());
        let top = common_folder(files.names());
        let is_quoted = |ending: &str| {
            texts
                .iter()
                .any(|it| ['"', '\''].iter().any(|quote| it.contains(&format!(".{ending}{quote}"))))
        };
        let opened: Vec<_> = DATA.split(' ').filter(|it| is_quoted(it)).collect();
        let opens_data = texts.iter().filter(|_| !opened.is_empty());
        let computed: BTreeSet<_> =
            opens_data.flat_map(|it| endings_of_computed_names(it)).collect();
        for Listed { name, path, size } in self.files.iter().filter(|it| !files.has(&it.name)) {
            let (base, extension) = (base_name(name), extension(name));
            let is_wanted = base.split(' ').all(|part| words.contains(&part.to_lowercase()))
                || needs.iter().any(|it| it.reads.is_some_and(|reads| reads(name)))
                || computed.contains(&*extension)
                    && relative_to(top, name).is_some()
                    && !is_paperwork(name);
            let is_stale = FileKind::of(name) == FileKind::Product
                || extension.is_empty() && needs.iter().any(|it| it.remakes.contains(base));
            // A comment may name a report, which must not move the top of the project.
            if is_stale || is_paperwork(name) && !(is_wanted && relative_to(top, name).is_some()) {
                continue;
            } else if !is_wanted {
                unnamed.extend(opened.contains(&&*extension).then_some(name.as_str()));
                continue;
            } else if looks_like_an_answer(name) || *size > room || named.len() >= MAX_FILES {
                refused.push(name.as_str());
                continue;
            }
            let file = read(path, MAX_SOURCE_BYTES)?;
            // An old executable would make a build tool think that all is done.
            if !(file.is_native() || extension.is_empty() && file.bytes.contains(&0)) {
                room -= size;
                named.push((name.clone(), file));
            }
        }
        files.by_name.extend(named);
        if needs.iter().any(|it| it.empty_folders) {
            files.folders = self.folders.clone();
        }
        let why = "data is left out if it is named like an answer, or beyond the limit on its size";
        let guesses =
            [Guess::set_aside(refused, why), Guess::set_aside(unnamed, "not named in the code")];
        Ok((files, guesses.into_iter().flatten().collect()))
    }
}
