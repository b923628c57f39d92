//! The checker or interactor, the overlays and the libraries, which a copy needs to judge as the
//! original does.

use super::{bundle::Bundle, original::Original};
use crate::assignment::{Protocol, files_of};
use crate::model::{Error, Result};
use crate::project::{Source, files_with_imports};
use std::{
    collections::BTreeSet,
    ffi::OsString,
    path::{Component, Path, PathBuf},
};
use toml::Table;

/// For a judge whose files lie outside the assignment.
const JUDGE_FOLDER: &str = "judge";
const LOG_CHECKER_FOLDER: &str = "log-checker";
const LIBRARY_FOLDER: &str = "libraries";
const OVERLAY_FOLDER: &str = "overlay";

pub fn add_programs(original: &Original, bundle: &mut Bundle, settings: &mut Table) -> Result<()> {
    let assignment = original.grader.assignment;
    let (interactor, checkers) = (assignment.judge.interactor(), assignment.judge.checkers());
    if checkers.len() <= 1 {
        // Two programs from elsewhere may have files of one name, so each has a folder of its own.
        let checkers_folder = if interactor.is_some() { LOG_CHECKER_FOLDER } else { JUDGE_FOLDER };
        let roles = [
            ("interactor", interactor, JUDGE_FOLDER),
            ("checker", checkers.first(), checkers_folder),
        ];
        for (key, judge, folder) in roles {
            let Some(judge) = judge else { continue };
            settings.insert(key.into(), add_judge(original, bundle, &judge.source, folder)?.into());
            if judge.protocol == Protocol::Testlib {
                settings.insert("checker_protocol".into(), "testlib".into());
            }
        }
    } else {
        // Only a package has several, and it finds them by their folder.
        for path in checkers.iter().flat_map(|judge| files_of(&judge.source)) {
            let files = files_with_imports(&path, &assignment.languages)?;
            let package = path.ancestors().nth(2).unwrap_or(&assignment.root);
            add_below(bundle, Path::new(""), package, &files)?;
        }
    }
    for jar in &assignment.languages.libraries {
        bundle.copy(Path::new(LIBRARY_FOLDER).join(jar.file_name().unwrap_or_default()), jar)?;
        settings.insert("libraries".into(), vec![format!("{LIBRARY_FOLDER}/*")].into());
    }
    let is_stated = original.stated()?.contains_key("overlay");
    for (index, (language, folder)) in assignment.languages.overlays.iter().enumerate() {
        let mut files = Bundle::default();
        for file in files_with_imports(folder, &assignment.languages)? {
            files.copy(file.strip_prefix(folder).unwrap_or(&file), &file)?;
        }
        if index > 0 || !is_stated {
            let code = language.as_deref().unwrap_or("default");
            bundle.nest(&format!("include/{code}"), files);
        } else if !files.is_empty() {
            settings.insert("overlay".into(), OVERLAY_FOLDER.into());
            bundle.nest(OVERLAY_FOLDER, files);
        }
    }
    Ok(())
}

/// Returns how the group of that name must name it in the copy.
pub fn add_group_checker(
    original: &Original,
    bundle: &mut Bundle,
    settings: &mut Table,
    group: &str,
) -> Result<String> {
    let mut checkers = original.grader.assignment.group_checkers().iter().enumerate();
    let found = checkers.find(|(_, (name, _))| name == group);
    let (index, (_, checker)) = found.ok_or_else(|| original.unfaithful("a checker is lost"))?;
    if checker.protocol == Protocol::Testlib {
        settings.insert("checker_protocol".into(), "testlib".into());
    }
    add_judge(original, bundle, &checker.source, &format!("{JUDGE_FOLDER}-{}", index + 1))
}

/// Returns how the copy's settings name it.
fn add_judge(
    original: &Original,
    bundle: &mut Bundle,
    source: &Source,
    folder_if_outside: &str,
) -> Result<String> {
    let assignment = original.grader.assignment;
    let (home, argv) = match source {
        Source::Builtin(builtin) => return Ok(format!("builtin:{}", builtin.name)),
        Source::Path(_) => (&assignment.root, &[][..]),
        Source::Command { folder, argv } => (folder, argv.as_slice()),
    };
    let named: Vec<PathBuf> = files_of(source).iter().map(|path| without_dots(path)).collect();
    let mut files = BTreeSet::new();
    for path in &named {
        files.extend(files_with_imports(path, &assignment.languages)?);
    }
    let holds_all = |folder: &&Path| files.iter().all(|file| file.starts_with(folder));
    let (place, base) = match named.first().filter(|_| !holds_all(&home.as_path())) {
        Some(first) => {
            (folder_if_outside, first.ancestors().skip(1).find(holds_all).unwrap_or(home))
        }
        None => ("", home.as_path()),
    };
    add_below(bundle, Path::new(place), base, &files)?;
    let moved = |path: &Path| {
        let path = without_dots(path);
        let below = path.strip_prefix(base).ok().filter(|_| named.contains(&path))?;
        Some(Path::new(".").join(place).join(below).display().to_string())
    };
    if let Source::Path(path) = source {
        return Ok(moved(path).unwrap_or_else(|| path.display().to_string()));
    }
    let word = |word: &OsString| moved(&home.join(word)).unwrap_or(word.display().to_string());
    let words: Vec<String> = argv.iter().map(word).collect();
    let is_word = |path: &PathBuf| argv.iter().any(|it| without_dots(&home.join(it)) == *path);
    match named.iter().find(|path| !place.is_empty() && !is_word(path)) {
        Some(path) => Err(Error::in_file(
            path,
            "the judge's command line would not find it in a copy; move the judge's files \
             into the assignment's folder",
        )),
        None => shlex::try_join(words.iter().map(String::as_str))
            .map_err(|cause| Error::Invalid(format!("the judge's command line: {cause}"))),
    }
}

fn add_below(
    bundle: &mut Bundle,
    place: &Path,
    base: &Path,
    files: &BTreeSet<PathBuf>,
) -> Result<()> {
    files.iter().try_for_each(|file| match file.strip_prefix(base) {
        Ok(below) => bundle.copy(place.join(below), file),
        Err(_) => Err(Error::in_file(file, "a checker needs it; move it into the package")),
    })
}

fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        match part {
            Component::ParentDir => drop(plain.pop()),
            part => plain.push(part),
        }
    }
    plain
}
