//! Python's rules: packages, and modules that are programs too.

use super::{
    files::{Files, extension, is_among, parent},
    imports,
    language::Family,
    scan,
};
use std::collections::BTreeSet;

fn code_of(files: &Files, name: &str) -> String {
    scan::strip(&files.text(name), Family::Python, false)
}

/// Whether the file can run only as part of a package.
pub fn imports_relatively(files: &Files, name: &str) -> bool {
    scan::tokens(&code_of(files, name)).windows(2).any(|it| it == ["from", "."])
}

/// The package whose content the files are, as their imports name it. Unpacking takes a lone top
/// folder off, and an LMS may drop it.
pub fn enclosing_package(files: &Files) -> Option<String> {
    let modules = || files.names().filter(|it| extension(it) == "py");
    let mut wanted =
        modules().flat_map(|it| imports::wanted_by("", &files.text(it), Family::Python, &[]));
    let named = wanted.find_map(|path| {
        let (package, module) = path.split_once('/')?;
        let is_there = files.has(&format!("{package}.py"))
            || files.names().any(|it| it.split('/').next() == Some(package));
        let is_own = !is_there && !is_among(imports::PYTHON_LIBRARY, package);
        (is_own && module != "__init__.py" && files.has(module)).then(|| package.to_owned())
    });
    let is_nameless = || modules().any(|it| parent(it).is_empty() && imports_relatively(files, it));
    named.or_else(|| is_nameless().then(|| "package".into()))
}

/// Whether `module` reads input when it is run, and not in what the `others` use of it.
pub fn reads_only_as_a_program(files: &Files, module: &str, others: &[&String]) -> bool {
    let code = code_of(files, module);
    let mut blocks: Vec<String> = Vec::new();
    for line in code.split_inclusive('\n') {
        match blocks.last_mut().filter(|_| line.starts_with([' ', '\t', '\n', ')'])) {
            Some(block) => block.push_str(line),
            None => blocks.push(line.into()),
        }
    }
    let (guarded, mut unused): (Vec<_>, Vec<_>) =
        blocks.into_iter().partition(|it| scan::tokens(it).starts_with(&["if", "__name__"]));
    if guarded.is_empty() || !scan::reads_input(&code) {
        return false;
    }
    let mut used: String = others.iter().map(|it| code_of(files, it) + "\n").collect();
    // Definitions seldom lead on further than this, and the rounds must stay few.
    for _ in 0..16 {
        let words: BTreeSet<_> = scan::tokens(&used).into_iter().collect();
        let is_used = |block: &mut String| match scan::tokens(block)[..] {
            ["def" | "class", name, ..] => words.contains(name),
            _ => true,
        };
        let more: String = unused.extract_if(.., is_used).collect();
        if more.is_empty() {
            break;
        }
        used += &more;
    }
    !scan::reads_input(&used)
}
