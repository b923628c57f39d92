//! Opens zip and tar archives that nobody has vouched for.

mod entries;
mod error;
mod names;
mod nested;
mod rules;
mod unpacker;

pub use entries::{Content, each_entry};
pub use error::UnpackError;
pub use names::{decode_name, is_archive, read_as_cp437, without_extension};
pub use nested::{left_out_guess, lone_folder, open_nested, unpack_files, unpack_submission};
pub use rules::Rules;
pub use unpacker::{Unpacker, unpack};
