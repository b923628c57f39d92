//! The text of `X.session`: what stands between `<<` and `>>` at the end of a line is typed.
//!
//! Printed text that would look like that has a backslash between its two `<`.

use super::steps::{Session, Step, Typed, split_unfinished};
use crate::compare::pattern::pattern_for;
use memchr::memmem;

/// Stands between the marks for the end of the input.
pub const END_MARK: &[u8] = b"^D";

/// The line of the text, from 1, and what is wrong there.
pub type Flaw = (usize, &'static str);

enum Line<'a> {
    Printed,
    /// Printed too, though it holds both marks.
    Doubtful,
    Unclosed,
    Typed {
        prompt: &'a [u8],
        typed: &'a [u8],
    },
}

fn read(line: &[u8]) -> Line<'_> {
    let Some(start) = memmem::find(line, b"<<") else { return Line::Printed };
    let (prompt, rest) = (&line[..start], &line[start + 2..]);
    // `1 << 2`, `x<<=2` and `<<< Menu` are not attempts to type.
    let is_operator = prompt.last().is_some_and(|it| it.is_ascii_alphanumeric() || *it == b')')
        || rest.first().is_some_and(|it| b" <=".contains(it));
    match rest.trim_ascii_end().strip_suffix(b">>") {
        Some(typed) => Line::Typed { prompt, typed },
        None if is_operator => Line::Printed,
        None if memmem::find(rest, b">>").is_some() => Line::Doubtful,
        None => Line::Unclosed,
    }
}

/// Also gives the first line that is printed, and may have been meant to type.
pub fn parse(text: &[u8]) -> Result<(Session, Option<Flaw>), Flaw> {
    const UNCLOSED: &str = "`<<` is not closed; end the line with `>>`, or write `<\\<` if the \
                            program prints it";
    const DOUBTFUL: &str = "nothing is typed here, since text follows `>>`; move that to the next \
                            line, or write `<\\<` if the program prints it all";
    let (mut session, mut doubt) = (Session::default(), None);
    for (line, number) in text.split_inclusive(|&byte| byte == b'\n').zip(1..) {
        match read(line) {
            Line::Unclosed => return Err((number, UNCLOSED)),
            Line::Printed => session.last.extend(unescaped(line)),
            Line::Doubtful => {
                doubt.get_or_insert((number, DOUBTFUL));
                session.last.extend(unescaped(line));
            }
            Line::Typed { .. } if session.steps.last().is_some_and(|it| it.typed == Typed::End) => {
                return Err((number, "nothing can be typed after `<<^D>>`; remove one of the two"));
            }
            Line::Typed { prompt, typed } => {
                // A prompt that ends in `<` is kept apart from the mark in the same way.
                session.last.extend(unescaped(&[prompt, b"<"].concat()));
                session.last.pop();
                let typed = if typed == END_MARK { Typed::End } else { Typed::Line(typed.into()) };
                session.steps.push(Step { printed: std::mem::take(&mut session.last), typed });
            }
        }
    }
    Ok((session, doubt))
}

pub fn write(session: &Session) -> Vec<u8> {
    let mut text = Vec::new();
    for Step { printed, typed } in &session.steps {
        let (lines, prompt) = split_unfinished(printed);
        write_printed(lines, &mut text);
        text.extend(escaped(&[prompt, b"<"].concat()));
        let typed = if let Typed::Line(line) = typed { line } else { END_MARK };
        text.extend([b"<", typed, b">>\n"].concat());
    }
    write_printed(&session.last, &mut text);
    text
}

/// With all that is printed as a pattern for itself. A prompt that may be anything is no pattern.
pub fn as_patterns(mut session: Session, keeps_prompts: bool) -> Session {
    for Step { printed, .. } in &mut session.steps {
        let (lines, prompt) = split_unfinished(printed);
        let escaped = pattern_for(prompt);
        let prompt = if keeps_prompts { prompt } else { escaped.trim_ascii_end() };
        *printed = [&pattern_for(lines), prompt].concat();
    }
    Session { last: pattern_for(&session.last), ..session }
}

fn write_printed(printed: &[u8], text: &mut Vec<u8>) {
    for line in printed.split_inclusive(|&byte| byte == b'\n') {
        match read(line) {
            Line::Printed if unescaped(line) == line => text.extend(line),
            _ => text.extend(escaped(line)),
        }
    }
}

/// Whether a `<` ends `before`, apart from backslashes.
fn follows_mark(before: &[u8]) -> bool {
    before.iter().rfind(|&&byte| byte != b'\\') == Some(&b'<')
}

fn escaped(text: &[u8]) -> Vec<u8> {
    let mut result = Vec::with_capacity(text.len());
    for &byte in text {
        result.extend((byte == b'<' && follows_mark(&result)).then_some(b'\\'));
        result.push(byte);
    }
    result
}

fn unescaped(text: &[u8]) -> Vec<u8> {
    let mut result = Vec::with_capacity(text.len());
    for &byte in text {
        if byte == b'<' && follows_mark(&result) {
            result.pop_if(|last| *last == b'\\');
        }
        result.push(byte);
    }
    result
}
