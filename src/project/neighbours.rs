//! The files on disk that one named file brings along.
//!
//! Names here start at the file system's root, so that imports may lead anywhere.

use super::{
    error::{Resolved, no_program, unreadable},
    listing::{Listing, MAX_FILES, read_source},
};
use crate::files::{File, Files, base_name, common_folder, parent, relative_to};
use crate::language::{Language, LanguageSettings, Languages, wanted_by};
use crate::model::{MIB, Result};
use crate::sandbox::Sandbox;
use std::{
    collections::BTreeSet,
    ffi::OsString,
    fs,
    path::{Path, PathBuf},
};

/// An absolute path as a name in [`Files`], whose root is then the file system's.
pub fn name_from_root(path: &Path) -> String {
    path.to_string_lossy().trim_start_matches('/').to_owned()
}

/// Adds those of `names` that `takes`, and all that they import and it takes.
fn follow_imports(
    files: &mut Files,
    mut names: Vec<String>,
    language: &dyn Language,
    root: &str,
    takes: &dyn Fn(&Path) -> bool,
) -> Resolved<()> {
    while let Some(name) = names.pop() {
        let name = if language.facts().includes_text { in_any_case(root, name) } else { name };
        let path = Path::new("/").join(&name);
        if files.has(&name) || !path.is_file() || !takes(&path) {
            continue;
        } else if files.by_name.len() >= MAX_FILES {
            return no_program(format!("the program has more than {MAX_FILES} files"));
        }
        let file = read_source(&path)?;
        names.extend(wanted_by(language, &name, &file.as_text(), &[root]));
        files.by_name.insert(name, file);
    }
    Ok(())
}

/// The file below `root` that Windows would find by this name: `Stack.h` may be `stack.h`.
fn in_any_case(root: &str, name: String) -> String {
    let Some(below) = relative_to(root, &name) else { return name };
    let mut path = Path::new("/").join(root);
    for part in below.split('/') {
        let is_meant = |it: &OsString| it.to_string_lossy().to_lowercase() == part.to_lowercase();
        let entries = fs::read_dir(&path).into_iter().flatten().flatten().take(MAX_FILES);
        let other = (!path.join(part).exists())
            .then(|| entries.map(|it| it.file_name()).filter(is_meant).min());
        path.push(other.flatten().unwrap_or_else(|| part.into()));
    }
    name_from_root(&path)
}

/// Adds those of `names` that exist, and all that they import, but nothing hidden and no link.
pub fn add_with_imports(
    files: &mut Files,
    names: Vec<String>,
    language: &dyn Language,
    root: &str,
    hidden: &dyn Fn(&Path) -> bool,
) -> Resolved<()> {
    follow_imports(files, names, language, root, &|path| {
        !base_name(&path.to_string_lossy()).starts_with('.')
            && path.canonicalize().is_ok_and(|real| real == path)
            && !hidden(path)
    })
}

/// A student's file, with the headers and modules that it uses from its own folder. In a class,
/// each student has been given a folder of their own by now.
pub fn with_own_modules(
    real: &Path,
    name: &str,
    language: &dyn Language,
    languages: &Languages,
    sandbox: &Sandbox,
) -> Resolved<Files> {
    let file = read_source(real)?;
    let folder = real.parent().unwrap_or(real);
    let heeds_hidden = !sandbox.hides(folder);
    // A whole program beside this one may be somebody else's submission.
    let is_rival = |path: &Path| {
        read_source(path).is_ok_and(|file| {
            let outline = language.outline(&path.to_string_lossy(), &file.as_text());
            outline.starts && outline.reads_input
        })
    };
    let is_foreign = |path: &Path| {
        !path.starts_with(folder)
            || path == real
            || heeds_hidden && sandbox.hides(path)
            || !languages.is_code(&path.to_string_lossy())
            || heeds_hidden && is_rival(path)
    };
    let (root, own) = (name_from_root(folder), name_from_root(real));
    let wanted = wanted_by(language, &own, &file.as_text(), &[]);
    let mut files = Files::default();
    add_with_imports(&mut files, wanted, language, &root, &is_foreign)?;
    let mut files = files.inside(&root);
    files.by_name.insert(name.to_owned(), file);
    Ok(files)
}

/// Links are followed: a package may share a header between folders by one.
fn with_all_imports(path: &Path, language: &dyn Language) -> Resolved<Files> {
    let (entry, mut files) = (name_from_root(path), Files::default());
    follow_imports(&mut files, vec![entry.clone()], language, parent(&entry), &|_| true)?;
    Ok(files)
}

/// A staff member's source file with the headers and modules that it uses, and its name there.
pub fn with_neighbours(path: &Path, language: &dyn Language) -> Resolved<(Files, String)> {
    let folder = path.parent().unwrap_or(path).canonicalize().map_err(|it| unreadable(path, it))?;
    let path = folder.join(path.file_name().unwrap_or_default());
    let files = with_all_imports(&path, language)?;
    let root = common_folder(files.names()).to_owned();
    let entry = name_from_root(&path)[root.len()..].trim_start_matches('/').to_owned();
    Ok((files.inside(&root), entry))
}

/// What must travel with a staff program for it to build on another machine.
pub fn files_with_imports(path: &Path, settings: &LanguageSettings) -> Result<BTreeSet<PathBuf>> {
    if path.is_dir() {
        let listing = Listing::following_links(path).map_err(|error| error.about(path))?;
        return Ok(listing.files.into_iter().map(|file| file.path).collect());
    }
    let languages = Languages::new(settings)?;
    let Some(setup) = languages.of_file(&path.to_string_lossy()) else {
        return Ok([path.to_owned()].into());
    };
    let files = with_all_imports(path, setup.language).map_err(|error| error.about(path))?;
    Ok(files.names().map(|name| Path::new("/").join(name)).collect())
}

/// A file beside `path` that a failed build with these `messages` seems to have needed.
pub fn missed_sibling(
    path: &Path,
    language: &dyn Language,
    messages: &str,
    sandbox: &Sandbox,
) -> Option<String> {
    let is_needed = |name: &str, path: &Path| {
        let file = File::read(path, MIB).ok().flatten().unwrap_or_default();
        language.seems_to_need(messages, name, &file.as_text())
    };
    let path = path.canonicalize().ok()?;
    let siblings = fs::read_dir(path.parent()?).ok()?.flatten().take(2_000);
    let siblings = siblings.filter(|it| it.file_type().is_ok_and(|kind| kind.is_file()));
    let siblings = siblings.filter(|it| it.path() != path && !sandbox.hides(&it.path()));
    let named = siblings.filter_map(|it| Some((it.file_name().into_string().ok()?, it.path())));
    named.filter(|(name, path)| is_needed(name, path)).map(|(name, _)| name).min()
}
