//! The files beside an input that give its case arguments, files, a hint or more to expect.

use super::names::{is_one_of, split_extension};
use crate::assignment::{case::Case, files::read_text};
use crate::language::is_litter;
use crate::model::{Error, Result};
use std::path::{Path, PathBuf};

const MAX_FILES: usize = 1000;

pub fn is_sidecar(path: &str) -> bool {
    is_one_of(split_extension(path).1, &["args", "exit", "hint", "err"])
}

/// Whether it says something of what is expected.
pub fn is_expectation(path: &str) -> bool {
    is_one_of(split_extension(path).1, &["exit", "hint", "err"])
}

pub fn apply(case: &mut Case, root: &Path, sidecar: &str) -> Result<()> {
    let path = root.join(sidecar);
    match split_extension(sidecar).1.to_ascii_lowercase().as_str() {
        "args" => {
            let words = shlex::split(&read_text(&path)?);
            case.args = words.ok_or_else(|| Error::in_file(&path, "has an unclosed quote"))?;
        }
        "exit" | "rc" => {
            case.has_own_exit_code = true;
            case.exit_code = match read_text(&path)?.trim() {
                word if word.eq_ignore_ascii_case("any") => None,
                code => Some(code.parse::<u8>().map(i32::from).map_err(|_| {
                    Error::at_line(&path, 1, "expected an exit code from 0 to 255, or `any`")
                })?),
            };
        }
        "hint" | "desc" => case.advice = advice(&read_text(&path)?),
        "err" => case.expected_stderr = Some(path),
        "outfiles" => {
            case.expected_files.extend(working_files(&path)?);
            case.outfiles = Some(path);
        }
        _ => {
            let files = working_files(&path)?;
            case.files.retain(|(_, named)| files.iter().all(|(_, name)| name != named));
            case.files.extend(files);
        }
    }
    Ok(())
}

pub fn advice(text: &str) -> Option<String> {
    Some(text.trim().to_owned()).filter(|text| !text.is_empty())
}

/// The files under `X.files/` or `X.outfiles/`, each with its name in the working folder.
pub fn working_files(folder: &Path) -> Result<Vec<(PathBuf, PathBuf)>> {
    let mut files = Vec::new();
    for entry in walkdir::WalkDir::new(folder).follow_links(true).sort_by_file_name() {
        let entry = entry.map_err(|cause| Error::unreadable(folder, cause))?;
        if let (true, Ok(name)) = (entry.file_type().is_file(), entry.path().strip_prefix(folder))
            && !name.iter().any(|part| is_litter(&part.to_string_lossy()))
        {
            files.push((entry.path().to_owned(), name.to_owned()));
        }
        if files.len() > MAX_FILES {
            return Err(Error::in_file(folder, format!("holds more than {MAX_FILES} files")));
        }
    }
    Ok(files)
}
