//! Reads C and C++ before the preprocessor has run, so macros may hide any of its shape.

use crate::files::{Files, is_among};
use crate::language::{
    outline::{Import, Outline, ReadFiles},
    syntax::{MOST_PLACED, Syntax, Token, has_any, words_in, words_of},
};
use std::{collections::BTreeSet, sync::Arc};
use tree_sitter::Node;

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
    /// A header is read as C++, whose grammar also fits nearly all C.
    pub fn of(name: &str, text: &str) -> Arc<Self> {
        static C: ReadFiles<Unit> = ReadFiles::new();
        static CPP: ReadFiles<Unit> = ReadFiles::new();
        match name.ends_with(".c") {
            true => C.get(text, |it| Self::read(&Syntax::parse(tree_sitter_c::LANGUAGE, it))),
            false => CPP.get(text, |it| Self::read(&Syntax::parse(tree_sitter_cpp::LANGUAGE, it))),
        }
    }

    fn read(syntax: &Syntax) -> Self {
        let tokens = syntax.tokens();
        let (macros, code) = macros_and_code(&tokens);
        let mains = (0..code.len()).filter(|&at| defines_main(&code, at)).take(MOST_PLACED);
        let mains = mains.filter(|&at| !is_member(&code[at]));
        let conditions: Vec<_> =
            mains.flat_map(|at| needs_defined(syntax, &code[at], &macros)).collect();
        let (words, top_words) = (words_of(&tokens), words_outside_braces(&code));
        let outline = Outline {
            starts: conditions.iter().any(Vec::is_empty)
                || !names_for_main(&[&macros]).is_disjoint(&top_words),
            reads_input: words.iter().any(|it| is_among(READERS, it))
                || has_any(&code, &["read ( 0", "read ( STDIN_FILENO"]),
            imports: includes(syntax, &tokens).collect(),
            words,
        };
        Self { outline: Arc::new(outline), conditions, macros, top_words }
    }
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

/// Takes the `#define`s out of the tokens. The grammar keeps a macro's body as one token.
fn macros_and_code<'a>(tokens: &[Token<'a>]) -> (Vec<Macro>, Vec<Token<'a>>) {
    let (mut macros, mut code) = (Vec::new(), Vec::new());
    let on_one_line = |a: &Token, b: &Token| {
        a.node.end_position().row == b.node.start_position().row || b.node.kind() == "preproc_arg"
    };
    for line in tokens.chunk_by(on_one_line) {
        let mut words = line.iter().flat_map(|token| words_in(token.text));
        match (line[0].text.starts_with('#'), words.next(), words.next()) {
            (true, Some("define"), Some(name)) => {
                let mut body: BTreeSet<_> = words.map(str::to_owned).collect();
                if body.contains("main") && !line.iter().any(has_main_as_code) {
                    body.remove("main");
                }
                macros.push(Macro { name: name.into(), body });
            }
            (true, ..) => {}
            (false, ..) => code.extend(line),
        }
    }
    (macros, code)
}

/// Not so in `#define TITLE "main menu"`, nor in a comment after the body.
fn has_main_as_code(body: &Token) -> bool {
    has_any(&Syntax::parse(tree_sitter_c::LANGUAGE, body.text).tokens(), &["main"])
}

fn words_outside_braces(code: &[Token]) -> BTreeSet<String> {
    let mut depth = 0;
    let outside = code.iter().copied().filter(|token| {
        depth = (depth + i32::from(token.text == "{") - i32::from(token.text == "}")).max(0);
        depth == 0
    });
    words_of(&outside.collect::<Vec<_>>())
}

/// Whether the token at `at` is the `main` of a definition, and not of a prototype or a call.
fn defines_main(tokens: &[Token], at: usize) -> bool {
    let before = tokens[..at].last().map_or("", |it| it.text);
    if tokens[at].text != "main" || is_among(":: . ->", before) {
        return false;
    }
    let mut rest =
        tokens[at + 1..].iter().take(200).skip_while(|it| it.text == ")" && before == "(");
    let mut depth = 0;
    let last = rest.find(|it| {
        depth += i32::from(it.text == "(") - i32::from(it.text == ")");
        depth <= 0
    });
    // A word is `try`, `noexcept`, a parameter in the old style, or a macro for the brace.
    last.is_some_and(|it| it.text == ")")
        && rest.next().is_some_and(|it| is_among("{ -> -", it.text) || it.is_word())
}

/// A class or a namespace may have a `main` of its own. One that does not parse may have lost its
/// closing brace, and so proves nothing.
fn is_member(token: &Token) -> bool {
    let is_scope = |it: &Node| is_among("field_declaration_list namespace_definition", it.kind());
    token.ancestors().any(|it| is_scope(&it) && !it.has_error())
}

/// The further macros that must be defined for the preprocessor to keep a token, as `TEST` must
/// for a module's self-test. `None` under `#if 0`.
fn needs_defined(syntax: &Syntax, token: &Token, macros: &[Macro]) -> Option<Vec<String>> {
    let is_condition = |node: &Node| {
        let other_branch = node.child_by_field_name("alternative");
        is_among("preproc_if preproc_ifdef", node.kind())
            && other_branch.is_none_or(|it| token.node.start_byte() < it.start_byte())
    };
    let mut needed = Vec::new();
    for condition in token.ancestors().filter(is_condition) {
        let line = syntax.line_from(condition).split('/').next().unwrap_or_default();
        let words = line.split(|it: char| "#()".contains(it) || it.is_whitespace());
        match words.filter(|it| !it.is_empty()).collect::<Vec<_>>()[..] {
            ["if", "0"] => return None,
            ["ifdef", name] | ["if", "defined", name] => needed.push(name.to_owned()),
            _ => {}
        }
    }
    // Names that start with `__` are the compiler's.
    needed.retain(|name| !name.starts_with("__") && !is_macro(macros, name));
    Some(needed)
}

fn is_macro(macros: &[Macro], name: &str) -> bool {
    macros.iter().any(|it| it.name == name)
}

/// Each `#include` is read from its line, since it may stand where the
/// grammar expects none, as inside an array.
pub fn includes<'a>(syntax: &'a Syntax, tokens: &'a [Token]) -> impl Iterator<Item = Import> + 'a {
    let directives = tokens.iter().filter(|token| token.text.starts_with('#'));
    directives.filter_map(|it| include_of(syntax.line_from(it.node)))
}

fn include_of(line: &str) -> Option<Import> {
    let name = line.trim().strip_prefix('#')?.trim_start().strip_prefix("include")?.trim_start();
    match name.strip_prefix('<') {
        Some(name) => Some(Import { name: name.split_once('>')?.0.into(), is_system: true }),
        None => Some(Import::of(name.strip_prefix('"')?.split_once('"')?.0)),
    }
}
