//! One row of a gradebook, and how its id and name are compared with a student's.

use crate::class::{layout::moodle::is_team_name, sheet::Row};
use unicode_normalization::UnicodeNormalization;

/// A row that names somebody.
pub struct Person<'a> {
    pub row: &'a Row,
    pub id: &'a str,
    pub name: String,
    /// The submissions that claim it, by their place in the class; more than one is a conflict.
    pub submissions: Vec<usize>,
    /// The submissions that bear its name, but may be a namesake's.
    pub doubted: Vec<usize>,
}

/// An id without what a spreadsheet or a typist changes: letter case, leading zeros, a mail domain.
/// Brightspace puts `#` before it.
pub fn loose(id: &str) -> String {
    let id = id.trim().trim_start_matches(['\'', '=', '@', '#']).trim_matches('"').to_lowercase();
    let whole = id.strip_suffix(".0").or(id.strip_suffix(".00")).unwrap_or(&id);
    let mut groups = whole.split([',', '.', '\'', ' ', '\u{A0}', '\u{202F}']);
    let digits: String = groups.clone().collect();
    if digits.bytes().all(|b| b.is_ascii_digit()) && groups.by_ref().skip(1).all(|g| g.len() == 3) {
        return format!("{:0>1}", digits.trim_start_matches('0'));
    }
    id.split('@').next().unwrap_or_default().to_owned()
}

impl Person<'_> {
    /// One word in common is enough beside the number: a preferred name differs in the others.
    pub fn is_called(&self, folder: &str) -> bool {
        let words = |name: &str| -> Vec<String> {
            let words = name.split(|it: char| !it.is_alphabetic());
            words.filter(|word| word.len() > 1).map(letters).collect()
        };
        let (own, blind) = (words(&self.name), format!("{}{}", letters(folder), self.id));
        let theirs = words(folder);
        let shared = own.iter().filter(|word| theirs.contains(word)).count();
        self.row.cells().any(|cell| letters(cell) == blind)
            || letters(&self.name) == letters(folder)
            || shared > usize::from(is_team_name(folder))
    }
}

/// Moodle drops punctuation from the names of folders.
pub fn letters(name: &str) -> String {
    name.to_lowercase().nfc().filter(|letter| letter.is_alphanumeric()).collect()
}
