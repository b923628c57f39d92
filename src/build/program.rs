//! A program that is ready to run.

use super::launch::Launch;
use crate::language::{Clues, Language, SourceNames, WarmStart, valgrind};
use crate::model::{BuildReport, Guess, Limits, MIB};
use crate::project::Project;
use crate::reference::Builtin;
use crate::sandbox::{Command, Folder};
use blake3::Hash;
use std::{
    collections::BTreeSet,
    ffi::OsString,
    path::{Path, PathBuf},
    sync::Arc,
};

const STANDARD_ERROR: u8 = 2;

/// What a build is for. In a language without sanitizers, every build is ordinary.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Profile {
    #[default]
    Ordinary,
    /// It stops and reports at its first memory error.
    Sanitized,
    /// Sanitized, and set to find where the ordinary program crashed.
    Diagnosis,
    /// With one of its language's `fillings` for unset variables.
    Filled(&'static str),
    /// It runs under valgrind, which reports its first leak or memory error.
    LeakCheck,
}

/// The submission and what its build made, among which a case's script runs.
#[derive(Debug, Clone, Default)]
pub struct Home {
    /// The files of each are copied over those of the one before.
    pub folders: Vec<PathBuf>,
    /// Of the submitted files, which the program's identity may not all cover.
    pub hash: Option<Hash>,
    /// What a compiler would call the program: `wcat` for `wcat.c`.
    pub name: Option<String>,
    /// The files that are the assignment's.
    pub given: BTreeSet<String>,
}

#[derive(Debug, Clone)]
pub struct Program {
    pub(super) launch: Launch,
    /// Covers all that could change its behaviour, and nothing that depends on where it lies.
    pub identity: Hash,
    pub report: BuildReport,
    /// Those of its build; the project has the others.
    pub guesses: Vec<Guess>,
    pub names: SourceNames,
    pub home: Home,
    pub clues: Arc<Clues>,
    /// `None` where it may be written in anything, as an executable may.
    pub language: Option<&'static dyn Language>,
    pub time_factor: f64,
    pub profile: Profile,
    /// Whether another [`Profile`] would build another program.
    pub can_sanitize: bool,
    /// Where valgrind is, under [`Profile::LeakCheck`].
    pub(super) valgrind: Option<PathBuf>,
    /// Whether a file was taken without those beside it.
    pub is_alone: bool,
    /// What it was built from, if it starts in a harness.
    pub harnessed: Option<Arc<Project>>,
    /// A built-in has no command: it is called.
    pub builtin: Option<&'static Builtin>,
}

impl Program {
    /// `kind` stands in the results where a language would.
    pub(super) fn new(launch: Launch, identity: Hash, kind: &str) -> Self {
        Self {
            launch,
            identity,
            report: BuildReport { language: kind.into(), ..BuildReport::default() },
            guesses: Vec::new(),
            names: SourceNames::default(),
            home: Home::default(),
            clues: Arc::new(Clues::none()),
            language: None,
            time_factor: 1.0,
            profile: Profile::Ordinary,
            can_sanitize: false,
            valgrind: None,
            is_alone: false,
            harnessed: None,
            builtin: None,
        }
    }

    pub fn command(&self, args: &[OsString], limits: Limits) -> Command {
        let files = self.launch.supplied.clone();
        let mut command = self.launch.command(args, limits, Folder::Fresh { files });
        command.argv.splice(..0, self.checker_words(limits, STANDARD_ERROR));
        // The sanitizer names the line only if the stack ends before the memory does.
        let share = if self.profile == Profile::Diagnosis { 4 } else { 1 };
        Command { stack_bytes: limits.memory_bytes / share, ..command }
    }

    /// The words that put a command under valgrind, which reports to the file descriptor `log`.
    /// There are none outside a leak check.
    pub fn checker_words(&self, limits: Limits, log: u8) -> Vec<OsString> {
        let Some(tool) = &self.valgrind else { return Vec::new() };
        let options = valgrind::options((limits.memory_bytes / 4).min(1024 * MIB), log);
        [tool.into()].into_iter().chain(options.into_iter().map(OsString::from)).collect()
    }

    /// The same files, started with one more variable in the environment.
    pub fn with_variable(&self, name: &'static str, value: &str) -> Self {
        let mut program = self.with_identity_for(value.as_bytes());
        program.launch.set_variable(name, value);
        program
    }

    /// For a program that has been changed in the way that `change` stands for.
    pub fn with_identity_for(&self, change: &[u8]) -> Self {
        Self { identity: blake3::keyed_hash(self.identity.as_bytes(), change), ..self.clone() }
    }

    pub fn warm_start(&self) -> Option<&WarmStart> {
        self.launch.warm_start.as_ref()
    }

    /// Where its files lie, with what was built from them.
    pub fn folder(&self) -> Option<&Path> {
        self.names.folders.last().map(AsRef::as_ref)
    }

    /// The files that it brings into each run's working folder.
    pub fn own_files(&self) -> Vec<&str> {
        self.launch.supplied.iter().filter_map(|(_, name)| name.to_str()).collect()
    }

    /// Whether sanitizers could say more of its crashes than it does itself.
    pub fn lacks_sanitizers(&self) -> bool {
        self.can_sanitize && self.profile == Profile::Ordinary
    }
}
