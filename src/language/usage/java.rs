//! Notes what a Java file defines and mentions.

use super::{
    notes::{Base, Call, Dialect, Function, Meaning, Name, Notes, Type, What},
    reader::{Reader, ScopeKind, children, field, fields},
};
use crate::files::is_among;
use crate::language::syntax::Syntax;
use tree_sitter::Node;

/// Classes of static methods alone. No object has one of these types.
const UTILITIES: &str = "Arrays Collections Collectors Files Math Objects Paths System";
const BLOCKS: &str = "block for_statement catch_clause try_with_resources_statement switch_block";

pub static DIALECT: Dialect = Dialect {
    read,
    shares_names: true,
    calls_variables: false,
    is_type: |name| name.starts_with(char::is_uppercase) && !is_among(UTILITIES, name),
};

fn read(notes: &mut Notes, file: usize, _: &str, text: &str) -> Option<()> {
    notes.wildcards.push((file, vec!["java".into(), "lang".into()]));
    let syntax = Syntax::parse(tree_sitter_java::LANGUAGE, text);
    Reader::new(notes, file, &syntax, &|row| row + 1).walk(|reader, node| {
        visit(reader, node);
    })
}

fn visit(reader: &mut Reader, node: Node) -> Option<()> {
    match node.kind() {
        "package_declaration" => {
            let parts = reader.words_of(*children(node).last()?);
            reader.take_all(node);
            reader.notes.types.extend(parts.into_iter().filter(|it| it != "java"));
        }
        "import_declaration" => import(reader, node)?,
        "class_declaration"
        | "interface_declaration"
        | "enum_declaration"
        | "record_declaration" => {
            let (name, lists) = (reader.take(field(node, "name")?), ["superclass", "interfaces"]);
            let parents = lists.iter().flat_map(|it| field(node, it));
            let parents = parents.flat_map(|it| reader.words_of(it)).collect();
            reader.open_class(node, name, parents);
        }
        // That of an anonymous class has no declaration around it.
        "class_body" if reader.scope.kind == ScopeKind::Local => {
            reader.open(node, ScopeKind::Class)
        }
        "method_declaration" | "constructor_declaration" => define(reader, node)?,
        "lambda_expression" => {
            reader.open(node, ScopeKind::Local);
            let list = field(node, "parameters")?;
            let names = [list].into_iter().chain(children(list));
            names
                .filter(|it| it.kind() == "identifier")
                .for_each(|it| reader.declare(it, Type::new()));
        }
        kind if is_among(BLOCKS, kind) => reader.open(node, ScopeKind::Local),
        "enhanced_for_statement" => {
            reader.open(node, ScopeKind::Local);
            declare(reader, node, node)?;
        }
        "formal_parameter"
        | "catch_formal_parameter"
        | "resource"
        | "enum_constant"
        | "instanceof_expression" => declare(reader, node, node)?,
        "spread_parameter" => declare(reader, node, *children(node).last()?)?,
        "field_declaration" | "local_variable_declaration" | "constant_declaration" => {
            for declarator in fields(node, "declarator") {
                declare(reader, node, declarator);
            }
            if has_modifier(reader, node, "static") && !has_modifier(reader, node, "final") {
                reader.mention(field(node, "declarator")?, What::Global);
            }
        }
        "labeled_statement" | "break_statement" | "continue_statement" => {
            reader.take(node.named_child(0).filter(|it| it.kind() == "identifier")?);
        }
        "object_creation_expression" => {
            let made = field(node, "type")?;
            let made =
                made.named_child(0).filter(|_| made.kind() == "generic_type").unwrap_or(made);
            reader.expect_call(made, call_of(node));
        }
        "method_invocation" => {
            let (object, name) = (field(node, "object"), field(node, "name")?);
            mention_method(reader, object, name, call_of(node))?;
        }
        "method_reference" => {
            let name = children(node).pop().filter(|it| it.start_byte() > node.start_byte())?;
            mention_method(reader, node.named_child(0), name, Call::default())?;
        }
        "identifier" | "type_identifier" | "field_access" | "scoped_type_identifier" => {
            let name = chain(reader, node)?;
            reader.mention_name(node, name);
        }
        _ => {}
    }
    Some(())
}

