//! Python 3.

use super::{
    code::Code,
    crash::{
        BY_ZERO, Causes, Crash, NO_FILE, NO_INPUT, NO_KEY, NO_MEMORY, NO_MODULE, NOT_A_NUMBER,
    },
    diagnostics,
    edits::PYTHON_EDITS,
    facts::{Facts, Runtime},
    imports::wanted_by,
    interface::{Argument, Ask, Environment, Language, RunNeeds},
    outline::{Import, Outline, ReadFiles},
    python_habits::PythonHabits,
    python_warm::warm_start,
    source_names::SourceNames,
    step::{BuildRequest, Commands, DONE, Step, side_by_side},
    syntax::{Syntax, Token, has_any, starts_with, words_of},
    test_files::is_test,
};
use crate::files::{File, Files, base_name, extension, is_among, parent, stem};
use crate::model::{Diagnostic, Location, Severity};
use std::{
    collections::BTreeSet,
    ffi::OsString,
    fs,
    path::{Path, PathBuf},
    sync::Arc,
};
use tree_sitter::Node;

static FACTS: Facts = Facts {
    name: "python",
    aliases: "python3 py",
    icpc_codes: "python3 python3numpy",
    extensions: "py py3",
    grammar: Some(|| tree_sitter_python::LANGUAGE.into()),
    edits: Some(&PYTHON_EDITS),
    main_names: "__main__",
    product_extensions: "pyc",
    litter: "__pycache__ *.pyc .venv venv site-packages .mypy_cache .pytest_cache \
             .ipynb_checkpoints",
    generated_folder_marks: VENV_MARK,
    imports_from_root: true,
    needs_utf8: true,
    build: "python3 -I -S -m py_compile {sources}",
    is_interpreted: true,
    run: "python3 {flags} {entry}",
    env: &[("PYTHONHASHSEED", "0"), ("PYTHONUTF8", "1"), ("PYTHONDONTWRITEBYTECODE", "1")],
    runtime: Some(Runtime {
        module_path_variable: Some(MODULE_PATH),
        terminal_module: Some(("sitecustomize.py", include_str!("python_on_terminal.py"))),
        implied_extensions: "py",
        ..Runtime::PLAIN
    }),
    programs: "python pypy",
    stand_ins: &[("python", "python3")],
    install: Some(("Python 3", "python3")),
    trial: Some(("main.py", "pass\n")),
    untraced_failure: Some(r"^\S*python\S*: can't open file.*"),
    missing_import: Some(r"^ModuleNotFoundError: No module named '(\w+)'"),
    libraries: "_tkinter attr bs4 colorama cs50 cv2 dateutil django emoji flask graphviz hypothesis \
                inflect IPython jax keras lxml matplotlib more_itertools mpmath networkx nltk numba \
                numpy openpyxl pandas PIL plotly polars prettytable pydantic pyfiglet pygame pylab \
                pyperclip pytest pytz requests rich scipy seaborn six skimage sklearn \
                sortedcontainers statsmodels sympy tabulate tensorflow termcolor tkinter torch tqdm \
                typing_extensions yaml",
    habits: &PythonHabits,
    ..Facts::NONE
};

const MODULE_PATH: &str = "PYTHONPATH";
/// Lists the sources of each program in a batch.
const SOURCES: &str = "sources.json";
const VENV_MARK: &str = "pyvenv.cfg";
const READERS: &[&str] = &["input (", "stdin", "fileinput", "readline", "open ( 0", "read ( 0"];
/// In a larger project, no imported module is examined for being a program too.
const MOST_COMPARED: usize = 50;

