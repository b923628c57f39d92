//! Searches for at most two small edits after which a submission passes every case.
//!
//! The search tries edits in cheap ways, on a few cases. Whatever it finds is then made to a copy
//! of the files that were handed in, and that copy is graded like any submission.

mod accept;
mod answers;
mod cache;
mod class;
mod clues;
mod distance;
mod examiner;
mod probes;
mod ranking;
mod repairer;
mod search;
mod step;
mod version;

pub use accept::accept;
pub use class::ClassRepair;
pub use repairer::{DEFAULT_TIME, Repairer};
