//! A program's files, held in memory between being read and being staged, so that what is hashed
//! is exactly what is built.

mod file;
mod names;
mod tree;

pub use file::File;
pub use names::{base_name, common_folder, extension, is_among, joined, parent, relative_to, stem};
pub use tree::Files;