/// The standard library.
const LIBRARY: &str = "\
    __future__ abc aifc annotationlib argparse array ast asynchat asyncio asyncore atexit \
    audioop base64 bdb binascii bisect builtins bz2 cProfile calendar cgi cgitb chunk cmath cmd \
    code codecs codeop collections colorsys compileall compression concurrent configparser \
    contextlib contextvars copy copyreg crypt csv ctypes curses dataclasses datetime dbm decimal \
    difflib dis distutils doctest email encodings enum errno faulthandler fcntl filecmp \
    fileinput fnmatch fractions ftplib functools gc getopt getpass gettext glob graphlib grp \
    gzip hashlib heapq hmac html http imaplib imghdr imp importlib inspect io ipaddress \
    itertools json keyword linecache locale logging lzma mailbox mailcap marshal math mimetypes \
    mmap modulefinder msvcrt multiprocessing netrc nis nntplib numbers opcode operator \
    optparse os ossaudiodev pathlib pdb pickle pickletools pipes pkgutil platform plistlib \
    poplib posix pprint profile pstats pty pwd py_compile pyclbr pydoc pyexpat queue quopri \
    random re readline reprlib resource rlcompleter runpy sched secrets select selectors shelve \
    shlex shutil signal site smtpd smtplib sndhdr socket socketserver spwd sqlite3 ssl stat \
    statistics string stringprep struct subprocess sunau symtable sys sysconfig syslog tabnanny \
    tarfile telnetlib tempfile termios textwrap threading time timeit tkinter token tokenize \
    tomllib trace traceback tracemalloc tty turtle types typing unicodedata unittest urllib uu \
    uuid venv warnings wave weakref webbrowser winreg winsound wsgiref xdrlib xml xmlrpc zipapp \
    zipfile zipimport zlib zoneinfo";

const CAUSES: Causes = &[
    ("IndexError: pop from", "takes an element from an empty collection"),
    ("IndexError", "uses an index that is out of range"),
    ("KeyError", NO_KEY),
    ("ZeroDivisionError", BY_ZERO),
    ("RecursionError", "recurses too deeply; check that it ends, or raise sys.setrecursionlimit"),
    ("EOFError: EOF when reading", NO_INPUT),
    ("ValueError: invalid literal", NOT_A_NUMBER),
    ("ValueError: could not convert", NOT_A_NUMBER),
    ("values to unpack", "expects another number of values than there are"),
    ("UnboundLocalError", "uses a variable before giving it a value"),
    ("NameError", "uses a name that is not defined"),
    ("'NoneType'", "uses None as if it were a value"),
    ("TypeError", "uses a value of the wrong type"),
    ("AttributeError", "uses an attribute that the value does not have"),
    ("ModuleNotFoundError", NO_MODULE),
    ("FileNotFoundError", NO_FILE),
    ("Read-only file system", "writes outside the working folder; give the file a plain name"),
    ("PermissionError", "does something that the sandbox does not allow"),
    ("AssertionError", "fails an assertion"),
    ("MemoryError", NO_MEMORY),
];

pub struct Python;

impl Language for Python {
    fn facts(&self) -> &Facts {
        &FACTS
    }

    fn outline(&self, _: &str, text: &str) -> Arc<Outline> {
        Module::of(text).outline.clone()
    }

