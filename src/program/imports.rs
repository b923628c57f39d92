//! Which other files a source file asks for.

use super::{
    files::{Files, extension, is_among, joined, parent, stem},
    language::Family,
    scan,
};
use std::collections::BTreeSet;

/// Every name that one of the file's imports might stand for; most will not exist.
/// `roots` are the folders where the search for a module or header begins.
pub fn wanted_by(name: &str, text: &str, family: Family, roots: &[&str]) -> Vec<String> {
    let code = scan::strip(text, family, family != Family::Python);
    let (relatives, roots) = match family {
        Family::C => {
            let includes = code.lines().filter_map(scan::include_of);
            (includes.map(|(name, _)| name.to_owned()).collect(), roots)
        }
        Family::Python => (python_modules(&code), roots),
        Family::JavaScript => (javascript_modules(&code), &[][..]),
        Family::Rust => (rust_modules(&code, stem(name)), &[][..]),
        _ => return Vec::new(),
    };
    let folders = roots.iter().copied().chain([parent(name)]);
    folders.flat_map(|folder| relatives.iter().filter_map(move |it| joined(folder, it))).collect()
}

/// `entry` and all that it imports, directly or not.
pub fn reachable(files: &Files, entry: &str, family: Family) -> Vec<String> {
    let mut found = vec![entry.to_owned()];
    let mut seen = BTreeSet::from([entry.to_owned()]);
    let mut next = 0;
    while let Some(name) = found.get(next) {
        let wanted = wanted_by(name, &files.text(name), family, &["", parent(entry)]);
        found.extend(wanted.into_iter().filter(|it| files.has(it) && seen.insert(it.clone())));
        next += 1;
    }
    found
}

/// Standard modules, which are thus not the student's to write.
pub const PYTHON_LIBRARY: &str = "__future__ abc argparse array ast bisect collections contextlib copy csv \
    dataclasses datetime decimal doctest enum fileinput fractions functools heapq importlib inspect \
    io itertools json logging math numpy operator os pathlib pprint queue random re resource signal \
    statistics string struct sys textwrap threading time traceback types typing unittest";

/// The one file of `own`'s kind that the `drivers` import and do not find, unless they use `own`.
pub fn awaited_name(
    files: &Files,
    drivers: &BTreeSet<String>,
    own: &str,
    family: Family,
) -> Option<String> {
    let wanted = drivers.iter().flat_map(|name| {
        let text = files.text(name);
        let mut wanted = wanted_by(name, &text, family, &[""]);
        let is_system =
            |it: &str| text.lines().filter_map(scan::include_of).any(|of| of == (it, true));
        wanted.retain(|it| !is_system(it));
        wanted
    });
    let mut wanted: BTreeSet<_> = wanted.collect();
    if wanted.contains(own) {
        return None;
    }
    wanted.retain(|it| {
        let is_plain = !it.contains('/') && !stem(it).contains('.') && !files.has(it);
        let is_standard = family == Family::Python && is_among(PYTHON_LIBRARY, stem(it));
        is_plain && !is_standard && extension(it) == extension(own)
    });
    wanted.pop_first().filter(|_| wanted.is_empty())
}

/// The files that `import a.b` may load.
pub fn python_module_files(module: &str) -> Vec<String> {
    let dotted = module.trim_start_matches('.');
    let mut path = "../".repeat((module.len() - dotted.len()).saturating_sub(1));
    let mut names = Vec::new();
    for part in dotted.split('.').filter(|part| !part.is_empty()).take(20) {
        names.push(format!("{path}{part}.py"));
        path = format!("{path}{part}/");
        names.push(format!("{path}__init__.py"));
    }
    names
}

fn python_modules(code: &str) -> Vec<String> {
    let code = code.replace("\\\n", " ");
    let mut modules = Vec::new();
    let mut statements = code.split(['\n', ';', ':']).map(str::trim);
    while let Some(statement) = statements.next() {
        let (package, mut list) = match statement.split_once(char::is_whitespace) {
            Some(("import", list)) => ("", list.to_owned()),
            Some(("from", rest)) => match rest.split_once(" import") {
                Some((package, list)) => (package.trim(), list.to_owned()),
                None => continue,
            },
            _ => continue,
        };
        let mut is_open = list.contains('(') && !list.contains(')');
        while is_open && let Some(more) = statements.next() {
            is_open = !more.contains(')');
            list.push_str(more);
        }
        let dot = if package.is_empty() || package.ends_with('.') { "" } else { "." };
        for item in list.split([',', '(', ')']).filter_map(|it| it.split_whitespace().next()) {
            modules.extend(python_module_files(&format!("{package}{dot}{item}")));
        }
    }
    modules
}

fn javascript_modules(code: &str) -> Vec<String> {
    let quoted = code.split(['"', '\'', '`']);
    let paths = quoted.filter(|it| it.starts_with("./") || it.starts_with("../"));
    let endings = ["", ".js", ".cjs", ".json", "/index.js"];
    let names = paths.flat_map(|path| endings.map(|ending| format!("{path}{ending}")));
    let names = names.filter(|it| [".js", ".mjs", ".cjs", ".json"].iter().any(|e| it.ends_with(e)));
    names.chain(["package.json".to_owned()]).collect()
}

fn rust_modules(code: &str, own: &str) -> Vec<String> {
    let tokens = scan::tokens(code);
    let declared = tokens.windows(3).filter(|it| it[0] == "mod" && it[2] == ";").map(|it| it[1]);
    let places = |it| [format!("{it}.rs"), format!("{it}/mod.rs"), format!("{own}/{it}.rs")];
    declared.flat_map(places).collect()
}
