//! The programs that an assignment names: reference, generator, validator, checker, interactor.

use super::files::{children, name_of};
use crate::language::{BUILT_IN, FileKind, is_interpreter, is_source};
use crate::model::{Error, Result, did_you_mean};
use crate::project::Source;
use crate::reference::{self, BUILTINS};
use std::path::{Path, PathBuf};

/// Reads `builtin:NAME`, a path under `folder`, or else a command line typed in `folder`.
pub fn parse(text: &str, folder: &Path) -> Result<Source, String> {
    if let Some(name) = text.strip_prefix("builtin:") {
        return reference::find(name).map(Source::Builtin).ok_or_else(|| {
            let known: Vec<_> = BUILTINS.iter().map(|builtin| builtin.name).collect();
            format!("there is no built-in program `{name}`; there are {}", known.join(", "))
        });
    }
    let words = shlex::split(text).ok_or_else(|| format!("a quote is not closed in `{text}`"));
    let path: PathBuf = folder.join(text).components().collect();
    if !text.trim().is_empty() && path.exists() {
        return Ok(Source::Path(path));
    }
    match words?.as_slice() {
        [] => Err("no program is named; give a path, a command line or builtin:NAME".into()),
        [word] if folder.join(word).exists() => Ok(Source::Path(folder.join(word))),
        [word] if word.contains('/') || is_source(word) => {
            let beside: Vec<_> =
                children(path.parent().unwrap_or(folder)).iter().map(|p| name_of(p)).collect();
            let advice = did_you_mean(&name_of(&path), beside.iter().map(String::as_str));
            Err(format!("`{word}` does not exist{advice}"))
        }
        words => {
            let argv = words.iter().map(Into::into).collect();
            Ok(Source::Command { argv, folder: folder.to_owned() })
        }
    }
}

/// A `reference/` folder that holds a program, or a file `reference.EXT`.
pub fn conventional_reference(root: &Path) -> Result<Option<Source>> {
    let found: Vec<_> = children(root).into_iter().filter(|path| is_reference(path)).collect();
    match found.as_slice() {
        [] => Ok(None),
        [only] => Ok(Some(Source::Path(only.clone()))),
        several => {
            let names: Vec<_> = several.iter().map(|path| name_of(path)).collect();
            let cause = format!("{} could each be the reference", names.join(" and "));
            Err(Error::in_file(
                root,
                format!("{cause}; choose one with `reference` or --reference"),
            ))
        }
    }
}

fn is_reference(path: &Path) -> bool {
    let name = name_of(path).to_lowercase();
    match name.split_once('.') {
        Some(("reference", _)) => FileKind::of(&name) == FileKind::Source,
        _ => name == "reference" && path.is_dir() && holds_program(path),
    }
}

fn holds_program(folder: &Path) -> bool {
    use std::os::unix::fs::PermissionsExt;
    let entries = walkdir::WalkDir::new(folder).max_depth(8).into_iter().flatten();
    entries.filter(|entry| !entry.file_type().is_dir()).any(|entry| {
        let runnable =
            || entry.path().metadata().is_ok_and(|facts| facts.permissions().mode() & 0o100 != 0);
        is_source(&name_of(entry.path())) || (entry.path().extension().is_none() && runnable())
    })
}

/// The files and folders that make up a program, apart from the system's own tools.
pub fn files_of(source: &Source) -> Vec<PathBuf> {
    let (argv, folder) = match source {
        Source::Builtin(_) => return Vec::new(),
        Source::Path(path) => return [path.clone()].into_iter().filter(is_private).collect(),
        Source::Command { argv, folder } => (argv, folder),
    };
    let mut files = Vec::new();
    for (index, word) in argv.iter().enumerate() {
        let word = word.to_string_lossy();
        // A path may be an option's value, part of a class path, or a word of `sh -c '…'`.
        for part in word.split(['=', ':', ' ']).chain([&*word]).filter(|part| !part.is_empty()) {
            let named = folder.join(part);
            // An interpreter that is given by its path is one that students need too.
            let interpreter = index == 0 && argv.len() > 1 && in_bin_folder(&named);
            if !interpreter && named.canonicalize().is_ok_and(|real| !folder.starts_with(real)) {
                files.push(named);
            }
            // `java Main` and `python3 -m solve` name a file without its extension.
            let runtimes = BUILT_IN.iter().filter_map(|language| language.facts().runtime);
            let implied = runtimes.flat_map(|it| it.implied_extensions.split_whitespace());
            files.extend(implied.map(|kind| folder.join(format!("{part}.{kind}"))));
        }
    }
    files.retain(|path| path.exists() && is_private(path));
    files
}

fn in_bin_folder(path: &Path) -> bool {
    path.parent().is_some_and(|parent| parent.ends_with("bin")) && is_interpreter(path)
}

fn is_private(path: &impl AsRef<Path>) -> bool {
    const SYSTEM: [&str; 7] =
        ["/bin", "/usr/bin", "/lib", "/usr/lib", "/usr/share", "/dev", "/proc"];
    !SYSTEM.iter().any(|folder| path.as_ref().starts_with(folder))
}

/// The value of `program`, as it is matched.
pub fn glob(text: &str) -> Result<String, String> {
    let glob = text.trim().replace('\\', "/");
    let glob = glob.trim_start_matches("./").trim_start_matches("**/").trim_end_matches('/');
    if glob.is_empty() || glob.starts_with('/') || glob.split('/').any(|it| it == ".." || it == ".")
    {
        return Err(format!("`{text}` is no name in a submission; write one such as \"ex1.*\""));
    }
    Ok(glob.to_owned())
}
