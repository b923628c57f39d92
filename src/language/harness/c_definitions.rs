//! The names that a C or C++ file defines, and how one definition is taken out of it.

use super::definitions::{Definition, Definitions, Kind, ancestors, name_of};
use crate::files::{File, is_among};
use crate::language::{
    c_family::{directives, grammar, marked},
    outline::ReadFiles,
    syntax::{Syntax, readable_part, words_in},
};
use std::sync::Arc;
use tree_sitter::Node;

const TYPES: &str = "struct_specifier class_specifier union_specifier enum_specifier";

pub fn definitions(name: &str, text: &str) -> Arc<Definitions> {
    static C: ReadFiles<Definitions> = ReadFiles::new();
    static CPP: ReadFiles<Definitions> = ReadFiles::new();
    let (known, is_whole) =
        (if name.ends_with(".c") { &C } else { &CPP }, readable_part(text) == text);
    known.get(text, |text| {
        let parsed = marked(text);
        let syntax = Syntax::parse(grammar(name), &parsed);
        let nodes = syntax.nodes();
        let mut all: Vec<_> = nodes.iter().flat_map(|node| defined_by(&syntax, *node)).collect();
        let macros = directives(&syntax).into_iter().filter(|it| it.keyword == "define");
        all.extend(macros.filter_map(|it| {
            let line = parsed[..it.at].matches('\n').count() + 1;
            Some(Definition {
                name: words_in(it.rest).next()?.into(),
                kind: Kind::Other,
                owner: None,
                lines: line..line + 1,
                columns: (0, 0),
                head: format!("#define {}", it.rest.lines().next()?),
            })
        }));
        let is_sound = nodes.first().is_some_and(|root| !root.has_error());
        let has_same_lines = parsed.lines().count() == text.lines().count();
        Definitions { all, is_complete: is_whole && is_sound && has_same_lines }
    })
}

fn defined_by(syntax: &Syntax, node: Node) -> Vec<Definition> {
    let declarators = || node.children_by_field_name("declarator", &mut node.walk()).collect();
    let (usual, named): (_, Vec<_>) = match node.kind() {
        "function_definition" => (Kind::Function, declarators()),
        "declaration" | "field_declaration" => (Kind::Variable, declarators()),
        "type_definition" => (Kind::Type, declarators()),
        "alias_declaration" => (Kind::Type, node.child_by_field_name("name").into_iter().collect()),
        "enumerator" | "namespace_definition" => {
            (Kind::Other, node.child_by_field_name("name").into_iter().collect())
        }
        kind if is_among(TYPES, kind) && node.child_by_field_name("body").is_some() => {
            (Kind::Type, node.child_by_field_name("name").into_iter().collect())
        }
        _ => return Vec::new(),
    };
    if ancestors(node).any(|it| it.kind() == "compound_statement") {
        return Vec::new();
    }
    let class = ancestors(node).find(|it| it.kind() == "field_declaration_list");
    let class = class.map(|it| it.parent().and_then(|it| name_of(syntax, it)).unwrap_or_default());
    let whole = node.parent().filter(|it| it.kind() == "template_declaration").unwrap_or(node);
    let define = |mut declarator: Node| {
        let mut kind = usual;
        while declarator.kind().ends_with("declarator") {
            if declarator.kind() == "function_declarator" && usual == Kind::Variable {
                kind = Kind::Prototype;
            }
            let inner = declarator.child_by_field_name("declarator");
            declarator = inner.or(declarator.named_child(0))?;
        }
        // As in `Stack<T>::push`, `operator<<` and `Stack::~Stack`.
        let spelled = syntax.text_of(declarator);
        let (outer, name) =
            spelled.rsplit_once("::").map_or((None, spelled), |it| (Some(it.0), it.1));
        let owner = outer.and_then(|it| words_in(it).next()).or(class);
        let definition = Definition::of(syntax, node, words_in(name).next()?, kind, owner);
        let start = whole.start_position();
        let (lines, columns) =
            (start.row + 1..definition.lines.end, (start.column, definition.columns.1));
        Some(Definition { lines, columns, ..definition })
    };
    named.into_iter().filter_map(define).collect()
}

/// The file with blanks in the place of a definition. No line moves, and directives stay.
pub fn without(file: &File, Definition { lines, columns, .. }: &Definition) -> Option<File> {
    let mut bytes = str::from_utf8(&file.bytes).ok()?.as_bytes().to_vec();
    let rows = bytes.split_mut(|it| *it == b'\n').zip(1..).filter(|it| lines.contains(&it.1));
    let mut goes_on = false;
    for (row, number) in rows {
        let is_directive = goes_on || row.trim_ascii_start().starts_with(b"#");
        goes_on = is_directive && row.ends_with(b"\\");
        let start = if number == lines.start { columns.0 } else { 0 };
        let end = if number + 1 == lines.end { columns.1 } else { row.len() };
        if !is_directive {
            row.get_mut(start..end)?.fill(b' ');
        }
    }
    Some(File { bytes: bytes.into(), ..*file })
}
