//! What is typed for a case on a terminal, and when a last Enter is given too.

use crate::assignment::Case;
use crate::compare::session::{Session, ends_in_pause};
use crate::model::{Ending, Error, MAX_TYPED_LINES, Result, Run};
use std::borrow::Cow;

/// How one run of a case differs from the plain one.
#[derive(Debug, Clone, Copy, Default)]
pub struct Variant {
    /// An empty line follows the input, for a last "Press Enter".
    pub presses_enter: bool,
    /// Standard error goes to the terminal, where a person would see it.
    pub shows_errors: bool,
}

impl Variant {
    pub fn input<'a>(self, case: &Case, mut input: Cow<'a, [u8]>) -> Cow<'a, [u8]> {
        if case.rules.any_prompts && input.last().is_some_and(|&last| last != b'\n') {
            input.to_mut().push(b'\n');
        }
        if self.presses_enter {
            input.to_mut().push(b'\n');
        }
        input
    }
}

pub fn line_count(input: &[u8]) -> usize {
    input.split_inclusive(|&byte| byte == b'\n').count()
}

pub fn check_input(case: &Case, input: &[u8]) -> Result<()> {
    const CTRL_D: u8 = 4;
    if let Some(at) = memchr::memchr(CTRL_D, input) {
        let cause = format!(
            "input line {} holds the byte 4, which ends a terminal's input; give binary data \
             without a terminal",
            line_count(&input[..=at])
        );
        return Err(Error::in_file(&case.input, cause));
    } else if line_count(input) > MAX_TYPED_LINES {
        let cause = format!(
            "has more lines to type than the limit of {MAX_TYPED_LINES}; give it without a terminal"
        );
        return Err(Error::in_file(&case.input, cause));
    }
    Ok(())
}

/// Under `prompts = "any"`, a program that reads once more may want Enter or the end of the input.
/// It gets Enter first, and that run counts if the program then ends with no further word.
///
/// Also says whether it did.
pub fn run_with_pause(
    case: &Case,
    input: &[u8],
    run: impl Fn(Variant) -> Result<Run>,
) -> Result<(Run, bool)> {
    if case.rules.any_prompts && !case.session.as_ref().is_some_and(|it| it.needs_end()) {
        let (first, lines) =
            (run(Variant { presses_enter: true, ..Variant::default() })?, line_count(input));
        let has_paused = first.waits().len() == lines + 1
            && matches!(first.ending, Ending::Exited(code) if case.exit_code.is_none_or(|it| it == code))
            && ends_in_pause(&Session::of_run(input, &first.stdout, first.waits()));
        if has_paused || first.waits().len() <= lines {
            return Ok((first, has_paused));
        }
    }
    Ok((run(Variant::default())?, false))
}
