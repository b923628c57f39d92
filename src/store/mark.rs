//! How a folder that a grading wrote is told from any other.

use std::path::Path;

/// Marks the folder as ours, and holds all that is not for people.
pub const PRIVATE: &str = ".casemark";

pub fn is_out_folder(path: &Path) -> bool {
    path.join(PRIVATE).join("lock").is_file()
}
