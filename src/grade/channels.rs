//! Compares what a run produced with what its case expects: standard output or a session, standard
//! error, and files.

use super::{judged::evidence, task::Task};
use crate::compare::{
    self, Difference,
    session::{self, AnswerLines, Prompts, Session, SessionDifference, Typed},
};
use crate::diagnose;
use crate::model::{
    Error, Failure, Hint, HintKind, Left, LeftFile, MIB, Result, Run, Screens, some_of,
};
use std::{borrow::Cow, fs};

/// Cheaper than [`wrong_output`], since it makes no diff.
pub fn is_output_right(task: &Task, run: &Run) -> Result<bool> {
    if let Some(expected) = &task.session {
        return Ok(session_difference(task, expected, &session_of(task, run)?).is_none());
    }
    let expected = task.expected()?;
    Ok(readings(task, run)?.iter().any(|it| compare::matches(&task.case.comparison, &expected, it)))
}

/// `None` where standard output is right.
pub fn wrong_output(task: &Task, run: &Run) -> Result<Option<Failure>> {
    let rule = &task.case.comparison;
    if let Some(expected) = &task.session {
        let actual = session_of(task, run)?;
        let Some(found) = session_difference(task, expected, &actual) else { return Ok(None) };
        let screens = side_by_side(task, expected, actual, Some(&found));
        let failure = shown(run, found.reason, found.difference);
        // Where the screens cut the lines short, only a diff can show the place.
        let mismatch = failure.mismatch.clone().filter(|_| screens.hides_difference());
        return Ok(Some(Failure { session: Some(screens.into()), mismatch, ..failure }));
    }
    let (expected, mut last) = (task.expected()?, None);
    for output in readings(task, run)? {
        let Some(found) = compare::difference(rule, &expected, &output) else { return Ok(None) };
        last = Some(found);
    }
    Ok(last.map(|found| shown(run, format!("wrong answer{}", found.words), found)))
}

/// `None` where standard error and the files are right, or are not judged.
pub fn wrong_elsewhere(task: &Task, run: &Run) -> Result<Option<Failure>> {
    let rule = task.case.comparison;
    let stderr = task.stderr.as_ref();
    if let Some(found) =
        stderr.and_then(|it| compare::file_difference(&rule.for_stderr(), it, &run.stderr))
    {
        let reason = format!("wrong standard error{}", found.words);
        return Ok(Some(Failure { stderr: None, ..shown(run, reason, found) }));
    }
    for (name, source) in &task.files {
        let reason = match run.files.iter().find(|file| file.name == *name) {
            Some(LeftFile { state: Left::Read(_), content, .. }) => {
                let expected =
                    fs::read(source).map_err(|cause| Error::unreadable(source, cause))?;
                match compare::file_difference(&rule.for_files(), &expected, content) {
                    Some(found) => {
                        let reason = format!("wrong content in the file {name}{}", found.words);
                        return Ok(Some(shown(run, reason, found)));
                    }
                    None => continue,
                }
            }
            Some(LeftFile { state: Left::TooLarge(most), .. }) => {
                format!("the file {name} is larger than the limit of {} MiB", most / MIB)
            }
            Some(_) => format!("{name} must be a plain file, and not a link or a folder"),
            None => missing_file(name, run),
        };
        return Ok(Some(evidence(run, reason)));
    }
    Ok(None)
}

fn missing_file(name: &str, run: &Run) -> String {
    let others = run.files.iter().filter(|file| file.state == Left::Unread);
    match others.map(|file| &file.name).collect::<Vec<_>>() {
        others if others.is_empty() => format!("did not write the file {name}"),
        others => format!("did not write the file {name}, but {}", some_of(&others)),
    }
}

fn shown(run: &Run, reason: String, Difference { mismatch, sought, .. }: Difference) -> Failure {
    Failure { mismatch, sought, stdout: None, ..evidence(run, reason) }
}

fn session_of(task: &Task, run: &Run) -> Result<Session> {
    Ok(Session::of_run(&task.input()?, &run.stdout, run.waits()))
}

/// A run does not record its last keys, and an announced pause was given Enter.
fn side_by_side(
    task: &Task,
    expected: &Session,
    mut actual: Session,
    found: Option<&SessionDifference>,
) -> Screens {
    let has_paused = task.case.rules.any_prompts && session::announces_pause(&actual);
    if let Some(last) = actual.steps.last_mut().filter(|it| has_paused && it.typed == Typed::End) {
        last.typed = Typed::Line(Vec::new());
    }
    session::side_by_side(expected, &actual, found)
}

fn session_difference(
    task: &Task,
    expected: &Session,
    actual: &Session,
) -> Option<SessionDifference> {
    let is_answer = |line: &[u8]| task.answer_lines.has(line);
    let prompts =
        if task.case.rules.any_prompts { Prompts::Any(&is_answer) } else { Prompts::AsWritten };
    session::difference(&task.case.comparison, prompts, expected, actual)
}

/// What may be its output: all that it printed, and then less and less of its prompts.
fn readings<'r>(task: &Task, run: &'r Run) -> Result<Vec<Cow<'r, [u8]>>> {
    let mut outputs = vec![Cow::from(&run.stdout)];
    if task.case.rules.any_prompts {
        let (session, is_answer) =
            (session_of(task, run)?, |line: &[u8]| task.answer_lines.has(line));
        let without =
            |keeps_lines| session::without_prompts(&session, &is_answer, keeps_lines).into();
        outputs.extend([true, false].map(without));
    }
    Ok(outputs)
}

/// What a checker is given: a session as its file would have it, or else the output less its prompts.
pub fn output_to_check<'r>(task: &Task, run: &'r Run) -> Result<Cow<'r, [u8]>> {
    if task.session.is_some() {
        return Ok(session::write(&session_of(task, run)?).into());
    }
    Ok(readings(task, run)?.into_iter().take(2).next_back().unwrap_or_default())
}

/// The two sessions, for a run that failed in another way than by its output.
pub fn screens(task: &Task, run: &Run) -> Option<Box<Screens>> {
    let (expected, actual) = (task.session.as_ref()?, session_of(task, run).ok()?);
    let found = session_difference(task, expected, &actual);
    Some(side_by_side(task, expected, actual, found.as_ref()).into())
}

/// The one cause of a wrong standard output, if there is one.
pub fn output_hint(task: &Task, run: &Run) -> Result<Option<Hint>> {
    let (rule, any_prompts) = (&task.case.comparison, task.case.rules.any_prompts);
    let expected: Cow<[u8]> = match &task.session {
        None => task.expected()?,
        Some(expected) if any_prompts => {
            session::without_prompts(expected, &|_| false, true).into()
        }
        Some(expected) => {
            let mut answers = AnswerLines::default();
            answers.add_session(expected, rule.mode);
            let prompts = Prompts::Any(&|line| answers.has(line));
            if session::difference(rule, prompts, expected, &session_of(task, run)?).is_none() {
                let text = "Your answers are right, but not your prompts. Print them as the \
                            expected session has them.";
                return Ok(Some(Hint::new(HintKind::ExtraPrompt, text)));
            }
            expected.printed_after(0).into()
        }
    };
    let output = readings(task, run)?.pop().unwrap_or_default();
    let hint = diagnose::output_hint(rule, &expected, &output, &run.stderr, &task.input()?);
    // What is left once the prompts are forgiven is no prompt.
    Ok(hint.filter(|it| {
        !any_prompts || !matches!(it.kind, HintKind::ExtraPrompt | HintKind::NoOutput)
    }))
}
