//! Calls in Java. Each is a class of its own, in the package of the classes that it uses.

use super::{
    definitions::{Definitions, Kind, name_of},
    interface::{Harness, Piece},
    java_files::{build_from, definitions},
    own_files::{give, own, ranked},
};
use crate::language::{
    code::Code,
    interface::Language,
    java::{Java, Unit},
    syntax::Syntax,
};
use std::{cmp::Reverse, sync::Arc};
use tree_sitter::Language as Grammar;

const START: &str = "casemark_calls";
const IMPORTS: &str = "import java.io.*; import java.math.*; import java.util.*; \
                       import java.util.function.*; import java.util.stream.*;";

pub struct JavaCalls;

impl Harness for JavaCalls {
    fn language(&self) -> &'static dyn Language {
        &Java
    }

    fn grammar(&self) -> Grammar {
        tree_sitter_java::LANGUAGE.into()
    }

    fn definitions(&self, _: &str, text: &str) -> Arc<Definitions> {
        definitions(text)
    }

    fn missing_name(&self) -> &'static str {
        r"symbol: +(?:method|class|variable|static) (\w+)"
    }

    fn add_calls(&self, code: &mut Code, calls: &[&Piece]) {
        let (mut roots, mut choices) = (Vec::new(), String::new());
        if calls.is_empty() {
            roots = own(&Java, code);
        }
        let files = ranked(&Java, code);
        for call in calls {
            let (id, (package, text)) = (call.id(), class_of(call, code, &files));
            let dot = if package.is_empty() { "" } else { "." };
            choices += &format!("case \"{id}\": {package}{dot}{id}.run(); break;\n");
            roots.push(format!("{id}.java"));
            give(code, &format!("{id}.java"), &text);
        }
        let start = format!(
            "public class {START} {{ public static void main(String[] id) throws Throwable {{\n\
             {START}.class.getClassLoader().setDefaultAssertionStatus(true);\n\
             java.io.PrintStream errors = java.lang.System.err;\n\
             switch (id[0]) {{\n{choices}}}\n\
             java.lang.System.out.flush();\n\
             errors.print('\\n' + id[0] + '\\n');\n}} }}\n"
        );
        (code.entry, code.class) = (format!("{START}.java"), START.into());
        roots.push(code.entry.clone());
        give(code, &format!("{START}.java"), &start);
        build_from(code, &roots);
    }
}

/// The package and the text. The call's lines keep their numbers.
fn class_of(call: &Piece, code: &Code, files: &[String]) -> (String, String) {
    let is_import = |line: &&str| line.starts_with("import ") && line.trim_end().ends_with(';');
    let mut imports: String = call.text.lines().filter(is_import).collect();
    let lines: Vec<_> = call.text.lines().map(|it| if is_import(&it) { "" } else { it }).collect();
    let body = lines.join("\n");
    let end = if body.trim_end().ends_with([';', '}']) { "" } else { ";" };
    let class = format!(
        "public class {} {{ public static void run() throws Throwable {{ {body}\n{end}}} }}\n",
        call.id()
    );
    let class = with_owners(&class, code, files);
    let words = &Java.outline("", &class).words;
    let mut used: Vec<(String, String)> = Vec::new();
    for unit in files.iter().map(|it| Unit::of(&code.files.text(it))) {
        for name in unit.top_types.iter().filter(|it| words.contains(*it)) {
            let is_new = used.iter().all(|(_, known)| known != name);
            used.extend(is_new.then(|| (unit.package.clone(), name.clone())));
        }
    }
    // A class in no package cannot be imported, so that one goes first.
    let package = used.iter().map(|it| it.0.clone()).min().unwrap_or_default();
    for (other, name) in used.iter().filter(|it| it.0 != package) {
        imports += &format!("import {other}.{name};");
    }
    let declaration =
        if package.is_empty() { String::new() } else { format!("package {package};") };
    (package, format!("{declaration} {IMPORTS} {imports} {class}"))
}

/// Turns `mean(…)` into `Stats.mean(…)`, since nothing can be imported from a class in no package.
fn with_owners(class: &str, code: &Code, files: &[String]) -> String {
    let (syntax, of_call) = (Syntax::parse(tree_sitter_java::LANGUAGE, class), definitions(class));
    let owner_of = |method: &str| {
        files.iter().find_map(|file| {
            let found = definitions(&code.files.text(file));
            let mut methods = found.all.iter().filter(|it| it.kind == Kind::Function);
            methods.find(|it| it.name == method && it.is_static())?.owner.clone()
        })
    };
    let is_bare = |it: &tree_sitter::Node| {
        it.kind() == "method_invocation" && it.child_by_field_name("object").is_none()
    };
    let mut places: Vec<_> = (syntax.nodes().into_iter().filter(is_bare))
        .filter_map(|it| Some((it.start_byte(), name_of(&syntax, it)?)))
        .filter(|(_, name)| of_call.all.iter().skip(2).all(|it| it.name != *name))
        .filter_map(|(at, name)| Some((at, owner_of(name)?)))
        .collect();
    places.sort_by_key(|it| Reverse(it.0));
    let mut text = class.to_owned();
    places.iter().for_each(|(at, owner)| text.insert_str(*at, &format!("{owner}.")));
    text
}
