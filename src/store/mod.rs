//! What is kept between commands: built programs and recorded runs.

mod atomic;
mod build_cache;
mod runs;

pub use atomic::{draft_beside, replace_file};
pub use build_cache::{BuildCache, cache_folder};
pub use runs::Runs;
