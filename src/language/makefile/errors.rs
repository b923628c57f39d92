//! Why `make` failed, where the cause lies in the Makefile and not in the source.

use crate::language::habits::{BuildError, Cause, is_same_on_windows};
use crate::model::HintKind;

pub fn explain(error: &BuildError) -> Option<Cause> {
    let words = if error.message.starts_with("missing separator") && error.line.starts_with(' ') {
        "starts a command with spaces, where `make` needs a tab".into()
    } else if !error.file.is_empty() {
        return None;
    } else if let Some(command) = absent_commands(error.context).next() {
        format!("has a Makefile that runs `{command}`, which this machine lacks")
    } else {
        let name = absent_file(error.context)?;
        match error.code.files.names().find(|it| is_same_on_windows(name, it)) {
            Some(real) => format!("has a Makefile that asks for {name}, and the file is {real}"),
            None => format!("has a Makefile that asks for {name}, which was not handed in"),
        }
    };
    Some(Cause::new(HintKind::Makefile, words))
}

/// As `make` or its shell reports them.
pub(super) fn absent_commands(messages: &str) -> impl Iterator<Item = &str> {
    messages.lines().filter(|it| !it.starts_with(' ')).filter_map(|line| {
        let mut parts = line.rsplit(": ");
        let (cause, command) = (parts.next()?.to_lowercase(), parts.next()?);
        let is_absent = cause == "not found"
            || cause == "command not found"
            || line.starts_with("make") && cause == "no such file or directory";
        is_absent.then_some(command)
    })
}

/// As `make` or the compiler reports it.
fn absent_file(messages: &str) -> Option<&str> {
    messages.lines().find_map(|line| {
        let phrases = ["No rule to make target ", "error: no such file or directory: "];
        match phrases.iter().find_map(|it| line.split_once(it)) {
            Some((_, rest)) => rest.split(['\'', '`']).nth(1),
            None => line.split_once("error: ")?.1.strip_suffix(": No such file or directory"),
        }
    })
}
