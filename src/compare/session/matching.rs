//! Compares what a program printed between its inputs with what the session has there.

use super::{
    prompts::{goes_on_after_pause, less_pause, readings},
    steps::{Session, Step, Typed, is_blank, split_unfinished},
};
use crate::compare::{
    difference::{Difference, short},
    outputs,
};
use crate::model::{CompareMode, Comparison};

#[derive(Clone, Copy)]
pub enum Prompts<'a> {
    /// They are output like any other.
    AsWritten,
    /// With the test for a line that the assignment uses as an answer.
    Any(&'a dyn Fn(&[u8]) -> bool),
}

#[derive(Debug, Clone)]
pub struct SessionDifference {
    /// How many inputs come before it.
    pub step: usize,
    pub reason: String,
    /// Within what was printed there.
    pub difference: Difference,
}

/// `None` exactly when the sessions match.
pub fn difference(
    comparison: &Comparison,
    prompts: Prompts,
    expected: &Session,
    actual: &Session,
) -> Option<SessionDifference> {
    if comparison.mode == CompareMode::Unjudged {
        return None;
    }
    let found = step_by_step(comparison, prompts, expected, actual)?;
    let is_optional = |step: &Step| match (&step.typed, prompts) {
        // A program may know from what it has read that the input is over.
        (Typed::End, _) => is_blank(split_unfinished(&step.printed).1),
        // The expected session's own "Press Enter".
        (Typed::Line(line), Prompts::Any(_)) => line.is_empty() && is_blank(&expected.last),
        (Typed::Line(_), Prompts::AsWritten) => false,
    };
    let Some(last) = expected.steps.last().filter(|it| is_optional(it)) else { return Some(found) };
    let mut shorter = expected.without_last_step();
    if last.typed != Typed::End {
        let pause = less_pause(&last.printed, &shorter.steps, &|_| false);
        let Some(answers) = pause.map(<[u8]>::to_vec) else { return Some(found) };
        shorter.last = answers;
    }
    let without = step_by_step(comparison, prompts, &shorter, actual)?;
    Some(if actual.steps.len() < expected.steps.len() { without } else { found })
}

fn step_by_step(
    comparison: &Comparison,
    prompts: Prompts,
    expected: &Session,
    actual: &Session,
) -> Option<SessionDifference> {
    let wrong = |step: usize, difference: Difference| {
        let place = match step.checked_sub(1).map(|last| &expected.steps[last].typed) {
            Some(Typed::Line(line)) => format!(" after the input \"{}\"", short(line)),
            Some(Typed::End) => " after the end of the input".into(),
            None if expected.steps.is_empty() => String::new(),
            None => " before the first input".into(),
        };
        let detail = if difference.sought.is_some() { &difference.words } else { "" };
        SessionDifference { step, reason: format!("wrong answer{place}{detail}"), difference }
    };
    for (step, wanted) in expected.steps.iter().enumerate() {
        let Some(got) = actual.steps.get(step) else {
            let reason = match &wanted.typed {
                Typed::Line(line) => format!("ended without reading the input \"{}\"", short(line)),
                Typed::End => "ended where it should ask for more input".into(),
            };
            let difference = before_read(comparison, prompts, &wanted.printed, &actual.last);
            return Some(SessionDifference {
                step,
                reason,
                difference: difference.unwrap_or_default(),
            });
        };
        if let Some(found) = before_read(comparison, prompts, &wanted.printed, &got.printed) {
            return Some(wrong(step, found));
        }
    }
    let step = expected.steps.len();
    let found = at_the_end(comparison, prompts, expected, actual)?;
    let asks_on = actual.steps.get(step).is_some_and(|extra| {
        let (answers, prompt) = split_unfinished(&extra.printed);
        !is_blank(prompt) && outputs::matches(comparison, &expected.last, answers)
    });
    let found = wrong(step, found);
    let reason =
        if asks_on { "asked for more input, where it should end".into() } else { found.reason };
    Some(SessionDifference { reason, ..found })
}

fn before_read(
    comparison: &Comparison,
    prompts: Prompts,
    wanted: &[u8],
    got: &[u8],
) -> Option<Difference> {
    let Prompts::Any(is_answer) = prompts else {
        return outputs::difference(comparison, wanted, got);
    };
    let (answer, all) = (split_unfinished(wanted).0, readings(got, is_answer));
    // The session's own prompt is right even where another case has it as an answer.
    if wanted == got || all.iter().any(|it| outputs::matches(comparison, answer, it)) {
        return None;
    }
    outputs::difference(comparison, answer, all.get(1).unwrap_or(&got))
}

fn at_the_end(
    comparison: &Comparison,
    prompts: Prompts,
    expected: &Session,
    actual: &Session,
) -> Option<Difference> {
    let asked = &actual.steps[..expected.steps.len()];
    let (mut wanted, got) = (&expected.last[..], actual.printed_after(asked.len()));
    let Prompts::Any(is_answer) = prompts else {
        return outputs::difference(comparison, wanted, &got);
    };
    let mut got = &got[..];
    if expected.steps.last().is_some_and(|it| it.typed == Typed::End) {
        // Ctrl-D leaves the prompt's line unfinished, and a program may finish it or not.
        [wanted, got] = [wanted, got].map(|text| text.strip_prefix(b"\n").unwrap_or(text));
    }
    let found = outputs::difference(comparison, wanted, got)?;
    match less_pause(got, asked, is_answer).filter(|_| !goes_on_after_pause(actual, asked.len())) {
        Some(answers) => outputs::difference(comparison, wanted, answers),
        None => Some(found),
    }
}
