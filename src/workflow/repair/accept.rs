//! Makes a proposed repair one of the staff's own, which is graded in the original's place.

use super::cache::Cache;
use crate::class::{
    ExceptionFiles, Intake, OutFolder, REPAIRED, file_name,
    out_folder::{EXCEPTIONS, PROPOSED_REPAIRS, REPAIR_CACHE},
};
use crate::model::{Error, Result, did_you_mean};
use std::{
    fs,
    path::{Path, PathBuf},
};
use walkdir::WalkDir;

/// Copies that were just made. They are taken back when this is dropped, unless they were kept.
pub struct Accepted {
    cache: Cache,
    /// Each with its student's id.
    copies: Vec<(String, PathBuf)>,
}

impl Accepted {
    /// An error where a student has handed in again, since the copy would hide the new work.
    pub fn keep(mut self, staged: &Intake) -> Result<()> {
        for (id, _) in &self.copies {
            let repair = staged.replaced_digest(id).and_then(|it| self.cache.get(it, None));
            if repair.is_none_or(|it| it.edits.is_empty()) {
                return Err(Error::Invalid(format!(
                    "the work of {id} has changed since its repair was proposed, so nothing was \
                     accepted; grade with --repair first"
                )));
            }
        }
        self.copies.clear();
        Ok(())
    }
}

impl Drop for Accepted {
    fn drop(&mut self) {
        self.copies.iter().for_each(|(_, folder)| drop(fs::remove_dir_all(folder)));
    }
}

/// Copies the repairs that the last grading proposed for `ids` to where the staff's own repairs
/// go, in the `named` folder of exceptions or else the usual one.
pub fn accept(out: &OutFolder, named: Option<&Path>, ids: &[String]) -> Result<Accepted> {
    let (proposed, usual) = (out.path(PROPOSED_REPAIRS), out.path(EXCEPTIONS));
    let mut moves = Vec::new();
    for (id, name) in ids.iter().map(|it| (it, file_name(it))) {
        let (from, to) = (proposed.join(&name), named.unwrap_or(&usual).join(REPAIRED).join(&name));
        match (from.is_dir(), to.exists()) {
            // The same command is often run again.
            (false, true) => {}
            (true, false) => moves.push((id, from, to)),
            (true, true) => {
                let cause = format!("is there already; remove it to accept {}", from.display());
                return Err(Error::in_file(&to, cause));
            }
            (false, false) => {
                let entries = proposed.read_dir().into_iter().flatten().flatten();
                let known: Vec<_> =
                    entries.map(|it| it.file_name().display().to_string()).collect();
                let advice = match did_you_mean(&name, known.iter().map(String::as_str)) {
                    none if none.is_empty() => "; grade with --repair first".into(),
                    advice => advice,
                };
                return Err(Error::in_file(&proposed, format!("has no repair for {name}{advice}")));
            }
        }
    }
    if named.is_none() && !moves.is_empty() && !usual.exists() {
        ExceptionFiles::start(&usual, &out.draft(EXCEPTIONS))?;
    }
    let mut accepted =
        Accepted { cache: Cache::stored(&out.path(REPAIR_CACHE)), copies: Vec::new() };
    for (id, from, to) in moves {
        accepted.copies.push((id.clone(), to.clone()));
        copy_folder(&from, &to).map_err(|cause| Error::unwritable(&to, cause))?;
    }
    Ok(accepted)
}

fn copy_folder(from: &Path, to: &Path) -> std::io::Result<()> {
    for entry in WalkDir::new(from) {
        let entry = entry?;
        let place = to.join(entry.path().strip_prefix(from).unwrap_or(entry.path()));
        match entry.file_type().is_dir() {
            true => fs::create_dir_all(place)?,
            false => drop(fs::copy(entry.path(), place)?),
        }
    }
    Ok(())
}
