//! What a file's path says about it: input, output, or nothing to do with cases.

use crate::language::FileKind;
use std::ops::Range;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Input,
    Output,
}

const INPUT_WORDS: &[&str] = &["in", "input", "inputs", "stdin", "inp"];
#[rustfmt::skip]
const OUTPUT_WORDS: &[&str] = &[
    "out", "output", "outputs", "stdout", "outp", "ans", "answer", "answers", "expected", "expect",
    "exp", "expectedoutput", "expectedoutputs", "sol", "soln", "solution", "solutions", "result",
    "results", "correct", "golden", "gold",
];
/// Too common as words to mean anything but at the very end.
const OUTPUT_EXTENSIONS: &[&str] = &["a", "ok", "res", "ref", "cmp", "key"];
#[rustfmt::skip]
const NOTE_STEMS: &[&str] = &[
    "readme", "read_me", "read-me", "license", "licence", "copying", "changelog", "authors", "notes",
    "todo", "instructions", "statement", "rubric", "makefile", "gnumakefile", "dockerfile",
    "cmakelists", "requirements", "thumbs", "desktop", "icon\r",
];
const TEST_WORDS: &[&str] = &["test", "sample", "case", "example", "testcase", "file", "data"];
/// What people add to a file's name for a copy, or for the same text with other line ends.
#[rustfmt::skip]
const COPY_WORDS: &[&str] = &[
    "win", "windows", "dos", "crlf", "lf", "unix", "linux", "mac", "macos", "utf", "copy", "bak",
    "backup", "old", "orig",
];
const MOST_MARKERS: usize = 4;

/// A word in a path that names a role, such as the `In` of `p_sampleIn.txt`.
#[derive(Debug, Clone)]
pub struct Marker {
    pub role: Role,
    pub at: Range<usize>,
    /// It is only part of a word, as in `testin1.txt`.
    pub glued: bool,
}

/// The path less its extension, and the extension. A number, as in `input.1`, is no extension.
pub fn split_extension(path: &str) -> (&str, &str) {
    match path.rsplit_once('.') {
        Some((stem, extension))
            if extension.starts_with(|c: char| c.is_ascii_alphabetic())
                && !extension.contains(['/', ' ', '-', '_'])
                && !extension.ends_with(|c: char| c.is_ascii_digit() && extension != "ps1") =>
        {
            (stem, extension)
        }
        _ => (path, ""),
    }
}

/// The folder and the last part.
pub fn split_folder(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}

pub fn is_one_of(word: &str, list: &[&str]) -> bool {
    list.iter().any(|listed| listed.eq_ignore_ascii_case(word))
}

pub fn role_of_word(word: &str) -> Option<Role> {
    if is_one_of(word, INPUT_WORDS) {
        Some(Role::Input)
    } else {
        is_one_of(word, OUTPUT_WORDS).then_some(Role::Output)
    }
}

pub fn role_of_extension(extension: &str) -> Option<Role> {
    role_of_word(extension)
        .or_else(|| is_one_of(extension, OUTPUT_EXTENSIONS).then_some(Role::Output))
}

/// A source, a document or a build product, by its extension.
pub fn is_other_kind(path: &str) -> bool {
    FileKind::of(path) != FileKind::Data
}

/// A README or the like, unless it turns out to have an expected output.
pub fn is_note(path: &str) -> bool {
    let (stem, extension) = split_extension(split_folder(path).1);
    match role_of_extension(extension) {
        // A build template, such as `Makefile.in`.
        Some(role) => role == Role::Input && (stem == "Makefile" || stem == "config.h"),
        None => is_one_of(stem, NOTE_STEMS) || is_readme(path),
    }
}

pub fn is_readme(path: &str) -> bool {
    let (stem, extension) = split_extension(split_folder(path).1);
    let first_word = stem.split(['.', ' ', '_', '-']).next().unwrap_or_default();
    first_word.eq_ignore_ascii_case("readme") && role_of_extension(extension).is_none()
}

/// The file of which this one seems a copy: `1_out.txt` for `1_out_win.txt` or `1_out - Copy.txt`.
pub fn original_of(path: &str) -> Option<String> {
    let (stem, extension) = split_extension(path);
    let word = words(stem).pop().filter(|it| is_one_of(&stem[it.clone()], COPY_WORDS))?;
    let kept = stem[..word.start].trim_end_matches(['.', '_', '-', ' ', '(']);
    Some(if extension.is_empty() { kept.into() } else { format!("{kept}.{extension}") })
}

