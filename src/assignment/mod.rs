//! An assignment as it lies on disk: settings, cases, points, ICPC packages.

mod bounds;
mod bundled;
mod case;
mod cases;
mod file_layer;
mod files;
mod fingerprints;
mod flags;
mod groups;
mod icpc;
mod judge;
mod known;
mod open;
mod origin;
mod pattern;
mod programs;
mod scoring;
mod settings;
mod settings_file;
mod suite;

pub use bounds::{MEBIBYTES, SECONDS, mebibytes};
pub use bundled::{names as bundled_names, unpack as unpack_bundled};
pub use case::Case;
pub use files::{clean_text, read_text};
pub use flags::Overrides;
pub use icpc::{glob_covers, is_timed, is_well_named};
pub use judge::{Checker, Judge, Protocol};
pub use known::{Demand, Filed, KnownSubmission, ScoreDemand};
pub use open::Assignment;
pub use origin::Origin;
pub use pattern::Pattern;
pub use programs::files_of;
pub use scoring::Credit;
pub use settings_file::FILE_NAME as SETTINGS_FILE;
pub use suite::Suite;
