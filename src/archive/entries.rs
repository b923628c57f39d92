//! Reads the entries of an archive, whatever its format. Nothing is written here.

use super::{error::UnpackError, names, rules::Rules};
use crate::model::{Error, MIB};
use bzip2::read::MultiBzDecoder;
use flate2::read::MultiGzDecoder;
use std::{
    fmt::Display,
    fs::File,
    io::{self, BufReader, Cursor, Read, Seek},
    num::NonZeroUsize,
    path::Path,
};
use xz4rust::{XzDecoder, XzReader};
use zip::{ZipArchive, result::ZipError};

const TAR_BLOCK: u64 = 512;
const LONGEST_LINK: u64 = 4096;
/// What `xz -9` needs. An archive may ask for gigabytes.
const LARGEST_XZ_DICTIONARY: usize = 64 << 20;
const XZ_BUFFER: NonZeroUsize = NonZeroUsize::new(8192).unwrap();

pub enum Content<'a> {
    Folder,
    File {
        data: &'a mut dyn Read,
        executable: bool,
    },
    /// With its target, relative to the link's folder.
    Link(String),
    /// An entry that cannot be had, which says nothing of the others.
    Refused(UnpackError),
}

type Visit<'a> = &'a mut dyn FnMut(&str, Content) -> Result<(), UnpackError>;

/// Names come decoded and with `/` between their parts, but are not yet known to be safe.
///
/// Returns the names of a zip that were read as CP437, for want of a stated encoding.
pub fn each_entry(archive: &Path, rules: Rules, visit: Visit) -> Result<Vec<String>, UnpackError> {
    let unreadable = |cause: io::Error| {
        UnpackError::Fault(Error::Fault(format!("{}: cannot be read: {cause}", archive.display())))
    };
    let mut file = BufReader::new(File::open(archive).map_err(unreadable)?);
    let start = first_block(&mut file).map_err(unreadable)?;
    file.rewind().map_err(unreadable)?;
    let unsupported = |format| {
        Err(UnpackError::Unusable(format!(
            "is a {format} archive; only zip, tar.gz, tar.bz2 and tar.xz can be opened"
        )))
    };
    let mut decompressed =
        |stream: &mut dyn Read| read_stream(archive, stream, rules, visit).map(|()| Vec::new());
    match start.as_slice() {
        [] => Err(UnpackError::Unusable("is an empty file".into())),
        _ if is_tar(&start) => read_tar(file, rules, visit).map(|()| Vec::new()),
        [b'R', b'a', b'r', b'!', ..] => unsupported("RAR"),
        [b'7', b'z', 0xBC, 0xAF, ..] => unsupported("7z"),
        [b'B', b'Z', b'h', ..] => decompressed(&mut MultiBzDecoder::new(file)),
        [0xFD, b'7', b'z', b'X', ..] => {
            let decoder = XzDecoder::in_heap_with_alloc_dict_size(0, LARGEST_XZ_DICTIONARY);
            decompressed(&mut XzReader::new_with_buffer_size_and_decoder(file, XZ_BUFFER, decoder))
        }
        [0x28, 0xB5, 0x2F, 0xFD, ..] => unsupported("zstd"),
        [0x1F, 0x8B, ..] => decompressed(&mut MultiGzDecoder::new(file)),
        _ => read_zip(file, rules, visit),
    }
}

/// The error of a read from an archive: the disk's, or the archive's own.
pub(super) fn read_failure(cause: io::Error) -> UnpackError {
    // A damaged zip can ask for a seek to before its start.
    if cause.raw_os_error().is_some() && cause.kind() != io::ErrorKind::InvalidInput {
        return UnpackError::Fault(Error::Fault(format!("a file cannot be read: {cause}")));
    }
    damaged(cause)
}

pub(super) fn too_big(rules: Rules) -> UnpackError {
    UnpackError::Unusable(format!("holds more than the limit of {} MiB", rules.bytes / MIB))
}

pub(super) fn too_many(rules: Rules) -> UnpackError {
    UnpackError::Unusable(format!("holds more than the limit of {} files", rules.entries))
}

fn damaged(cause: impl Display) -> UnpackError {
    UnpackError::Unusable(format!("is corrupt or no archive ({cause})"))
}

fn first_block(reader: &mut impl Read) -> io::Result<Vec<u8>> {
    let mut block = Vec::new();
    reader.take(TAR_BLOCK).read_to_end(&mut block)?;
    Ok(block)
}

fn is_tar(block: &[u8]) -> bool {
    if block.len() as u64 != TAR_BLOCK {
        return false;
    }
    let mut header = tar::Header::from_byte_slice(block).clone();
    let stated = header.cksum().ok();
    header.set_cksum();
    stated == header.cksum().ok()
}

