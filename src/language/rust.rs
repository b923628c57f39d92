//! Rust, built with `rustc` alone: Cargo would want the network.

use super::{
    code::Code,
    crash::{BY_ZERO, Causes, Crash, ENDLESS, NO_KEY, NOT_A_NUMBER},
    diagnostics,
    facts::Facts,
    interface::{Ask, Language},
    outline::{Import, Outline, ReadFiles},
    source_names::SourceNames,
    step::{Arguments, BuildRequest, Step, words},
    syntax::{Syntax, has_any, words_in, words_of},
};
use crate::files::{extension, joined, parent, stem};
use crate::model::{Diagnostic, Severity};
use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

static FACTS: Facts = Facts {
    name: "rust",
    aliases: "rs",
    extensions: "rs",
    grammar: Some(|| tree_sitter_rust::LANGUAGE.into()),
    project_files: "Cargo.toml",
    generated_folder_marks: "CACHEDIR.TAG",
    needs_utf8: true,
    build: "rustc {standard} -C opt-level=2 -C strip=debuginfo --crate-name main \
            -o {program} {flags} {entry}",
    standards: &["--edition=2021", "--edition=2024"],
    standard_flag: Some("--edition"),
    programs: "rustc cargo",
    install: Some(("Rust, as from rustup.rs, and a C linker", "rustc")),
    trial: Some(("main.rs", "fn main() {}\n")),
    // A `main` that returns an error.
    untraced_failure: Some(r"^Error: (Os|Custom|\w*Error) \{.*"),
    missing_import: Some(
        r"(?:unresolved import|crate for|unlinked crate|crate or module|found for module) `(\w+)`",
    ),
    libraries: "anyhow clap itertools num proconio rand rayon regex serde text_io thiserror",
    ..Facts::NONE
};

const BUILD_LIBRARY: &str = "rustc {standard} -C opt-level=2 --crate-type lib {flags} {source}";
/// rustc wants the name to start with `lib`.
const BUILT_LIBRARY: &str = "libcasemark.rlib";

const CAUSES: Causes = &[
    ("index out of bounds", "uses an index past the end"),
    ("stack overflow", ENDLESS),
    ("out of range for slice", "takes a slice past the end"),
    ("divide by zero", BY_ZERO),
    ("divisor of zero", BY_ZERO),
    ("with overflow", "overflows an integer"),
    ("ParseIntError", NOT_A_NUMBER),
    ("ParseFloatError", NOT_A_NUMBER),
    ("on a `None` value", "unwraps a None"),
    ("on an `Err` value", "unwraps an error"),
    ("no entry found for key", NO_KEY),
    ("assertion", "fails an assertion"),
];

pub struct Rust;

impl Language for Rust {
    fn facts(&self) -> &Facts {
        &FACTS
    }

    /// The inside of a macro is tokens too, so a `main` or a `mod` that it writes is found.
    fn outline(&self, _: &str, text: &str) -> Arc<Outline> {
        static READ: ReadFiles<Outline> = ReadFiles::new();
        READ.get(text, |text| {
            let syntax = Syntax::parse(tree_sitter_rust::LANGUAGE, text);
            let tokens = syntax.tokens();
            let modules = tokens.windows(3).filter(|it| it[0].text == "mod" && it[2].text == ";");
            Outline {
                starts: has_any(&tokens, &["fn main ( )", "! ( main", "! { main"]),
                reads_input: has_any(&tokens, &["stdin", "Stdin"]),
                imports: modules.map(|it| Import::of(it[1].text)).collect(),
                words: words_of(&tokens),
            }
        })
    }

    fn files_for_import(&self, importer: &str, module: &str) -> Vec<String> {
        let own = stem(importer);
        vec![format!("{module}.rs"), format!("{module}/mod.rs"), format!("{own}/{module}.rs")]
    }

    fn build(&self, request: &BuildRequest) -> Step {
        let arguments = request.arguments();
        let library = Library::used_by(request.code).filter(|_| request.commands.is_stock_build);
        let Some(Library { name, root }) = library else { return request.step(&arguments) };
        let with = |flags: &str| [arguments.flags.clone(), words(flags)].concat();
        let flags = with(&format!("--crate-name {name} -o {BUILT_LIBRARY}"));
        let for_library = Arguments { source: root, flags, ..Arguments::default() };
        let flags = with(&format!("--extern={name}={BUILT_LIBRARY}"));
        let mut step = request.step(&Arguments { flags, ..arguments });
        step.commands.insert(0, request.spell(&words(BUILD_LIBRARY), &for_library));
        step
    }

    /// `error[E0425]: MESSAGE`, and on the next line ` --> FILE:LINE:COLUMN`.
    fn diagnostics(&self, messages: &str, names: &SourceNames) -> Vec<Diagnostic> {
        diagnostics::by_line(messages, |lines| {
            let (label, message) = lines.first()?.split_once(": ")?;
            let severity = match label.split('[').next()? {
                "error" => Severity::Error,
                "warning" => Severity::Warning,
                _ => return None,
            };
            let place = lines.get(1).and_then(|it| it.trim_start().strip_prefix("-->"));
            Some((severity, place.and_then(|it| names.place(it)), message.to_owned()))
        })
    }

    fn seems_to_need(&self, messages: &str, name: &str, _: &str) -> bool {
        extension(name) == "rs" && words_in(messages).any(|word| word == stem(name))
    }

    fn behind_shim(&self, shim: &Path, ask: Ask) -> Option<PathBuf> {
        let name = shim.file_name()?.to_str()?;
        ask(&shim.with_file_name("rustup"), &["which", name])
            .or_else(|| Some(ask(shim, &["--print", "sysroot"])?.join("bin").join(name)))
    }

    fn read_crash(&self, stderr: &str, names: &SourceNames) -> Option<Crash> {
        if stderr.contains("has overflowed its stack") {
            return Some(Crash::traced(None, "stack overflow", CAUSES));
        }
        let (_, trace) = stderr.split_once(" panicked at ")?;
        let mut lines = trace.lines();
        let first = lines.next()?;
        // Older compilers put the message first, on the same line.
        let message = if first.starts_with('\'') { first } else { lines.next()? };
        Some(Crash::traced(names.place(first), message, CAUSES))
    }

    fn is_out_of_memory(&self, line: &str) -> bool {
        line.starts_with("memory allocation of ")
    }
}

/// The library of a Cargo project, which its program uses as a crate of its own.
struct Library {
    name: String,
    /// Its `lib.rs`.
    root: String,
}

impl Library {
    /// The one that the program uses, with its name from `Cargo.toml`.
    fn used_by(Code { files, entry, sources: modules, .. }: &Code) -> Option<Self> {
        let mut folders = std::iter::successors(Some(parent(entry)), |folder| {
            (!folder.is_empty()).then(|| parent(folder))
        });
        let home = folders.find(|it| joined(it, "Cargo.toml").is_some_and(|it| files.has(&it)))?;
        let manifest: toml::Table = files.text(&joined(home, "Cargo.toml")?).parse().ok()?;
        let stated = |table: &str, key: &str| manifest.get(table)?.get(key)?.as_str();
        let name = stated("lib", "name").or(stated("package", "name"))?.replace('-', "_");
        let root = joined(home, stated("lib", "path").unwrap_or("src/lib.rs"))?;
        let is_used = modules.iter().any(|module| files.text(module).contains(&name));
        let is_word = name.chars().all(|letter| letter.is_alphanumeric() || letter == '_');
        (is_word && is_used && files.has(&root) && !modules.contains(&root))
            .then_some(Self { name, root })
    }
}
