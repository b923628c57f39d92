//! What is kept between commands: built programs and recorded runs.

mod build_cache;
mod runs;

pub use build_cache::{BuildCache, cache_folder};
pub use runs::Runs;