fn zip_failure(error: ZipError) -> UnpackError {
    match error {
        ZipError::Io(cause) => read_failure(cause),
        ZipError::UnsupportedArchive(ZipError::PASSWORD_REQUIRED) => {
            UnpackError::Unusable("is encrypted; it must be zipped without a password".into())
        }
        ZipError::CompressionMethodNotSupported(_) => {
            UnpackError::Unusable("is compressed by a rare method; it must be a plain zip".into())
        }
        other => damaged(other),
    }
}

fn read_zip(file: BufReader<File>, rules: Rules, visit: Visit) -> Result<Vec<String>, UnpackError> {
    let mut zip = ZipArchive::new(file).map_err(zip_failure)?;
    let mut unsure = Vec::new();
    for index in 0..zip.len() {
        let listed = zip.by_index_data(index).map_err(zip_failure)?;
        let raw = listed.name_raw();
        let name = if rules.encoding.is_some() || str::from_utf8(raw).is_ok() {
            names::tidy(&names::decode_name(raw, rules.encoding))
        } else {
            let read = listed.name().map_err(zip_failure)?.into_owned();
            unsure.push(read.clone());
            names::tidy(&read)
        };
        if name.ends_with('/') {
            visit(&name, Content::Folder)?;
            continue;
        }
        match zip.by_index(index) {
            Err(error) => visit(&name, Content::Refused(zip_failure(error)))?,
            Ok(entry) if entry.is_symlink() => {
                let mut target = String::new();
                let content = match entry.take(LONGEST_LINK).read_to_string(&mut target) {
                    Ok(_) => Content::Link(names::tidy(&target)),
                    Err(cause) => Content::Refused(read_failure(cause)),
                };
                visit(&name, content)?;
            }
            Ok(mut entry) => {
                let executable = entry.unix_mode().is_some_and(|mode| mode & 0o100 != 0);
                visit(&name, Content::File { data: &mut entry, executable })?;
            }
        }
    }
    Ok(unsure)
}

/// What a compressed file holds: a tar archive, or else one file.
fn read_stream(
    path: &Path,
    mut inner: &mut dyn Read,
    rules: Rules,
    visit: Visit,
) -> Result<(), UnpackError> {
    let start = first_block(&mut inner).map_err(read_failure)?;
    let holds_tar = is_tar(&start);
    let mut data = Cursor::new(start).chain(inner);
    if holds_tar {
        return read_tar(data, rules, visit);
    }
    let name = path.file_stem().unwrap_or_default().to_string_lossy();
    visit(&name, Content::File { data: &mut data, executable: false })
}

fn read_tar(stream: impl Read, rules: Rules, visit: Visit) -> Result<(), UnpackError> {
    // Entries that are skipped must still be read past, so the stream itself is bounded.
    let headers = 4 * TAR_BLOCK * rules.entries as u64;
    let mut tar = tar::Archive::new(stream.take(rules.bytes + headers));
    let outcome = visit_tar(&mut tar, rules, visit);
    let mut rest = tar.into_inner();
    // The checksum of a compressed stream comes at its very end.
    let outcome = outcome.and_then(|()| io::copy(&mut rest, &mut io::sink()).map_err(read_failure));
    if rest.limit() == 0 { Err(too_big(rules)) } else { outcome.map(drop) }
}

fn visit_tar(
    tar: &mut tar::Archive<impl Read>,
    rules: Rules,
    visit: Visit,
) -> Result<(), UnpackError> {
    let decode = |raw: &[u8]| names::tidy(&names::decode_name(raw, rules.encoding));
    for entry in tar.entries().map_err(read_failure)? {
        let mut entry = entry.map_err(read_failure)?;
        let name = decode(&entry.path_bytes());
        let target = decode(&entry.link_name_bytes().unwrap_or_default());
        let executable = entry.header().mode().is_ok_and(|mode| mode & 0o100 != 0);
        let content = match entry.header().entry_type() {
            tar::EntryType::XGlobalHeader => continue,
            tar::EntryType::Directory => Content::Folder,
            tar::EntryType::Symlink => Content::Link(target),
            tar::EntryType::Link => {
                let parts = name.split('/').filter(|part| !matches!(*part, "" | ".")).count();
                Content::Link("../".repeat(parts.saturating_sub(1)) + &target)
            }
            tar::EntryType::Regular | tar::EntryType::Continuous | tar::EntryType::GNUSparse => {
                Content::File { data: &mut entry, executable }
            }
            _ => Content::Refused(UnpackError::Unusable(format!("holds a special file, {name}"))),
        };
        visit(&name, content)?;
    }
    Ok(())
}