fn import(reader: &mut Reader, node: Node) -> Option<()> {
    let parts = children(node);
    let path = reader.words_of(*parts.first()?);
    reader.take_all(node);
    match parts.iter().any(|it| it.kind() == "asterisk") {
        true => reader.notes.wildcards.push((reader.file, path.clone())),
        false => reader.bind_in(0..usize::MAX, path.last()?, Meaning::Alias(path.clone())),
    }
    reader.mention(node, What::Import(path));
    Some(())
}

fn has_modifier(reader: &Reader, declaration: Node, word: &str) -> bool {
    let modifiers = declaration.named_child(0).filter(|it| it.kind() == "modifiers");
    modifiers.is_some_and(|it| reader.words_of(it).iter().any(|it| it == word))
}

fn define(reader: &mut Reader, node: Node) -> Option<()> {
    let name = reader.take(field(node, "name")?);
    let parameters = children(field(node, "parameters")?);
    let count = parameters.len();
    let is_open = parameters.iter().any(|it| it.kind() == "spread_parameter");
    let function = reader.add_function(Function {
        owner: reader.scope.owner.clone(),
        arity: if is_open { count - 1..=usize::MAX } else { count..=count },
        // The library calls these through its own interfaces.
        is_implicit: has_modifier(reader, node, "Override")
            || is_among(
                "toString equals hashCode compareTo compare run iterator next hasNext",
                name,
            ),
        ..Function::named(reader.file, name)
    });
    reader.open_function(node, function);
    Some(())
}

fn declare(reader: &mut Reader, declaration: Node, declarator: Node) -> Option<()> {
    let stated = field(declaration, "type").filter(|it| reader.text_of(*it) != "var");
    let made = || field(field(declarator, "value")?, "type");
    let declared = stated.or_else(made).map_or(Type::new(), |it| type_in(reader, it));
    reader.declare(field(declarator, "name")?, declared);
    Some(())
}

/// `List` for `java.util.List<Node>`.
fn type_in(reader: &Reader, node: Node) -> Type {
    let name = reader.text_of(node).split('<').next().and_then(|it| it.rsplit('.').next());
    name.map(|it| it.trim().to_owned()).into_iter().collect()
}

fn call_of(node: Node) -> Call {
    Call { arguments: field(node, "arguments").map(|it| children(it).len()), ..Call::default() }
}

fn mention_method(
    reader: &mut Reader,
    object: Option<Node>,
    method: Node,
    call: Call,
) -> Option<()> {
    let mut name = match object {
        Some(object) => chain(reader, object)?,
        None => Name { base: Base::Scope, path: Vec::new(), is_arrow: false, call: None },
    };
    name.path.push(reader.take(method).into());
    reader.mention_name(method, Name { call: Some(call), ..name });
    Some(())
}

fn chain(reader: &mut Reader, mut node: Node) -> Option<Name> {
    let mut path = Vec::new();
    while node.kind() == "field_access" {
        reader.take(node);
        path.push(reader.take(field(node, "field")?).to_owned());
        node = field(node, "object")?;
    }
    let base = match node.kind() {
        "identifier" | "type_identifier" | "scoped_type_identifier" => {
            reader.take_all(node);
            path.extend(reader.words_of(node).into_iter().rev());
            Base::Scope
        }
        "this" => Base::This,
        "super" => Base::Super,
        "string_literal" => Base::Value(vec!["String".into()]),
        "object_creation_expression" => Base::Value(type_in(reader, field(node, "type")?)),
        _ => Base::Value(Type::new()),
    };
    path.reverse();
    Some(Name { base, path, is_arrow: false, call: None })
}
