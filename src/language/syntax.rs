//! Reads source with tree-sitter. It never decides what compiles: that is the compiler's job.
//!
//! Students hand in code that does not parse, macros that hide its shape, and syntax that is newer
//! than the grammar. The tree's shape is then a guess, but its tokens are still sound, with
//! comments and strings told from code. So a language asks the tokens for whatever must not be
//! missed, such as `main`, and the tree for where a token stands.

use std::{
    borrow::Cow,
    collections::BTreeSet,
    ops::{ControlFlow, Range},
    time::{Duration, Instant},
};
use tree_sitter::{
    InputEdit, Language as Grammar, Node, ParseOptions, ParseState, Parser, Point, Tree,
};

/// Of a longer file only the two ends are read, and the lines between that mention `main`. The rest
/// is nearly always a table of data, and a tree takes a hundred times the memory of its text.
const MOST_BYTES_AT_EACH_END: usize = 256 << 10;
/// Far more than any real source needs. What takes longer is read as an empty file.
const LONGEST_PARSE: Duration = Duration::from_secs(10);
/// Finding a token's place in the tree is slow, so no more of a file's tokens are asked for it.
pub const MOST_PLACED: usize = 1000;

/// The grammars' names for the nodes that are prose or the inside of a literal.
const NOT_CODE: [&str; 7] =
    ["comment", "_content", "_fragment", "character", "escape_", "regex_pattern", "jsx_text"];

pub struct Syntax<'a> {
    text: &'a str,
    tree: Option<Tree>,
}

#[derive(Clone, Copy)]
pub struct Token<'a> {
    pub text: &'a str,
    pub node: Node<'a>,
}

/// The part of `text` that is read.
pub fn readable_part(text: &str) -> Cow<'_, str> {
    if text.len() <= 2 * MOST_BYTES_AT_EACH_END {
        return text.into();
    }
    let (head, rest) = text.split_at(text.floor_char_boundary(MOST_BYTES_AT_EACH_END));
    let (middle, tail) =
        rest.split_at(rest.ceil_char_boundary(rest.len() - MOST_BYTES_AT_EACH_END));
    let mut kept = format!("{head}\n");
    // The brace that makes it a definition may stand on the next line.
    let pairs = middle.lines().zip(middle.lines().skip(1).chain([""]));
    for (line, next) in
        pairs.filter(|it| words_in(it.0).any(|word| word.trim_matches('_') == "main"))
    {
        if kept.len() + line.len() + next.len() < 2 * MOST_BYTES_AT_EACH_END {
            kept.extend([line, "\n", next, "\n"]);
        }
    }
    (kept + tail).into()
}

impl<'a> Syntax<'a> {
    pub fn parse(grammar: impl Into<Grammar>, text: &'a str) -> Self {
        Self::parse_after(grammar, text, None)
    }

    /// What `earlier`, an edited tree of nearly the same text, still has right is not read again.
    fn parse_after(grammar: impl Into<Grammar>, text: &'a str, earlier: Option<&Tree>) -> Self {
        let deadline = Instant::now() + LONGEST_PARSE;
        let mut watch = |_: &ParseState| match Instant::now() < deadline {
            true => ControlFlow::Continue(()),
            false => ControlFlow::Break(()),
        };
        let mut parser = Parser::new();
        let tree = parser.set_language(&grammar.into()).ok().and_then(|()| {
            let mut from = |at: usize, _| text.as_bytes().get(at..).unwrap_or_default();
            let options = ParseOptions::new().progress_callback(&mut watch);
            parser.parse_with_options(&mut from, earlier, Some(options))
        });
        Self { text, tree }
    }

