//! An assignment as it lies on disk: settings, cases, points, ICPC packages.

mod bundled;
mod cases;
mod files;
mod groups;
mod icpc;
mod open;
mod programs;
mod scoring;
mod select;
mod settings;
mod shape;
mod suggest;

pub use bundled::{names as bundled_names, unpack as unpack_bundled};
pub use cases::is_source;
pub use files::clean_text;
pub use files::read_text;
pub use icpc::glob_covers;
pub use programs::files_of;
pub use scoring::Scoring;
pub use select::Pattern;
pub use settings::FILE_NAME as SETTINGS_FILE;
pub use settings::{MEBIBYTES, SECONDS, mebibytes};
pub use shape::*;
pub use suggest::{did_you_mean, some_of};
