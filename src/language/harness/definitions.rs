//! The names that a source file defines or declares.

use crate::language::syntax::Syntax;
use std::ops::Range;
use tree_sitter::Node;

const LONGEST_HEAD: usize = 200;

#[derive(Debug, Default)]
pub struct Definitions {
    pub all: Vec<Definition>,
    /// The whole file was read without an error, so nothing is missing from `all`.
    pub is_complete: bool,
}

#[derive(Debug, Clone)]
pub struct Definition {
    pub name: String,
    pub kind: Kind,
    /// The class that it belongs to.
    pub owner: Option<String>,
    /// The lines of all of it, from 1.
    pub lines: Range<usize>,
    /// Where it starts in its first line and ends in its last, in bytes.
    pub columns: (usize, usize),
    /// Its text up to its body, on one line.
    pub head: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Function,
    /// A function without its body.
    Prototype,
    Type,
    Variable,
    /// A macro, or an imported name.
    Other,
}

impl Definition {
    pub fn of(syntax: &Syntax, node: Node, name: &str, kind: Kind, owner: Option<&str>) -> Self {
        let text = syntax.text_of(node);
        let body = node.child_by_field_name("body").map(|it| it.start_byte() - node.start_byte());
        let head = text.get(..body.unwrap_or(text.len())).unwrap_or(text);
        let lines = head.lines().filter(|it| !it.trim_start().starts_with('#'));
        let words: Vec<_> = lines.flat_map(str::split_whitespace).take(LONGEST_HEAD).collect();
        let (start, end) = (node.start_position(), node.end_position());
        Self {
            name: name.into(),
            kind,
            owner: owner.map(Into::into),
            lines: start.row + 1..end.row + 2,
            columns: (start.column, end.column),
            head: words.join(" ").trim_end_matches([':', ';']).chars().take(LONGEST_HEAD).collect(),
        }
    }

    pub fn is_static(&self) -> bool {
        self.head.split(' ').any(|it| it == "static")
    }
}

/// The nodes around it, from the nearest. Real code is nested no deeper than this looks.
pub fn ancestors(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    std::iter::successors(node.parent(), Node::parent).take(32)
}

pub fn name_of<'a>(syntax: &Syntax<'a>, node: Node) -> Option<&'a str> {
    Some(syntax.text_of(node.child_by_field_name("name")?))
}