    /// `import a.b` may load `a.py`, `a/__init__.py`, `a/b.py` and `a/b/__init__.py`.
    fn files_for_import(&self, _: &str, module: &str) -> Vec<String> {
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

    fn is_standard_module(&self, file: &str) -> bool {
        is_among(LIBRARY, stem(file)) || is_among(FACTS.libraries, stem(file))
    }

    /// The package whose content the files are, as their imports name it. Unpacking takes a lone
    /// top folder off, and an LMS may drop it.
    fn missing_top_folder(&self, files: &Files) -> Option<String> {
        let modules = || files.names().filter(|it| extension(it) == "py");
        let mut wanted = modules().flat_map(|it| wanted_by(self, "", &files.text(it), &[]));
        let named = wanted.find_map(|path| {
            let (package, module) = path.split_once('/')?;
            let is_there = files.has(&format!("{package}.py"))
                || files.names().any(|it| it.split('/').next() == Some(package));
            let is_own = !is_there && !self.is_standard_module(package);
            (is_own && module != "__init__.py" && files.has(module)).then(|| package.to_owned())
        });
        let is_nameless =
            || modules().any(|it| parent(it).is_empty() && imports_relatively(&files.text(it)));
        named.or_else(|| is_nameless().then(|| "package".into()))
    }

    fn starts(&self, files: &Files, sources: &[String]) -> Vec<String> {
        let starts = |it: &&String| {
            base_name(it) != "__init__.py" && Module::of(&files.text(it)).outline.starts
        };
        sources.iter().filter(starts).cloned().collect()
    }

    /// Students often import their program from a script that only tries its functions out.
    fn starts_though_imported(&self, files: &Files, name: &str, sources: &[String]) -> bool {
        let others = sources.iter().filter(|it| *it != name && !is_test(self, files, it));
        let others = others.map(|it| Module::of(&files.text(it)));
        self.is_called_main(name)
            || sources.len() <= MOST_COMPARED
                && Module::of(&files.text(name)).reads_only_as_a_program(others)
    }

    fn declares_encoding(&self, text: &str) -> bool {
        text.lines().take(2).any(|it| it.contains("coding"))
    }

    /// `py_compile` spends most of its time on its own imports.
    fn shortcut(&self, request: &BuildRequest) -> Option<Step> {
        let check =
            "import sys\nfor it in sys.argv[1:]: compile(open(it, 'rb').read(), it, 'exec')";
        let (interpreter, _) = request.commands.build.split_first()?;
        let mut command = [interpreter, "-I", "-S", "-c", check].map(String::from).to_vec();
        command.extend(request.arguments().sources);
        request
            .commands
            .is_stock_build
            .then(|| Step::new(request.code.files.clone(), vec![command]))
    }

    fn can_join_batch(&self, _: &Code) -> bool {
        true
    }

    /// Compiling runs no student's code. A warning counts as an error, so that a build alone words it.
    fn batch(&self, commands: &Commands, class: &[&Code]) -> Option<Step> {
        let check = format!(
            "import json
for folder, sources in enumerate(json.load(open('{SOURCES}', 'rb'))):
    try:
        for it in sources: compile(open(f'{{folder}}/{{it}}', 'rb').read(), it, 'exec')
        open(f'{{folder}}{DONE}', 'w').close()
    except Exception: pass"
        );
        let command = [commands.build.first()?, "-I", "-S", "-W", "error", "-c", &check];
        let sources: Vec<_> = class.iter().map(|code| &code.sources).collect();
        let mut files = side_by_side(class);
        files.by_name.insert(SOURCES.into(), File::text(&serde_json::to_string(&sources).ok()?));
        let step = Step::new(files, vec![command.map(String::from).to_vec()]);
        Some(Step { is_product: |name| name.ends_with(DONE), ..step })
    }

    /// An error is `  File "FILE", line LINE`, the source, and then `SyntaxError: MESSAGE`.
    fn diagnostics(&self, messages: &str, names: &SourceNames) -> Vec<Diagnostic> {
        diagnostics::by_line(messages, |lines| {
            let (first, mut later) = (lines.first()?, lines.iter().skip(1).take(4));
            if first.starts_with("  File \"") {
                let message = later.find(|it| !it.starts_with(' '))?;
                return Some((Severity::Error, frame(first, names), (*message).to_owned()));
            } else if let Some(message) = first.strip_prefix("Sorry: ") {
                // The form of an IndentationError: `Sorry: MESSAGE (FILE, line LINE)`.
                let place = message.rsplit_once(" (").map(|it| it.1.replace(", line ", ":"));
                let location = place.and_then(|it| names.place(&it));
                return Some((Severity::Error, location, message.to_owned()));
            }
            let (place, message) = first.split_once(": SyntaxWarning: ")?;
            Some((Severity::Warning, names.place(place), message.to_owned()))
        })
    }

    fn other_dialect(&self, text: &str) -> Option<&'static str> {
        let first = text.lines().next()?;
        (first.starts_with("#!") && first.contains("python2")).then_some("Python 2")
    }

    fn run_needs(&self, code: &Code) -> RunNeeds {
        let Code { files, entry, is_harnessed, .. } = code;
        if *is_harnessed {
            // The harness finds the student's modules itself, once it has loaded its own.
            return RunNeeds::default();
        }
        let is_nested = !parent(entry).is_empty();
        let module = entry.rsplit_once('.').map_or(&**entry, |it| it.0).replace('/', ".");
        let is_in_package = is_nested && imports_relatively(&files.text(entry));
        RunNeeds {
            entry_words: is_in_package.then(|| vec!["-m".into(), module]),
            modules_from_root: is_nested,
            warm_start: warm_start(code, |it| self.is_standard_module(it))
                .filter(|_| !is_in_package),
            // `sys.path.append("lib")` looks for modules in the working folder.
            code_in_working_folder: files.names().any(|it| files.text(it).contains("sys.path")),
            ..RunNeeds::default()
        }
    }

