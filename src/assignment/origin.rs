//! Finds the assignment that `-a` names: a folder, an archive or a bundled one.

use super::{
    bundled,
    files::{name_of, real},
    icpc,
    settings_file::FILE_NAME,
};
use crate::archive::{self, Rules};
use crate::model::{Error, Result, did_you_mean, some_of};
use std::path::{Path, PathBuf};

#[derive(Debug)]
pub enum Origin {
    Folder,
    /// Unpacked from the binary or an archive into this folder, so nothing written there lasts.
    Bundled(tempfile::TempDir),
    /// With the folder that an archived package was unpacked into.
    Icpc(Option<tempfile::TempDir>),
}

impl Origin {
    /// Whether the assignment was unpacked for this command alone.
    pub fn is_temporary(&self) -> bool {
        matches!(self, Self::Bundled(_) | Self::Icpc(Some(_)))
    }
}

/// Its folder, and how that came to be there.
pub fn locate(given: &Path) -> Result<(PathBuf, Origin)> {
    if given.is_dir() {
        let origin = if icpc::is_package(given) { Origin::Icpc(None) } else { Origin::Folder };
        return Ok((real(given)?, origin));
    }
    if given.is_file() && (given.ends_with(FILE_NAME) || given.ends_with("problem.yaml")) {
        return locate(&Path::new(".").join(given).with_file_name(""));
    }
    if given.is_file() && (archive::is_archive(given) || name_of(given).ends_with(".kpp")) {
        return unpack(given);
    }
    let name = given.to_string_lossy();
    if let Some(home) = bundled::unpack(&name)? {
        return Ok((real(&home.path().join(given))?, Origin::Bundled(home)));
    }
    let known = bundled::names();
    let advice = did_you_mean(&name, known.iter().copied());
    let cause = format!("is no folder, ICPC package or bundled assignment ({})", some_of(&known));
    Err(Error::in_file(given, cause + &advice))
}

fn unpack(packed: &Path) -> Result<(PathBuf, Origin)> {
    let home = bundled::scratch()?;
    let into = home.path().join(packed.file_stem().unwrap_or_default());
    archive::unpack(packed, &into, Rules::PACKAGE).map_err(|refusal| refusal.into_error(packed))?;
    let inner = archive::lone_folder(&into);
    let mut wrappers = inner.ancestors().take_while(|folder| folder.starts_with(&into));
    if let Some(package) = wrappers.clone().find(|folder| icpc::is_package(folder)) {
        return Ok((real(package)?, Origin::Icpc(Some(home))));
    }
    // A lone `cases/` or `secret/` is content, not a wrapper.
    let above_cases = wrappers.find(|folder| folder.join("cases").is_dir());
    let lone_secret = inner.ancestors().find(|folder| folder.ends_with("secret"));
    let root = above_cases.or(lone_secret.and_then(Path::parent)).unwrap_or(&inner);
    Ok((real(root)?, Origin::Bundled(home)))
}
