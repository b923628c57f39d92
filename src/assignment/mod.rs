//! An assignment as it lies on disk: settings, cases, points, ICPC packages.

mod bundled;
mod cases;
mod files;
mod fingerprints;
mod groups;
mod icpc;
mod open;
mod programs;
mod scoring;
mod select;
mod settings;
mod shape;

pub use bundled::{names as bundled_names, unpack as unpack_bundled};
pub use files::clean_text;
pub use files::read_text;
pub use icpc::glob_covers;
pub use programs::files_of;
pub use scoring::Scoring;
pub use select::Pattern;
pub use settings::FILE_NAME as SETTINGS_FILE;
pub use settings::{MEBIBYTES, SECONDS, mebibytes};
pub use shape::*;
