//! The way back from text to the encoding that a file was saved in.

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};

#[derive(Clone, Copy)]
pub struct SavedAs {
    pub encoding: &'static Encoding,
    pub has_bom: bool,
}

impl SavedAs {
    pub fn encode(self, text: &str) -> Vec<u8> {
        let text = if self.has_bom { &format!("\u{FEFF}{text}") } else { text };
        // encoding_rs reads UTF-16, but never writes it.
        if self.encoding == UTF_16LE {
            text.encode_utf16().flat_map(u16::to_le_bytes).collect()
        } else if self.encoding == UTF_16BE {
            text.encode_utf16().flat_map(u16::to_be_bytes).collect()
        } else {
            self.encoding.encode(text).0.into_owned()
        }
    }
}
