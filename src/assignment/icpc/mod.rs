//! ICPC problem packages, in the legacy format and in 2025-09.

mod constants;
mod data;
mod flags;
mod inherited;
mod names;
mod package;
mod points;
mod settings;
mod submissions;
mod yaml;

pub use data::suite;
pub use names::is_well_named;
pub use package::{Package, is_package};
pub use settings::settings;
pub use submissions::{glob_covers, is_timed, submissions};
