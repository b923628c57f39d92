//! The part of a file that the preprocessor keeps on this machine, with every byte in its place.

use crate::files::is_among;
use crate::language::syntax::{Syntax, words_in};
use std::{collections::BTreeSet, ops::Range};

const PREDEFINED: &str = "__GNUC__ __linux__ __linux linux __unix__ __unix unix __cplusplus true";

pub struct Live {
    /// The file with blanks for its directives, and for the branches that are not taken.
    pub code: String,
    /// The directives in the branches that are taken, and those that start such a choice.
    pub directives: Vec<Line>,
}

pub struct Line {
    pub range: Range<usize>,
    /// Such as `include`.
    pub keyword: String,
    pub rest: String,
}

pub fn parse<'a>(name: &str, text: &'a str) -> Syntax<'a> {
    match name.ends_with(".c") {
        true => Syntax::parse(tree_sitter_c::LANGUAGE, text),
        false => Syntax::parse(tree_sitter_cpp::LANGUAGE, text),
    }
}

impl Live {
    pub fn of(name: &str, text: &str) -> Self {
        Self::under("", name, text)
    }

    /// With the macros that `commands` define by `-D`.
    pub fn under(commands: &str, name: &str, text: &str) -> Self {
        let mut code = text.as_bytes().to_vec();
        let mut directives = Vec::new();
        let given = commands.split("-D").skip(1).filter_map(|it| words_in(it).next());
        let mut defined: BTreeSet<_> = given.map(str::to_owned).collect();
        // For each open `#if`: whether this branch is taken, and whether one was.
        let mut open: Vec<(bool, bool)> = Vec::new();
        let mut done = 0;
        for line in lines(name, text) {
            let was_live = open.iter().all(|it| it.0);
            let blanked = if was_live { line.range.start } else { done }..line.range.end;
            code[blanked].iter_mut().filter(|it| **it != b'\n').for_each(|it| *it = b' ');
            done = line.range.end;
            let holds = holds(&line, &defined);
            match (line.keyword.as_str(), open.last_mut()) {
                ("if" | "ifdef" | "ifndef", _) => open.push((holds, holds)),
                ("elif", Some(last)) => *last = (holds && !last.1, holds || last.1),
                ("else", Some(last)) => *last = (!last.1, true),
                ("endif", _) => drop(open.pop()),
                ("define", _) if was_live => {
                    defined.extend(words_in(&line.rest).next().map(str::to_owned));
                }
                _ => {}
            }
            directives.extend(was_live.then_some(line));
        }
        Self { code: String::from_utf8_lossy(&code).into_owned(), directives }
    }
}

/// Roughly: a condition holds if it names a macro that is defined, unless it starts with a not.
fn holds(line: &Line, defined: &BTreeSet<String>) -> bool {
    let condition = line.rest.split('/').next().unwrap_or_default().trim();
    let is_defined = |word| is_among(PREDEFINED, word) || defined.contains(word);
    let is_negated = line.keyword == "ifndef" || condition.starts_with('!');
    (words_in(condition).any(is_defined) || condition.trim_start_matches('!') == "1") != is_negated
}

/// Each directive is made a `//` comment of its own length, so that the grammar tells it from a
/// like line inside a comment or a raw string.
fn lines(name: &str, text: &str) -> Vec<Line> {
    let mut masked = String::with_capacity(text.len());
    for line in text.split_inclusive('\n') {
        let (indent, rest) = line.split_at(line.len() - line.trim_start().len());
        match rest.as_bytes() {
            [b'#', next, ..] if next.is_ascii_alphabetic() || *next == b' ' => {
                masked.extend([indent, "//", &rest[2..]]);
            }
            _ => masked.push_str(line),
        }
    }
    let syntax = parse(name, &masked);
    let comments = syntax.nodes().into_iter().filter(|it| it.kind() == "comment");
    let directives = comments.filter_map(|node| {
        let line = text.get(node.byte_range())?.strip_prefix('#')?.trim_start();
        let end = line.find(|it: char| !it.is_alphabetic()).unwrap_or(line.len());
        let (keyword, rest) = (line[..end].into(), line[end..].trim().into());
        Some(Line { range: node.byte_range(), keyword, rest })
    });
    directives.collect()
}

impl Line {
    /// The header that it includes, as it is spelled.
    pub fn included(&self) -> Option<&str> {
        let name = self.rest.strip_prefix(['<', '"']).filter(|_| self.keyword == "include")?;
        Some(name.split_once(['>', '"'])?.0)
    }
}
