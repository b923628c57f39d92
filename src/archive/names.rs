//! The names of entries: their encoding, and which are litter.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{BIG5, Encoding, GBK, SHIFT_JIS, WINDOWS_1252};
use std::path::Path;
use unicode_normalization::UnicodeNormalization;

const JUNK: &[&str] = &[
    "__MACOSX",
    ".DS_Store",
    "Thumbs.db",
    "desktop.ini",
    ".git",
    ".hg",
    ".svn",
    ".idea",
    ".vs",
    ".vscode",
    ".settings",
    ".gradle",
    ".history",
    ".ipynb_checkpoints",
    ".mypy_cache",
    ".pytest_cache",
    ".venv",
    "venv",
    "__pycache__",
    "node_modules",
    "site-packages",
    "CMakeFiles",
];
const JUNK_STARTS: &[&str] = &["._", ".#", "~$", ".~lock.", ".nfs", "cmake-build-"];
const JUNK_ENDS: &[&str] = &["~", ".swp", ".dSYM", ".gch", ".pyc"];

/// Longer ones first.
const ARCHIVE_ENDS: &[&str] = &[
    ".tar.gz", ".tar.bz2", ".tar.xz", ".tar.zst", ".zip", ".kpp", ".tar", ".tgz", ".gz", ".rar",
    ".7z", ".bz2", ".xz", ".zst",
];

/// Whether a file or folder of this name is left by a system, an editor or a build.
pub fn is_junk(name: &str) -> bool {
    JUNK.iter().any(|junk| junk.eq_ignore_ascii_case(name))
        || JUNK_STARTS.iter().any(|start| name.starts_with(start))
        || JUNK_ENDS.iter().any(|end| name.ends_with(end))
}

pub(super) fn archive_stem(name: &str) -> Option<&str> {
    let lower = name.to_ascii_lowercase();
    ARCHIVE_ENDS.iter().find_map(|end| name.get(..lower.strip_suffix(end)?.len()))
}

/// `a.c` and `a.tar.gz` both give `a`.
pub fn without_extension(name: &str) -> &str {
    let stem = archive_stem(name).or_else(|| Some(name.rsplit_once('.')?.0));
    stem.filter(|stem| !stem.is_empty()).unwrap_or(name)
}

/// The encoding of the names that are not UTF-8; `None` where they look like a zip's own CP437.
pub(super) fn guess<'a>(names: impl Iterator<Item = &'a [u8]>) -> Option<&'static Encoding> {
    let legacy: Vec<_> = names.filter(|name| std::str::from_utf8(name).is_err()).collect();
    let detected = legacy.iter().any(|name| !reads_as_cp437(name)).then(|| detect(&legacy));
    let detected = detected.filter(|encoding| !misreads_cp437(encoding, &legacy));
    // A name or two is too little for the detector, but these must come out without a backslash.
    let split: Vec<_> = legacy.iter().filter(|name| has_backslash_in_a_letter(name)).collect();
    let mends = |encoding: &&'static Encoding| {
        let read = |name: &[u8]| decode(name, Some(encoding));
        legacy.iter().all(|name| read(name).is_some())
            && split.iter().all(|name| read(name).is_some_and(|name| !name.contains('\\')))
    };
    if split.is_empty() {
        return detected;
    }
    detected.into_iter().chain([SHIFT_JIS, BIG5, GBK]).find(mends).or(detected)
}

fn detect(names: &[&[u8]]) -> &'static Encoding {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    for name in names {
        detector.feed(name, false);
        detector.feed(b"\n", false);
    }
    detector.feed(b"", true);
    detector.guess(None, Utf8Detection::Deny)
}

/// Where CP437 has its accented letters, Latin code pages have mostly signs and controls.
fn misreads_cp437(encoding: &'static Encoding, names: &[&[u8]]) -> bool {
    let low = |name: &&[u8]| name.iter().any(|byte| (0x80..=0x9F).contains(byte));
    let garbled = |name: &&[u8]| encoding.decode(name).0.contains(char::is_control);
    (encoding == WINDOWS_1252 && names.iter().any(low))
        || (encoding.is_single_byte() && names.iter().any(garbled))
}

/// It is no separator in a name that has `/` for that, nor just before the extension.
fn has_backslash_in_a_letter(name: &[u8]) -> bool {
    (1..name.len()).any(|at| match &name[at - 1..] {
        [0x81..=0xFE, b'\\', rest @ ..] => {
            name.contains(&b'/') || (rest.starts_with(b".") && rest.len() <= ".java".len())
        }
        _ => false,
    })
}

/// The detector does not know CP437, in which a word is plain letters and a few accented ones.
fn reads_as_cp437(name: &[u8]) -> bool {
    name.split(|byte| byte.is_ascii() && !byte.is_ascii_alphabetic()).all(|word| {
        let accented = word.iter().filter(|byte| matches!(byte, 0x80..=0xA5 | 0xE1)).count();
        let plain = word.iter().filter(|byte| byte.is_ascii()).count();
        accented + plain == word.len() && (accented == 0 || accented < plain)
    })
}

pub(super) fn decode(raw: &[u8], encoding: Option<&'static Encoding>) -> Option<String> {
    let text = match std::str::from_utf8(raw) {
        Ok(text) => text.into(),
        Err(_) => encoding?.decode_without_bom_handling_and_without_replacement(raw)?,
    };
    Some(text.into_owned())
}

/// For a name that stands alone, in a tar archive or on a disk.
pub fn decode_name(raw: &[u8], encoding: Option<&'static Encoding>) -> String {
    let decoded = decode(raw, encoding.or_else(|| guess([raw].into_iter())));
    decoded.unwrap_or_else(|| WINDOWS_1252.decode(raw).0.into()).nfc().collect()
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

    fn read(raw: &[u8]) -> Option<String> {
        decode(raw, guess([raw].into_iter())).map(|name| tidy(&name))
    }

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
            assert_eq!(read(&encoding.encode(name).0).as_deref(), Some(name));
        }
    }

    #[test]
    fn western_names_are_left_to_cp437_and_decomposed_ones_are_composed() {
        assert_eq!(guess([&b"H\x82l\x8ane M\x81ller/a.c"[..]].into_iter()), None);
        let short: [&[u8]; 3] = [b"J\x81rgen M\x81ller/a.c", b"Zo\x89/a.c", b"Jos\x82 \x90/a.c"];
        assert_eq!(guess(short.into_iter()), None);
        assert_eq!(guess([&b"Jos\x82\\main.c"[..]].into_iter()), None);
        assert_eq!(read("e\u{301}\\a.c".as_bytes()).unwrap(), "é/a.c");
    }
}
