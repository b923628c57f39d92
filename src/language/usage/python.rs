//! Notes what a Python file defines and mentions.

use super::{
    notes::{Base, Binding, Call, Dialect, Function, Meaning, Name, Notes, Reach, Type, What},
    reader::{Reader, ScopeKind, children, field, fields},
};
use crate::files::is_among;
use crate::language::syntax::Syntax;
use tree_sitter::Node;

/// What stands under `if __name__ == "__main__"` is noted as a function of this name.
pub const WHEN_STARTED: &str = "<main>";
const TYPES: &str = "list str dict set tuple bytes int float deque";

pub static DIALECT: Dialect = Dialect {
    read,
    shares_names: false,
    calls_variables: true,
    is_type: |name| is_among(TYPES, name) || name.starts_with(char::is_uppercase),
};

fn read(notes: &mut Notes, file: usize, _: &str, text: &str) -> Option<()> {
    let syntax = Syntax::parse(tree_sitter_python::LANGUAGE, text);
    Reader::new(notes, file, &syntax, &|row| row + 1).walk(|reader, node| {
        visit(reader, node);
    })
}

fn visit(reader: &mut Reader, node: Node) -> Option<()> {
    match node.kind() {
        "function_definition" => define(reader, node)?,
        "class_definition" => {
            let name = reader.take(field(node, "name")?);
            bind(reader, name, node, Meaning::Type);
            let parents = field(node, "superclasses").map_or(Vec::new(), |it| reader.words_of(it));
            reader.open_class(node, name, parents);
        }
        "lambda" => {
            reader.open(node, ScopeKind::Local);
            bind_parameters(reader, node);
        }
        "list_comprehension"
        | "set_comprehension"
        | "dictionary_comprehension"
        | "generator_expression" => reader.open(node, ScopeKind::Local),
        "if_statement" if reader.scope.kind == ScopeKind::File => {
            reader.text_of(field(node, "condition")?).contains("__main__").then_some(())?;
            let main = reader.add_function(Function::named(reader.file, WHEN_STARTED));
            reader.open(node, ScopeKind::File);
            reader.scope.inside = Some(main);
        }
        "import_statement" | "import_from_statement" => import(reader, node),
        "assignment" => assign(reader, node)?,
        "for_statement" | "for_in_clause" => {
            bind_targets(reader, field(node, "left")?, field(node, "right")?);
        }
        "as_pattern" => bind_targets(reader, field(node, "alias")?, node),
        "named_expression" => bind_targets(reader, field(node, "name")?, node),
        "global_statement" => {
            reader.mention(node, What::Global);
            for name in children(node) {
                let name = reader.take(name);
                reader.bind_in(0..usize::MAX, name, Meaning::Variable(Type::new()));
            }
        }
        // An annotation such as `list[int]` runs nothing.
        "type" => reader.take_all(node),
        "keyword_argument" => drop(reader.take(field(node, "name")?)),
        "call" => call(reader, node)?,
        "identifier" | "attribute" => {
            let name = chain(reader, node)?;
            reader.mention_name(node, name);
        }
        _ => {}
    }
    Some(())
}

/// A name that `statement` binds in the scope that is open.
fn bind(reader: &mut Reader, name: &str, statement: Node, meaning: Meaning) {
    let (scope, reach) = match reader.scope.kind {
        ScopeKind::File => (0..usize::MAX, Reach::Module),
        ScopeKind::Class => (reader.scope.bytes.clone(), Reach::ClassBody),
        ScopeKind::Local => (reader.scope.bytes.clone(), Reach::WholeScope),
    };
    match (&meaning, reader.scope.kind) {
        (Meaning::Variable(given), ScopeKind::Class) => reader.add_field(name, given.clone()),
        (Meaning::Variable(given), ScopeKind::File) => {
            reader.notes.globals.entry(name.into()).or_default().push(given.clone());
        }
        _ => {}
    }
    reader.add_binding(name, Binding { scope, from: statement.end_byte(), reach, meaning });
}

fn define(reader: &mut Reader, node: Node) -> Option<()> {
    let name = reader.take(field(node, "name")?);
    let owner = reader.scope.owner.clone().filter(|_| reader.scope.kind == ScopeKind::Class);
    let mut parameters = children(field(node, "parameters")?);
    parameters.retain(|it| !it.kind().ends_with("_separator"));
    let is_open = |it: &Node| reader.text_of(*it).starts_with('*');
    let needed = parameters.iter().filter(|it| !is_open(it) && field(**it, "value").is_none());
    let most = if parameters.iter().any(is_open) { usize::MAX } else { parameters.len() };
    // A method's first parameter is given before the dot, unless it is called through its class.
    let least = needed.count().saturating_sub(owner.is_some().into());
    let function = reader.add_function(Function {
        is_implicit: name.starts_with("__") && name.ends_with("__"),
        arity: least..=most,
        owner,
        ..Function::named(reader.file, name)
    });
    bind(reader, name, node, Meaning::Function(function));
    reader.open_function(node, function);
    bind_parameters(reader, node);
    Some(())
}

fn is_self(name: &str) -> bool {
    name == "self" || name == "cls"
}

/// They hold in the body alone, and so not in `def f(sort=sorted)`.
fn bind_parameters(reader: &mut Reader, function: Node) -> Option<()> {
    let body = field(function, "body")?.byte_range();
    for parameter in children(field(function, "parameters")?) {
        let mut inner = std::iter::successors(Some(parameter), |it| it.named_child(0));
        if let Some(name) = inner.find(|it| it.kind() == "identifier") {
            let (name, stated) = (reader.take(name), annotation(reader, parameter));
            reader.bind_in(body.clone(), name, Meaning::Variable(stated.unwrap_or_default()));
        }
    }
    Some(())
}

