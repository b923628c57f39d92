//! Bytes from a student or a case, kept exactly until a report escapes them.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// In JSON a string, or an array of bytes where it is not UTF-8.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Text(pub Vec<u8>);

impl Serialize for Text {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if !serializer.is_human_readable() {
            return serializer.serialize_bytes(&self.0);
        }
        match std::str::from_utf8(&self.0) {
            Ok(text) => serializer.serialize_str(text),
            Err(_) => self.0.serialize(serializer),
        }
    }
}

impl<'de> Deserialize<'de> for Text {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(untagged)]
        enum Stored {
            Text(String),
            Bytes(Vec<u8>),
        }
        if !deserializer.is_human_readable() {
            return Ok(Self(<&[u8]>::deserialize(deserializer)?.into()));
        }
        Ok(match Stored::deserialize(deserializer)? {
            Stored::Text(text) => Self(text.into_bytes()),
            Stored::Bytes(bytes) => Self(bytes),
        })
    }
}

/// Names a text that is kept elsewhere.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct TextHash(String);

impl TextHash {
    pub fn as_bytes(&self) -> &[u8] {
        self.0.as_bytes()
    }
}

impl From<blake3::Hash> for TextHash {
    fn from(hash: blake3::Hash) -> Self {
        Self(format!("{:.32}", hash.to_hex()))
    }
}

/// The start or the end of something that may be long.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Excerpt {
    pub text: Text,
    /// The size of the whole.
    pub total_bytes: u64,
}

impl Excerpt {
    pub fn head(bytes: &[u8], most: usize) -> Self {
        Self::of(&bytes[..character_start(bytes, most)], bytes)
    }

    pub fn tail(bytes: &[u8], most: usize) -> Self {
        Self::of(&bytes[character_start(bytes, bytes.len().saturating_sub(most))..], bytes)
    }

    pub fn is_whole(&self) -> bool {
        self.text.0.len() as u64 == self.total_bytes
    }

    fn of(part: &[u8], whole: &[u8]) -> Self {
        Self { text: Text(part.to_vec()), total_bytes: whole.len() as u64 }
    }
}

/// The nearest index at or before `index` that does not split a UTF-8 character.
pub fn character_start(bytes: &[u8], index: usize) -> usize {
    let index = index.min(bytes.len());
    (index.saturating_sub(3)..=index)
        .rev()
        .find(|&at| bytes.get(at).is_none_or(|byte| byte & 0xC0 != 0x80))
        .unwrap_or(index)
}

/// Whether the character steers a terminal, or turns or hides the text around it. The joiners that
/// Persian names and emoji need do not.
pub fn is_control(letter: char) -> bool {
    letter.is_control()
        || matches!(letter,
            '\u{61c}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}'
            | '\u{2060}'..='\u{206f}' | '\u{feff}' | '\u{fff9}'..='\u{fffb}'
            | '\u{e0000}'..='\u{e007f}')
}

/// The character, spelled out.
pub fn escape(letter: char) -> String {
    match letter {
        '\0' => "\\0".into(),
        '\t' => "\\t".into(),
        '\n' => "\\n".into(),
        '\r' => "\\r".into(),
        _ if letter.is_ascii() => format!("\\x{:02x}", u32::from(letter)),
        _ => letter.escape_unicode().to_string(),
    }
}

/// For a name or a person's prose, whose odd spaces and emoji are meant: only controls become escapes.
pub fn without_controls(text: &str) -> String {
    text.chars().map(|it| if is_control(it) { escape(it) } else { it.into() }).collect()
}

/// A cell that a spreadsheet cannot take for a formula, and that is safe to print.
pub fn spreadsheet_text(text: &str) -> String {
    let text = without_controls(text);
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@']);
    if is_formula { format!("'{text}") } else { text }
}
