//! What is kept between commands: built programs and recorded runs.

mod atomic;
mod build_cache;
mod mark;
mod runs;

pub use atomic::{draft_beside, replace_file};
pub use build_cache::{BuildCache, cache_folder};
pub use mark::{PRIVATE, is_out_folder};
pub use runs::Runs;
