//! The one sentence of cause for a failed build. Only the first error is explained: the others
//! may follow from it.

use super::{
    file_names::is_absolute,
    interface::{BuildError, Cause, Habits},
};
use crate::language::code::Code;
use crate::model::{BuildReport, Hint, HintKind, decode, pasted_character};

pub fn build_hint(habits: &dyn Habits, code: &Code, report: &BuildReport) -> Option<Hint> {
    let messages = String::from_utf8_lossy(&report.messages.as_ref()?.text.0);
    let first = report.first_error();
    let location = first.and_then(|it| it.location.as_ref());
    let file =
        location.and_then(|at| code.files.names().find(|it| code.students_name(it) == at.file));
    let text = file.map(|name| decode(&code.files.by_name[name].bytes, None).text);
    let line =
        text.as_ref().zip(location).and_then(|(it, at)| it.lines().nth(at.line.checked_sub(1)?));
    // A linker's error is followed by the compiler's, which only says that the linker failed.
    let from = first.filter(|_| location.is_some()).map_or(0, |it| it.message_line);
    let context = messages.lines().skip(from).collect::<Vec<_>>().join("\n");
    let error = BuildError {
        code,
        file: file.unwrap_or_default(),
        line: line.unwrap_or_default(),
        message: &first.map_or(String::new(), |it| it.message.replace(['‘', '’'], "'")),
        context: &context,
    };
    let pasted = pasted_character(error.line, habits.comment_marks());
    let pasted = pasted.map(|it| Cause::new(HintKind::PastedCharacter, format!("has {it}")));
    let cause = pasted.or_else(|| windows_path(&error)).or_else(|| habits.explain(&error))?;
    Some(cause.at(location))
}

/// In `"C:\Users"`, the `\U` starts an escape.
fn windows_path(error: &BuildError) -> Option<Cause> {
    let is_about_escape =
        ["escape", "universal character", "hex digits"].iter().any(|it| error.message.contains(it));
    let path = error.line.split(['"', '\'']).skip(1).find(|it| is_absolute(it));
    path.filter(|_| is_about_escape).map(|_| {
        let words = "names a path on your own computer, whose backslashes do not even compile; \
                     open a file by its name alone";
        Cause::new(HintKind::AbsolutePath, words)
    })
}
