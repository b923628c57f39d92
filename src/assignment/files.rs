//! Reads an assignment's files, however they were saved.

use crate::model::{Error, MIB, Result, decode, without_bom};
use std::{
    fs,
    io::Read,
    os::unix::fs::OpenOptionsExt,
    path::{Path, PathBuf},
};

const MAX_SETTINGS_BYTES: u64 = 4 * MIB;

/// Text as UTF-8 with LF line ends and no BOM. Data that holds a NUL is binary, and is untouched.
pub fn clean_text(bytes: Vec<u8>) -> Vec<u8> {
    let mut text = without_bom(bytes);
    if memchr::memchr(b'\r', &text).is_none() || memchr::memchr(0, &text).is_some() {
        return text;
    }
    let line_end = memchr::memmem::Finder::new(b"\r\n");
    let (mut read, mut written) = (0, 0);
    while read < text.len() {
        let end = line_end.find(&text[read..]).map_or(text.len(), |length| read + length);
        text.copy_within(read..end, written);
        written += end - read;
        read = end + 1;
    }
    text.truncate(written);
    text
}

/// Old Mac programs end lines with CR alone.
pub fn has_lone_returns(text: &[u8]) -> bool {
    memchr::memchr2(b'\n', 0, text).is_none()
        && str::from_utf8(text).is_ok_and(|it| it.contains('\r'))
}

pub fn without_lone_returns(mut text: Vec<u8>) -> Vec<u8> {
    if has_lone_returns(&text) {
        text.iter_mut().filter(|byte| **byte == b'\r').for_each(|byte| *byte = b'\n');
    }
    text
}

/// A settings file or a sidecar.
pub fn read_text(path: &Path) -> Result<String> {
    let bytes = without_lone_returns(clean_text(read_at_most(path, MAX_SETTINGS_BYTES)?));
    let decoded = decode(&bytes, None);
    match decoded.flaw() {
        Some(flaw) => Err(Error::in_file(path, flaw)),
        None => Ok(decoded.text.into_owned()),
    }
}

pub fn read_at_most(path: &Path, most: u64) -> Result<Vec<u8>> {
    let unreadable = |cause| Error::unreadable(path, cause);
    // Without the flag, opening a named pipe would wait for a writer.
    let file = fs::File::options().read(true).custom_flags(libc::O_NONBLOCK).open(path);
    let file = file.map_err(unreadable)?;
    let facts = file.metadata().map_err(unreadable)?;
    if !facts.is_file() {
        return Err(Error::in_file(path, "is not an ordinary file"));
    }
    if facts.len() > most {
        return Err(Error::in_file(
            path,
            format!("is larger than the limit of {} MiB", most / MIB),
        ));
    }
    let mut bytes = Vec::with_capacity(facts.len() as usize);
    file.take(facts.len()).read_to_end(&mut bytes).map_err(unreadable)?;
    Ok(bytes)
}

/// What a folder holds, in order, without hidden files. Nothing if there is no such folder.
pub fn children(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut paths: Vec<_> =
        entries.map(|entry| entry.path()).filter(|path| !name_of(path).starts_with('.')).collect();
    // They differ only in their names, so this is the usual order, and far quicker.
    paths.sort_unstable_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
    paths
}

pub fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

pub fn real(path: &Path) -> Result<PathBuf> {
    path.canonicalize().map_err(|cause| Error::unreadable(path, cause))
}

#[cfg(test)]
mod tests {
    use super::clean_text;

    #[test]
    fn only_the_line_ends_of_text_change() {
        assert_eq!(clean_text(b"\xEF\xBB\xBF\r\n1\r\n\r\n2\r3\r\n".to_vec()), b"\n1\n\n2\r3\n");
        assert_eq!(clean_text(b"\xFF\xFE1\0\r\0\n\0".to_vec()), b"1\n");
        assert_eq!(clean_text(b"\x89PNG\r\n\0".to_vec()), b"\x89PNG\r\n\0");
    }
}
