//! Lays two sessions side by side, as two terminals would show them.

use super::{
    format::END_MARK,
    matching::SessionDifference,
    steps::{Session, Typed, split_unfinished},
};
use crate::model::{ScreenLine, ScreenRow, Screens, Text, character_start};

const MOST_ROWS: usize = 30;
const MOST_ROWS_BEFORE: usize = 20;
const LINE_BYTES: usize = 160;

type Line<'a> = (&'a [u8], Option<&'a Typed>);

/// Without a `difference`, as after a crash that follows the right answer, the end is shown.
pub fn side_by_side(
    expected: &Session,
    actual: &Session,
    difference: Option<&SessionDifference>,
) -> Screens {
    let (mut rows, mut differs_at) = (Vec::<[Option<Line>; 2]>::new(), None);
    for step in 0..=expected.steps.len().max(actual.steps.len()) {
        let sides = [expected, actual].map(|session| lines(session, step));
        let printed = sides.iter().map(|(lines, _)| lines.len()).max().unwrap_or(0);
        let row = |at: usize| sides.each_ref().map(|(lines, _)| Some((*lines.get(at)?, None)));
        let first = rows.len();
        rows.extend((0..printed).map(row));
        rows.extend(Some(sides.map(|(_, typed)| typed)).filter(|it| *it != [None, None]));
        if let Some(found) = difference.filter(|it| it.step == step) {
            let row = first + found.difference.line.checked_sub(1).unwrap_or(rows.len());
            differs_at = Some(row.min(rows.len().saturating_sub(1)));
        }
        // The rest would not be shown, and may be a flood.
        if differs_at.is_some_and(|at| rows.len() > at + MOST_ROWS) {
            break;
        }
    }
    let skipped = differs_at.unwrap_or(rows.len()).saturating_sub(MOST_ROWS_BEFORE);
    let shown = rows[skipped..].iter().take(MOST_ROWS).map(|[expected, actual]| ScreenRow {
        expected: expected.map(screen_line),
        actual: actual.map(screen_line),
    });
    Screens {
        rows: shown.collect(),
        differs_at: differs_at.map(|at| at - skipped),
        skipped,
        continues: rows.len() > skipped + MOST_ROWS,
    }
}

/// The lines that are printed before an input, and then the one on which it is typed.
fn lines(session: &Session, step: usize) -> (Vec<&[u8]>, Option<Line<'_>>) {
    let (printed, typed) = match session.steps.get(step) {
        Some(step) => {
            let (lines, prompt) = split_unfinished(&step.printed);
            (lines, Some((prompt, Some(&step.typed))))
        }
        None if step == session.steps.len() => (&session.last[..], None),
        None => (&[][..], None),
    };
    let lines = printed.split_inclusive(|&byte| byte == b'\n');
    (lines.map(|line| line.strip_suffix(b"\n").unwrap_or(line)).collect(), typed)
}

fn screen_line((printed, typed): Line) -> ScreenLine {
    let start = |text: &[u8]| {
        let end = character_start(text, LINE_BYTES);
        Text([&text[..end], if end < text.len() { "…".as_bytes() } else { b"" }].concat())
    };
    let typed = typed.map(|it| start(if let Typed::Line(line) = it { line } else { END_MARK }));
    ScreenLine { printed: start(printed.strip_suffix(b"\r").unwrap_or(printed)), typed }
}
