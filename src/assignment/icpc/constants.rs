//! A package's `constants`, which stand as `{{name}}` in its programs and settings.

use super::{
    names::{badly_named, is_well_named},
    yaml::Yaml,
};
use crate::assignment::bundled::scratch;
use crate::model::{Error, Result};
use std::{fs, path::Path};
use tempfile::TempDir;

#[rustfmt::skip]
const PROGRAM_FOLDERS: &[&str] = &[
    "input_validators", "input_format_validators", "output_validator", "output_validators",
    "include", "submissions",
];

#[derive(Debug, Default)]
pub struct Constants(Vec<(String, String)>);

impl Constants {
    pub fn of(problem: &Yaml) -> Result<Self> {
        let mut constants = Vec::new();
        for (name, value) in problem.get("constants").map_or(Ok(&[][..]), Yaml::entries)? {
            let name = name.text()?;
            let plain = value.get("value").unwrap_or(value).text()?;
            constants.push((format!("{{{{{name}}}}}"), plain.to_owned()));
            constants.push((format!("{{{{{name}.value}}}}"), plain.to_owned()));
            for (variant, text) in value.entries().unwrap_or_default() {
                let sequence = format!("{{{{{name}.{}}}}}", variant.text()?);
                constants.push((sequence, text.text()?.to_owned()));
            }
        }
        Ok(Self(constants))
    }

    pub fn fill(&self, text: String) -> String {
        self.0.iter().fold(text, |text, (sequence, value)| text.replace(sequence, value))
    }

    /// A copy of the package's programs with the constants filled in and without badly named
    /// files, if that changes anything.
    pub fn filled_programs(&self, root: &Path) -> Result<Option<TempDir>> {
        if self.0.is_empty() && badly_named(root, PROGRAM_FOLDERS).is_empty() {
            return Ok(None);
        }
        let home = scratch()?;
        let folders =
            PROGRAM_FOLDERS.iter().map(|name| root.join(name)).filter(|path| path.is_dir());
        let walk = |folder| {
            let all = walkdir::WalkDir::new(folder).follow_links(true).into_iter();
            all.filter_entry(|entry| is_well_named(entry.file_name()))
        };
        for entry in folders.flat_map(walk) {
            let entry = entry.map_err(|cause| Error::unreadable(root, cause))?;
            let from = entry.path();
            let to = home.path().join(from.strip_prefix(root).unwrap_or(Path::new("")));
            let written = if entry.file_type().is_dir() {
                fs::create_dir_all(&to)
            } else {
                // Copied first, so that a script keeps its permissions.
                fs::copy(from, &to).and_then(|_| match fs::read_to_string(from) {
                    Ok(text) if text.contains("{{") => fs::write(&to, self.fill(text)),
                    _ => Ok(()),
                })
            };
            written.map_err(|cause| Error::unwritable(&to, cause))?;
        }
        Ok(Some(home))
    }
}
