//! What is kept between commands: built programs and recorded runs.

mod atomic;
mod build_cache;
mod counted;
pub mod fingerprint;
mod in_memory;
mod mark;
mod record;
mod runs;
mod spool;

pub use atomic::{draft_beside, replace_file};
pub use build_cache::{BuildCache, cache_folder};
pub use counted::{CountedRuns, RunCounts};
pub use in_memory::InMemory;
pub use mark::{PRIVATE, is_out_folder};
pub use record::{LONG_BYTES, Record, RecordStore, Row};
pub use spool::Spool;
