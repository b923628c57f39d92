//! A program's sources as one row of tokens, which can say when each of them is run.

use super::interface::{Deed, Flow, Sign};
use crate::files::is_among;
use crate::language::{
    code::Code,
    syntax::{Syntax, Token, starts_with},
};
use crate::model::Location;
use std::{cell::RefCell, collections::HashMap, ops::Range};
use tree_sitter::{Language as Grammar, Node};

/// A program with more source than this is not searched for habits.
const MOST_BYTES: usize = 256 << 10;
const MOST_SIGNS: usize = 2000;
/// A word is found in no more places than this.
const MOST_PLACES: usize = 1000;
/// Calls are followed this deep, and this many for each function.
const MOST_CALLS: usize = 12;
const MOST_ARGUMENT_TOKENS: usize = 400;

// The grammars' names for nodes.
const LITERALS: &str = "string string_literal raw_string_literal char_literal character_literal";
const FUNCTIONS: &str = "function_definition method_declaration constructor_declaration";
const BRANCHES: &str = "if_statement switch_statement switch_expression match_statement \
    conditional_expression ternary_expression catch_clause except_clause lambda lambda_expression";
const OPEN_LOOPS: &str = "while_statement do_statement";
const COUNTED_LOOPS: &str =
    "for_statement for_range_loop enhanced_for_statement list_comprehension";

pub struct Source<'a> {
    /// As the student named it.
    pub name: &'a str,
    pub syntax: Syntax<'a>,
}

impl Source<'_> {
    /// The names and texts of `code`'s sources, the entry point first. None for a large program.
    pub fn texts(code: &Code) -> Vec<(&str, String)> {
        let mut names: Vec<_> = code.sources.iter().collect();
        names.sort_by_key(|it| **it != code.entry);
        let sizes =
            names.iter().filter_map(|it| code.files.by_name.get(*it)).map(|it| it.bytes.len());
        if sizes.sum::<usize>() > MOST_BYTES {
            return Vec::new();
        }
        names.iter().map(|it| (code.students_name(it), code.files.text(it).into_owned())).collect()
    }
}

pub struct Passage<'a> {
    /// Without comments. A string is one token, with its quotes.
    pub tokens: Vec<Token<'a>>,
    /// Each source, with the index of its first token.
    sources: Vec<(usize, &'a Source<'a>)>,
    /// The indexes of the tokens with each text.
    places: HashMap<&'a str, Vec<usize>>,
    /// When each function is run; `None` for one that nothing calls.
    flows: RefCell<HashMap<&'a str, Option<Flow>>>,
}

