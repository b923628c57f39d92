//! What casemark chose for a submission where nobody had said.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Guess {
    pub kind: GuessKind,
    /// The student's files that it is about, by the student's names for them.
    pub files: Vec<String>,
    /// One sentence, for the student.
    pub text: String,
    /// Another of the student's programs may well be the one that was meant.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub doubtful: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum GuessKind {
    /// The files are in several languages.
    Language,
    /// Several files, classes or built programs could be the one to start.
    EntryPoint,
    /// A file is built or found under another name.
    Renamed,
    /// A file takes no part in the program.
    SetAside,
    /// A file is not UTF-8.
    Encoding,
    /// The language's usual standard did not build it.
    Standard,
    /// Something that only Windows or an online judge has was given its usual meaning.
    Habit,
    /// The build was fitted to this machine's tools, or followed a file of another build tool.
    Toolchain,
}

impl Guess {
    pub fn new<'a>(
        kind: GuessKind,
        files: impl IntoIterator<Item = &'a str>,
        text: impl Into<String>,
    ) -> Self {
        let files = files.into_iter().map(str::to_owned).collect();
        Self { kind, files, text: text.into(), doubtful: false }
    }

    /// `why` follows the names, and so must suit one file or several. `None` for no files.
    pub fn set_aside<'a>(files: impl IntoIterator<Item = &'a str>, why: &str) -> Option<Self> {
        let mut guess = Self::new(GuessKind::SetAside, files, "");
        guess.text = format!("Set aside {}: {why}.", super::suggest::some_of(&guess.files));
        (!guess.files.is_empty()).then_some(guess)
    }
}
