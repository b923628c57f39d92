//! Opens zip and tar archives that nobody has vouched for.

mod entries;
mod names;
mod nested;
mod unpacker;

pub use entries::{Content, each_entry};
pub use names::{decode_name, is_junk, without_extension};
pub use nested::lone_folder;
pub use unpacker::Unpacker;

use crate::model::{Error, MIB};
use std::path::Path;

/// Why something was not unpacked.
#[derive(Debug, Clone)]
pub enum Refusal {
    /// The fault of whoever made it, in words that follow its name: "is encrypted; …".
    Unusable(String),
    /// Ours, such as a full disk.
    Fault(Error),
}

impl Refusal {
    /// For an archive that the user named, where a bad one ends the command.
    pub fn into_error(self, archive: &Path) -> Error {
        match self {
            Self::Unusable(cause) => Error::in_file(archive, cause),
            Self::Fault(error) => error,
        }
    }
}

/// How much may be unpacked, and how.
#[derive(Debug, Clone, Copy)]
pub struct Rules {
    pub bytes: u64,
    pub entries: usize,
    /// Keeps the links that stay inside; otherwise every link is refused.
    pub inner_links: bool,
    /// Of the names that are not UTF-8; `None` guesses.
    pub encoding: Option<&'static encoding_rs::Encoding>,
}

impl Rules {
    pub const SUBMISSION: Self =
        Self { bytes: 256 * MIB, entries: 10_000, inner_links: false, encoding: None };
    pub const PACKAGE: Self =
        Self { bytes: 16_384 * MIB, entries: 1_000_000, inner_links: true, encoding: None };
}

/// By its name. Formats that cannot be opened count too, so that [`unpack`] can say so.
pub fn is_archive(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    names::archive_stem(&name).is_some() && !path.is_dir()
}

/// Writes all but the junk into a folder, which is made if need be.
pub fn unpack(archive: &Path, into: &Path, rules: Rules) -> Result<(), Refusal> {
    let mut unpacker = Unpacker::new(into, rules)?;
    unpacker.add_archive(archive)?;
    unpacker.make_links()
}

/// Also opens the archives inside and unwraps lone top folders; see [`Unpacker::open_nested`].
pub fn unpack_submission(archive: &Path, into: &Path) -> Result<Vec<String>, Refusal> {
    let mut unpacker = Unpacker::new(into, Rules::SUBMISSION)?;
    unpacker.add_archive(archive)?;
    unpacker.open_nested()
}

fn unwritable(path: &Path, cause: std::io::Error) -> Refusal {
    Refusal::Fault(Error::unwritable(path, cause))
}
