//! Notes what a C or C++ file defines and mentions. A macro is noted like a function, so that what
//! it hides counts where it is used.

use super::{
    notes::{Base, Call, Dialect, Function, Meaning, Name, Notes, Type, What},
    reader::{Reader, ScopeKind, children, field, fields},
};
use crate::files::is_among;
use crate::language::{
    c_family::{Branch, Directive, branches_at, directives, grammar, marked},
    syntax::{Syntax, words_in},
};
use std::ops::RangeInclusive;
use tree_sitter::Node;

const NAMES: &str = "identifier type_identifier namespace_identifier qualified_identifier \
                     field_expression template_function";
const BLOCKS: &str = "compound_statement for_statement if_statement while_statement \
                      switch_statement catch_clause lambda_expression";

pub static DIALECT: Dialect = Dialect {
    read,
    shares_names: true,
    calls_variables: true,
    is_type: |name| !is_among("std ranges views", name),
};

/// The names that a file's `#define` lines give. They must be noted before any file is read.
pub fn macros_in(text: &str) -> impl Iterator<Item = &str> {
    let directives = text.lines().filter_map(|line| line.trim_start().strip_prefix('#'));
    directives.filter_map(|it| words_in(it.trim_start().strip_prefix("define")?).next())
}

fn read(notes: &mut Notes, file: usize, name: &str, text: &str) -> Option<()> {
    notes.wildcards.push((file, vec!["std".into()]));
    // Marking a directive may split its line.
    let rows = |(at, line)| std::iter::repeat_n(at + 1, marked(line).lines().count().max(1));
    let lines: Vec<usize> = text.lines().enumerate().flat_map(rows).collect();
    let line_of = |row: usize| lines.get(row).copied().unwrap_or(lines.len());
    let marked = marked(text);
    let syntax = Syntax::parse(grammar(name), &marked);
    let all = directives(&syntax);
    let code = without_dead_branches(&marked, &all, notes);
    let syntax = Syntax::parse(grammar(name), &code);
    let mut pending = directives(&syntax).into_iter().peekable();
    let mut macros = Vec::new();
    Reader::new(notes, file, &syntax, &line_of).walk(|reader, node| {
        while let Some(directive) = pending.next_if(|it| it.at <= node.start_byte()) {
            if let Some(header) = directive.include() {
                reader.mention(node, What::Header(header.name));
            } else if directive.keyword == "define" {
                macros.push((directive.rest, line_of(node.start_position().row)));
            }
        }
        visit(reader, node, name.ends_with(".c"));
    })?;
    macros
        .into_iter()
        .try_for_each(|(definition, line)| read_macro(notes, file, name, definition, line))
}

