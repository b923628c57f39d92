//! A program's source in memory, with all that was decided about it.

use crate::files::{File, Files};
use crate::model::{Guess, GuessKind};
use std::collections::{BTreeMap, BTreeSet};

/// Starts the name of every file, class and function that a harness adds.
pub const GENERATED: &str = "casemark_";
/// The header of a [`Code::prelude`] that includes the others.
pub const PRELUDE: &str = "casemark_framework.h";

/// Whether a name or a line of a message is about a harness, which means nothing to a student.
pub fn is_generated(text: &str) -> bool {
    text.contains(GENERATED) || text.contains("Casemark_")
}

#[derive(Debug, Clone, Default)]
pub struct Code {
    pub files: Files,
    pub entry: String,
    /// What the build command is given; the entry point is among them.
    pub sources: Vec<String>,
    /// What `{class}` stands for: the entry's name less its extension, unless its language knows better.
    pub class: String,
    /// The student's names for the files that are staged under another.
    pub renamed: BTreeMap<String, String>,
    /// The files that the assignment laid over the submission.
    pub given: BTreeSet<String>,
    /// Compiler flags that this program needs. The assignment's come after them.
    pub flags: Vec<String>,
    pub guesses: Vec<Guess>,
    /// The files before its habits were rewritten, if they might also work so.
    pub unported: Option<Files>,
    /// It is one of very many edited copies. So it gets one try, stays out of the cache, and
    /// keeps all its messages.
    pub is_throwaway: bool,

    // For a program that starts in a harness.
    pub is_harnessed: bool,
    /// Jars and folders of classes beside the program's own. They may lie outside its files.
    pub libraries: Vec<String>,
    /// The headers with which the entry point begins, and which are the same for everyone.
    pub prelude: Option<Files>,
    /// Its working folder has its sources too, as a project's folder would.
    pub runs_among_its_code: bool,
    /// The code to try next after a build that failed with these messages.
    pub mend: Option<fn(&Self, &str) -> Option<Self>>,
}

impl Code {
    /// A program of our own.
    pub fn of_one_file(name: &str, text: &str) -> Self {
        let files = Files::single(name, File::text(text));
        Self { files, entry: name.into(), sources: vec![name.into()], ..Self::default() }
    }

    /// `why` ends the sentence "A was built as B, …".
    pub fn rename(&mut self, name: &str, proper: String, why: &str) {
        let Some(file) = self.files.by_name.remove(name) else { return };
        for used in self.sources.iter_mut().chain([&mut self.entry]).filter(|it| *it == name) {
            used.clone_from(&proper);
        }
        let text = format!("{name} was built as {proper}, {why}.");
        self.guesses.push(Guess::new(GuessKind::Renamed, [name], text));
        self.files.by_name.insert(proper.clone(), file);
        self.renamed.insert(proper, name.to_owned());
    }

    /// Gives each source the name that `proper` finds for its name and text, unless that is taken.
    pub fn rename_sources(&mut self, why: &str, proper: impl Fn(&str, &str) -> Option<String>) {
        for name in self.sources.clone() {
            let proper = proper(&name, &self.files.text(&name));
            if let Some(proper) = proper.filter(|it| !self.sources.contains(it)) {
                self.rename(&name, proper, why);
            }
        }
    }

    /// Without the rewriting of its habits.
    pub fn as_written(&self) -> Option<Self> {
        let (files, mut guesses) = (self.unported.clone()?, self.guesses.clone());
        guesses.retain(|it| it.kind != GuessKind::Habit);
        Some(Self { files, guesses, unported: None, ..self.clone() })
    }

    pub fn students_name<'a>(&'a self, staged: &'a str) -> &'a str {
        self.renamed.get(staged).map_or(staged, String::as_str)
    }
}

/// What a language has to go on when it picks the sources for an entry point.
pub struct SourceChoice<'a> {
    pub files: &'a Files,
    pub entry: &'a str,
    /// Every file in the language.
    pub all: &'a [String],
    /// Those that could start a program.
    pub starts: &'a [String],
    /// Those that no other imports.
    pub unimported: &'a [String],
    /// The entry point, and those that it imports, directly or not.
    pub reachable: &'a [String],
    /// The files that the assignment laid over the submission.
    pub given: &'a BTreeSet<String>,
}

impl SourceChoice<'_> {
    /// Whether it starts another program than the one that is built.
    pub fn is_rival(&self, name: &String) -> bool {
        name != self.entry && self.starts.contains(name)
    }
}
