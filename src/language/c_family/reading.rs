//! Reads C and C++ before the preprocessor has run, so macros may hide any of its shape.

use super::directives::{Branch, Directive, branches_at, directives, marked};
use crate::files::{Files, is_among};
use crate::language::{
    outline::{Outline, ReadFiles},
    syntax::{MOST_PLACED, Syntax, Token, has_any, words_in, words_of},
};
use std::{collections::BTreeSet, sync::Arc};
use tree_sitter::{Language as Grammar, Node};

const READERS: &str = "stdin cin scanf scanf_s getchar gets";

/// One file, as it was read.
pub struct Unit {
    pub outline: Arc<Outline>,
    /// For each `main` under `#ifdef`, the names that it needs and the file does not define.
    conditions: Vec<Vec<String>>,
    macros: Vec<Macro>,
    /// The words outside all braces and directives, where a macro could define a function.
    top_words: BTreeSet<String>,
}

struct Macro {
    name: String,
    body: BTreeSet<String>,
}

impl Unit {
    pub fn of(name: &str, text: &str) -> Arc<Self> {
        static C: ReadFiles<Unit> = ReadFiles::new();
        static CPP: ReadFiles<Unit> = ReadFiles::new();
        let known = if name.ends_with(".c") { &C } else { &CPP };
        known.get(text, |it| Self::read(grammar(name), it))
    }

    pub fn has_macro(&self, name: &str) -> bool {
        is_macro(&self.macros, name)
    }

    fn read(grammar: Grammar, text: &str) -> Self {
        let text = marked(text);
        let syntax = Syntax::parse(grammar, &text);
        let (code, directives) = (syntax.tokens(), directives(&syntax));
        let macros: Vec<_> = directives.iter().filter_map(Macro::of).collect();
        let mains = (0..code.len()).filter(|&at| defines_main(&code, at)).take(MOST_PLACED);
        let mains = mains.filter(|&at| !is_member(&code[at]));
        let conditions: Vec<_> =
            mains.flat_map(|at| needs_defined(&directives, &code[at], &macros)).collect();
        let (mut words, top_words) = (words_of(&code), words_outside_braces(&code));
        words.extend(macros.iter().flat_map(|it| it.body.iter().chain([&it.name])).cloned());
        let outline = Outline {
            starts: conditions.iter().any(Vec::is_empty)
                || !names_for_main(&[&macros]).is_disjoint(&top_words),
            reads_input: words.iter().any(|it| is_among(READERS, it))
                || has_any(&code, &["read ( 0", "read ( STDIN_FILENO"]),
            imports: directives.iter().filter_map(Directive::include).collect(),
            words,
        };
        Self { outline: Arc::new(outline), conditions, macros, top_words }
    }
}

/// A header is read as C++, whose grammar also fits nearly all C.
pub fn grammar(name: &str) -> Grammar {
    if name.ends_with(".c") { tree_sitter_c::LANGUAGE } else { tree_sitter_cpp::LANGUAGE }.into()
}

/// The `sources` with a `main`, also one that a macro in the `headers` writes or switches on.
pub fn with_main(files: &Files, sources: &[String], headers: &[&str]) -> Vec<String> {
    let unit = |name: &str| Unit::of(name, &files.text(name));
    let headers: Vec<_> = headers.iter().map(|name| unit(name)).collect();
    let names = names_for_main(&headers.iter().map(|it| &it.macros).collect::<Vec<_>>());
    let is_defined = |name: &String| headers.iter().any(|it| is_macro(&it.macros, name));
    let starts = |unit: Arc<Unit>| {
        unit.outline.starts
            || !names.is_disjoint(&unit.top_words)
            || unit.conditions.iter().any(|needed| needed.iter().all(is_defined))
    };
    sources.iter().filter(|name| starts(unit(name))).cloned().collect()
}

/// The macros that lead to `main`, as `#define BEGIN int main() {` does.
fn names_for_main(macros: &[&Vec<Macro>]) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    // Real macros are not nested deeper, and the rounds must stay few.
    for _ in 0..4 {
        let leads_on = |it: &&Macro| {
            it.name != "main" && (it.body.contains("main") || !it.body.is_disjoint(&names))
        };
        names =
            macros.iter().copied().flatten().filter(leads_on).map(|it| it.name.clone()).collect();
    }
    names
}

impl Macro {
    fn of(directive: &Directive) -> Option<Self> {
        let mut words = words_in(directive.rest).map(str::to_owned);
        let name = words.next().filter(|_| directive.keyword == "define")?;
        let mut body: BTreeSet<_> = words.collect();
        if body.contains("main") && !has_main_as_code(directive.rest) {
            body.remove("main");
        }
        Some(Self { name, body })
    }
}

/// Not so in `#define TITLE "main menu"`, nor in a comment after the body.
fn has_main_as_code(body: &str) -> bool {
    let syntax = Syntax::parse(tree_sitter_c::LANGUAGE, body);
    let tokens = syntax.tokens();
    (0..tokens.len()).any(|at| is_plain_main(&tokens, at))
}

fn words_outside_braces(code: &[Token]) -> BTreeSet<String> {
    let mut depth = 0;
    let outside = code.iter().copied().filter(|token| {
        depth = (depth + i32::from(token.text == "{") - i32::from(token.text == "}")).max(0);
        depth == 0
    });
    words_of(&outside.collect::<Vec<_>>())
}

/// Not a member, as in `game.main`.
fn is_plain_main(tokens: &[Token], at: usize) -> bool {
    tokens[at].text == "main" && tokens[..at].last().is_none_or(|it| !is_among(":: . ->", it.text))
}

/// Whether the token at `at` is the `main` of a definition, and not of a prototype or a call.
pub fn defines_main(tokens: &[Token], at: usize) -> bool {
    if !is_plain_main(tokens, at) {
        return false;
    }
    let before = tokens[..at].last().map_or("", |it| it.text);
    let mut rest =
        tokens[at + 1..].iter().take(200).skip_while(|it| it.text == ")" && before == "(");
    let mut depth = 0;
    let last = rest.find(|it| {
        depth += i32::from(it.text == "(") - i32::from(it.text == ")");
        depth <= 0
    });
    // A word is `try`, `noexcept`, a parameter in the old style, or a macro for the brace.
    let opens_body =
        |it: &Token| is_among("{ -> -", it.text) || it.is_word() && it.text != "__attribute__";
    last.is_some_and(|it| it.text == ")") && rest.next().is_some_and(opens_body)
}

/// A class or a namespace may have a `main` of its own. One that does not parse may have lost its
/// closing brace, and so proves nothing.
pub fn is_member(token: &Token) -> bool {
    let is_scope = |it: &Node| is_among("field_declaration_list namespace_definition", it.kind());
    token.ancestors().any(|it| is_scope(&it) && !it.has_error())
}

/// The further macros that must be defined for the preprocessor to keep a token, as `TEST` must
/// for a module's self-test. `None` under `#if 0`.
fn needs_defined(directives: &[Directive], token: &Token, macros: &[Macro]) -> Option<Vec<String>> {
    let mut needed = Vec::new();
    for branch in branches_at(directives, token.node.start_byte()) {
        match branch {
            Branch::Never => return None,
            Branch::Needs(name) => needed.push(name.to_owned()),
            Branch::Other => {}
        }
    }
    // Names that start with `__` are the compiler's.
    needed.retain(|name| !name.starts_with("__") && !is_macro(macros, name));
    Some(needed)
}

fn is_macro(macros: &[Macro], name: &str) -> bool {
    macros.iter().any(|it| it.name == name)
}
