//! Jars and their like: the assignment's libraries, and a submission that was handed in as one.

use super::{
    error::Resolved,
    listing::{self, MAX_TOTAL_BYTES},
    shape::SourceProject,
};
use crate::archive::{Content, Rules, each_entry};
use crate::files::{Files, extension};
use crate::language::Bundle;
use crate::model::{Error, MIB, Result};
use std::{
    io::Read,
    path::{Path, PathBuf},
};

/// No submission has a file there, since names that start with a dot are never staged.
const LIBRARIES: &str = ".libraries";

pub fn read_libraries(paths: &[PathBuf]) -> Result<Files> {
    let read = |path: &PathBuf| -> Resolved<_> {
        let name = format!("{LIBRARIES}/{}", path.file_name().unwrap_or_default().display());
        Ok((name, listing::read(path, MAX_TOTAL_BYTES)?))
    };
    let files = paths.iter().map(|path| read(path).map_err(|error| error.about(path)));
    Ok(Files { by_name: files.collect::<Result<_, Error>>()?, ..Files::default() })
}

/// Gives a program those of the `libraries` that are for its language.
pub fn add_libraries(libraries: &Files, SourceProject { setup, code, .. }: &mut SourceProject) {
    let Some(bundle) = setup.language.facts().runtime.and_then(|it| it.bundle) else { return };
    for (name, file) in libraries.by_name.iter().filter(|it| extension(it.0) == bundle.extension) {
        code.files.by_name.insert(name.clone(), file.clone());
        code.given.insert(name.clone());
    }
}

/// Whether it says where its program starts.
pub fn has_entry_point(path: &Path, bundle: Bundle) -> bool {
    let mut manifest = Vec::new();
    // Whatever is wrong with it is named when it is unpacked instead.
    let read = each_entry(path, Rules::SUBMISSION, &mut |name, content| {
        if let Content::File { data, .. } = content
            && manifest.is_empty()
            && name.eq_ignore_ascii_case(bundle.manifest)
        {
            data.take(MIB).read_to_end(&mut manifest).ok();
        }
        Ok(())
    });
    let manifest = String::from_utf8_lossy(&manifest);
    let mut keys = manifest.split(['\r', '\n']).filter_map(|line| line.split_once(':'));
    read.is_ok() && keys.any(|(key, _)| key.eq_ignore_ascii_case(bundle.entry_key))
}
