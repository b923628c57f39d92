//! The languages, as data, and what `casemark.toml` changes about them.

use super::{
    LanguageOverride, LanguageSettings,
    files::{extension, is_among},
};
use crate::model::{Error, Result};

/// Which rules find a language's entry point and read its error reports.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Family {
    C,
    Python,
    Java,
    Rust,
    JavaScript,
    Go,
    Make,
    Other,
}

#[derive(Debug)]
pub struct Declaration {
    pub name: &'static str,
    aliases: &'static [&'static str],
    pub family: Family,
    extensions: &'static str,
    build: &'static str,
    /// Values for `{standard}`, tried in turn until one builds.
    standards: &'static [&'static str],
    /// Added to the flags of a sanitized build.
    pub sanitize: &'static str,
    run: &'static str,
    /// For the build and the run.
    pub env: &'static [(&'static str, &'static str)],
    pub install: &'static str,
    /// A file that builds wherever the toolchain works.
    pub trial: Option<(&'static str, &'static str)>,
}

const BLANK: Declaration = Declaration {
    name: "",
    aliases: &[],
    family: Family::Other,
    extensions: "",
    build: "",
    standards: &[],
    sanitize: "",
    run: "{program}",
    env: &[],
    install: "it",
    trial: None,
};

const SANITIZE: &str = "-g -O0 -fno-omit-frame-pointer -fsanitize=address,undefined \
                        -fno-sanitize-recover=all -fsanitize-recover=signed-integer-overflow,shift \
                        -D_GLIBCXX_ASSERTIONS";

pub const SANITIZER_ENV: &[(&str, &str)] = &[
    (
        "ASAN_OPTIONS",
        "detect_leaks=0:handle_abort=1:handle_sigill=1:allocator_may_return_null=1:\
         detect_stack_use_after_return=0:alloc_dealloc_mismatch=0:new_delete_type_mismatch=0:\
         quarantine_size_mb=16:print_legend=0:color=never",
    ),
    ("UBSAN_OPTIONS", "print_stacktrace=1:color=never:halt_on_error=1"),
];

/// An integer that overflows crashes nothing, so the search for a crash goes on past it.
pub const DIAGNOSIS_ENV: &[(&str, &str)] = &[("UBSAN_OPTIONS", "print_stacktrace=1:color=never")];

/// Also given to a `java` that was typed as a command. With reserved stack pages, an overflow
/// takes several times the stack's size to report, and would end as a memory limit.
pub const JAVA_FLAGS: &str = "-Xms{first_heap_mib}m -Xmx{heap_mib}m -Xmn{young_mib}m -Xss{stack_kib}k \
    -XX:+IgnoreUnrecognizedVMOptions -XX:StackReservedPages=0 \
    -XX:+UseSerialGC -XX:-UsePerfData -XX:ActiveProcessorCount=2 -XX:-OmitStackTraceInFastThrow \
    -Xlog:disable -Dfile.encoding=UTF-8 -Dstdout.encoding=UTF-8 -Dstderr.encoding=UTF-8 \
    -Duser.language=en -Duser.country=US -Djava.io.tmpdir=.";

/// Also given to a `node` that was typed as a command.
pub const NODE_FLAGS: &str =
    "--max-old-space-size={heap_mib} --max-semi-space-size=4 --stack-size={stack_kib}";