/// With blanks for what the preprocessor surely drops: `#if 0`, or `#ifdef` of an undefined name.
fn without_dead_branches(text: &str, all: &[Directive], notes: &Notes) -> String {
    let is_dead = |branch: &Branch| match branch {
        Branch::Never => true,
        Branch::Needs(name) => !name.starts_with("__") && !notes.macros.contains(*name),
        Branch::Other => false,
    };
    let conditions =
        || all.iter().filter(|it| it.keyword.starts_with(['i', 'e']) && it.keyword != "include");
    let ends = conditions().skip(1).map(|it| it.at).chain([text.len()]);
    let mut bytes = text.as_bytes().to_vec();
    for (start, end) in conditions().map(|it| it.at).zip(ends) {
        if branches_at(all, start + 1).iter().any(is_dead) {
            bytes[start..end].iter_mut().filter(|it| **it != b'\n').for_each(|it| *it = b' ');
        }
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

/// `definition` follows `#define`.
fn read_macro(
    notes: &mut Notes,
    file: usize,
    in_file: &str,
    definition: &str,
    line: usize,
) -> Option<()> {
    let Some(name) = words_in(definition).next() else { return Some(()) };
    let rest = definition.strip_prefix(name).unwrap_or_default();
    let listed = rest.strip_prefix('(').and_then(|it| it.split_once(')'));
    let (parameters, body) = listed.unwrap_or(("", rest));
    let text = format!("void casemark_macro() {{ {}\n; }}", body.replace("\\\n", " \n"));
    let (syntax, line_of) = (Syntax::parse(grammar(in_file), &text), |row| line + row);
    let mut reader = Reader::new(notes, file, &syntax, &line_of);
    let function = reader.add_function(Function { is_macro: true, ..Function::named(file, name) });
    (reader.scope.kind, reader.scope.inside) = (ScopeKind::Local, Some(function));
    for parameter in words_in(parameters) {
        reader.bind_in(0..usize::MAX, parameter, Meaning::Variable(Type::new()));
    }
    reader.walk(|reader, node| {
        visit(reader, node, true);
    })
}

fn visit(reader: &mut Reader, node: Node, is_c: bool) -> Option<()> {
    match node.kind() {
        // Inside a function this is a macro with a block, as in `REPEAT(i, n) { … }`.
        "function_definition" if reader.scope.kind == ScopeKind::Local => {
            let head = field(node, "declarator")?;
            reader.expect_call(field(head, "declarator")?, Call::default());
        }
        "function_definition" => define(reader, node, is_c)?,
        "struct_specifier" | "class_specifier" | "union_specifier" => {
            field(node, "body")?;
            let name = field(node, "name").map_or("", |it| reader.take(it));
            let parents = children(node).into_iter().filter(|it| it.kind() == "base_class_clause");
            let parents = parents.flat_map(|it| reader.words_of(it)).collect();
            reader.open_class(node, name, parents);
        }
        "namespace_definition" => {
            let name = field(node, "name")?;
            let parts = reader.words_of(name).into_iter().filter(|it| it != "std");
            reader.notes.types.extend(parts);
            reader.take_all(name);
        }
        "enumerator" | "alias_declaration" => own_name(reader, field(node, "name")?),
        "enum_specifier" => own_name(reader, field(node, "body").and(field(node, "name"))?),
        "type_parameter_declaration" => own_name(reader, node.named_child(0)?),
        "type_definition" => {
            fields(node, "declarator").into_iter().for_each(|it| own_name(reader, innermost(it).0));
        }
        "using_declaration" | "namespace_alias_definition" => using(reader, node)?,
        kind if is_among(BLOCKS, kind) => reader.open(node, ScopeKind::Local),
        "for_range_loop" => {
            reader.open(node, ScopeKind::Local);
            declare(reader, node);
        }
        "declaration"
        | "field_declaration"
        | "parameter_declaration"
        | "optional_parameter_declaration" => declare(reader, node),
        // The parameters of a prototype hold nowhere else.
        "parameter_list" if reader.scope.kind != ScopeKind::Local => {
            reader.open(node, ScopeKind::Local)
        }
        "call_expression" => call(reader, node)?,
        "new_expression" => {
            let arguments = Some(field(node, "arguments").map_or(0, |it| children(it).len()));
            reader.expect_call(field(node, "type")?, Call { arguments, ..Call::default() });
        }
        kind if is_among(NAMES, kind) => {
            let name = chain(reader, node)?;
            reader.mention_name(node, name);
        }
        _ => {}
    }
    Some(())
}

fn own_name(reader: &mut Reader, name: Node) {
    let name = reader.take(name);
    reader.notes.globals.entry(name.into()).or_default();
}

/// The name in a declarator, and its parameters if it declares a function and no pointer to one.
fn innermost(mut node: Node<'_>) -> (Node<'_>, Option<Node<'_>>) {
    let mut parameters = None;
    while node.kind().ends_with("_declarator") && node.kind() != "structured_binding_declarator" {
        let Some(inner) = field(node, "declarator").or_else(|| children(node).pop()) else { break };
        if node.kind() != "parenthesized_declarator" {
            parameters = field(node, "parameters");
        }
        node = inner;
    }
    (node, parameters)
}

fn arity(reader: &Reader, list: Node) -> RangeInclusive<usize> {
    let mut all = children(list);
    all.retain(|it| reader.text_of(*it) != "void");
    let least = all.iter().filter(|it| it.kind() == "parameter_declaration").count();
    least..=if reader.text_of(list).contains("...") { usize::MAX } else { all.len() }
}

/// As `(It first, It last)` and `(int *begin, int *end)` are, and `(int *a, int n)` is not.
fn may_be_range(reader: &Reader, list: Node) -> bool {
    let shape = |it: &Node| {
        let (stated, text) = (field(*it, "type")?, reader.text_of(*it));
        Some((reader.text_of(stated), text.contains(['*', '['])))
    };
    matches!(&children(list)[..], [first, second, ..] if shape(first) == shape(second))
}

fn define(reader: &mut Reader, node: Node, is_c: bool) -> Option<()> {
    let (name, list) = innermost(field(node, "declarator")?);
    let mut parts = path_of(reader, name);
    let own = parts.pop()?;
    let is_method = reader.scope.kind == ScopeKind::Class;
    let owner = parts.pop().or(reader.scope.owner.clone().filter(|_| is_method));
    let mut function = Function {
        is_implicit: own.starts_with("operator")
            || own.starts_with('~')
            || owner.as_ref() == Some(&own),
        owner,
        ..Function::named(reader.file, &own)
    };
    // C has no overloads.
    if let Some(list) = list.filter(|_| !is_c) {
        (function.arity, function.takes_range) = (arity(reader, list), may_be_range(reader, list));
    }
    let function = reader.add_function(function);
    reader.open_function(node, function);
    Some(())
}

fn declare(reader: &mut Reader, node: Node) {
    let stated = field(node, "type");
    let declared = stated.map_or(Type::new(), |it| type_in(reader, it));
    let is_plain =
        stated.is_none_or(|it| is_among("primitive_type sized_type_specifier", it.kind()));
    for declarator in fields(node, "declarator") {
        let (name, list) = innermost(declarator);
        // `vector<int> numbers(n);` has the shape of a prototype.
        if let Some(list) = list.filter(|_| is_plain || reader.scope.kind != ScopeKind::Local) {
            let name = path_of(reader, name).pop().unwrap_or_default();
            reader.notes.prototypes.push((name, arity(reader, list)));
        } else if field(declarator, "value").is_some_and(|it| it.kind() == "lambda_expression") {
            let (name, rest) = (reader.take(name), node.start_byte()..reader.scope.bytes.end);
            let function = reader.add_function(Function::named(reader.file, name));
            reader.bind_in(rest, name, Meaning::Function(function));
            reader.open_function(declarator, function);
        } else {
            if reader.scope.kind == ScopeKind::File && is_variable(reader, node, name) {
                reader.mention(name, What::Global);
            }
            let is_several = name.kind() == "structured_binding_declarator";
            let names = if is_several { children(name) } else { vec![name] };
            names.into_iter().for_each(|it| reader.declare(it, declared.clone()));
        }
    }
}

/// Not a constant, and not the announcement of one that is defined elsewhere.
fn is_variable(reader: &Reader, declaration: Node, name: Node) -> bool {
    let before = reader.text_of(declaration).get(..name.start_byte() - declaration.start_byte());
    let before = before.and_then(|it| it.rsplit('}').next()).unwrap_or_default();
    declaration.kind() == "declaration"
        && !words_in(before).any(|it| is_among("const constexpr extern", it))
}

fn type_in(reader: &Reader, node: Node) -> Type {
    let text = reader.text_of(node).split('{').next().unwrap_or_default();
    let (head, inner) = text.split_once('<').unwrap_or((text, ""));
    let head = words_in(head).last().filter(|it| *it != "auto");
    head.map_or(Type::new(), |head| {
        [head].into_iter().chain(words_in(inner)).map(str::to_owned).collect()
    })
}

fn using(reader: &mut Reader, node: Node) -> Option<()> {
    let path = path_of(reader, children(node).pop()?);
    let rest = node.start_byte()..reader.scope.bytes.end;
    if let Some(alias) = field(node, "name") {
        let alias = reader.take(alias);
        reader.bind_in(rest, alias, Meaning::Alias(path.clone()));
    } else {
        // The name joins the student's own functions of that name, and does not hide them.
        let is_whole = reader.words_of(node).iter().any(|it| it == "namespace");
        let module = &path[..path.len().saturating_sub(usize::from(!is_whole))];
        reader.notes.wildcards.push((reader.file, module.to_vec()));
    }
    reader.mention(node, What::Import(path));
    Some(())
}

fn call(reader: &mut Reader, node: Node) -> Option<()> {
    let (callee, arguments) = (field(node, "function")?, children(field(node, "arguments")?));
    let texts: Vec<_> = arguments.iter().map(|it| reader.text_of(*it)).collect();
    let passes_range = matches!(&texts[..], [first, second, ..]
        if second.strip_prefix(first).is_some_and(|it| it.trim_start().starts_with('+'))
            || words_in(first).any(|it| it.ends_with("begin")) && second.contains('('));
    // A lambda recurses by being handed itself: `self(self, n - 1)`.
    if let Some(inside) =
        reader.scope.inside.filter(|_| texts.first() == Some(&reader.text_of(callee)))
    {
        let path = vec![reader.notes.functions[inside].name.clone()];
        let is_parameter = !reader.notes.functions.iter().any(|it| it.name == texts[0]);
        let name = Name { base: Base::Scope, path, is_arrow: false, call: Some(Call::default()) };
        is_parameter.then(|| reader.mention_name(node, name));
    }
    reader.expect_call(callee, Call { arguments: Some(arguments.len()), passes_range });
    Some(())
}

/// Takes the parts of `std::ranges::sort<int>`. What stands between `<` and `>` is left to be read.
fn path_of(reader: &mut Reader, node: Node) -> Vec<String> {
    let (mut path, mut pending) = (Vec::new(), vec![node]);
    while let Some(node) = pending.pop() {
        let text = reader.take(node);
        match (field(node, "name"), node.kind()) {
            (Some(name), _) => {
                pending.extend([Some(name), field(node, "scope")].into_iter().flatten())
            }
            (_, "nested_namespace_specifier") => pending.extend(children(node).into_iter().rev()),
            _ => {
                reader.take_all(node);
                path.push(text.strip_prefix("__builtin_").unwrap_or(text).to_owned());
            }
        }
    }
    path
}

fn chain(reader: &mut Reader, mut node: Node) -> Option<Name> {
    let is_arrow = field(node, "operator").is_some_and(|it| it.kind() == "->");
    let mut members = Vec::new();
    while node.kind() == "field_expression" {
        reader.take(node);
        members.extend(path_of(reader, field(node, "field")?).pop());
        node = field(node, "argument")?;
    }
    let (base, mut path) = match node.kind() {
        "this" => (Base::This, Vec::new()),
        kind if is_among(NAMES, kind) => (Base::Scope, path_of(reader, node)),
        _ => (Base::Value(Type::new()), Vec::new()),
    };
    path.extend(members.into_iter().rev());
    Some(Name { base, path, is_arrow, call: None })
}