impl<'a> Passage<'a> {
    pub fn new(sources: &'a [Source<'a>]) -> Self {
        let mut passage = Self {
            tokens: Vec::new(),
            sources: Vec::new(),
            places: HashMap::new(),
            flows: RefCell::default(),
        };
        for source in sources {
            passage.sources.push((passage.tokens.len(), source));
            let mut done = 0;
            for node in source.syntax.nodes() {
                let is_comment = node.kind().contains("comment");
                let is_whole =
                    is_comment || node.child_count() == 0 || is_among(LITERALS, node.kind());
                if is_whole && node.start_byte() >= done && !node.byte_range().is_empty() {
                    done = node.end_byte();
                    let token = Token { text: source.syntax.text_of(node), node };
                    passage.tokens.extend((!is_comment).then_some(token));
                }
            }
        }
        for (at, token) in passage.tokens.iter().enumerate() {
            passage.places.entry(token.text).or_default().push(at);
        }
        passage
    }

    /// The signs that `deed_at` finds at each token, less those in functions that nothing calls.
    pub fn signs_of(
        code: &Code,
        grammar: Grammar,
        deed_at: fn(&Passage, usize) -> Option<Deed>,
    ) -> Vec<Sign> {
        let texts = Source::texts(code);
        let sources: Vec<_> = texts
            .iter()
            .map(|(name, text)| Source { name, syntax: Syntax::parse(grammar.clone(), text) })
            .collect();
        let passage = Passage::new(&sources);
        passage.signs(|at| deed_at(&passage, at))
    }

    pub fn signs(&self, deed_at: impl Fn(usize) -> Option<Deed>) -> Vec<Sign> {
        let all = (0..self.tokens.len()).filter_map(|at| Some((at, deed_at(at)?)));
        let all: Vec<_> = all.take(MOST_SIGNS + 1).collect();
        // What a program does not do counts too, so a part of its signs would mislead.
        let all = if all.len() > MOST_SIGNS { Vec::new() } else { all };
        let sign = |(at, deed): (usize, Deed)| {
            let line = self.tokens[at].node.start_position().row + 1;
            let location = Location { file: self.source(at).name.into(), line };
            Some(Sign { location, deed, flow: self.flow(at, 0)? })
        };
        all.into_iter().filter_map(sign).collect()
    }

    /// Empty beyond either end.
    pub fn text(&self, at: usize) -> &'a str {
        self.tokens.get(at).map_or("", |it| it.text)
    }

    pub fn before(&self, at: usize) -> &'a str {
        at.checked_sub(1).map_or("", |at| self.text(at))
    }

    pub fn is(&self, at: usize, phrase: &str) -> bool {
        starts_with(self.tokens.get(at..).unwrap_or_default(), phrase)
    }

    pub fn find(&self, phrase: &str) -> impl Iterator<Item = usize> {
        let places = phrase.split(' ').next().and_then(|first| self.places.get(first));
        places
            .into_iter()
            .flatten()
            .copied()
            .take(MOST_PLACES)
            .filter(move |&at| self.is(at, phrase))
    }

    pub fn has(&self, phrase: &str) -> bool {
        self.find(phrase).next().is_some()
    }

    /// The tokens of each argument of the call whose name is at `at`, and its closing bracket.
    pub fn arguments(&self, at: usize) -> Option<(Vec<Range<usize>>, usize)> {
        (self.text(at + 1) == "(").then_some(())?;
        let (mut arguments, mut start, mut depth) = (Vec::new(), at + 2, 0);
        for next in (start..self.tokens.len()).take(MOST_ARGUMENT_TOKENS) {
            match (self.text(next), depth) {
                (")", 0) => {
                    arguments.extend((start < next).then_some(start..next));
                    return Some((arguments, next));
                }
                (",", 0) => arguments.push(std::mem::replace(&mut start, next + 1)..next),
                ("(" | "[" | "{", _) => depth += 1,
                (")" | "]" | "}", _) => depth -= 1,
                _ => {}
            }
        }
        None
    }

    /// The value of an argument that is a string, or a variable that is only ever given one.
    pub fn string_argument(&self, call: usize, index: usize) -> Option<String> {
        let argument = self.arguments(call)?.0.get(index)?.clone();
        let name = self.text(argument.start);
        // `name.c_str()` is still that name.
        let is_plain = argument.len() == 1 || self.is(argument.start + 1, ". c_str");
        if !is_plain || !self.tokens[argument.start].is_word() {
            return string_value(name).filter(|_| is_plain);
        }
        let values = self.find(name).filter_map(|at| {
            let sign = if self.is(at + 1, "[ ]") { at + 3 } else { at + 1 };
            self.is(sign, "=").then_some(sign + 1)
        });
        match values.take(2).collect::<Vec<_>>()[..] {
            [only] if self.text(only + 1) != "+" => string_value(self.text(only)),
            _ => None,
        }
    }

    /// Whether the call whose name is at `at` is a statement by itself, so that its value is lost.
    pub fn is_statement(&self, at: usize) -> bool {
        let is_call = |it: &Node| is_among("call call_expression method_invocation", it.kind());
        let call = self.tokens[at].ancestors().find(is_call);
        let around = std::iter::successors(call.and_then(|it| it.parent()), Node::parent);
        // Visual Studio suggests `(void)` before a call whose value is not used.
        around
            .take(2)
            .find(|it| it.kind() != "cast_expression")
            .is_some_and(|it| it.kind() == "expression_statement")
    }

    /// The source text of a node around the token at `at`.
    pub fn text_around(&self, at: usize, node: Node) -> &'a str {
        self.source(at).syntax.text_of(node)
    }

    fn source(&self, at: usize) -> &'a Source<'a> {
        self.sources[self.sources.partition_point(|(first, _)| *first <= at) - 1].1
    }

    /// `None` where it is never run. `depth` counts the calls that were followed.
    fn flow(&self, at: usize, depth: usize) -> Option<Flow> {
        let mut flow = Flow { is_sure: true, ..Flow::default() };
        let token = self.tokens[at];
        for around in token.ancestors() {
            let kind = around.kind();
            let condition = around.child_by_field_name("condition");
            flow.is_tried |= kind.starts_with("try_");
            if is_among(BRANCHES, kind) {
                let is_always = condition.is_some_and(|it| {
                    it.byte_range().contains(&token.node.start_byte())
                        || self.text_around(at, it).contains("__name__")
                });
                flow.is_sure &= is_always;
            } else if is_among(OPEN_LOOPS, kind) || is_among(COUNTED_LOOPS, kind) {
                // `for (;;)` has no condition; Python's `for` has none either, but has a `right`.
                let is_endless = kind == "for_statement"
                    && condition.or(around.child_by_field_name("right")).is_none();
                let head = around.child_by_field_name("right");
                flow.repeats |= head.is_none_or(|it| it.end_byte() <= token.node.start_byte());
                flow.is_retried |= is_endless || is_among(OPEN_LOOPS, kind);
            } else if let Some(name) = self.function_name(at, around) {
                let outer = self.flow_of_function(name, depth)?;
                return Some(Flow {
                    is_sure: flow.is_sure && outer.is_sure,
                    repeats: flow.repeats || outer.repeats,
                    is_retried: flow.is_retried || outer.is_retried,
                    is_tried: flow.is_tried || outer.is_tried,
                });
            }
        }
        Some(flow)
    }

    /// A field that is not static is made with each object, and so is named for its class.
    fn function_name(&self, at: usize, node: Node) -> Option<&'a str> {
        let mut named = match node.kind() {
            "field_declaration" if !self.text_around(at, node).contains("static ") => {
                node.parent()?.parent()?
            }
            kind if is_among(FUNCTIONS, kind) => node,
            _ => return None,
        };
        while let Some(inner) =
            ["name", "declarator"].iter().find_map(|it| named.child_by_field_name(it))
        {
            named = inner;
        }
        let name = self.text_around(at, named);
        // Of several classes with a `main`, only the entry point's runs.
        let first_main = || self.find("main (").next().map(|at| self.source(at).name);
        Some(if name == "main" && first_main() != Some(self.source(at).name) { "" } else { name })
    }

    fn flow_of_function(&self, name: &'a str, depth: usize) -> Option<Flow> {
        let recursive = Flow { repeats: true, ..Flow::default() };
        if let Some(known) = self.flows.borrow().get(name) {
            return *known;
        } else if depth > MOST_CALLS {
            return Some(Flow::default());
        }
        self.flows.borrow_mut().insert(name, Some(recursive));
        let is_call = |&at: &usize| {
            let mut around = self.tokens[at].ancestors().take(2);
            self.text(at + 1) == "("
                && !around.any(|it| it.kind() == "function_declarator")
                && self.tokens[at].node.parent().is_none_or(|it| !is_among(FUNCTIONS, it.kind()))
        };
        let calls = self.find(name).filter(is_call).take(MOST_CALLS);
        let flows: Vec<_> = calls.filter_map(|at| self.flow(at, depth + 1)).collect();
        let flow = match flows.len() {
            0 => (name == "main").then_some(Flow { is_sure: true, ..Flow::default() }),
            count => Some(Flow {
                is_sure: flows.iter().any(|it| it.is_sure),
                repeats: count > 1 || flows.iter().any(|it| it.repeats),
                is_retried: flows.iter().any(|it| it.is_retried),
                is_tried: flows.iter().any(|it| it.is_tried),
            }),
        };
        self.flows.borrow_mut().insert(name, flow);
        flow
    }
}

/// The text of a string token, where a doubled backslash is one. `None` for any other token.
pub fn string_value(token: &str) -> Option<String> {
    let quoted = token.strip_prefix(['r', 'R']).unwrap_or(token);
    let quote = quoted.chars().next().filter(|it| matches!(it, '"' | '\''))?;
    let inside = quoted.strip_prefix(quote)?.strip_suffix(quote)?;
    Some(inside.replace(r"\\", r"\"))
}
