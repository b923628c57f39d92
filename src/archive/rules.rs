//! How much may be unpacked, and how.

use crate::model::MIB;

#[derive(Debug, Clone, Copy)]
pub struct Rules {
    pub bytes: u64,
    pub entries: usize,
    /// Keeps the links that stay inside; otherwise every link is refused.
    pub inner_links: bool,
    /// Of the names that are not UTF-8; `None` is CP437 in a zip, and a guess elsewhere.
    pub encoding: Option<&'static encoding_rs::Encoding>,
}

impl Rules {
    pub const SUBMISSION: Self =
        Self { bytes: 256 * MIB, entries: 10_000, inner_links: false, encoding: None };
    pub const PACKAGE: Self =
        Self { bytes: 16_384 * MIB, entries: 1_000_000, inner_links: true, encoding: None };
}