    /// `-m` seeks every module in the working folder first. `-I` leaves that out, and the module path too.
    fn distrust_working_folder(&self, argv: &mut Vec<OsString>) {
        let Some(at) = argv.iter().position(|word| word == "-m") else { return };
        let start = format!(
            "import os, runpy, sys; sys.path[:0] = os.environ['{MODULE_PATH}'].split(':'); \
             runpy.run_module(sys.argv.pop(1), run_name='__main__', alter_sys=True)"
        );
        argv.splice(at..=at, ["-I", "-B", "-c", &start].map(OsString::from));
    }

    fn argument(&self, previous: &str, word: &str) -> Argument {
        match previous {
            "-m" => Argument::Inline(self.files_for_import("", &format!("{word}.__main__"))),
            "-c" => Argument::Inline(wanted_by(self, "", word, &[])),
            "-X" | "-W" => Argument::Option,
            _ if word.starts_with('-') => Argument::Option,
            _ => Argument::Script,
        }
    }

    fn behind_shim(&self, shim: &Path, ask: Ask) -> Option<PathBuf> {
        ask(shim, &["-E", "-c", "import sys; print(sys.executable)"])
    }

    fn environment(&self, program: &Path) -> Option<Environment> {
        let venv = program.ancestors().nth(2).filter(|it| it.join(VENV_MARK).is_file())?;
        let (venv, target) = (venv.canonicalize().ok()?, program.canonicalize().ok()?);
        let versions = fs::read_dir(venv.join("lib")).into_iter().flatten().flatten();
        let places = versions.filter_map(|it| it.path().join("site-packages").canonicalize().ok());
        Some(Environment {
            packages: places.filter(|it| it.starts_with(&venv)).collect(),
            program: if target.starts_with(&venv) { base_python(&venv)? } else { target },
            variable: MODULE_PATH,
        })
    }

    fn read_crash(&self, stderr: &str, names: &SourceNames) -> Option<Crash> {
        let (_, trace) = stderr.rsplit_once("Traceback (most recent call last):\n")?;
        let frames = trace.lines().take_while(|line| line.starts_with(' '));
        let location = frames.filter_map(|line| frame(line, names)).last();
        let message = trace.lines().find(|line| !line.starts_with(' '))?;
        Some(self.crash_at(location, message))
    }

    fn crash_at(&self, location: Option<Location>, message: &str) -> Crash {
        Crash::traced(location, message, CAUSES)
    }

    fn is_out_of_memory(&self, line: &str) -> bool {
        line.starts_with("MemoryError")
            || line.starts_with("numpy.") && line.contains("MemoryError")
    }

    fn lost_a_thread(&self, stderr: &str) -> bool {
        stderr.contains("Exception in thread")
    }
}

/// The student's line in `  File "main.py", line 3, in f`.
fn frame(line: &str, names: &SourceNames) -> Option<Location> {
    let (path, rest) = line.strip_prefix("  File \"")?.rsplit_once("\", line ")?;
    Some(Location {
        file: names.own(path)?.to_owned(),
        line: rest.split(',').next()?.parse().ok()?,
    })
}

/// The interpreter of which an environment holds a copy.
fn base_python(venv: &Path) -> Option<PathBuf> {
    let settings = fs::read_to_string(venv.join(VENV_MARK)).ok()?;
    let mut pairs = settings.lines().filter_map(|line| line.split_once('='));
    let home = Path::new(pairs.find(|(key, _)| key.trim() == "home")?.1.trim());
    ["python3", "python"].iter().find_map(|name| home.join(name).canonicalize().ok())
}

/// Whether the file can run only as part of a package.
fn imports_relatively(text: &str) -> bool {
    Module::of(text).outline.imports.iter().any(|it| it.name.starts_with('.'))
}

/// One file, as it was read.
struct Module {
    outline: Arc<Outline>,
    /// It has an `if __name__ == "__main__":`.
    has_guard: bool,
    /// Its other top-level statements.
    blocks: Vec<Block>,
}

struct Block {
    /// The function or class that it defines. Without one, it runs on import.
    defines: Option<String>,
    words: BTreeSet<String>,
    reads_input: bool,
}

