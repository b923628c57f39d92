//! What is typed for a case on a terminal, and when a last Enter is given too.

use crate::assignment::Case;
use crate::compare::session::{Session, announces_pause, ends_in_pause};
use crate::model::{END_KEY, Ending, Error, MAX_TYPED_LINES, Result, Run};
use std::borrow::Cow;

/// How one run of a case differs from the plain one.
#[derive(Debug, Clone, Copy, Default)]
pub struct Variant {
    /// The keys that follow the input, for a last "Press Enter".
    pub last_keys: &'static [u8],
    /// Standard error goes to the terminal, where a person would see it.
    pub shows_errors: bool,
}

impl Variant {
    pub fn input<'a>(self, case: &Case, mut input: Cow<'a, [u8]>) -> Cow<'a, [u8]> {
        if case.rules.any_prompts {
            let lacks_newline = input.last().is_some_and(|&last| last != b'\n');
            input.to_mut().extend(lacks_newline.then_some(b'\n').iter().chain(self.last_keys));
        }
        input
    }
}

pub fn line_count(input: &[u8]) -> usize {
    input.split_inclusive(|&byte| byte == b'\n').count()
}

pub fn check_input(case: &Case, input: &[u8]) -> Result<()> {
    if let Some(at) = memchr::memchr(END_KEY, input) {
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

/// Under `prompts = "any"`, a program that reads once more may want Enter, the end of the input, or
/// both. They are tried in turn. A run counts if it took no Enter, or took it for a pause.
///
/// Also says whether it ended with that pause.
pub fn run_with_pause(
    case: &Case,
    input: &[u8],
    run: impl Fn(Variant) -> Result<Run>,
) -> Result<(Run, bool)> {
    let tries: &[&[u8]] = match &case.session {
        _ if !case.rules.any_prompts => &[],
        Some(session) if session.needs_end() => &[&[END_KEY, b'\n']],
        _ => &[b"\n", &[END_KEY, b'\n']],
    };
    for &last_keys in tries {
        let tried = run(Variant { last_keys, ..Variant::default() })?;
        let all_reads = line_count(input) + last_keys.len();
        let session = Session::of_run(input, &tried.stdout, tried.waits());
        let ends_well = matches!(tried.ending, Ending::Exited(code) if case.exit_code.is_none_or(|it| it == code));
        if session.steps.len() < all_reads {
            return Ok((tried, false));
        } else if session.steps.len() == all_reads {
            let ends_with_it = ends_well && ends_in_pause(&session);
            if ends_with_it || announces_pause(&session) {
                return Ok((tried, ends_with_it));
            }
        }
    }
    Ok((run(Variant::default())?, false))
}
