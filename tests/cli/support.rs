//! A scratch folder to work in, and a way to run casemark there.

use serde_json::Value;
use std::{
    fs,
    io::Write,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

pub const CASEMARK: &str = env!("CARGO_BIN_EXE_casemark");

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// Whether the tool is on the PATH. If not the test should return: a skip, which fails in CI.
pub fn have(tool: &str) -> bool {
    let path = std::env::var_os("PATH").unwrap_or_default();
    std::env::split_paths(&path).any(|dir| dir.join(tool).is_file())
        || skip(&format!("{tool} is not installed"))
}

/// Always false, so that it can end a condition.
pub fn skip(reason: &str) -> bool {
    assert!(std::env::var_os("CI").is_none(), "no test may be skipped in CI: {reason}");
    // Not eprintln, which the test harness would swallow.
    std::io::stderr().write_all(format!("skipped: {reason}\n").as_bytes()).unwrap();
    false
}

pub struct Workspace(tempfile::TempDir);

impl Workspace {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// Two cases whose answer is the sum of two numbers.
    pub fn with_sums() -> Self {
        let workspace = Self::new();
        workspace.case("1", "1 2\n", "3\n").case("2", "20 22\n", "42\n");
        workspace
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.0.path().join(relative)
    }

    pub fn write(&self, relative: &str, content: impl AsRef<[u8]>) -> &Self {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
        self
    }

    pub fn case(&self, name: &str, input: impl AsRef<[u8]>, output: impl AsRef<[u8]>) -> &Self {
        self.write(&format!("cases/{name}.in"), input).write(&format!("cases/{name}.out"), output)
    }

    /// Copies these entries of `folder` here, with their modes.
    pub fn copy_from(&self, folder: &Path, names: &[&str]) -> &Self {
        let mut copy = Command::new("cp");
        Outcome::of(copy.arg("-R").args(names).arg(self.path("")).current_dir(folder)).exits(0);
        self
    }

    pub fn read(&self, relative: &str) -> String {
        fs::read_to_string(self.path(relative)).unwrap()
    }

    /// The names and the contents of all files in a folder.
    pub fn text_under(&self, folder: &str) -> String {
        let entries = walkdir::WalkDir::new(self.path(folder)).into_iter().map(Result::unwrap);
        let text = |it: walkdir::DirEntry| {
            let bytes = fs::read(it.path()).unwrap_or_default();
            format!("{}\n{}\n", it.file_name().display(), String::from_utf8_lossy(&bytes))
        };
        entries.map(text).collect()
    }

    pub fn json(&self, relative: &str) -> Value {
        serde_json::from_str(&self.read(relative)).unwrap()
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = self.prepared(Command::new(CASEMARK));
        command.args(args);
        command
    }

    /// In this folder, with a cache of the tests' own and no trace of a CI service.
    pub fn prepared(&self, mut command: Command) -> Command {
        command.current_dir(self.0.path()).stdin(Stdio::null());
        command.env("XDG_CACHE_HOME", Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache"));
        for name in ["GITHUB_ACTIONS", "GITHUB_STEP_SUMMARY", "NO_COLOR", "CLICOLOR_FORCE"] {
            command.env_remove(name);
        }
        command
    }

    pub fn run(&self, args: &[&str]) -> Outcome {
        Outcome::of(&mut self.command(args))
    }

    /// The one submission of `check --json -`.
    pub fn check(&self, args: &[&str]) -> Value {
        self.run(&[&["check", "--json", "-"], args].concat()).json()["submissions"][0].take()
    }
}

pub fn verdicts(submission: &Value) -> Vec<&str> {
    let cases = submission["cases"].as_array().unwrap();
    cases.iter().map(|case| case["verdict"].as_str().unwrap()).collect()
}

#[derive(Debug)]
pub struct Outcome {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        Self {
            code: output.status.code(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    #[track_caller]
    pub fn exits(&self, code: i32) -> &Self {
        assert_eq!(self.code, Some(code), "\n{}\n{}", self.stdout, self.stderr);
        self
    }

    /// On either stream.
    #[track_caller]
    pub fn says(&self, text: &str) -> &Self {
        assert!(self.has(text), "no {text:?} in:\n{}\n{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn never_says(&self, text: &str) -> &Self {
        assert!(!self.has(text), "{text:?} in:\n{}\n{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:#?}"))
    }

    fn has(&self, text: &str) -> bool {
        self.stdout.contains(text) || self.stderr.contains(text)
    }
}
