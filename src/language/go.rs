//! Go.

use super::{
    code::{Code, SourceChoice},
    crash::{BY_ZERO, Causes, Crash, ENDLESS},
    diagnostics,
    facts::Facts,
    interface::{Ask, Language},
    outline::{Outline, ReadFiles},
    source_names::SourceNames,
    step::{BuildRequest, Commands, FOLDER, OUT, SharedStep, Step, is_no_object},
    syntax::{Syntax, has_any, words_in, words_of},
};
use crate::files::{File, Files, base_name, extension, is_among, joined, parent, stem};
use crate::model::{Diagnostic, Guess, GuessKind, Severity};
use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

static FACTS: Facts = Facts {
    name: "go",
    aliases: "golang",
    extensions: "go",
    grammar: Some(|| tree_sitter_go::LANGUAGE.into()),
    project_files: "go.mod",
    needs_utf8: true,
    build: "go build -trimpath -gcflags=all=-dwarf=false -ldflags=-w -o {program} \
            {flags} {sources}",
    env: &[
        ("GOMAXPROCS", "2"),
        ("GOMEMLIMIT", "{heap_mib}MiB"),
        ("GOTOOLCHAIN", "local"),
        ("GOPROXY", "off"),
        ("GOENV", "off"),
        ("CGO_ENABLED", "0"),
    ],
    programs: "go",
    version_argument: "version",
    install: Some(("Go", "golang-go")),
    trial: Some(("main.go", "package main\n\nfunc main() {}\n")),
    missing_import: Some(r#"(?:provides|providing|cannot find) package "?([\w./-]+)"#),
    ..Facts::NONE
};

const READERS: &[&str] = &["Stdin", "Scan", "Scanf", "Scanln"];

const CAUSES: Causes = &[
    ("index out of range", "uses an index that is out of range"),
    ("slice bounds out of range", "takes a slice past the end"),
    ("divide by zero", BY_ZERO),
    ("nil pointer", "uses a nil pointer"),
    ("nil map", "writes to a map that was never made"),
    ("stack overflow", ENDLESS),
    ("deadlock", "waits for ever: every goroutine is asleep"),
];

/// Go's build cache, inside the folder of a build.
const CACHE_FOLDER: &str = ".gocache";

/// Uses the packages that nearly every exercise does. Any other is compiled when it is needed.
const SEED_PROGRAM: &str = r#"package main

import (
	_ "bufio"
	_ "container/heap"
	_ "container/list"
	_ "fmt"
	_ "log"
	_ "math/rand"
	_ "sort"
	_ "strings"
)

func main() {}
"#;

pub struct Go;

impl Language for Go {
    fn facts(&self) -> &Facts {
        &FACTS
    }

    /// Imports are left out: they name folders, which `go build` finds by itself.
    fn outline(&self, _: &str, text: &str) -> Arc<Outline> {
        static READ: ReadFiles<Outline> = ReadFiles::new();
        READ.get(text, |text| {
            let syntax = Syntax::parse(tree_sitter_go::LANGUAGE, text);
            let tokens = syntax.tokens();
            Outline {
                starts: has_any(&tokens, &["package main"]) && has_any(&tokens, &["func main ("]),
                reads_input: has_any(&tokens, READERS),
                imports: Vec::new(),
                words: words_of(&tokens),
            }
        })
    }

    fn project_file(&self, files: &Files, _: &[String], _: &[String]) -> Option<String> {
        files.names().find(|it| base_name(it) == "go.mod").map(str::to_owned)
    }

    /// The entry point's package: the files beside it, less its tests and other programs.
    fn sources(&self, choice: &SourceChoice) -> Vec<String> {
        let is_part = |it: &&String| {
            parent(it) == parent(choice.entry) && !it.ends_with("_test.go") && !choice.is_rival(it)
        };
        choice.all.iter().filter(is_part).cloned().collect()
    }

    fn adapt(&self, code: &mut Code) -> Result<(), Vec<String>> {
        code.rename_sources("since Go passes over some names", |name, _| plain_name(name));
        Ok(())
    }

    fn build(&self, request: &BuildRequest) -> Step {
        let step = in_own_folders(request);
        match request.commands.is_stock_build {
            true => Step { shared: Some(Arc::new(standard_library())), ..step },
            false => Step { is_product: |it| is_no_object(it) && !is_cache_entry(it), ..step },
        }
    }

    /// `go mod init` writes the version of its author's Go, which few programs need.
    fn mended(&self, request: &BuildRequest, messages: &str) -> Option<Code> {
        let before = request.code.files.text("go.mod");
        let lines = before.lines().map(|line| for_this_go(line, messages).unwrap_or(line.into()));
        let after: String = lines.map(|line| line + "\n").collect();
        let (old, _) = before.lines().zip(after.lines()).find(|(old, new)| old != new)?;
        let mut code = request.code.clone();
        let text =
            format!("go.mod says `{}`, but it was built with this machine's older Go.", old.trim());
        code.guesses.push(Guess::new(GuessKind::Toolchain, ["go.mod"], text));
        code.files.by_name.insert("go.mod".into(), File::text(&after));
        Some(code)
    }

    /// Its errors have no label: `./main.go:3:2: undefined: x`.
    fn diagnostics(&self, messages: &str, names: &SourceNames) -> Vec<Diagnostic> {
        diagnostics::by_line(messages, |lines| {
            let (place, message) = lines.first()?.split_once(": ")?;
            Some((Severity::Error, Some(names.place(place)?), message.to_owned()))
        })
    }

    fn seems_to_need(&self, messages: &str, name: &str, text: &str) -> bool {
        let mut undefined =
            messages.split("undefined: ").skip(1).flat_map(|it| words_in(it).next());
        extension(name) == "go" && {
            let outline = self.outline(name, text);
            !outline.starts && undefined.any(|it| outline.words.contains(it))
        }
    }

    fn command_builds(&self, args: &[String]) -> bool {
        args.first().is_some_and(|it| it == "run")
    }

    fn behind_shim(&self, shim: &Path, ask: Ask) -> Option<PathBuf> {
        Some(ask(shim, &["env", "GOROOT"])?.join("bin/go"))
    }

    fn read_crash(&self, stderr: &str, names: &SourceNames) -> Option<Crash> {
        let (before, trace) = stderr.split_once("\ngoroutine ")?;
        let message = before
            .lines()
            .find_map(|it| it.strip_prefix("panic: ").or(it.strip_prefix("fatal error: ")))?;
        // In a module, a path starts with the module's name.
        let own = |line: &str| {
            let path = line.strip_prefix('\t').filter(|it| !it.starts_with("runtime/"))?;
            let tails = path.match_indices('/').map(|(at, _)| &path[at + 1..]);
            [path].into_iter().chain(tails).find_map(|tail| names.place(tail))
        };
        let message = message.trim_start_matches("runtime error: ");
        Some(Crash::traced(trace.lines().find_map(own), message, CAUSES))
    }

    fn is_out_of_memory(&self, line: &str) -> bool {
        let said = line.strip_prefix("fatal error: ").unwrap_or_default();
        said.trim_start_matches("runtime: ").starts_with("out of memory")
    }
}

/// What to put for a line of `go.mod` that the `messages` refuse.
fn for_this_go(line: &str, messages: &str) -> Option<String> {
    let mut words = line.split_whitespace();
    match (words.next()?, words.next()?) {
        // Before 1.21, Go refuses a newer version without naming its own.
        ("go", _)
            if ["invalid go version", "cannot compile Go"]
                .iter()
                .any(|it| messages.contains(it)) =>
        {
            Some("go 1.19".into())
        }
        ("go", _) => {
            let (_, said) = messages.split_once("go.mod requires go >= ")?;
            let running = said.split_once("(running go ")?.1.split([';', ')']).next()?;
            Some(format!("go {running}"))
        }
        (word, _) => (is_among("toolchain godebug tool", word)
            && messages.contains(&format!("unknown directive: {word}")))
        .then(String::new),
    }
}

/// Go passes over, or refuses, files named like `_a.go`, `a_test.go` or `a_windows.go`.
fn plain_name(name: &str) -> Option<String> {
    let is_plain = name.ends_with(".go") && stem(name).chars().all(|it| it.is_ascii_alphanumeric());
    let digest = blake3::hash(name.as_bytes()).to_hex();
    joined(parent(name), &format!("file{}.go", &digest[..8])).filter(|_| !is_plain)
}

/// The build command, with every folder that Go writes to inside the build's own.
fn in_own_folders(request: &BuildRequest) -> Step {
    let env = vec![
        ("GOCACHE", format!("{FOLDER}/{CACHE_FOLDER}")),
        // Go ignores a go.mod that lies in the temporary folder itself.
        ("TMPDIR", format!("{FOLDER}/{OUT}")),
        ("GOPATH", format!("{FOLDER}/.gopath")),
        ("GOMEMLIMIT", "1GiB".into()),
        ("GOGC", "400".into()),
    ];
    Step { env, ..request.step(&request.arguments()) }
}

/// Go ships its standard library as source, and compiling that takes many seconds. One student
/// could poison a build cache that all share. So a program of ours fills a cache once, and every
/// build gets a private one of links to those read-only files.
fn standard_library() -> SharedStep {
    let (code, commands) = (Code::of_one_file("main.go", SEED_PROGRAM), Commands::stock(&FACTS));
    let is_product = |it: &str| is_cache_entry(it) && (it.ends_with("-a") || it.ends_with("-d"));
    let step = Step { is_product, ..in_own_folders(&BuildRequest::new(&code, &commands)) };
    SharedStep { step, is_required: true, kept_file: None, cost: 0 }
}

fn is_cache_entry(name: &str) -> bool {
    name.starts_with(CACHE_FOLDER)
}
