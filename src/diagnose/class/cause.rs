//! Why students lost everything, and what the staff can do about it.

use crate::model::{HintKind, Obstacle, Verdict};

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Cause {
    Obstacle(Obstacle),
    /// The compiler's first error, where several students have the same.
    SameError(String),
    /// A warning that the course's flags make an error.
    StrictFlags,
    Verdict(Verdict),
    /// With the hint's topic, where that tells causes apart.
    Hint(HintKind, Option<String>),
    /// Several files could be the program, and the chosen one fails.
    ChosenProgram,
    /// The chosen one earns points, but another may be the one that was meant.
    DoubtfulPoints,
    /// Passed cases earned nothing.
    GroupRules,
    Penalty,
}

const REPAIR: &str = "To forgive it, mend a copy in exceptions/repaired/.";
const FORMAT: &str = "To accept it, set `compare` to \"numbers\" or \"contains\", or a `checker`.";
const LOOK: &str = "Compare their diffs in report.html; check the case if they agree.";
const FORGIVE: &str = "To forgive it, adjust the score in exceptions/overrides.csv.";
const NO_FILES: &str = "If the task has a file, put it in X.files/; else mend a copy in repaired/.";

impl Cause {
    /// Follows "7 students". Only its first word changes for one student.
    pub fn words(&self) -> String {
        match self {
            Self::SameError(message) => format!("fail to build with the error \"{message}\""),
            Self::Hint(HintKind::MissingLibrary, Some(name)) => {
                format!("import {name}, which is not installed")
            }
            Self::Hint(HintKind::MissingModule, Some(name)) => {
                format!("import {name}, which was neither handed in nor installed")
            }
            Self::Hint(HintKind::MissingFunction, Some(name)) => format!("have no `{name}`"),
            Self::Hint(HintKind::WrongSignature, Some(name)) => {
                format!("declare `{name}` in another way than it is called")
            }
            Self::Hint(HintKind::Crash, Some(does)) => format!("crash where the program {does}"),
            Self::Hint(HintKind::Forbidden, Some(name)) => {
                format!("use {name}")
            }
            Self::Hint(HintKind::Required, Some(name)) => {
                format!("leave out {name}")
            }
            other => other.wording().0.into(),
        }
    }

    /// Stands before the names of the groups that were lost.
    pub fn extent(&self) -> &'static str {
        use HintKind::{Forbidden, Leak, MemoryError, Required};
        match self {
            Self::Hint(Forbidden | Required | Leak | MemoryError, _) => "against the rules of",
            _ => "in every case of",
        }
    }

    pub fn remedy(&self) -> &'static str {
        self.wording().1
    }

    /// The cause under which this one is listed if few students share it.
    pub fn wider(&self) -> Option<Self> {
        match self {
            Self::SameError(_) => Some(Self::Obstacle(Obstacle::CompileError)),
            Self::Hint(HintKind::Crash, _) => Some(Self::Verdict(Verdict::Crashed)),
            _ => None,
        }
    }

    /// What the students do, and the remedy. A remedy fits on one line of a terminal.
    fn wording(&self) -> (&'static str, &'static str) {
        match self {
            Self::Obstacle(obstacle) => of_obstacle(*obstacle),
            Self::SameError(_) => (
                "fail to build",
                "Check the overlay and `flags`; or mend a copy in exceptions/repaired/.",
            ),
            Self::StrictFlags => (
                "fail to build only for a warning that -Werror makes an error",
                "To accept warnings, take -Werror out of `flags` or the Makefile.",
            ),
            Self::Verdict(verdict) => of_verdict(*verdict),
            Self::Hint(kind, _) => of_hint(*kind),
            Self::ChosenProgram => (
                "fail with the one of several programs that casemark chose",
                "If it chose wrongly, put the right one alone in exceptions/repaired/.",
            ),
            Self::DoubtfulPoints => (
                "earn points with one of several programs, which casemark chose",
                "If another was meant, put that alone in exceptions/repaired/.",
            ),
            Self::GroupRules => (
                "pass cases, but in groups whose rules give nothing for them",
                "To give partial credit, relax `all_or_nothing` or `requires`.",
            ),
            Self::Penalty => (
                "lose every point to lateness or an adjustment",
                "To lift it, use extensions.csv or overrides.csv in exceptions/.",
            ),
        }
    }
}

fn of_obstacle(obstacle: Obstacle) -> (&'static str, &'static str) {
    match obstacle {
        Obstacle::NothingToRun => (
            "have handed in nothing that can be run",
            "Put source files that can be run in exceptions/repaired/.",
        ),
        Obstacle::OtherLanguage => (
            "use a language that the assignment does not take",
            "To accept it, add it to `languages`.",
        ),
        Obstacle::SeveralPrograms => (
            "have several programs, of which none stands out",
            "Put the right one alone in exceptions/repaired/.",
        ),
        Obstacle::AbsentPart => (
            "have no program of the name that is asked for",
            "If it has another name, rename a copy in exceptions/repaired/.",
        ),
        Obstacle::NoMain => {
            ("have no `main`", "If the task is only functions, test them with X.call cases.")
        }
        Obstacle::CompileError => ("fail to build", REPAIR),
        Obstacle::BuildLimit => {
            ("reach a limit of the build", "If it is the time, raise `build_time_limit`.")
        }
    }
}

