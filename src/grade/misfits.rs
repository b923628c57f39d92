//! Puts into words why a submission does not compile with a call or a test file.

use super::judged::Judged;
use crate::build::Misfit;
use crate::diagnose::Functions;
use crate::language::{Piece, harness_of, is_generated};
use crate::model::{Diagnostic, Failure, Hint, HintKind, Verdict};
use crate::project::Project;

const MOST_DETAILS: usize = 4;
/// The starts of the lines in which Java's compiler says what it wanted and what it got.
const DETAILS: [&str; 4] = ["required:", "found:", "reason:", "symbol:"];

/// The failure of every item of the piece.
pub fn judge_misfit(misfit: &Misfit, project: &Project, piece: &Piece) -> Judged {
    let source = project.source();
    let functions =
        source.and_then(|it| Some(Functions::of(harness_of(it.setup.language)?, &it.code)));
    let (reason, hint) = match (&misfit.lacks, &misfit.error) {
        (Some(name), _) => (format!("`{name}` is missing"), functions.map(|it| it.missing(name))),
        (None, None) => (misfit.reason.clone(), None),
        (None, Some(error)) => {
            let message = compilers_words(misfit, error);
            let hint = match misfit.is_own_error {
                true => misfit.hint.clone().or_else(|| own_error(error, &message)),
                false => functions.and_then(|it| it.hint(&message, line_of(piece, error))),
            };
            let place = error.location.as_ref().map(|at| format!("{at}: ")).unwrap_or_default();
            (format!("{}\n{place}{message}", heading(piece, hint.as_ref())), hint)
        }
    };
    let failure = Some(Failure { reason, ..Failure::default() });
    Judged { hint, failure, ..Judged::without_run(Verdict::WrongAnswer, None) }
}

fn heading(piece: &Piece, hint: Option<&Hint>) -> String {
    let what = if piece.framework.is_some() { &piece.name } else { "this call" };
    match hint.filter(|it| it.kind == HintKind::MissingFunction).and_then(|it| it.topic.as_ref()) {
        Some(name) => format!("does not compile with {what}: `{name}` is missing"),
        None => format!("does not compile with {what}"),
    }
}

/// The error's message and details, without the flag of a warning or anything of the harness.
fn compilers_words(misfit: &Misfit, error: &Diagnostic) -> String {
    let message = error.message.replace(['‘', '’'], "'");
    let message = message.split(" [-W").next().unwrap_or_default();
    let is_detail = |line: &&str| DETAILS.iter().any(|it| line.starts_with(it));
    let details = misfit.lines.iter().map(|it| it.trim()).filter(is_detail).take(MOST_DETAILS);
    let lines = [message].into_iter().chain(details).filter(|it| !is_generated(it));
    Vec::from_iter(lines).join("\n")
}

fn own_error(error: &Diagnostic, message: &str) -> Option<Hint> {
    let (at, message) = (error.location.as_ref()?, message.lines().next()?);
    let text = format!("{at} does not compile: {message}");
    Some(Hint { location: Some(at.clone()), ..Hint::new(HintKind::CompileError, text) })
}

/// The line of a test file that the error is in, or else the whole of a call.
fn line_of<'p>(piece: &'p Piece, error: &Diagnostic) -> &'p str {
    let Some(at) = &error.location else {
        return if piece.framework.is_none() { &piece.text } else { "" };
    };
    let text = piece.files.by_name.get(&at.file).and_then(|it| str::from_utf8(&it.bytes).ok());
    text.and_then(|it| it.lines().nth(at.line.checked_sub(1)?)).unwrap_or_default()
}