pub static DECLARATIONS: &[Declaration] = &[
    Declaration {
        name: "c",
        family: Family::C,
        extensions: "c",
        // GCC 14 made errors of what every earlier course accepted with a warning.
        build: "gcc {standard} -O2 -Wall -pthread -fcommon -Wno-error=implicit-int \
                -Wno-error=implicit-function-declaration -Wno-error=int-conversion \
                -Wno-error=incompatible-pointer-types {includes} -o {program} \
                -x c {sources} -x none {flags} -lm",
        // Strict C leaves names such as `index` and `getline` free for the student's own use.
        standards: &["-std=gnu17", "-std=c17", "-std=gnu2x"],
        sanitize: SANITIZE,
        install: "GCC (Debian and Ubuntu: apt install build-essential)",
        trial: Some(("main.c", "#include <stdio.h>\nint main(void) { return 0; }\n")),
        ..BLANK
    },
    Declaration {
        name: "cpp",
        aliases: &["c++", "cxx"],
        family: Family::C,
        extensions: "cpp cc cxx c++ cp",
        build: "g++ {standard} -O2 -Wall -pthread {includes} -o {program} \
                -x c++ {sources} -x none {flags} -lm",
        // The newer standard's headers take twice as long to compile; the older leaves `data` free.
        standards: &["-std=gnu++17", "-std=gnu++20", "-std=gnu++14"],
        sanitize: SANITIZE,
        install: "G++ (Debian and Ubuntu: apt install build-essential)",
        trial: Some(("main.cpp", "#include <cstdio>\nint main() {}\n")),
        ..BLANK
    },
    Declaration {
        name: "python",
        aliases: &["python3", "py"],
        family: Family::Python,
        extensions: "py py3",
        build: "python3 -I -S -m py_compile {sources}",
        run: "python3 {flags} {entry}",
        env: &[("PYTHONHASHSEED", "0"), ("PYTHONUTF8", "1"), ("PYTHONDONTWRITEBYTECODE", "1")],
        install: "Python 3 (Debian and Ubuntu: apt install python3)",
        trial: Some(("main.py", "pass\n")),
        ..BLANK
    },
    Declaration {
        name: "java",
        family: Family::Java,
        extensions: "java",
        build: "javac -J-XX:+UseSerialGC -J-XX:TieredStopAtLevel=1 -J-XX:-UsePerfData -J-Xmx1g \
                -J-Xss64m -J-XX:ActiveProcessorCount=2 -encoding UTF-8 -g -proc:none \
                -d {out} {flags} {sources}",
        run: "java {java_flags} -cp {out} {class}",
        install: "a Java Development Kit (Debian and Ubuntu: apt install default-jdk-headless)",
        trial: Some(("Main.java", "class Main { public static void main(String[] a) {} }\n")),
        ..BLANK
    },
    Declaration {
        name: "rust",
        aliases: &["rs"],
        family: Family::Rust,
        extensions: "rs",
        build: "rustc {standard} -C opt-level=2 -C strip=debuginfo --crate-name main \
                -o {program} {flags} {entry}",
        standards: &["--edition=2021", "--edition=2024"],
        install: "Rust and a C linker (rustup.rs; Debian and Ubuntu: apt install rustc)",
        trial: Some(("main.rs", "fn main() {}\n")),
        ..BLANK
    },
    Declaration {
        name: "javascript",
        aliases: &["js", "node", "nodejs"],
        family: Family::JavaScript,
        extensions: "js mjs cjs",
        build: "node --check {source}",
        run: "node {node_flags} {flags} {entry}",
        install: "Node.js (Debian and Ubuntu: apt install nodejs)",
        trial: Some(("main.js", "\n")),
        ..BLANK
    },
    Declaration {
        name: "go",
        aliases: &["golang"],
        family: Family::Go,
        extensions: "go",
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
        install: "Go (Debian and Ubuntu: apt install golang-go)",
        trial: Some(("main.go", "package main\n\nfunc main() {}\n")),
        ..BLANK
    },
    Declaration {
        name: "make",
        aliases: &["makefile"],
        family: Family::Make,
        build: "make {flags}",
        sanitize: "'CC=gcc -g -fsanitize=address,undefined -fno-sanitize-recover=all \
                   -fsanitize-recover=signed-integer-overflow,shift' \
                   'CXX=g++ -g -fsanitize=address,undefined -fno-sanitize-recover=all \
                   -fsanitize-recover=signed-integer-overflow,shift -D_GLIBCXX_ASSERTIONS'",
        run: "{entry}",
        install: "make (Debian and Ubuntu: apt install build-essential)",
        trial: Some(("Makefile", "all:\n\tcc --version\n")),
        ..BLANK
    },
];

/// A problem package may allow these beside the languages that we can build.
const ICPC_CODES: &str = "ada algol68 apl bash cobol crystal csharp d dart elixir erlang forth fortran \
    fsharp gerbil haskell javaalgs4 julia kotlin lisp lua modula2 nim objectivec ocaml octave odin \
    pascal perl php prolog python2 racket ruby scala simula smalltalk snobol swift typescript \
    visualbasic zig";

static CUSTOM: Declaration = BLANK;

const BUILD_PLACEHOLDERS: &str =
    "sources source entry class program out folder flags standard includes";
const RUN_PLACEHOLDERS: &str = "entry class program out folder flags memory_mib heap_mib \
                                young_mib stack_kib java_flags node_flags";

/// A declaration with the assignment's changes.
#[derive(Debug, Clone)]
pub struct Language {
    pub name: String,
    pub declared: &'static Declaration,
    pub extensions: Vec<String>,
    pub build: Vec<String>,
    /// False when the assignment gave its own build command, which we must not add to.
    pub stock_build: bool,
    pub standards: &'static [&'static str],
    pub flags: Vec<String>,
    pub run: Vec<String>,
    pub time_factor: f64,
    pub allowed: bool,
}

pub fn words(line: &str) -> Vec<String> {
    shlex::split(line).unwrap_or_default()
}

impl Language {
    pub fn stock(declared: &'static Declaration) -> Self {
        Self {
            name: declared.name.into(),
            declared,
            extensions: words(declared.extensions),
            build: words(declared.build),
            stock_build: true,
            standards: declared.standards,
            flags: Vec::new(),
            run: words(declared.run),
            time_factor: 1.0,
            allowed: true,
        }
    }

    pub fn family(&self) -> Family {
        self.declared.family
    }

    pub fn is_called(&self, name: &str) -> bool {
        let mut names = self.declared.aliases.iter().copied().chain([self.name.as_str()]);
        names.any(|own| own.eq_ignore_ascii_case(name))
    }

    pub fn can_sanitize(&self) -> bool {
        !self.declared.sanitize.is_empty()
    }

