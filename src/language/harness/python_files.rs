//! What Python's calls and tests share: the modules that they need, under the names that they use.

use super::{
    definitions::{Definition, Definitions, Kind, ancestors, name_of},
    own_files::{give, own, stand_in},
};
use crate::files::{Files, extension, stem};
use crate::language::{
    code::Code,
    interface::Language,
    outline::ReadFiles,
    python::Python,
    syntax::{Syntax, descendants, readable_part},
};
use crate::model::{Guess, GuessKind};
use std::{collections::BTreeSet, sync::Arc};
use tree_sitter::Node;

const FOLDER: &str = "casemark_harness";

pub fn definitions(text: &str) -> Arc<Definitions> {
    static READ: ReadFiles<Definitions> = ReadFiles::new();
    let is_whole = readable_part(text) == text;
    READ.get(text, |text| {
        let syntax = Syntax::parse(tree_sitter_python::LANGUAGE, text);
        let nodes = syntax.nodes();
        let is_sound = nodes.first().is_some_and(|root| !root.has_error());
        let has_wildcard = nodes.iter().any(|it| it.kind() == "wildcard_import");
        let all = nodes.iter().flat_map(|node| defined_by(&syntax, *node)).collect();
        Definitions { all, is_complete: is_whole && is_sound && !has_wildcard }
    })
}

fn defined_by(syntax: &Syntax, node: Node) -> Vec<Definition> {
    let (kind, names) = match node.kind() {
        "function_definition" => (Kind::Function, node.child_by_field_name("name")),
        "class_definition" => (Kind::Type, node.child_by_field_name("name")),
        "assignment" => (Kind::Variable, node.child_by_field_name("left")),
        "import_statement" | "import_from_statement" | "global_statement" => {
            (Kind::Other, Some(node))
        }
        _ => return Vec::new(),
    };
    let scope = ancestors(node).find(is_scope);
    let owner = match scope {
        _ if node.kind() == "global_statement" => None,
        Some(scope) if scope.kind() == "function_definition" => return Vec::new(),
        scope => scope.and_then(|it| name_of(syntax, it)),
    };
    let names = names.into_iter().flat_map(descendants).filter(|it| it.kind() == "identifier");
    names.map(|it| Definition::of(syntax, node, syntax.text_of(it), kind, owner)).collect()
}

fn is_scope(node: &Node) -> bool {
    matches!(node.kind(), "function_definition" | "class_definition")
}

/// The parts of each module's name that these texts import, or name as a file.
fn wanted_modules(texts: &[&str]) -> BTreeSet<Vec<String>> {
    let of_text = |text: &&str| {
        let outline = Python.outline("", text);
        let files = text.split(['"', '\'']).filter(|it| !it.contains(char::is_whitespace));
        let files = files.filter_map(|it| Some(it.strip_suffix(".py")?.replace('/', ".")));
        outline.imports.iter().map(|it| it.name.clone()).chain(files).collect::<Vec<_>>()
    };
    let names = texts.iter().flat_map(of_text).filter(|it| !it.starts_with('.'));
    names.map(|it| it.split('.').map(str::to_owned).collect()).collect()
}

/// Moves or renames the student's modules to where the assignment's `texts` import them from.
pub fn answer_imports(code: &mut Code, texts: &[&str]) {
    let wanted = wanted_modules(texts);
    let is_there = |code: &Code, top: &str| {
        let is_it = |name: &str| stem(name) == top || name.split('/').any(|it| it == top);
        code.files.names().filter(|it| extension(it) == "py").any(is_it)
    };
    let is_absent =
        |parts: &&Vec<String>| !is_there(code, &parts[0]) && !Python.is_standard_module(&parts[0]);
    let absent: Vec<_> = wanted.iter().filter(is_absent).collect();
    let is_one_module = absent.iter().all(|it| it[0] == absent[0][0]);
    for parts in absent {
        let mut unused = own(&Python, code);
        let is_at_top = |part: &String| unused.contains(&format!("{part}.py"));
        let is_package = unused.iter().any(|it| it == "__init__.py");
        let depth = parts.iter().position(is_at_top).or(is_package.then_some(1));
        unused.retain(|it| !wanted.iter().flatten().any(|part| part == stem(it)));
        if is_there(code, &parts[0]) {
            continue;
        } else if let Some(depth) = depth {
            move_into(code, &parts[..depth].join("/"));
            continue;
        }
        // In `from a.b import c` the module is `a.b`.
        let module = parts[..parts.len().max(2) - 1].join("/") + ".py";
        if let Some(name) = stand_in(&module, &unused, is_one_module) {
            code.rename(name, module, "which the assignment's own code asks for");
        }
    }
    if let Some(folder) = Python.missing_top_folder(&handed_in(code)) {
        move_into(code, &folder);
    }
}

fn handed_in(code: &Code) -> Files {
    let mut files = code.files.clone();
    files.by_name.retain(|name, _| !code.given.contains(name));
    files
}

/// Data stays where it was too, since a program may seek it in the working folder.
fn move_into(code: &mut Code, folder: &str) {
    let moved = handed_in(code);
    let text = format!("The files were put into a folder {folder}, which the imports need.");
    code.guesses.push(Guess::new(GuessKind::Renamed, moved.names(), text));
    code.files.by_name.retain(|name, _| !moved.has(name) || extension(name) != "py");
    if moved.has(&code.entry) {
        code.entry = format!("{folder}/{}", code.entry);
    }
    code.files.by_name.extend(moved.moved_into(folder).by_name);
}

/// The `first` of the student's modules, and those that they or the `texts` import in turn.
pub fn imported(code: &Code, first: &[String], texts: &[&str]) -> Vec<String> {
    let (mut found, mut unused) = (first.to_vec(), own(&Python, code));
    unused.retain(|it| !first.contains(it));
    let first_texts = first.iter().map(|it| code.files.text(it));
    let mut open: Vec<_> = texts.iter().map(|it| (*it).into()).chain(first_texts).collect();
    while let Some(text) = open.pop() {
        let outline = Python.outline("", &text);
        for part in outline.imports.iter().flat_map(|it| it.name.split('.')) {
            let is_known = found.iter().any(|it| stem(it) == part);
            if let Some(at) = unused.iter().position(|it| stem(it) == part).filter(|_| !is_known) {
                open.push(code.files.text(&unused[at]));
                found.push(unused.remove(at));
            }
        }
    }
    found
}

/// Adds the `runners`, each as (name, text), and makes the code start with the `lines`.
pub fn start_with(code: &mut Code, runners: &[(&str, &str)], lines: &str) {
    let loading = ("casemark_loading.py", include_str!("runners/casemark_loading.py"));
    for (name, text) in runners.iter().chain([&loading, &("casemark_start.py", lines)]) {
        code.entry = format!("{FOLDER}/{name}");
        give(code, &code.entry.clone(), text);
    }
    code.sources.push(code.entry.clone());
}

/// JSON's lists and strings are Python's too.
pub fn literal(names: &[String]) -> String {
    serde_json::json!(names).to_string()
}