fn annotation(reader: &Reader, node: Node) -> Option<Type> {
    let mut words = reader.words_of(field(node, "type")?);
    words.retain(|it| !is_among("typing Optional Union None Any", it));
    Some(words)
}

fn import(reader: &mut Reader, node: Node) {
    let module = field(node, "module_name").map(|it| reader.words_of(it));
    reader.take_all(node);
    if let Some(module) = module.clone().filter(|_| fields(node, "name").is_empty()) {
        reader.notes.wildcards.push((reader.file, module.clone()));
        reader.mention(node, What::Import(module));
    }
    for imported in fields(node, "name") {
        let own = reader.words_of(field(imported, "name").unwrap_or(imported));
        let Some(first) = own.first().cloned() else { continue };
        let path = [module.clone().unwrap_or_default(), own].concat();
        match field(imported, "alias").map(|it| reader.text_of(it)) {
            Some(alias) => bind(reader, alias, node, Meaning::Alias(path.clone())),
            None if module.is_some() => bind(reader, &first, node, Meaning::Alias(path.clone())),
            None => bind(reader, &first, node, Meaning::Alias(vec![first.clone()])),
        }
        reader.mention(imported, What::Import(path));
    }
}

fn assign(reader: &mut Reader, node: Node) -> Option<()> {
    let (left, right) = (field(node, "left")?, field(node, "right"));
    let given =
        annotation(reader, node).or(right.map(|it| type_of(reader, it))).unwrap_or_default();
    match left.kind() {
        "identifier" => {
            let name = reader.take(left);
            let alias =
                right.filter(|it| is_among("identifier attribute", it.kind())).and_then(|it| {
                    let words = reader.words_of(it);
                    Some([&reader.alias(words.first()?)?[..], &words[1..]].concat())
                });
            if right.is_some_and(|it| it.kind() == "lambda") {
                let function = reader.add_function(Function::named(reader.file, name));
                bind(reader, name, node, Meaning::Function(function));
                reader.open_function(node, function);
            } else {
                bind(reader, name, node, alias.map_or(Meaning::Variable(given), Meaning::Alias));
            }
        }
        "attribute" => reader.add_field(reader.text_of(field(left, "attribute")?), given),
        _ => bind_targets(reader, left, node),
    }
    Some(())
}

/// Every name in a target such as `a, (b, *c)`.
fn bind_targets(reader: &mut Reader, target: Node, statement: Node) {
    let mut pending = vec![target];
    while let Some(node) = pending.pop() {
        match (node.kind(), field(node, "attribute")) {
            ("identifier", _) => {
                let name = reader.take(node);
                bind(reader, name, statement, Meaning::Variable(Type::new()));
            }
            (_, Some(name)) => reader.add_field(reader.text_of(name), Type::new()),
            ("subscript", _) => {}
            _ => pending.extend(children(node)),
        }
    }
}

/// Where the expression shows it.
fn type_of(reader: &Reader, value: Node) -> Type {
    let callee = field(value, "function").map(|it| field(it, "attribute").unwrap_or(it));
    let name = match (value.kind(), callee.map(|it| reader.text_of(it))) {
        ("list" | "list_comprehension", _) | (_, Some("sorted" | "split" | "readlines")) => "list",
        ("string", _) | (_, Some("input" | "strip" | "readline" | "join")) => "str",
        ("dictionary" | "dictionary_comprehension", _) => "dict",
        ("set" | "set_comprehension", _) => "set",
        ("subscript", _) if field(value, "subscript").is_some_and(|it| it.kind() == "slice") => "",
        (_, Some(name)) if (DIALECT.is_type)(name) => name,
        _ => return Type::new(),
    };
    vec![name.into()]
}

fn call(reader: &mut Reader, node: Node) -> Option<()> {
    let (callee, list) = (field(node, "function")?, field(node, "arguments")?);
    let arguments = if list.kind() == "argument_list" { children(list) } else { vec![list] };
    let is_counted = !arguments.iter().any(|it| it.kind().ends_with("_splat"));
    reader.expect_call(
        callee,
        Call { arguments: is_counted.then_some(arguments.len()), ..Call::default() },
    );
    let literal =
        |at: usize| Some(reader.words_of(*arguments.get(at).filter(|it| it.kind() == "string")?));
    match reader.text_of(field(callee, "attribute").unwrap_or(callee)) {
        "__import__" | "import_module" => reader.mention(node, What::Import(literal(0)?)),
        "getattr" => {
            let (path, base) = (literal(1)?, Base::Value(Type::new()));
            reader.mention_name(node, Name { base, path, is_arrow: false, call: None });
        }
        _ => {}
    }
    Some(())
}

fn chain(reader: &mut Reader, mut node: Node) -> Option<Name> {
    let mut path = Vec::new();
    while node.kind() == "attribute" {
        reader.take(node);
        path.push(reader.take(field(node, "attribute")?).to_owned());
        node = field(node, "object")?;
    }
    let base = match (node.kind(), reader.text_of(node)) {
        ("identifier", name) if is_self(name) => Base::This,
        ("identifier", name) => {
            path.push(name.into());
            Base::Scope
        }
        ("call", text) if text.starts_with("super(") => Base::Super,
        _ => Base::Value(type_of(reader, node)),
    };
    if node.kind() == "identifier" {
        reader.take(node);
    }
    path.reverse();
    Some(Name { base, path, is_arrow: false, call: None })
}
