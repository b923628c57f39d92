//! Cuts the few lines around a difference out of two outputs of any size, and pairs them.

use super::{
    number::is_space,
    scan::{Place, Rules, Spacing, common_prefix},
};
use crate::model::{Line, LineEnd, Mismatch, Row, Text, character_start};
use memchr::{memchr, memchr_iter, memrchr};
use similar::{
    DiffOp,
    algorithms::{Capture, Compact, Replace, myers},
};

const LINES_BEFORE: usize = 2;
const MOST_ROWS: usize = 12;
/// More than are shown, so that the edge of the window is not taken for a change.
const LINES_ALIGNED: usize = 32;
const LINE_BYTES: usize = 160;
/// No row is added once this much text is kept.
const ENOUGH_BYTES: usize = 1100;

/// Indexes into the lines of the two sides.
type Pair = (Option<usize>, Option<usize>);

/// One output, from a little before the difference.
struct Side<'a> {
    /// With their newlines.
    lines: Vec<&'a [u8]>,
    first_number: usize,
    total: usize,
}

impl<'a> Side<'a> {
    fn new(text: &'a [u8], start: usize) -> Self {
        let (before, mut rest) = text.split_at(start);
        let first_number = count_lines(before) + 1;
        let total = first_number - 1 + count_lines(rest);
        let mut lines = Vec::new();
        while !rest.is_empty() && lines.len() < LINES_ALIGNED {
            let (line, next) = rest.split_at(memchr(b'\n', rest).map_or(rest.len(), |at| at + 1));
            lines.push(line);
            rest = next;
        }
        Self { lines, first_number, total }
    }

    fn line(&self, rules: &Rules, index: usize, differs_at: usize) -> Line {
        let whole = rules.trim_end(self.lines[index]);
        let text = whole.strip_suffix(b"\n").unwrap_or(whole);
        let differs_at = differs_at.min(text.len());
        let lead = if text.len() > LINE_BYTES { LINE_BYTES / 2 } else { LINE_BYTES };
        let start = character_start(text, differs_at.saturating_sub(lead));
        let stop = character_start(text, start + LINE_BYTES);
        let end = if stop < text.len() {
            LineEnd::Cut
        } else if rules.spacing == Spacing::Exact && whole.len() == text.len() {
            LineEnd::NoNewline
        } else {
            LineEnd::Whole
        };
        Line {
            number: self.first_number + index,
            text: Text(text[start..stop].to_vec()),
            skipped: start,
            differs_at: differs_at - start,
            end,
        }
    }
}

pub fn around(rules: &Rules, expected: &[u8], actual: &[u8], place: Place) -> Mismatch {
    match rules.spacing {
        Spacing::Tokens => around_token(rules, expected, actual, place),
        Spacing::Exact | Spacing::Lines => around_line(rules, expected, actual, place),
    }
}

fn around_line(rules: &Rules, expected: &[u8], actual: &[u8], (e, a): Place) -> Mismatch {
    let with_context = |text, at| {
        let back = |start: usize, _| line_start(text, start.saturating_sub(1));
        Side::new(text, (0..LINES_BEFORE).fold(line_start(text, at), back))
    };
    let (expected, actual) = (with_context(expected, e), with_context(actual, a));
    let rows = align(rules, &expected, &actual)
        .into_iter()
        .filter_map(|pair| row(rules, &expected, &actual, pair));
    collect(&expected, &actual, rows)
}

/// Line breaks mean nothing here, so lines after the first are paired only if the layouts agree.
fn around_token(rules: &Rules, expected: &[u8], actual: &[u8], (e, a): Place) -> Mismatch {
    let (e_start, a_start) = (line_start(expected, e), line_start(actual, a));
    let opens_line = |before: &[u8]| before.iter().all(|&byte| is_space(byte));
    let expected_ended = e == expected.len() && opens_line(&actual[a_start..a]);
    let actual_ended = a == actual.len() && opens_line(&expected[e_start..e]);
    let expected = Side::new(expected, if expected_ended { e } else { e_start });
    let actual = Side::new(actual, if actual_ended { a } else { a_start });
    let mut rows = side_by_side(&expected, &actual)
        .into_iter()
        .filter_map(|pair| row(rules, &expected, &actual, pair));
    if expected.lines.is_empty() || actual.lines.is_empty() {
        return collect(&expected, &actual, rows);
    }
    rows.next();
    let (mut left, mut right) =
        (expected.line(rules, 0, e - e_start), actual.line(rules, 0, a - a_start));
    let shifted = starts_differ(rules, &left, &right);
    if shifted {
        start_at_token(&mut left);
        start_at_token(&mut right);
    }
    let first = Row::Changed { expected: left, actual: right };
    let following = if !shifted && expected.total == actual.total { MOST_ROWS } else { 0 };
    collect(&expected, &actual, [first].into_iter().chain(rows.take(following)))
}