    /// Whether the build only looks for syntax errors.
    pub fn is_interpreted(&self) -> bool {
        matches!(self.family(), Family::Python | Family::JavaScript)
    }

    fn apply(&mut self, change: &LanguageOverride) -> Result<(), String> {
        if let Some(extensions) = &change.extensions {
            self.extensions = extensions
                .iter()
                .map(|it| it.trim_start_matches(['*', '.']).to_lowercase())
                .collect();
        }
        if let Some(build) = &change.build {
            self.build = template("build", build, BUILD_PLACEHOLDERS)?;
            self.stock_build = false;
            if !self.build.is_empty() && !build.contains("{flags}") {
                self.build.push("{flags}".into());
            }
        }
        if let Some(flags) = &change.flags {
            self.flags = flags.words().ok_or("`flags` has a quote that is never closed")?;
            if self.flags.iter().any(|it| it.starts_with("-std=") || it.starts_with("--edition")) {
                self.standards = &[];
            }
        }
        if let Some(run) = &change.run {
            self.run = template("run", run, RUN_PLACEHOLDERS)?;
        }
        if let Some(factor) = change.time_factor {
            if !(0.01..=100.0).contains(&factor) {
                return Err(format!("`time_factor` is {factor}; give a number from 0.01 to 100"));
            }
            self.time_factor = factor;
        }
        let is_new = self.family() == Family::Other;
        if is_new && (self.extensions.is_empty() || self.build.is_empty() && change.run.is_none()) {
            return Err(format!(
                "a new language needs `extensions`, and `run` or `build`; the known ones are {}",
                DECLARATIONS.iter().map(|it| it.name).collect::<Vec<_>>().join(", ")
            ));
        }
        if self.run.is_empty() {
            return Err("`run` is empty; give the command that starts the program".into());
        }
        Ok(())
    }
}

fn template(key: &str, line: &str, known: &str) -> Result<Vec<String>, String> {
    // `${name}` belongs to a shell.
    let opened = line.split('{').zip(line.split('{').skip(1));
    let names = opened.filter(|it| !it.0.ends_with('$')).filter_map(|it| it.1.split_once('}'));
    for (name, _) in names {
        let is_name = !name.is_empty() && name.chars().all(|c| c.is_ascii_alphabetic() || c == '_');
        if is_name && !known.split(' ').any(|it| it == name) {
            let known = known.replace(' ', "}, {");
            return Err(format!("`{key}` has the unknown placeholder {{{name}}}; use {{{known}}}"));
        }
    }
    shlex::split(line).ok_or(format!("`{key}` has a quote that is never closed"))
}

pub struct Languages(Vec<Language>);

impl Languages {
    pub fn new(settings: &LanguageSettings) -> Result<Self> {
        let mut all: Vec<_> = DECLARATIONS.iter().map(Language::stock).collect();
        for (name, change) in &settings.overrides {
            let known = all.iter().position(|language| language.is_called(name));
            let mut language = match known {
                Some(index) => all[index].clone(),
                None => Language { name: name.clone(), ..Language::stock(&CUSTOM) },
            };
            language.apply(change).map_err(|cause| {
                Error::Invalid(format!("casemark.toml: [language.{name}]: {cause}"))
            })?;
            if change.extensions.is_some() {
                for other in &mut all {
                    other.extensions.retain(|it| !language.extensions.contains(it));
                }
            }
            match known {
                Some(index) => all[index] = language,
                None => all.push(language),
            }
        }
        if let Some(allowed) = &settings.allowed {
            let is_known =
                |name: &str| all.iter().any(|it| it.is_called(name)) || is_among(ICPC_CODES, name);
            if let Some(unknown) = allowed.iter().find(|it| !is_known(it)) {
                let known: Vec<_> = all.iter().map(|language| language.name.as_str()).collect();
                return Err(Error::Invalid(format!(
                    "casemark.toml: `languages` names {unknown:?}, which is not a language; \
                     use {}, or declare it under [language.{unknown}]",
                    known.join(", ")
                )));
            }
            for language in &mut all {
                language.allowed = allowed.iter().any(|name| language.is_called(name));
            }
        }
        Ok(Self(all))
    }

    pub fn iter(&self) -> impl Iterator<Item = &Language> {
        self.0.iter()
    }

    pub fn named(&self, name: &str) -> Option<&Language> {
        self.iter().find(|language| language.is_called(name))
    }

    pub fn of_file(&self, name: &str) -> Option<&Language> {
        let extension = extension(name);
        self.iter().find(|language| language.extensions.contains(&extension))
    }

    pub fn allowed_names(&self) -> String {
        let allowed = self.iter().filter(|language| language.allowed);
        allowed.map(|language| language.name.as_str()).collect::<Vec<_>>().join(", ")
    }
}

/// For a staff folder that brings its own `run` script, or a `build` script that makes one.
pub fn scripted(has_build: bool) -> Language {
    Language {
        name: "scripts".into(),
        build: if has_build { words("./build") } else { Vec::new() },
        stock_build: false,
        run: words("./run"),
        ..Language::stock(&CUSTOM)
    }
}
