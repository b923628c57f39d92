//! Finds the numbers in running text, such as the 12.5 in `$12.50,`.

use super::number;
use crate::model::Tolerance;
use std::{borrow::Cow, ops::Range};

const SIGNS: [&str; 2] = ["-", "\u{2212}"];
const CURRENCIES: [&str; 4] = ["$", "€", "£", "¥"];
/// No number that a tolerance can help is longer.
const LONGEST_REAL: usize = 400;

/// How `1,234` is read. Only the author knows whether that is one number or two.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Commas {
    Separate,
    GroupThousands,
}

#[derive(Debug, Clone)]
pub struct Numeral<'a> {
    /// With its sign, and a currency's mark after that.
    pub at: Range<usize>,
    is_negative: bool,
    digits: &'a [u8],
}

impl<'a> Numeral<'a> {
    /// The one that begins at `start`, if any does.
    pub fn at(text: &'a [u8], start: usize, commas: Commas) -> Option<Self> {
        let after = |from: usize, marks: &[&str]| {
            let mark = marks.iter().find(|it| text[from..].starts_with(it.as_bytes()));
            from + mark.map_or(0, |it| it.len())
        };
        let is_digit = |at: usize| text.get(at).is_some_and(u8::is_ascii_digit);
        let past_digits = |from: usize| (from..).find(|&at| !is_digit(at)).unwrap_or(from);
        // In `3-5` and `No.5` the mark joins two things.
        let is_joined = text[..start].last().is_some_and(u8::is_ascii_alphanumeric);
        let past_sign = if is_joined { start } else { after(start, &SIGNS) };
        let may_start_at_point = !is_joined && !text[..past_sign].ends_with(b".");
        let first = if past_sign > start { after(past_sign, &CURRENCIES) } else { start };
        let mut end = past_digits(first);
        if commas == Commas::GroupThousands && !follows_listed_number(text, first) {
            end = past_thousands(text, first, end);
        }
        if text.get(end) == Some(&b'.') && is_digit(end + 1) && (end > first || may_start_at_point)
        {
            end = past_digits(end + 1);
        }
        if end > first && matches!(text.get(end), Some(b'e' | b'E')) {
            let exponent = after(end + 1, &["-", "+"]);
            end = if is_digit(exponent) { past_digits(exponent) } else { end };
        }
        let (is_negative, digits) = (past_sign > start, &text[first..end]);
        (end > first).then_some(Self { at: start..end, is_negative, digits })
    }

    /// As Rust would parse it.
    fn plain(&self) -> Cow<'a, [u8]> {
        if !self.is_negative && !self.digits.contains(&b',') {
            return self.digits.into();
        }
        let digits = self.digits.iter().copied().filter(|&it| it != b',');
        self.is_negative.then_some(b'-').into_iter().chain(digits).collect()
    }

    pub fn is_close_to(&self, actual: &Self, tolerance: Tolerance) -> bool {
        number::close(tolerance, &self.plain(), &actual.plain())
    }

    /// Exactly, however many digits they have: `12.50` is `12.5` and `1.25e1`.
    pub fn has_value_of(&self, other: &Self) -> bool {
        (self.is_negative, self.digits) == (other.is_negative, other.digits)
            || self.value().is_some_and(|value| Some(value) == other.value())
    }

    /// The sign, the digits without zeros at either end, and the power of ten after the last.
    fn value(&self) -> Option<(bool, String, i64)> {
        let text = str::from_utf8(self.digits).ok()?.replace(',', "");
        let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((&text, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let all = [whole, fraction].concat();
        let kept = all.trim_end_matches('0');
        let shift = kept.len() as i64 - whole.len() as i64;
        Some(match kept.trim_start_matches('0') {
            "" => (false, String::new(), 0),
            digits => {
                (self.is_negative, digits.into(), exponent.parse::<i64>().ok()?.checked_sub(shift)?)
            }
        })
    }
}

fn follows_listed_number(text: &[u8], at: usize) -> bool {
    matches!(text[..at], [.., b'0'..=b'9', b','])
}

/// `first..end` are its leading digits. In `1,234,5` the commas make a list.
fn past_thousands(text: &[u8], first: usize, end: usize) -> usize {
    if !(1..=3).contains(&(end - first)) || text[first] == b'0' {
        return end;
    }
    let mut last = end;
    while text.get(last) == Some(&b',') {
        match text[last + 1..].iter().take(4).take_while(|it| it.is_ascii_digit()).count() {
            0 => break,
            3 => last += 4,
            _ => return end,
        }
    }
    last
}

pub fn numerals(text: &[u8], commas: Commas) -> impl Iterator<Item = Numeral<'_>> + Clone {
    let mut next = 0;
    std::iter::from_fn(move || {
        let may_begin = |at: &usize| matches!(text[*at], b'0'..=b'9' | b'-' | b'.' | 0xE2);
        let found =
            (next..text.len()).filter(may_begin).find_map(|at| Numeral::at(text, at, commas));
        next = found.as_ref().map_or(text.len(), |it| it.at.end);
        found
    })
}

/// The number that touches `at`, unless it is a part of a word.
pub fn touching(text: &[u8], at: usize, commas: Commas) -> Option<Numeral<'_>> {
    let before = text[..at].iter().rev().take(LONGEST_REAL);
    let from = at - before.take_while(|it| !number::is_space(**it)).count();
    let near = &text[from..text.len().min(at + LONGEST_REAL)];
    let mut found = numerals(near, commas).find(|it| from + it.at.end >= at)?;
    found.at = from + found.at.start..from + found.at.end;
    let neighbours = text[..found.at.start].last().into_iter().chain(text.get(found.at.end));
    let stands_alone = neighbours.into_iter().all(|it| !it.is_ascii_alphanumeric());
    (found.at.start <= at && stands_alone).then_some(found)
}
