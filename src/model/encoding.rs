//! The one way from the bytes of a file, or of its name, to text.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};
use std::borrow::Cow;

/// Follows a file's name. Nothing tells UTF-16 from binary data but its byte order mark.
pub const HOLDS_NUL: &str = "holds NUL bytes, as binary data and UTF-16 without a byte order mark \
                             do; if it is text, save it as UTF-8";

pub struct Decoded<'a> {
    /// Without a byte order mark.
    pub text: Cow<'a, str>,
    pub encoding: &'static Encoding,
    /// Some bytes are not valid in the encoding, and became U+FFFD.
    pub is_damaged: bool,
}

/// Reads `bytes` in the encoding that their byte order mark names. Without a mark, valid UTF-8 is
/// UTF-8, and anything else is in the `stated` encoding or the one that chardetng guesses.
pub fn decode<'a>(bytes: &'a [u8], stated: Option<&'static Encoding>) -> Decoded<'a> {
    let guess = || {
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        detector.feed(bytes, true);
        detector.guess(None, Utf8Detection::Deny)
    };
    let unmarked = if str::from_utf8(bytes).is_ok() { UTF_8 } else { stated.unwrap_or_else(guess) };
    let (text, encoding, is_damaged) = unmarked.decode(bytes);
    Decoded { text, encoding, is_damaged }
}

impl Decoded<'_> {
    /// Why this is not the text that its author wrote, in words that follow the file's name.
    pub fn flaw(&self) -> Option<String> {
        if self.text.contains('\0') {
            return Some(HOLDS_NUL.into());
        }
        let name = self.encoding.name();
        self.is_damaged.then(|| format!("is not valid {name}; save it as UTF-8"))
    }
}

/// For what a program reads, whose encoding may be meant: only text that announces itself with a
/// byte order mark becomes plain UTF-8. Anything else, binary data included, is untouched.
pub fn without_bom(bytes: Vec<u8>) -> Vec<u8> {
    if Encoding::for_bom(&bytes).is_none() {
        return bytes;
    }
    let decoded = decode(&bytes, Some(UTF_8));
    match decoded.flaw() {
        None => decoded.text.into_owned().into(),
        Some(_) if decoded.encoding == UTF_8 => bytes["\u{FEFF}".len()..].to_vec(),
        Some(_) => bytes,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bom_and_utf16_read_as_plain_text() {
        for saved in [&b"\xEF\xBB\xBF7\n"[..], b"\xFF\xFE7\0\n\0", b"\xFE\xFF\x007\0\n"] {
            assert_eq!(without_bom(saved.to_vec()), b"7\n");
        }
    }

    #[test]
    fn binary_data_is_untouched() {
        for data in [&b"\xFF\xFE\0\0\x01\0"[..], b"\xFF\xFE\x01", b"\x01\0\n\0", b"\n\0", b""] {
            assert_eq!(without_bom(data.to_vec()), data);
        }
    }

    #[test]
    fn what_is_no_text_says_why() {
        for unmarked in [&b"7\0\n\0"[..], b"\x007\0\n"] {
            assert_eq!(decode(unmarked, None).flaw().unwrap(), HOLDS_NUL);
        }
        assert!(decode(b"\xFF\xFE7", None).flaw().unwrap().contains("not valid UTF-16LE"));
        assert_eq!(decode(b"caf\xe9 cr\xe8me", None).text, "café crème");
    }
}
