//! The preprocessor's lines, read apart from the code.
//!
//! A directive may stand anywhere, and the grammars misread some: `#define DEBUG ` with a blank at
//! its end swallows the next line. So each is made a marked `//` comment before the file is parsed.
//! The grammar then only has to tell it from a like line inside a comment or a raw string.

use crate::language::{
    outline::Import,
    syntax::{Syntax, words_in},
};

/// No comment of a student's starts like this, as `//#define` would.
const MARK: &str = "//\u{1}";

pub struct Directive<'a> {
    /// Where it starts in the marked text.
    pub at: usize,
    /// Such as `include`.
    pub keyword: &'a str,
    /// What follows the keyword, with any continued lines.
    pub rest: &'a str,
}

/// The text to parse in place of a file's.
pub fn marked(text: &str) -> String {
    let mut marked = String::with_capacity(text.len());
    for line in text.split_inclusive('\n') {
        if !line.trim_start().starts_with('#') {
            marked.push_str(line);
            continue;
        }
        // A comment that goes on below gets a line of its own, so that it still opens.
        let open = line
            .match_indices("/*")
            .map(|it| it.0)
            .find(|&at| line[..at].ends_with(char::is_whitespace) && !line[at..].contains("*/"));
        match open.filter(|&at| !line[..at].contains("//")).map(|at| line.split_at(at)) {
            Some((directive, comment)) => marked.extend([MARK, directive, "\n", comment]),
            None => marked.extend([MARK, line]),
        }
    }
    marked
}

/// Of a text that was [`marked`], in order.
pub fn directives<'a>(syntax: &Syntax<'a>) -> Vec<Directive<'a>> {
    let nodes = syntax.nodes().into_iter().filter_map(|node| {
        let line = match node.kind() {
            "comment" => syntax.text_of(node).strip_prefix(MARK)?,
            // One that follows a comment on its line was not marked.
            kind if kind.starts_with('#') => syntax.line_from(node),
            _ => return None,
        };
        let line = line.trim_start().strip_prefix('#')?.trim_start();
        let end = line.find(|it: char| !it.is_alphabetic()).unwrap_or(line.len());
        Some(Directive { at: node.start_byte(), keyword: &line[..end], rest: line[end..].trim() })
    });
    nodes.collect()
}

/// What a branch of an `#if` depends on, where that is plain.
#[derive(Clone, Copy)]
pub enum Branch<'a> {
    /// `#if 0`.
    Never,
    /// `#ifdef TEST`, `#if defined(TEST)` or `#if TEST`.
    Needs(&'a str),
    Other,
}

impl<'a> Directive<'a> {
    pub fn include(&self) -> Option<Import> {
        let name = Some(self.rest).filter(|_| self.keyword == "include")?;
        match name.strip_prefix('<') {
            Some(name) => Some(Import { name: name.split_once('>')?.0.into(), is_system: true }),
            None => Some(Import::of(name.strip_prefix('"')?.split_once('"')?.0)),
        }
    }

    fn branch(&self) -> Branch<'a> {
        let condition = self.rest.split('/').next().unwrap_or_default();
        let words = condition.split(|it: char| "()".contains(it) || it.is_whitespace());
        let is_name = |word: &str| words_in(word).next() == Some(word) && word != "true";
        match (self.keyword, &words.filter(|it| !it.is_empty()).take(3).collect::<Vec<_>>()[..]) {
            ("if", ["0"]) => Branch::Never,
            ("if" | "ifdef", &[name]) | ("if", &["defined", name]) if is_name(name) => {
                Branch::Needs(name)
            }
            _ => Branch::Other,
        }
    }
}

/// The branches that are open at the byte `at`, from the outermost.
pub fn branches_at<'a>(directives: &[Directive<'a>], at: usize) -> Vec<Branch<'a>> {
    let mut open = Vec::new();
    for directive in directives.iter().take_while(|it| it.at < at) {
        match directive.keyword {
            "if" | "ifdef" | "ifndef" => open.push(Some(directive)),
            "else" | "elif" | "elifdef" | "elifndef" => open.last_mut().map_or((), |it| *it = None),
            "endif" => drop(open.pop()),
            _ => {}
        }
    }
    open.into_iter().map(|it| it.map_or(Branch::Other, Directive::branch)).collect()
}