/// The role words in a path that has lost its extension.
pub fn markers(stem: &str) -> Vec<Marker> {
    let mut found = Vec::new();
    let numbered = split_folder(stem).1.contains(|c: char| c.is_ascii_digit());
    for at in words(stem) {
        match role_of_word(&stem[at.clone()]) {
            Some(role) => found.push(Marker { role, at, glued: false }),
            None => found.extend(glued(stem, at, numbered)),
        }
    }
    found.split_off(found.len().saturating_sub(MOST_MARKERS))
}

/// The role of a name that has no letters but role words, such as `input_2` or `expected_output`.
pub fn role_of_whole(name: &str) -> Option<Role> {
    let mut markers = markers(name);
    markers.retain(|marker| !marker.glued);
    let role = markers.last()?.role;
    (!key(name, &markers).contains(char::is_alphabetic)).then_some(role)
}

/// `login` and `logout` are no twins, so a short word must follow `test` or the like, or a number.
fn glued(stem: &str, at: Range<usize>, numbered: bool) -> Option<Marker> {
    let word = stem[at.clone()].to_ascii_lowercase();
    let marker = |part: &str, start: usize| {
        Some(Marker { role: role_of_word(part)?, at: start..start + part.len(), glued: true })
    };
    ["input", "output", "expected", "answer", "in", "out", "ans"].into_iter().find_map(|part| {
        let fits = |rest: &&str| {
            part.len() > 3 || is_one_of(rest, TEST_WORDS) || (numbered && rest.len() <= 2)
        };
        let at_end = word.strip_suffix(part).filter(fits).map(|rest| at.start + rest.len());
        marker(part, at_end.or(word.strip_prefix(part).filter(fits).map(|_| at.start))?)
    })
}

/// The `in` of `sumin.txt` or the `out` of `sumout.txt`, unless the whole is an everyday word.
pub fn word_ending(stem: &str) -> Option<Marker> {
    #[rustfmt::skip]
    const VERBS: &[&str] = &[
        "log", "sign", "check", "clock", "plug", "opt", "fade", "zoom", "lock", "drop", "break",
        "cut", "fan", "swap", "page", "cash", "punch",
    ];
    let last = words(stem).pop()?;
    let word = stem[last.clone()].to_ascii_lowercase();
    [("in", Role::Input), ("out", Role::Output)].into_iter().find_map(|(ending, role)| {
        let rest =
            word.strip_suffix(ending).filter(|it| !it.is_empty() && !is_one_of(it, VERBS))?;
        Some(Marker { role, at: last.start + rest.len()..last.end, glued: true })
    })
}

/// The `test` of `test1.txt`, which stands for "input" beside an `output1.txt`.
pub fn test_word(stem: &str) -> Option<Marker> {
    let (last, name) = (words(stem).pop()?, split_folder(stem).1);
    let is_numbered = name.ends_with(|c: char| c.is_ascii_digit());
    (is_numbered && is_one_of(&stem[last.clone()], TEST_WORDS)).then_some(Marker {
        role: Role::Input,
        at: last,
        glued: false,
    })
}

/// Runs of letters, split where a capital follows a small letter.
fn words(text: &str) -> Vec<Range<usize>> {
    let mut words: Vec<Range<usize>> = Vec::new();
    let mut previous = ' ';
    for (at, letter) in text.char_indices() {
        if letter.is_alphabetic() {
            let continues =
                previous.is_alphabetic() && !(previous.is_lowercase() && letter.is_uppercase());
            match words.last_mut().filter(|_| continues) {
                Some(word) => word.end = at + letter.len_utf8(),
                None => words.push(at..at + letter.len_utf8()),
            }
        }
        previous = letter;
    }
    words
}

/// What twins have in common: the path without these markers, letter case and separators.
pub fn key(stem: &str, without: &[Marker]) -> String {
    let mut key = String::with_capacity(stem.len());
    let mut previous = None;
    for (at, symbol) in stem.char_indices() {
        let dropped = "/._- ".contains(symbol) || without.iter().any(|m| m.at.contains(&at));
        let kind = (!dropped).then_some(symbol.is_ascii_digit());
        if !dropped {
            if kind != previous && !key.is_empty() {
                key.push(' ');
            }
            key.extend(symbol.to_lowercase());
        }
        previous = kind;
    }
    key
}

pub fn is_secret(path: &str) -> bool {
    path.split('/').any(|it| it.eq_ignore_ascii_case("secret"))
}
