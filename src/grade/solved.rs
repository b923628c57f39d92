//! The reference's run of one case, as the expectations that it makes.

use super::left_files::MAX_FILES;
use crate::assignment::{Case, MAX_EXPECTED_FILES_BYTES, MAX_STDERR_BYTES, clean_text};
use crate::compare::{
    self,
    session::{self, Prompts, Session, Typed},
};
use crate::model::{self, CompareMode, Left, LeftFile, MIB, Run};
use std::borrow::Cow;

pub struct Solved {
    /// Its `stdout` is empty where that is the `output`.
    pub run: Run,
    /// As the case's file would have it: a session, a pattern, or the output less its prompts.
    pub output: Vec<u8>,
}

impl Solved {
    /// `has_paused` says that its last read was a "Press Enter". An error follows "the reference".
    pub fn of(case: &Case, input: &[u8], mut run: Run, has_paused: bool) -> Result<Self, String> {
        check_sizes(case, &run)?;
        let is_pattern = case.comparison.mode == CompareMode::Regex;
        let output = if case.session.is_some() || case.rules.any_prompts {
            let session =
                settled(case, Session::of_run(input, &run.stdout, run.waits()), has_paused);
            match &case.session {
                None => {
                    pattern_if(is_pattern, &session::without_prompts(&session, &|_| false, true))
                        .into()
                }
                Some(stated) => match stated.typed_lines().nth(session.typed_lines().count()) {
                    Some(line) => {
                        let line = String::from_utf8_lossy(line);
                        return Err(format!("ends without reading <<{line}>>; remove that line"));
                    }
                    None if is_pattern => {
                        session::write(&session::as_patterns(session, case.rules.any_prompts))
                    }
                    None => session::write(&session),
                },
            }
        } else if is_pattern {
            compare::pattern_for(&run.stdout)
        } else {
            std::mem::take(&mut run.stdout)
        };
        let keeps_bytes = case.verbatim || case.comparison.mode == CompareMode::Exact;
        Ok(Self { run, output: if keeps_bytes { output } else { clean_text(output) } })
    }

    /// All that it printed, prompts and all.
    pub fn stdout(&self) -> &[u8] {
        if self.run.stdout.is_empty() && self.run.typing.is_none() {
            &self.output
        } else {
            &self.run.stdout
        }
    }

    /// As `X.err` would have it.
    pub fn stderr(&self, case: &Case) -> Cow<'_, [u8]> {
        pattern_if(case.comparison.mode == CompareMode::Regex, &self.run.stderr)
    }

    /// Whether the stored output of `case`, which may be a pattern, describes this run's.
    pub fn passes(&self, case: &Case, input: &[u8]) -> model::Result<bool> {
        let Some(expected) = &case.session else {
            let expected = case.read_expected()?;
            let actual = Session::of_run(input, self.stdout(), self.run.waits());
            let answers =
                case.rules.any_prompts.then(|| session::without_prompts(&actual, &|_| false, true));
            return Ok(compare::matches(
                &case.comparison,
                &expected,
                answers.as_deref().unwrap_or(self.stdout()),
            ));
        };
        let prompts =
            if case.rules.any_prompts { Prompts::Any(&|_| false) } else { Prompts::AsWritten };
        let actual = Session::of_run(input, &self.run.stdout, self.run.waits());
        Ok(session::difference(&case.comparison, prompts, expected, &actual).is_none())
    }

    /// Each that it left, with its content as `X.outfiles/` would have it.
    pub fn files(&self, case: &Case) -> impl Iterator<Item = (&LeftFile, Cow<'_, [u8]>)> {
        let is_pattern = case.comparison.mode == CompareMode::Regex;
        let read = self.run.files.iter().filter(|file| matches!(file.state, Left::Read(_)));
        read.map(move |it| {
            (it, pattern_if(is_pattern && compare::is_text(&it.content), &it.content))
        })
    }
}

fn pattern_if(is_pattern: bool, text: &[u8]) -> Cow<'_, [u8]> {
    if is_pattern { compare::pattern_for(text).into() } else { text.into() }
}

/// The end of the input is written down only where a prompt may stand before it, or the author did.
fn settled(case: &Case, session: Session, has_paused: bool) -> Session {
    let ends_input = |it: &Session| it.steps.last().is_some_and(|step| step.typed == Typed::End);
    let keeps_end = case.rules.any_prompts || case.session.as_deref().is_some_and(ends_input);
    let session = match has_paused || ends_input(&session) && !keeps_end {
        true => session.without_last_step(),
        false => session,
    };
    if case.rules.any_prompts { session::settle_prompts(session) } else { session }
}

fn check_sizes(case: &Case, run: &Run) -> Result<(), String> {
    let total: usize = run.files.iter().map(|file| file.content.len()).sum();
    let is_too_large = total as u64 > MAX_EXPECTED_FILES_BYTES
        || run.files.iter().any(|file| matches!(file.state, Left::TooLarge(_)));
    if case.judges_stderr() && run.stderr.len() as u64 > MAX_STDERR_BYTES {
        Err(format!(
            "writes more to standard error than the limit of {} KiB",
            MAX_STDERR_BYTES >> 10
        ))
    } else if case.judges_files() && run.files.len() > MAX_FILES {
        Err(format!("writes more files than the limit of {MAX_FILES}"))
    } else if case.judges_files() && is_too_large {
        Err(format!(
            "writes more to files than the limit of {} MiB",
            MAX_EXPECTED_FILES_BYTES / MIB
        ))
    } else {
        Ok(())
    }
}