    pub fn root(&self) -> Option<Node<'_>> {
        self.tree.as_ref().map(Tree::root_node)
    }

    /// The nodes that the parser could not place, and those that it missed.
    pub fn flaws(&self) -> Vec<Node<'_>> {
        let flawed = self.root().map_or(Vec::new(), |root| walk(root, |it| it.has_error()));
        flawed.into_iter().filter(|it| it.is_error() || it.is_missing()).collect()
    }

    /// How many [flaws](Self::flaws) there would be with `new` in the place of `range`.
    pub fn flaws_after(&self, range: Range<usize>, new: &str) -> usize {
        let Some(mut tree) = self.tree.clone() else { return 0 };
        let edited = [&self.text[..range.start], new, &self.text[range.end..]].concat();
        let point = |before: &str| {
            let column = before.len() - before.rfind('\n').map_or(0, |it| it + 1);
            Point { row: before.matches('\n').count(), column }
        };
        let new_end_byte = range.start + new.len();
        tree.edit(&InputEdit {
            start_byte: range.start,
            old_end_byte: range.end,
            new_end_byte,
            start_position: point(&self.text[..range.start]),
            old_end_position: point(&self.text[..range.end]),
            new_end_position: point(&edited[..new_end_byte]),
        });
        Syntax::parse_after(Grammar::clone(&tree.language()), &edited, Some(&tree)).flaws().len()
    }

    /// Every node, parents first.
    pub fn nodes(&self) -> Vec<Node<'_>> {
        self.tree.as_ref().map_or(Vec::new(), |tree| descendants(tree.root_node()))
    }

    pub fn text_of(&self, node: Node) -> &'a str {
        self.text.get(node.byte_range()).unwrap_or_default()
    }

    /// The text from the start of `node` on.
    pub fn text_from(&self, node: Node) -> &'a str {
        self.text.get(node.start_byte()..).unwrap_or_default()
    }

    /// The text from the start of `node` to the end of that line.
    pub fn line_from(&self, node: Node) -> &'a str {
        self.text_from(node).lines().next().unwrap_or_default()
    }

    /// The words and marks of the code, without comments and without the inside of literals.
    pub fn tokens(&self) -> Vec<Token<'_>> {
        self.tree.as_ref().map_or(Vec::new(), |tree| self.tokens_in(tree.root_node()))
    }

    /// The tokens of each top-level statement. Where the file does not parse, the tree may have
    /// swallowed some, so a statement is then whatever starts at the left margin.
    pub fn statements(&self) -> Vec<Vec<Token<'_>>> {
        let Some(root) = self.tree.as_ref().map(Tree::root_node) else { return Vec::new() };
        if !root.has_error() {
            return root.children(&mut root.walk()).map(|it| self.tokens_in(it)).collect();
        }
        let goes_on = |_: &Token, next: &Token| {
            next.node.start_position().column > 0 || next.text.starts_with([')', ']', '}'])
        };
        self.tokens().chunk_by(goes_on).map(<[_]>::to_vec).collect()
    }

    fn tokens_in<'s>(&'s self, top: Node<'s>) -> Vec<Token<'s>> {
        let is_code = |node: &Node| !NOT_CODE.iter().any(|it| node.kind().contains(it));
        let leaves = walk(top, is_code).into_iter().filter(|node| node.child_count() == 0);
        let tokens = leaves.map(|node| Token { text: self.text_of(node).trim(), node });
        tokens.filter(|token| !token.text.is_empty()).collect()
    }
}

impl<'a> Token<'a> {
    pub fn is_word(&self) -> bool {
        self.text.chars().all(is_word_character)
    }

    /// The nodes around it, from the nearest outwards.
    pub fn ancestors(&self) -> impl Iterator<Item = Node<'a>> + use<'a> {
        std::iter::successors(self.node.parent(), Node::parent).take(64)
    }
}

pub fn descendants(top: Node<'_>) -> Vec<Node<'_>> {
    walk(top, |_| true)
}

/// Without recursion, since source may be nested to any depth.
fn walk<'t>(top: Node<'t>, is_wanted: impl Fn(&Node) -> bool) -> Vec<Node<'t>> {
    let (mut nodes, mut cursor) = (Vec::new(), top.walk());
    loop {
        if is_wanted(&cursor.node()) {
            nodes.push(cursor.node());
            if cursor.goto_first_child() {
                continue;
            }
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return nodes;
            }
        }
    }
}

/// Whether the tokens start with the words and marks of `phrase`, which blanks separate.
pub fn starts_with(tokens: &[Token], phrase: &str) -> bool {
    let mut tokens = tokens.iter();
    phrase.split(' ').all(|word| tokens.next().is_some_and(|token| token.text == word))
}

pub fn has_any(tokens: &[Token], phrases: &[&str]) -> bool {
    (0..tokens.len()).any(|at| phrases.iter().any(|it| starts_with(&tokens[at..], it)))
}

pub fn words_of(tokens: &[Token]) -> BTreeSet<String> {
    let words: BTreeSet<_> = tokens.iter().flat_map(|token| words_in(token.text)).collect();
    words.into_iter().map(str::to_owned).collect()
}

/// The names in a text that has no grammar, such as a macro's body or a compiler's message.
pub fn words_in(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|it| !is_word_character(it));
    words.filter(|word| word.starts_with(|it: char| !it.is_ascii_digit()))
}

fn is_word_character(character: char) -> bool {
    character.is_alphanumeric() || character == '_' || character == '$'
}
