//! JavaScript, on Node.js.

use super::{
    crash::{BY_ZERO, Causes, Crash, ENDLESS, NO_FILE, NO_MODULE},
    diagnostics,
    facts::{Facts, Runtime},
    interface::{Argument, Ask, Language},
    outline::{Import, Outline, ReadFiles},
    source_names::SourceNames,
    syntax::{Syntax, Token, has_any, starts_with, words_of},
};
use crate::files::{extension, is_among};
use crate::model::{Diagnostic, Severity};
use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
    sync::Arc,
};

static FACTS: Facts = Facts {
    name: "javascript",
    aliases: "js node nodejs",
    extensions: "js mjs cjs",
    grammar: Some(|| tree_sitter_javascript::LANGUAGE.into()),
    project_files: "package.json",
    main_names: "index",
    litter: "node_modules",
    needs_utf8: true,
    build: "node --check {source}",
    is_interpreted: true,
    run: "node {node_flags} {flags} {entry}",
    runtime: Some(Runtime {
        flags: Some(("{node_flags}", NODE_FLAGS)),
        implied_extensions: "js",
        ..Runtime::PLAIN
    }),
    programs: "node nodejs",
    stand_ins: &[("node", "nodejs")],
    install: Some(("Node.js", "nodejs")),
    trial: Some(("main.js", "\n")),
    untraced_failure: Some(r"(?m:^Node\.js v\d+\.\d+\.\d+$)"),
    missing_import: Some(r"Cannot find (?:module|package) '([^']+)'"),
    libraries: "axios chai chalk express inquirer jest lodash mathjs mocha prompt-sync prompts \
                readline-sync underscore",
    ..Facts::NONE
};

const NODE_FLAGS: &str =
    "--max-old-space-size={heap_mib} --max-semi-space-size=4 --stack-size={stack_kib}";

const READERS: &[&str] = &["stdin", "readline", "readFileSync", "input ("];

const CAUSES: Causes = &[
    ("of undefined", "uses undefined as if it were a value"),
    ("of null", "uses null as if it were a value"),
    ("is not defined", "uses a name that is not defined"),
    ("before initialization", "uses a variable before giving it a value"),
    ("is not a function", "calls something that is not a function"),
    ("Maximum call stack", ENDLESS),
    ("Cannot find module", NO_MODULE),
    ("Invalid array length", "makes an array of impossible size"),
    ("Division by zero", BY_ZERO),
    ("ENOENT", NO_FILE),
];

pub struct JavaScript;

impl Language for JavaScript {
    fn facts(&self) -> &Facts {
        &FACTS
    }

    fn outline(&self, _: &str, text: &str) -> Arc<Outline> {
        static READ: ReadFiles<Outline> = ReadFiles::new();
        READ.get(text, |text| {
            let syntax = Syntax::parse(tree_sitter_javascript::LANGUAGE, text);
            let (tokens, statements) = (syntax.tokens(), syntax.statements());
            let reads_input = has_any(&tokens, READERS);
            let defined = statements.iter().filter_map(|it| defined_by(it));
            let programs: BTreeSet<_> = defined.filter(|_| reads_input).chain(["main"]).collect();
            // Any string that looks like a path counts: `require` goes by many names.
            let strings = syntax.nodes().into_iter().filter(|it| it.kind() == "string_fragment");
            let paths = strings
                .map(|node| syntax.text_of(node))
                .filter(|it| it.starts_with("./") || it.starts_with("../"));
            Outline {
                starts: statements.iter().any(|it| acts(it, &programs)),
                reads_input,
                // `package.json` says whether a file is a module.
                imports: paths.chain(["package.json"]).map(Import::of).collect(),
                words: words_of(&tokens),
            }
        })
    }

    fn files_for_import(&self, _: &str, path: &str) -> Vec<String> {
        let names = ["", ".js", ".cjs", ".json", "/index.js"].map(|end| format!("{path}{end}"));
        names.into_iter().filter(|it| is_among("js mjs cjs json", &extension(it))).collect()
    }

    /// `FILE:LINE`, the line of source, and some lines later `SyntaxError: MESSAGE`.
    fn diagnostics(&self, messages: &str, names: &SourceNames) -> Vec<Diagnostic> {
        diagnostics::by_line(messages, |lines| {
            let location = names.place(lines.first().filter(|it| !it.starts_with(' '))?)?;
            let message = lines.iter().take(6).find(|it| is_error(it))?;
            Some((Severity::Error, Some(location), (*message).to_owned()))
        })
    }

    fn argument(&self, previous: &str, word: &str) -> Argument {
        if is_among("-e -p --eval", previous) {
            Argument::Inline(Vec::new())
        } else if word.starts_with('-') || is_among("-r --require", previous) {
            Argument::Option
        } else {
            Argument::Script
        }
    }

    fn behind_shim(&self, shim: &Path, ask: Ask) -> Option<PathBuf> {
        ask(shim, &["-p", "process.execPath"])
    }

    fn read_crash(&self, stderr: &str, names: &SourceNames) -> Option<Crash> {
        let (before, trace) = stderr.split_once("\n    at ")?;
        let message = before.lines().rfind(|line| is_error(line))?;
        let location = trace.lines().find_map(|line| names.place(line));
        Some(Crash::traced(location, message, CAUSES))
    }

    fn is_out_of_memory(&self, line: &str) -> bool {
        line.starts_with("RangeError: Array buffer allocation failed")
            || line.starts_with("FATAL ERROR") && line.contains("out of memory")
    }
}

fn is_error(line: &str) -> bool {
    line.split([':', ' ']).next().is_some_and(|it| it.ends_with("Error"))
}

/// The function or class that a top-level statement defines.
fn defined_by<'a>(statement: &[Token<'a>]) -> Option<&'a str> {
    let mut words =
        statement.iter().map(|it| it.text).skip_while(|it| is_among("export async", it));
    let (keyword, name) = (words.next()?, words.next()?);
    let is_function = is_among("const let var", keyword) && has_any(statement, &["=>", "function"]);
    (is_function || is_among("function class", keyword)).then_some(name)
}

/// Whether a top-level statement does more than define something. To call one of the `programs`
/// is to start, even where the result is kept: `process.exitCode = main()`.
fn acts(statement: &[Token], programs: &BTreeSet<&str>) -> bool {
    let first = statement.first().map_or("", |token| token.text);
    if is_among("function class import export async", first) {
        return starts_with(statement, "import (");
    }
    // What stands inside a function is not run yet.
    let now =
        statement.split(|it| is_among("=> function class", it.text)).next().unwrap_or_default();
    let mark = statement.iter().position(|it| is_among("= (", it.text));
    if is_among("if for while do try switch new", first)
        || mark.is_some_and(|at| statement[at].text == "(")
    {
        return true;
    }
    // A constant is only a definition, unless it is the input or a program's result.
    let value = mark.and_then(|at| now.get(at..)).unwrap_or_default();
    let is_call = |it: &[Token]| it[1].text == "(" && !is_among("require async =", it[0].text);
    // In `module.exports = { main() {…} }` the brackets belong to a method.
    let is_object = starts_with(value, "= {");
    !is_object
        && value.windows(2).any(is_call)
        && (has_any(now, READERS) || value.iter().any(|it| programs.contains(it.text)))
}
