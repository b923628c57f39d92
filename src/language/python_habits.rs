//! What students of Python bring along from Windows, an IDE, an online judge or Python 2.

use super::{
    code::Code,
    habits::{BuildError, Cause, Deed, Habits, Mishap, Passage, Sign, Takes, string_value},
};
use crate::files::is_among;
use crate::model::HintKind;

const WINDOWS_MODULES: &str = "msvcrt winsound winreg win32api win32com win32con win32gui";
const WINDOWS_ATTRIBUTES: &str = "windll WinDLL startfile";
/// Each with what Python 3 has in its place.
const OLD_NAMES: [(&str, &str); 5] = [
    ("raw_input", "input"),
    ("xrange", "range"),
    ("unichr", "chr"),
    ("unicode", "str"),
    ("basestring", "str"),
];

pub struct PythonHabits;

impl Habits for PythonHabits {
    fn explain(&self, error: &BuildError) -> Option<Cause> {
        if error.message.contains("Missing parentheses in call to 'print'") {
            return Some(old_python("`print` without brackets", "print(…)"));
        }
        // A second error's name would start with a capital.
        let (_, name) = error.line.trim_start().strip_prefix("except ")?.rsplit_once(',')?;
        let is_old_except = error.message.contains("exception types")
            && name.trim_start().starts_with(char::is_lowercase);
        is_old_except.then(|| old_python("`except Error, name`", "except Error as name"))
    }

    fn mishap(&self, stderr: &str) -> Option<Mishap> {
        let (_, trace) = stderr.rsplit_once("Traceback (most recent call last):\n")?;
        let (error, message) = trace.lines().find(|it| !it.starts_with(' '))?.split_once(": ")?;
        let mut quoted = message.split('\'').skip(1).step_by(2);
        let windows_only = |name| {
            let words = format!("uses `{name}`, which only Windows has; do without it");
            Cause::new(HintKind::WindowsOnly, words)
        };
        let cause = match error {
            "EOFError" if message.starts_with("EOF when reading") => {
                return Some(Mishap::EndOfInput);
            }
            // A program that cannot be started is reported alike.
            "FileNotFoundError" if !trace.contains("subprocess.py") => {
                return string_value(message.split_once("directory: ")?.1).map(Mishap::NoFile);
            }
            "ModuleNotFoundError" => windows_only(quoted.find(|it| is_among(WINDOWS_MODULES, it))?),
            "AttributeError" | "ImportError" => {
                windows_only(quoted.find(|it| is_among(WINDOWS_ATTRIBUTES, it))?)
            }
            "NameError" => {
                let name = quoted.next()?;
                let (old, new) = OLD_NAMES.iter().find(|it| it.0 == name)?;
                old_python(&format!("`{old}`"), new)
            }
            "_tkinter.TclError" if message.contains("display") => Cause::new(
                HintKind::NeedsDisplay,
                "opens a window, and grading has no screen; use input() and print()",
            ),
            _ => return None,
        };
        Some(Mishap::Known(cause))
    }

    fn signs(&self, code: &Code, _: &str) -> Vec<Sign> {
        Passage::signs_of(code, tree_sitter_python::LANGUAGE.into(), deed)
    }

    fn comment_marks(&self) -> &[&str] {
        &["#"]
    }
}

fn old_python(what: &str, new: &str) -> Cause {
    let words = format!("uses {what}, which is Python 2; grading runs Python 3, so write `{new}`");
    Cause::new(HintKind::OldPython, words)
}

fn deed(passage: &Passage, at: usize) -> Option<Deed> {
    let is_function = passage.is(at + 1, "(") && !is_among(". def", passage.before(at));
    Some(match passage.text(at) {
        "while" => Deed::Loops,
        "stdout" if !passage.is(at + 1, "=") => Deed::Prints,
        "print" if is_function => {
            let (arguments, _) = passage.arguments(at)?;
            let has_file = arguments.iter().any(|it| passage.is(it.start, "file ="));
            (!has_file).then_some(Deed::Prints)?
        }
        "input" if is_function && passage.is_statement(at) => Deed::Discards,
        "input" if is_function && is_caught(passage, at) => Deed::Reads(Takes::Anything),
        "input" if is_function => Deed::ReadsOrStops(Takes::Anything),
        "open" if is_function => opening(passage, at)?,
        _ => return None,
    })
}

fn opening(passage: &Passage, at: usize) -> Option<Deed> {
    let path = passage.string_argument(at, 0)?;
    let is_assigned_to = |stream| at.checked_sub(2).is_some_and(|it| passage.is(it, stream));
    let (arguments, _) = passage.arguments(at)?;
    let is_mode = |it: &&std::ops::Range<usize>| it.len() == 1 || passage.is(it.start, "mode =");
    let mode = arguments.iter().skip(1).find(is_mode).map_or("", |it| passage.text(it.end - 1));
    Some(if is_assigned_to("stdin =") {
        Deed::RedirectsInput(path)
    } else if is_assigned_to("stdout =") {
        Deed::RedirectsOutput(path)
    } else if mode.contains(['w', 'a', 'x']) {
        Deed::WritesFile(path)
    } else {
        Deed::ReadsFile(path)
    })
}

/// Whether a `try` catches every error there, and so also the end of the input, and goes on.
fn is_caught(passage: &Passage, at: usize) -> bool {
    let attempt = passage.tokens[at].ancestors().find(|it| it.kind() == "try_statement");
    let text = attempt.map_or("", |it| passage.text_around(at, it));
    let handler = ["except:", "except Exception"].iter().find_map(|it| text.split_once(it));
    let leaves =
        |it: &str| ["break", "return", "exit", "raise"].iter().any(|word| it.contains(word));
    !text.contains("EOFError") && handler.is_some_and(|(_, handler)| !leaves(handler))
}
