//! What the staff decided, kept in plain files: lateness, extensions, overrides and repairs.

mod deadline;
mod directory;
mod files;
mod late;
mod repairs;
mod scoring;
mod tables;

pub use directory::Directory;
pub use files::{ExceptionFiles, MARKS, REPAIRED};
pub use repairs::Repairs;
pub use scoring::Facts;
