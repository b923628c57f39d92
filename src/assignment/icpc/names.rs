//! The format treats a file or folder with any other name than these as if it were not there.

use crate::language::is_ignored;
use crate::model::some_of;
use std::path::Path;
use walkdir::WalkDir;

/// The folders in which a missing file would change a verdict or the kit.
#[rustfmt::skip]
const READ_FOLDERS: &[&str] = &[
    "data", "submissions", "input_validators", "input_format_validators", "output_validator",
    "output_validators", "include", "attachments", "statement", "problem_statement",
];

/// Whether every part of a path inside a package has a name that the format allows.
pub fn is_well_named(path: impl AsRef<Path>) -> bool {
    path.as_ref().iter().map(|part| part.as_encoded_bytes()).all(|name| {
        let is_allowed = |byte: &u8| byte.is_ascii_alphanumeric() || b"_.-".contains(byte);
        !matches!(name, [b'.' | b'-', ..]) && name.iter().all(is_allowed)
    })
}

/// What is left out under these folders, from `root`, apart from hidden files and litter.
pub fn badly_named(root: &Path, folders: &[&str]) -> Vec<String> {
    let mut found = Vec::new();
    for folder in folders {
        let walk = WalkDir::new(root.join(folder)).follow_links(true).into_iter();
        let entered = walk.filter_entry(|entry| {
            let name = entry.file_name().to_string_lossy();
            let is_bad = !is_well_named(&*name);
            if is_bad && !is_ignored(&name) {
                let path = entry.path().strip_prefix(root).unwrap_or(entry.path());
                found.push(path.display().to_string());
            }
            !is_bad
        });
        entered.for_each(drop);
    }
    found.sort();
    found
}

pub fn warning(root: &Path) -> Option<String> {
    let names = badly_named(root, READ_FOLDERS);
    (!names.is_empty()).then(|| {
        format!(
            "passed over, since a name in a package has only a-z, A-Z, 0-9, `_`, `.` and `-`, and \
             starts with neither of the last two: {}",
            some_of(&names)
        )
    })
}
