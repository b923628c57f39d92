//! Makes assignments for others: a first one for an author, a kit for students, a Gradescope zip.

mod bundle;
mod cases;
mod copy;
mod gradescope;
mod groups;
mod kit;
mod original;
mod programs;
mod samples;
mod settings;
mod starter;

pub use gradescope::{Autograder, AutograderOptions};
pub use kit::Kit;
pub use original::Original;
pub use starter::start_assignment;
