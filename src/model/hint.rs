//! One cause that explains a whole failure. It never changes a verdict.

use super::diagnostic::Location;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Hint {
    pub kind: HintKind,
    /// For people only: code decides by `kind` and `location`.
    pub text: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub location: Option<Location>,
    /// What students with the same cause share: a library's name, or what the crashing line does.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub topic: Option<String>,
}

impl Hint {
    pub fn new(kind: HintKind, text: impl Into<String>) -> Self {
        Self { kind, text: text.into(), location: None, topic: None }
    }
}

/// docs/hints.md has an example of each.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum HintKind {
    NoOutput,
    WrongStream,
    ExtraPrompt,
    ExtraOutput,
    StopsEarly,
    MissingText,
    MissingLines,
    ExtraValue,
    MissingValue,
    Whitespace,
    LetterCase,
    Punctuation,
    Wording,
    LineOrder,
    ValueOrder,
    NumberFormat,
    InvisibleCharacter,
    Crash,
    Computing,
    Waiting,
    StackOverflow,
    ExitCode,
    CompilerWarning,
    /// It imports a well-known library that the machine lacks.
    MissingLibrary,
    /// It imports something else that is not there: often a file that was not handed in.
    MissingModule,
    /// It includes a standard header that this compiler is too old to have.
    NewerStandard,
    /// Its Makefile lacks a tab, or names a command or a file that is not there.
    Makefile,
    /// A call or a unit test uses a function or class that is not there.
    MissingFunction,
    /// It is there, but cannot be used as the call or the test uses it.
    WrongSignature,
    /// What one call or test file needs of the student's code does not compile.
    CompileError,
    /// A function prints the value that it should return.
    PrintsResult,
    /// Only says where the function is that a failed test calls.
    TestedFunction,
    /// The source uses what `must_not_use` names.
    Forbidden,
    /// The source does not use what `must_use` names.
    Required,
    /// A block of memory is never freed; the place is where it was allocated.
    Leak,
    /// Memory is misused in a run that passes all the same.
    MemoryError,

    // Habits, each a cause that is worth counting in a class.
    /// C or C++ uses a standard name without including its header.
    MissingInclude,
    /// C++ in a file that is built as C.
    CppInC,
    /// Python 2, where Python 3 runs.
    OldPython,
    /// A header, function or module that only Windows or its compilers have.
    WindowsOnly,
    /// A curly quote, a long dash or a no-break space in the source, outside strings and comments.
    PastedCharacter,
    /// It opens a file that is not there, or is there under another name.
    MissingFile,
    /// It opens a path of the student's own computer, such as `C:\Users\…`.
    AbsolutePath,
    /// It reads a file in the place of standard input.
    InputFromFile,
    /// It writes a file in the place of standard output.
    OutputToFile,
    /// A second `Scanner` or reader finds nothing, since the first took all of the input.
    SecondReader,
    /// The answer is printed, and then it reads once more, as for "Press Enter to exit".
    FinalPause,
    /// A loop keeps failing to read the same input.
    StuckOnInput,
    /// It counts on `fflush(stdin)` or the like to drop the rest of a line.
    FlushesInput,
    /// It opens a window or a dialog.
    NeedsDisplay,
    /// On a terminal, it reads once more than the case has lines, and fails on the end of the input.
    ReadsTooMuch,
}
