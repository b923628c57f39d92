//! What is kept between commands: built programs and recorded runs.

mod build_cache;

pub use build_cache::{BuildCache, cache_folder};
