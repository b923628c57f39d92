//! One file's content.

use crate::model::{decode, without_bom};
use encoding_rs::UTF_8;
use std::{
    borrow::Cow,
    fs,
    io::{self, Read},
    os::unix::fs::PermissionsExt,
    path::Path,
    sync::Arc,
};

/// Cheap to clone.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct File {
    pub bytes: Arc<[u8]>,
    pub executable: bool,
}

impl File {
    pub fn text(text: &str) -> Self {
        Self { bytes: text.as_bytes().into(), executable: false }
    }

    /// `None` for one that is larger than `most`.
    pub fn read(path: &Path, most: u64) -> io::Result<Option<Self>> {
        let mut file = fs::File::open(path)?;
        let facts = file.metadata()?;
        if facts.len() > most {
            return Ok(None);
        }
        let mut bytes = Vec::with_capacity(facts.len() as usize);
        file.by_ref().take(most).read_to_end(&mut bytes)?;
        Ok(Some(Self { bytes: bytes.into(), executable: facts.permissions().mode() & 0o100 != 0 }))
    }

    /// For reading its structure, where a byte that is not UTF-8 does not matter.
    pub fn as_text(&self) -> Cow<'_, str> {
        decode(&self.bytes, Some(UTF_8)).text
    }

    /// Machine code of the kind that this system runs.
    pub fn is_native(&self) -> bool {
        if cfg!(target_os = "macos") {
            [b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe"].iter().any(|it| self.bytes.starts_with(*it))
        } else {
            self.bytes.starts_with(b"\x7fELF")
        }
    }

    pub fn is_script(&self) -> bool {
        self.bytes.starts_with(b"#!")
    }

    /// The interpreter and arguments that a script's first line asks for.
    pub fn shebang(&self) -> Option<Vec<String>> {
        let line = self.bytes.strip_prefix(b"#!")?.split(|byte| *byte == b'\n').next()?;
        let line = String::from_utf8_lossy(line);
        let mut words = line.split_whitespace().peekable();
        if words.next_if(|it| it.ends_with("/env")).is_some() {
            words.next_if_eq(&"-S");
        }
        Some(words.map(str::to_owned).collect()).filter(|words: &Vec<_>| !words.is_empty())
    }

    /// Undoes what editors do to source text: UTF-16, a BOM, CRLF or CR, a closing Ctrl-Z.
    pub fn normalize(&mut self) {
        let text = without_bom(self.bytes.to_vec());
        let text = text.strip_suffix(b"\x1a").unwrap_or(&text);
        let only_cr = !text.contains(&b'\n');
        let kept = text.iter().enumerate().filter_map(|(at, &byte)| match byte {
            b'\r' if only_cr => Some(b'\n'),
            b'\r' if text.get(at + 1) == Some(&b'\n') => None,
            byte => Some(byte),
        });
        self.bytes = kept.collect();
    }
}