fn of_verdict(verdict: Verdict) -> (&'static str, &'static str) {
    match verdict {
        Verdict::TimeLimit => {
            ("run out of time", "If it is slow and not stuck, raise `time_limit` or `time_factor`.")
        }
        Verdict::MemoryLimit => ("run out of memory", "To allow more, raise `memory_limit`."),
        Verdict::OutputLimit => {
            ("reach the limit on output", "If that is no endless loop, raise `output_limit`.")
        }
        Verdict::Crashed => ("crash", REPAIR),
        _ => ("give wrong answers", LOOK),
    }
}

fn of_hint(kind: HintKind) -> (&'static str, &'static str) {
    use HintKind::*;
    match kind {
        NoOutput => {
            ("print nothing", "If they wrote only functions, test those with X.call cases.")
        }
        WrongStream => ("print the right answers to standard error", REPAIR),
        ExtraPrompt => (
            "have the right answers and another prompt",
            "To accept any prompt, set `prompts = \"any\"`.",
        ),
        ExtraOutput => ("have the right answers and more text", FORMAT),
        MissingText | Wording | Punctuation => {
            ("have the right answers in other words or punctuation", FORMAT)
        }
        Whitespace => (
            "have the right answers with other spacing",
            "To accept other blanks and line breaks, set `compare = \"tokens\"`.",
        ),
        LetterCase => (
            "have the right answers in another letter case",
            "To accept it, set `ignore_case = true`.",
        ),
        NumberFormat => (
            "have the right numbers in another format",
            "To accept other digits, set `float_tolerance`.",
        ),
        LineOrder | ValueOrder => {
            ("have the right answers in another order", "If any order is right, set a `checker`.")
        }
        InvisibleCharacter => ("have the right answers with invisible characters", REPAIR),
        ExitCode => (
            "have the right answers and an exit code that is not 0",
            "To accept it, set `ignore_exit_code = true`.",
        ),
        StopsEarly | MissingLines | ExtraValue | MissingValue | CompilerWarning
        | TestedFunction => of_verdict(Verdict::WrongAnswer),
        Crash => of_verdict(Verdict::Crashed),
        Computing => of_verdict(Verdict::TimeLimit),
        Waiting => ("wait until the time is up", REPAIR),
        StackOverflow => ("recurse too deeply", "If the depth is right, raise `memory_limit`."),
        MissingLibrary => (
            "import a library that is not installed",
            "If the course allows it, install it on this machine and grade again.",
        ),
        MissingModule => (
            "import something that was neither handed in nor installed",
            "Install it if it is a library; put a course's file in the `overlay`.",
        ),
        NewerStandard => (
            "use a standard header that this compiler is too old for",
            "Put a newer compiler first on the PATH, and grade again.",
        ),
        Makefile => (
            "have a Makefile that fails",
            "To forgive it, put a copy without the Makefile in exceptions/repaired/.",
        ),
        MissingFunction => (
            "lack a function that is called",
            "If it has another name, mend a copy in exceptions/repaired/.",
        ),
        WrongSignature => ("declare a function in another way than it is called", REPAIR),
        CompileError => ("have code that does not compile", REPAIR),
        PrintsResult => ("print the right values and do not return them", REPAIR),
        Forbidden | Required => ("break a rule", FORGIVE),
        Leak => ("leak memory", FORGIVE),
        MemoryError => ("misuse memory", FORGIVE),
        MissingInclude => ("use a standard name without its #include", REPAIR),
        CppInC => {
            ("have C++ in a .c file", "To accept it, rename it to .cpp in exceptions/repaired/.")
        }
        OldPython => ("write Python 2", REPAIR),
        WindowsOnly => ("use something that only Windows has", REPAIR),
        PastedCharacter => ("have curly quotes or other pasted characters in the code", REPAIR),
        MissingFile => ("open a file that is not there", NO_FILES),
        AbsolutePath => ("open a path of another computer", REPAIR),
        InputFromFile => ("read a file in the place of standard input", NO_FILES),
        OutputToFile => ("write to a file in the place of standard output", REPAIR),
        SecondReader => (
            "lose the input to a second Scanner or reader",
            "It works when typed. To accept it, set `terminal = true`.",
        ),
        FinalPause => {
            ("wait for a last key press after the answer", "To accept it, set `prompts = \"any\"`.")
        }
        ReadsTooMuch => ("ask for more input than the case has", LOOK),
        StuckOnInput => ("keep failing to read the same input", REPAIR),
        FlushesInput => ("count on fflush(stdin)", REPAIR),
        NeedsDisplay => ("open a window or a dialog", "Grade it by hand, in overrides.csv."),
    }
}

/// Whether the hint only describes a failure, and names no cause beyond the verdict's own.
pub fn adds_nothing(kind: HintKind, verdict: Verdict) -> bool {
    matches!(kind, HintKind::CompilerWarning | HintKind::TestedFunction)
        || kind != HintKind::Crash && of_hint(kind) == of_verdict(verdict)
}

/// Hints with the same words are one cause: this is the kind that stands for them.
pub fn listed_as(kind: HintKind) -> HintKind {
    match kind {
        HintKind::MissingText | HintKind::Punctuation => HintKind::Wording,
        HintKind::ValueOrder => HintKind::LineOrder,
        other => other,
    }
}