impl Module {
    fn of(text: &str) -> Arc<Self> {
        static READ: ReadFiles<Module> = ReadFiles::new();
        READ.get(text, |text| {
            let syntax = Syntax::parse(tree_sitter_python::LANGUAGE, text);
            let (tokens, statements) = (syntax.tokens(), syntax.statements());
            let modules = syntax.nodes().into_iter().flat_map(|node| imported(&syntax, node));
            let is_guard = |it: &&Vec<Token>| {
                starts_with(it, "if __name__") || starts_with(it, "if ( __name__")
            };
            let (guards, others): (Vec<_>, Vec<_>) = statements.iter().partition(is_guard);
            let blocks: Vec<_> = others.into_iter().map(|it| Block::of(it)).collect();
            let readers = blocks.iter().filter(|it| it.reads_input);
            let programs = readers.filter_map(|it| it.defines.as_deref()).chain(["main"]).collect();
            let outline = Outline {
                starts: statements.iter().any(|it| acts(it, &programs)),
                reads_input: has_any(&tokens, READERS),
                imports: modules.map(Import::of).collect(),
                words: words_of(&tokens),
            };
            Self { outline: Arc::new(outline), has_guard: !guards.is_empty(), blocks }
        })
    }

    /// Whether it reads input when it is run, and not in what the `others` use of it.
    fn reads_only_as_a_program(&self, others: impl Iterator<Item = Arc<Self>>) -> bool {
        if !self.has_guard || !self.outline.reads_input {
            return false;
        }
        let others: Vec<_> = others.collect();
        let mut words: BTreeSet<_> = others.iter().flat_map(|it| &it.outline.words).collect();
        let mut reads_input = others.iter().any(|it| it.outline.reads_input);
        let mut unused: Vec<_> = self.blocks.iter().collect();
        // Definitions seldom lead on further than this, and the rounds must stay few.
        for _ in 0..16 {
            let is_used = |it: &mut &Block| it.defines.as_ref().is_none_or(|it| words.contains(it));
            for block in unused.extract_if(.., is_used).collect::<Vec<_>>() {
                words.extend(&block.words);
                reads_input |= block.reads_input;
            }
        }
        !reads_input
    }
}

impl Block {
    fn of(statement: &[Token]) -> Self {
        let defines = match statement {
            [keyword, name, ..] if is_among("def class", keyword.text) => Some(name.text.into()),
            _ => None,
        };
        Self { defines, words: words_of(statement), reads_input: has_any(statement, READERS) }
    }
}

/// The modules that a node imports, if it is an import. `from a import b` may mean the module `a.b`.
fn imported(syntax: &Syntax, node: Node) -> Vec<String> {
    if !matches!(node.kind(), "import_statement" | "import_from_statement") {
        return Vec::new();
    }
    let spelled = |node: Node| syntax.text_of(node).split_whitespace().collect::<String>();
    let package = node.child_by_field_name("module_name").map(spelled).unwrap_or_default();
    let mut cursor = node.walk();
    let listed = node.children_by_field_name("name", &mut cursor);
    // In `a as b` the module is `a`.
    let names = listed.map(|it| spelled(it.child_by_field_name("name").unwrap_or(it)));
    let dot = if package.is_empty() || package.ends_with('.') { "" } else { "." };
    let modules: Vec<_> = names.map(|name| format!("{package}{dot}{name}")).collect();
    if modules.is_empty() { vec![package] } else { modules }
}

/// Whether a top-level statement does more than define something. To call one of the `programs`
/// is to start, even where the result is kept: `result = main()`.
fn acts(statement: &[Token], programs: &BTreeSet<&str>) -> bool {
    let first = statement.first().map_or("", |token| token.text);
    if is_among("def class import from async @", first) {
        return false;
    }
    let is_mark = |it: &&str| *it == "(" || it.ends_with('=');
    match statement.iter().map(|it| it.text).find(is_mark) {
        _ if is_among("if for while try with print", first) => true,
        Some("(") => true,
        // A constant is only a definition, unless it is the input or a program's result.
        Some(_) => {
            has_any(statement, READERS) && has_any(statement, &["("])
                || statement.windows(2).any(|it| programs.contains(it[0].text) && it[1].text == "(")
        }
        None => false,
    }
}
