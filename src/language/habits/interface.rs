//! The trait through which a language tells of its students' habits, and what it tells.

use crate::language::code::Code;
use crate::model::{Hint, HintKind, Location};

pub trait Habits: Sync {
    /// Rewrites what cannot work here but has one certain meaning, and records a guess for each.
    /// No line moves, so that messages still name the student's lines.
    fn port(&self, _code: &mut Code) {}

    /// The habit behind the first error of a build.
    fn explain(&self, _error: &BuildError) -> Option<Cause> {
        None
    }

    /// What the report of a crash says, where a habit may be behind it.
    fn mishap(&self, _stderr: &str) -> Option<Mishap> {
        None
    }

    /// What the program does with its input, its output and files. `commands` is the text of
    /// whatever builds it, which may switch parts of it on.
    fn signs(&self, _code: &Code, _commands: &str) -> Vec<Sign> {
        Vec::new()
    }

    fn comment_marks(&self) -> &[&str] {
        &["//", "/*"]
    }
}

pub struct NoHabits;

impl Habits for NoHabits {}

pub struct BuildError<'a> {
    pub code: &'a Code,
    /// The file as it is staged, and the text of the line. Both are empty for a linker's error.
    pub file: &'a str,
    pub line: &'a str,
    /// With plain quotes.
    pub message: &'a str,
    /// The build's messages from this error on.
    pub context: &'a str,
}

pub struct Cause {
    pub kind: HintKind,
    /// They follow the place: "main.c:3 includes conio.h, which …".
    pub words: String,
}

impl Cause {
    pub fn new(kind: HintKind, words: impl Into<String>) -> Self {
        Self { kind, words: words.into() }
    }

    pub fn at(self, location: Option<&Location>) -> Hint {
        let place = location.map_or("The program".into(), ToString::to_string);
        let text = format!("{place} {}.", self.words);
        Hint { location: location.cloned(), ..Hint::new(self.kind, text) }
    }
}

pub enum Mishap {
    /// The file of this path could not be opened.
    NoFile(String),
    EndOfInput,
    /// The report alone shows the habit.
    Known(Cause),
}

/// One thing that a line of source does. It is no proof that a run came there.
#[derive(Debug)]
pub struct Sign {
    pub location: Location,
    pub deed: Deed,
    pub flow: Flow,
}

#[derive(Debug, PartialEq)]
pub enum Deed {
    ReadsFile(String),
    /// Goes on with a file that it opened by this path, without asking whether that worked.
    UsesFile(String),
    WritesFile(String),
    RedirectsInput(String),
    RedirectsOutput(String),
    Prints,
    /// Reads standard input, and carries on if that fails.
    Reads(Takes),
    /// Reads standard input, and stops if that fails.
    ReadsOrStops(Takes),
    /// Reads a line or a character, and keeps nothing of it.
    Discards,
    /// Makes and uses a reader of this type, which takes more of standard input than it is asked for.
    MakesReader(&'static str),
    /// `is_missed` where the next read would get the end of the line that this should drop.
    FlushesInput {
        is_missed: bool,
    },
    /// Starts a loop that could go on for ever.
    Loops,
}

/// What a read can get past.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Takes {
    Integers,
    Numbers,
    Anything,
}

/// When a place in the source is run.
#[derive(Debug, Clone, Copy, Default)]
pub struct Flow {
    /// No condition stands before it.
    pub is_sure: bool,
    /// It may be run more than once.
    pub repeats: bool,
    /// It is in a loop that does not count its rounds, such as `while`.
    pub is_retried: bool,
    /// It is in a `try`, so the program may have another way if this fails.
    pub is_tried: bool,
}
