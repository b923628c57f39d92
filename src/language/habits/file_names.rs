//! The names of files as a program spells them.

use crate::files::joined;
use regex_lite::Regex;
use std::sync::LazyLock;

/// Whether it names a place on the student's own computer.
pub fn is_absolute(path: &str) -> bool {
    matches!(path.as_bytes(), [drive, b':', b'\\' | b'/', ..] if drive.is_ascii_alphabetic())
        || ["/Users/", "/home/", "/content/", "~/"].iter().any(|it| path.starts_with(it))
}

/// Whether Windows would open the file `real` for the relative path `spelled`.
pub fn is_same_on_windows(spelled: &str, real: &str) -> bool {
    let path = spelled.replace('\\', "/");
    !path.starts_with('/')
        && joined("", &path).is_some_and(|it| it.to_lowercase() == real.to_lowercase())
}

/// The strings of any language's source that look like a file's name, outside comment lines.
pub fn quoted_paths(text: &str) -> impl Iterator<Item = String> {
    static QUOTED: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(r#""([^"]{1,200})"|'([^']{1,200})'"#).ok());
    let is_comment = |line: &str| ["//", "#", "/*", "* "].iter().any(|it| line.starts_with(it));
    let lines = text.lines().map(str::trim_start).filter(|line| line.contains(['"', '\'']));
    let lines = lines.filter(move |line| !is_comment(line) || line.starts_with("#define"));
    let strings = lines.flat_map(|line| QUOTED.iter().flat_map(move |it| it.find_iter(line)));
    let strings = strings.map(|it| it.as_str()[1..it.len() - 1].replace(r"\\", r"\"));
    strings.filter(|it| it.contains(['.', '\\']))
}
