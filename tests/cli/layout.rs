//! The source keeps to the rules in docs/architecture.md.

use crate::support::repository;
use regex_lite::Regex;
use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
};
use tree_sitter::{Node, Parser};

/// A module by its path, such as `["grade", "judge"]`.
type Module = Vec<String>;

/// What one file says, without its tests.
#[derive(Default)]
struct SourceFile {
    /// Every path in it, with the braces of a `use` multiplied out.
    paths: Vec<Vec<String>>,
    types: BTreeSet<String>,
    /// The types that it gives methods.
    extended: BTreeSet<String>,
    /// The words of its names and strings.
    words: BTreeSet<String>,
}

impl SourceFile {
    fn of(text: &str) -> Self {
        let mut parser = Parser::new();
        parser.set_language(&tree_sitter_rust::LANGUAGE.into()).unwrap();
        let mut file = Self::default();
        file.read(parser.parse(text, None).unwrap().root_node(), text);
        file
    }

    fn read(&mut self, node: Node, text: &str) {
        let field = |name| node.child_by_field_name(name).map(|it| &text[it.byte_range()]);
        match node.kind() {
            "mod_item" if field("name") == Some("tests") => return,
            "line_comment" => return,
            "use_declaration" => {
                let argument = node.child_by_field_name("argument").unwrap();
                return self.paths.extend(paths_of(argument, text));
            }
            "scoped_identifier" | "scoped_type_identifier" => {
                self.paths.extend(paths_of(node, text))
            }
            "struct_item" | "enum_item" => self.types.extend(field("name").map(str::to_owned)),
            "impl_item" if field("trait").is_none() => {
                self.extended.extend(field("type").unwrap().split('<').next().map(str::to_owned));
            }
            "identifier" | "type_identifier" | "string_content" => {
                let words = text[node.byte_range()].split(|it: char| !it.is_alphanumeric());
                self.words.extend(words.map(str::to_owned));
            }
            _ => {}
        }
        node.children(&mut node.walk()).for_each(|child| self.read(child, text));
    }
}

fn paths_of(node: Node, text: &str) -> Vec<Vec<String>> {
    let part = |name| paths_of(node.child_by_field_name(name).unwrap(), text);
    match node.kind() {
        "use_list" => {
            node.named_children(&mut node.walk()).flat_map(|it| paths_of(it, text)).collect()
        }
        "scoped_use_list" => {
            part("list").into_iter().map(|rest| [part("path").remove(0), rest].concat()).collect()
        }
        _ => vec![text[node.byte_range()].split("::").map(|it| it.trim().to_owned()).collect()],
    }
}

fn source_files() -> BTreeMap<Module, SourceFile> {
    let mut files = BTreeMap::new();
    for (folder, top) in [("src", None), ("reference", Some("reference"))] {
        let folder = repository().join(folder);
        for entry in walkdir::WalkDir::new(&folder).into_iter().flatten() {
            let path = entry.path().strip_prefix(&folder).unwrap().to_str().unwrap();
            let Some(path) = path.strip_suffix(".rs") else { continue };
            let parts = top.into_iter().chain(path.split('/')).filter(|it| *it != "mod");
            let module: Module = parts.map(str::to_owned).collect();
            let is_root = ["lib", "main", "bin"].contains(&&*module[0]);
            if !is_root && !path.ends_with("/tests") && path != "compare/loose_tests" {
                files.insert(module, SourceFile::of(&fs::read_to_string(entry.path()).unwrap()));
            }
        }
    }
    files
}

/// For each file, the other files that its paths lead into.
fn imports(files: &BTreeMap<Module, SourceFile>) -> BTreeMap<&Module, BTreeSet<&Module>> {
    let target = |from: &Module, path: &[String]| {
        let mut whole = from.clone();
        for part in path {
            match part.as_str() {
                "crate" => whole.clear(),
                "super" => drop(whole.pop()),
                "self" => {}
                _ => whole.push(part.clone()),
            }
        }
        let found = (1..=whole.len()).rev().find_map(|end| files.get_key_value(&whole[..end]));
        found.map(|(module, _)| module).filter(|module| *module != from)
    };
    let of =
        |from, file: &SourceFile| file.paths.iter().filter_map(|it| target(from, it)).collect();
    files.iter().map(|(module, file)| (module, of(module, file))).collect()
}

/// Each import that can be followed back to the file that makes it.
fn imports_in_circles(files: &BTreeMap<Module, SourceFile>) -> Vec<String> {
    let imports = imports(files);
    let leads_to = |from: &Module, goal: &Module| {
        let (mut seen, mut open) = (BTreeSet::new(), vec![from]);
        while let Some(next) = open.pop() {
            open.extend(imports[next].iter().filter(|it| seen.insert(**it)));
        }
        seen.contains(goal)
    };
    let pairs = imports.iter().flat_map(|(from, all)| all.iter().map(move |to| (*from, *to)));
    let circular = pairs.filter(|(from, to)| leads_to(to, from));
    circular.map(|(from, to)| format!("{} imports {}", from.join("/"), to.join("/"))).collect()
}

/// The modules of the page's table, from the top.
fn documented_order() -> Vec<String> {
    let page = fs::read_to_string(repository().join("docs/architecture.md")).unwrap();
    let row = Regex::new(r"(?m)^\| `(?:src/(\w+)|(reference))` ").unwrap();
    row.captures_iter(&page).map(|it| it.get(1).or(it.get(2)).unwrap().as_str().into()).collect()
}

#[test]
fn imports_run_down_the_list_and_never_up() {
    let (order, files) = (documented_order(), source_files());
    let place = |module: &Module| order.iter().position(|it| *it == module[0]).expect(&module[0]);
    let imports = imports(&files);
    assert!(imports.values().flatten().count() > files.len());
    for (from, used) in imports {
        for to in used {
            let is_allowed = match from[0].as_str() {
                "report" => ["report", "model"].contains(&to[0].as_str()),
                _ => place(from) <= place(to),
            };
            assert!(is_allowed, "{} imports {}", from.join("/"), to.join("/"));
        }
    }
}

#[test]
fn no_files_import_each_other() {
    let sample =
        [("a", "use crate::{b::{X, Y}, c};"), ("b", "fn f() { super::a::g() }"), ("c", "")];
    let sample = sample.map(|(name, text)| (vec![name.to_owned()], SourceFile::of(text)));
    assert_eq!(imports_in_circles(&sample.into()), ["a imports b", "b imports a"]);
    assert_eq!(imports_in_circles(&source_files()), [""; 0]);
}

#[test]
fn a_types_methods_stand_in_its_own_file() {
    let files = source_files();
    assert!(files.values().any(|file| file.extended.contains("Grader")));
    let strays = files.iter().flat_map(|(module, file)| {
        file.extended.difference(&file.types).map(|name| format!("{name} in {}", module.join("/")))
    });
    assert_eq!(strays.collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn a_language_is_named_only_in_its_own_file_and_the_list() {
    let files = source_files();
    let homes = |words: &[&str]| -> Vec<_> {
        let named =
            files.iter().filter(|(_, file)| words.iter().any(|it| file.words.contains(*it)));
        named.map(|(module, _)| module.join("/")).collect()
    };
    assert_eq!(homes(&["golang", "GOCACHE", "GOROOT", "goroutine"]), ["language/go"]);
    assert_eq!(homes(&["Go"]), ["language/built_in", "language/go"]);
    assert_eq!(homes(&["javac", "JDK"]), ["language/java"]);
    assert_eq!(homes(&["rustc", "Cargo"]), ["language/rust"]);
}