/// Whether the two lines hold different stretches of the tokens that matched.
fn starts_differ(rules: &Rules, left: &Line, right: &Line) -> bool {
    let [left_start, right_start] =
        [left, right].map(|line| rules.trim_end(&line.text.0[..line.differs_at]));
    let whole = left.skipped == 0 || right.skipped == 0;
    common_prefix(&left.text.0, &right.text.0) > left.differs_at.min(right.differs_at)
        || left.text == right.text
        || (whole && rules.first_difference(left_start, right_start).is_some())
}

fn start_at_token(line: &mut Line) {
    let before = &line.text.0[..line.differs_at];
    let start = before.iter().rposition(|&byte| is_space(byte)).map_or(0, |space| space + 1);
    line.text.0.drain(..start);
    line.skipped += start;
    line.differs_at -= start;
}

/// With equally many lines, each answers its own question: a shift would be a coincidence.
fn align(rules: &Rules, expected: &Side, actual: &Side) -> Vec<Pair> {
    if expected.total == actual.total {
        return side_by_side(expected, actual);
    }
    let same = |left: &[u8], right: &[u8]| difference(rules, left, right).is_none();
    let agreed = expected.lines.iter().zip(&actual.lines).take_while(|(e, a)| same(e, a)).count();
    let keys = |side: &Side| -> Vec<Option<usize>> {
        let key = |line: &&[u8]| expected.lines.iter().position(|known| same(known, line));
        side.lines[agreed..].iter().map(key).collect()
    };
    let mut pairs: Vec<Pair> = (0..agreed).map(|index| (Some(index), Some(index))).collect();
    for change in changes(&keys(expected), &keys(actual)) {
        let [old, new] = [change.old_range(), change.new_range()]
            .map(|range| range.start + agreed..range.end + agreed);
        pairs.extend(zip_longest(old, new));
    }
    pairs
}

/// `similar::capture_diff_slices` does the same, but compiles all six of the crate's algorithms.
fn changes(old: &[Option<usize>], new: &[Option<usize>]) -> Vec<DiffOp> {
    let mut hook = Compact::new(Replace::new(Capture::new()), old, new);
    let Ok(()) = myers::diff(&mut hook, old, 0..old.len(), new, 0..new.len());
    hook.into_inner().into_inner().into_ops()
}

fn side_by_side(expected: &Side, actual: &Side) -> Vec<Pair> {
    zip_longest(0..expected.lines.len(), 0..actual.lines.len()).collect()
}

fn zip_longest(
    mut left: impl Iterator<Item = usize>,
    mut right: impl Iterator<Item = usize>,
) -> impl Iterator<Item = Pair> {
    std::iter::from_fn(move || Some((left.next(), right.next())).filter(|&it| it != (None, None)))
}

fn difference(rules: &Rules, expected: &[u8], actual: &[u8]) -> Option<Place> {
    rules.first_difference(rules.trim_end(expected), rules.trim_end(actual))
}

fn row(rules: &Rules, expected: &Side, actual: &Side, pair: Pair) -> Option<Row> {
    Some(match pair {
        (Some(e), Some(a)) => match difference(rules, expected.lines[e], actual.lines[a]) {
            Some(place) => Row::Changed {
                expected: expected.line(rules, e, place.0),
                actual: actual.line(rules, a, place.1),
            },
            None => Row::Same {
                expected_number: expected.first_number + e,
                actual: actual.line(rules, a, 0),
            },
        },
        (Some(e), None) => Row::Missing { expected: expected.line(rules, e, 0) },
        (None, a) => Row::Extra { actual: actual.line(rules, a?, 0) },
    })
}

fn collect(expected: &Side, actual: &Side, all: impl Iterator<Item = Row>) -> Mismatch {
    let mut rows = Vec::new();
    let mut bytes = 0;
    let (mut last_expected, mut last_actual) = (expected.first_number - 1, actual.first_number - 1);
    for row in all.take(MOST_ROWS) {
        let (left, right) = match &row {
            Row::Same { expected_number, actual } => {
                last_expected = *expected_number;
                (None, Some(actual))
            }
            Row::Changed { expected, actual } => (Some(expected), Some(actual)),
            Row::Missing { expected } => (Some(expected), None),
            Row::Extra { actual } => (None, Some(actual)),
        };
        last_expected = left.map_or(last_expected, |line| line.number);
        last_actual = right.map_or(last_actual, |line| line.number);
        bytes += left.into_iter().chain(right).map(|line| line.text.0.len()).sum::<usize>();
        rows.push(row);
        if bytes >= ENOUGH_BYTES {
            break;
        }
    }
    let agreed = rows.iter().take_while(|row| matches!(row, Row::Same { .. })).count();
    Mismatch {
        line: actual.first_number + agreed,
        expected_lines: expected.total,
        actual_lines: actual.total,
        rows: rows.into(),
        continues: last_expected < expected.total || last_actual < actual.total,
    }
}

fn line_start(text: &[u8], at: usize) -> usize {
    memrchr(b'\n', &text[..at]).map_or(0, |newline| newline + 1)
}

fn count_lines(text: &[u8]) -> usize {
    memchr_iter(b'\n', text).count() + usize::from(text.last().is_some_and(|&last| last != b'\n'))
}
