//! Text as Windows tools save it: with a byte order mark, or in UTF-16.

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

/// Drops a BOM and turns UTF-16 into UTF-8. Anything else, binary data included, is untouched.
pub fn to_utf8(mut bytes: Vec<u8>) -> Vec<u8> {
    let unmarked = || Some((unmarked_utf16(&bytes)?, 0));
    let Some((encoding, mark)) = Encoding::for_bom(&bytes).or_else(unmarked) else {
        return bytes;
    };
    if encoding == UTF_8 {
        bytes.drain(..mark);
        return bytes;
    }
    match encoding.decode_without_bom_handling_and_without_replacement(&bytes[mark..]) {
        Some(text) if !text.contains('\0') => text.into_owned().into_bytes(),
        _ => bytes,
    }
}

/// Without a BOM, only whole lines of printable ASCII are told safely from binary data.
fn unmarked_utf16(bytes: &[u8]) -> Option<&'static Encoding> {
    let (units, []) = bytes.as_chunks::<2>() else { return None };
    let is_text = |read: fn([u8; 2]) -> u16| {
        units.iter().all(|&unit| matches!(read(unit), 9 | 10 | 13 | 32..=126))
            && units.len() > 1
            && units.iter().any(|&unit| read(unit) == 10)
    };
    if is_text(u16::from_le_bytes) {
        Some(UTF_16LE)
    } else {
        is_text(u16::from_be_bytes).then_some(UTF_16BE)
    }
}

#[cfg(test)]
mod tests {
    use super::to_utf8;

    #[test]
    fn a_bom_and_utf16_read_as_plain_text() {
        for saved in [
            &b"\xEF\xBB\xBF7\n"[..],
            b"\xFF\xFE7\0\n\0",
            b"\xFE\xFF\x007\0\n",
            b"7\0\n\0",
            b"\x007\0\n",
        ] {
            assert_eq!(to_utf8(saved.to_vec()), b"7\n");
        }
    }

    #[test]
    fn binary_data_is_untouched() {
        for data in [&b"\xFF\xFE\0\0\x01\0"[..], b"\xFF\xFE\x01", b"\x01\0\n\0", b"\n\0", b""] {
            assert_eq!(to_utf8(data.to_vec()), data);
        }
    }
}
