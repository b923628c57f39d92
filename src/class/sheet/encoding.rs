//! Text in whatever encoding it was saved, and the way back into it.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

#[derive(Clone, Copy)]
pub struct Form {
    encoding: &'static Encoding,
    bom: bool,
}

pub fn decode(bytes: &[u8]) -> (String, Form) {
    let bom = Encoding::for_bom(bytes);
    let stated = bom.map(|(encoding, _)| encoding).or(match bytes {
        [1..=255, 0, 1..=255, 0, ..] => Some(UTF_16LE),
        [0, 1..=255, 0, 1..=255, ..] => Some(UTF_16BE),
        _ => std::str::from_utf8(bytes).is_ok().then_some(UTF_8),
    });
    let encoding = stated.unwrap_or_else(|| guess(bytes));
    let text = encoding.decode_with_bom_removal(bytes).0.into_owned();
    (text, Form { encoding, bom: bom.is_some() })
}

/// A wrong guess may garble a name on the screen, but must not change a byte of the file.
fn guess(bytes: &[u8]) -> &'static Encoding {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    let guess = detector.guess(None, Utf8Detection::Deny);
    let survives = guess.encode(&guess.decode_without_bom_handling(bytes).0).0 == bytes;
    if survives { guess } else { WINDOWS_1252 }
}

impl Form {
    pub fn encode(self, text: &str) -> Vec<u8> {
        let text = if self.bom { &format!("\u{FEFF}{text}") } else { text };
        if self.encoding == UTF_16LE {
            text.encode_utf16().flat_map(u16::to_le_bytes).collect()
        } else if self.encoding == UTF_16BE {
            text.encode_utf16().flat_map(u16::to_be_bytes).collect()
        } else {
            self.encoding.encode(text).0.into_owned()
        }
    }
}
