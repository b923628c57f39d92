//! Makes anybody's bytes safe and legible as one line of a terminal, a CI log or an XML file.

use crate::model::escape;
use unicode_normalization::char::is_combining_mark;
use unicode_width::UnicodeWidthChar;

/// A character, or a byte that is not part of one.
pub(super) struct Glyph {
    /// The index just past it in the bytes.
    pub end: usize,
    pub shown: String,
    /// `None` where `shown` is an escape.
    pub plain: Option<char>,
}

/// Controls (newlines too), invisible characters, invalid UTF-8 and CI commands become escapes.
pub fn visible(bytes: impl AsRef<[u8]>) -> String {
    let text: String = glyphs(bytes.as_ref()).into_iter().map(|glyph| glyph.shown).collect();
    // GitHub Actions obeys a line that starts with `::`, however far it is indented.
    if text.trim_start().starts_with("::") { text.replacen(':', "\\x3a", 1) } else { text }
}

pub(super) fn glyphs(bytes: &[u8]) -> Vec<Glyph> {
    let mut glyphs: Vec<Glyph> = Vec::new();
    let mut end = 0;
    for chunk in bytes.utf8_chunks() {
        for letter in chunk.valid().chars() {
            let hidden = if letter == '[' {
                opens_ci_command(&bytes[..end])
            } else {
                is_invisible(letter, glyphs.last().and_then(|glyph| glyph.plain))
            };
            end += letter.len_utf8();
            let shown = if hidden { escape(letter) } else { letter.into() };
            glyphs.push(Glyph { end, shown, plain: (!hidden).then_some(letter) });
        }
        for byte in chunk.invalid() {
            end += 1;
            glyphs.push(Glyph { end, shown: format!("\\x{byte:02x}"), plain: None });
        }
    }
    glyphs
}

/// `##[`, `##vso[` and `##teamcity[` are commands anywhere in a line.
fn opens_ci_command(before: &[u8]) -> bool {
    let word = before.iter().rev().take_while(|byte| byte.is_ascii_alphabetic()).count();
    before[..before.len() - word].ends_with(b"##")
}

fn is_invisible(letter: char, previous: Option<char>) -> bool {
    if letter.is_ascii() {
        return letter.is_ascii_control();
    }
    let draws_nothing = matches!(letter,
        '\u{34f}' | '\u{115f}' | '\u{1160}' | '\u{17b4}' | '\u{17b5}' | '\u{180b}'..='\u{180f}'
        | '\u{2800}' | '\u{3164}' | '\u{fe00}'..='\u{fe0f}' | '\u{ffa0}' | '\u{fffc}'
        | '\u{e0000}'..='\u{e0fff}');
    if draws_nothing {
        return true;
    }
    if is_combining_mark(letter) {
        // Many scripts need their marks; one with no letter under it would land on our own text.
        return !previous.is_some_and(|base| base.is_alphabetic() || is_combining_mark(base));
    }
    // The standard library knows the controls, format characters, odd spaces and unassigned codes.
    letter.escape_debug().len() > 1 || (letter.width() == Some(0) && !letter.is_alphabetic())
}
