//! The traits through which casemark meets a language's calls and a test framework.

use super::definitions::Definitions;
use crate::files::Files;
use crate::language::{
    code::{Code, GENERATED},
    interface::Language,
    step::Commands,
};
use std::{
    fmt,
    path::{Path, PathBuf},
    sync::Arc,
};
use tree_sitter::Language as Grammar;

/// In the working folder, the call that an interpreted harness runs.
pub const CALL_FILE: &str = ".call";
/// The folder of a program's files that holds its framework's built runner.
pub const RUNNER: &str = "casemark_runner";

/// One call or one test file. What does not compile against it costs only that.
#[derive(Debug, Clone)]
pub struct Piece {
    /// The path of a call in the case folder, or of a test file in the assignment's.
    pub name: String,
    pub text: String,
    pub is_secret: bool,
    /// What the student must define, even where a library has something of that name.
    pub needs: Vec<String>,
    /// A test file with its helpers and data; empty for a call.
    pub files: Files,
    /// `None` for a call.
    pub framework: Option<&'static dyn Framework>,
}

impl Piece {
    /// A line such as `// needs: Stack` gives its `needs`.
    pub fn call(name: String, text: String, is_secret: bool) -> Self {
        let comments = text.lines().filter_map(|it| it.strip_prefix('#').or(it.strip_prefix("//")));
        let lists = comments.filter_map(|it| it.strip_prefix(" needs: "));
        let needs = lists.flat_map(|it| it.split(", ")).map(|it| it.trim().to_owned());
        let is_name = |it: &String| it.chars().all(|it| it.is_alphanumeric() || it == '_');
        let needs = needs.filter(|it| is_name(it) && !it.is_empty()).collect();
        Self { name, text, is_secret, needs, files: Files::default(), framework: None }
    }

    /// What its framework's runner calls a test file.
    pub fn handle(&self) -> String {
        self.framework.map(|it| it.handle(self)).unwrap_or_default()
    }

    /// Names a call's function or class. The harness gets it as its first argument, and writes it to
    /// standard error once the call has returned.
    pub fn id(&self) -> String {
        let hash = blake3::hash(format!("{}\0{}", self.name, self.text).as_bytes());
        format!("{GENERATED}{:.16}", hash.to_hex())
    }
}

/// What a language knows of its students' functions, and how it calls them.
pub trait Harness: Sync {
    fn language(&self) -> &'static dyn Language;

    fn grammar(&self) -> Grammar;

    fn definitions(&self, name: &str, text: &str) -> Arc<Definitions>;

    /// A pattern for the messages that something is not defined; a group of it holds the name.
    fn missing_name(&self) -> &'static str;

    /// The calls that get the same answer are built together. A program could print its own code,
    /// so none has both secret calls and open ones.
    fn batch_of(&self, _code: &Code, call: &Piece) -> Vec<String> {
        vec![call.is_secret.to_string()]
    }

    /// Whether the call needs the language that [also builds](crate::language::facts::Facts) this one.
    fn needs_wider_language(&self, _call: &Piece) -> bool {
        false
    }

    /// Makes `code` start in a harness for the `calls`, and builds only what they use. With no calls
    /// it builds all that the student wrote.
    fn add_calls(&self, code: &mut Code, calls: &[&Piece]);
}

pub trait Framework: Sync {
    fn name(&self) -> &'static str;

    fn language(&self) -> &'static dyn Language;

    /// What to install, in words, and its packages on Debian and Ubuntu.
    fn install(&self) -> (&'static str, &'static [&'static str]);

    /// Whether the file `name` holds tests for it. The other `files` are its helpers.
    fn has_tests(&self, name: &str, files: &Files) -> bool;

    /// The tests that stand in the text, each as (owner, name). `None` where only a run can tell.
    fn declared_tests(&self, _text: &str) -> Option<Vec<(String, String)>> {
        None
    }

    /// The files that bring the framework into a test file's build, where it is not a library.
    fn prelude(&self, _tests: &Files) -> Files {
        Files::default()
    }

    /// `given` has the prelude and the assignment's libraries.
    fn locate(&self, _: &dyn Machine, _: &Commands, given: &Files) -> Option<Installation>;

    /// What is built once for everyone. Its products are put into [`RUNNER`].
    fn runner(&self, _prelude: &Files) -> Option<Code> {
        None
    }

    /// Whether several test files can be one program.
    fn joins_files(&self) -> bool {
        true
    }

    /// What its runner calls the test file.
    fn handle(&self, tests: &Piece) -> String {
        tests.name.clone()
    }

    /// Makes `code` start in its runner, with these test files.
    fn add_tests(&self, code: &mut Code, tests: &[&Piece]);
}

impl fmt::Debug for dyn Framework {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.name())
    }
}

/// What a framework may ask while it looks for itself.
pub trait Machine {
    fn find(&self, program: &str) -> Option<PathBuf>;

    /// What a command prints, if it succeeds among these files.
    fn output(&self, command: &[&str], files: &Files) -> Option<String>;
}

#[derive(Debug, Clone, Default)]
pub struct Installation {
    /// Its main file or folder.
    pub place: PathBuf,
    /// Changes when it is upgraded.
    pub stamp: String,
    /// The interpreter that has it, if that is not the usual one.
    pub interpreter: Option<String>,
    /// As [`Code::libraries`].
    pub libraries: Vec<String>,
    /// As [`Code::flags`].
    pub flags: Vec<String>,
}

impl Installation {
    pub fn at(place: impl AsRef<Path>) -> Self {
        let place = place.as_ref();
        let facts = place.metadata().ok().map(|it| (it.len(), it.modified().ok()));
        let stamp = format!("{} {facts:?}", place.display());
        Self { place: place.into(), stamp, ..Self::default() }
    }
}
