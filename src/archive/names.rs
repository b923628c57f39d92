//! The names of entries: their encoding, and which are archives.

use crate::language::FileKind;
use crate::model::decode;
use encoding_rs::Encoding;
use std::path::Path;
use unicode_normalization::UnicodeNormalization;

fn archive_stem(name: &str) -> Option<&str> {
    let (stem, _) = name.rsplit_once('.').filter(|_| FileKind::of(name) == FileKind::Archive)?;
    Some(
        stem.rsplit_once('.').filter(|it| it.1.eq_ignore_ascii_case("tar")).map_or(stem, |it| it.0),
    )
}

/// `a.c` and `a.tar.gz` both give `a`.
pub fn without_extension(name: &str) -> &str {
    let stem = archive_stem(name).or_else(|| Some(name.rsplit_once('.')?.0));
    stem.filter(|stem| !stem.is_empty()).unwrap_or(name)
}

/// For a name in a tar archive or on a disk, and for one in a zip whose encoding is stated.
pub fn decode_name(raw: &[u8], encoding: Option<&'static Encoding>) -> String {
    decode(raw, encoding).text.nfc().collect()
}

/// For a name that a zip does not say the encoding of, and that was read as the format's own.
pub fn read_as_cp437(name: &str) -> String {
    format!(
        "the name {name} is not in UTF-8, and was read as CP437; if it is garbled, zip the files \
         with UTF-8 names, or give `casemark grade` their encoding, as in --zip-encoding gbk"
    )
}

/// Only after decoding is a backslash known to be one: Big5 and Shift-JIS use its byte in letters.
pub(super) fn tidy(decoded: &str) -> String {
    decoded.nfc().map(|letter| if letter == '\\' { '/' } else { letter }).collect()
}

/// By its name. Formats that cannot be opened count too, so that unpacking can say so.
pub fn is_archive(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    archive_stem(&name).is_some() && !path.is_dir()
}

#[cfg(test)]
mod tests {
    use super::*;
    use encoding_rs::{BIG5, GBK, SHIFT_JIS};

    #[test]
    fn legacy_names_are_decoded_before_backslashes_are_read() {
        for (encoding, name) in [
            (BIG5, "許功蓋的作業/程式.c"),
            (SHIFT_JIS, "課題の表/テスト.c"),
            (BIG5, "許功蓋.c"),
            (SHIFT_JIS, "表.c"),
            (SHIFT_JIS, "表_11_assignsubmission_file/main.c"),
            (GBK, "第一次作业/程序.c"),
            (encoding_rs::IBM866, "задание/решение.c"),
        ] {
            assert_eq!(tidy(&decode_name(&encoding.encode(name).0, Some(encoding))), name);
        }
    }

    #[test]
    fn decomposed_names_are_composed() {
        assert_eq!(tidy(&decode_name("e\u{301}\\a.c".as_bytes(), None)), "é/a.c");
    }
}
