//! Finds the first difference that a comparison does not forgive.
//!
//! Equal stretches are skipped by `memcmp`; the rules are asked only where bytes differ.

use super::{
    number::{self, is_space},
    numeral::{Commas, touching},
};
use crate::model::{CompareMode, Comparison, Tolerance, character_start};

const BOM: &[u8] = b"\xEF\xBB\xBF";

/// An index into the expected output and one into the actual output.
pub type Place = (usize, usize);

/// Which whitespace counts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Spacing {
    Exact,
    Lines,
    Tokens,
}

pub struct Rules {
    pub spacing: Spacing,
    icpc: bool,
    ignore_case: bool,
    tolerance: Option<Tolerance>,
}

impl Rules {
    pub fn of(comparison: &Comparison) -> Self {
        let (spacing, icpc) = match comparison.mode {
            CompareMode::Exact => (Spacing::Exact, false),
            // The others have their own rules, and are cut into lines only to be shown.
            CompareMode::Lines
            | CompareMode::Numbers
            | CompareMode::Contains
            | CompareMode::Regex
            | CompareMode::Unjudged => (Spacing::Lines, false),
            CompareMode::Tokens => (Spacing::Tokens, false),
            CompareMode::Icpc { space_change_sensitive: true } => (Spacing::Exact, true),
            CompareMode::Icpc { space_change_sensitive: false } => (Spacing::Tokens, true),
        };
        Self { spacing, icpc, ignore_case: comparison.ignore_case, tolerance: comparison.tolerance }
    }

    /// A whole output, less what is forgiven at its two ends.
    pub fn body<'a>(&self, output: &'a [u8]) -> &'a [u8] {
        let forgives_bom = self.spacing != Spacing::Exact && !self.icpc;
        self.trim_end(output.strip_prefix(BOM).filter(|_| forgives_bom).unwrap_or(output))
    }

    pub fn trim_end<'a>(&self, text: &'a [u8]) -> &'a [u8] {
        let forgiven = |byte: u8| match self.spacing {
            Spacing::Exact => false,
            Spacing::Lines => is_blank(byte) || byte == b'\n',
            Spacing::Tokens => is_space(byte),
        };
        &text[..text.iter().rposition(|&byte| !forgiven(byte)).map_or(0, |last| last + 1)]
    }

    /// Both texts must have been through [`Rules::trim_end`].
    pub fn first_difference(&self, expected: &[u8], actual: &[u8]) -> Option<Place> {
        let (mut e, mut a) = (0, 0);
        loop {
            let same = common_prefix(&expected[e..], &actual[a..]);
            let place = (e + same, a + same);
            if place == (expected.len(), actual.len()) {
                return None;
            }
            let next = self
                .past_letter(expected, actual, place)
                .or_else(|| self.past_number(expected, actual, place))
                .or_else(|| self.past_number_in_punctuation(expected, actual, place))
                .or_else(|| self.past_spacing(expected, actual, place));
            let Some(next) = next else { return Some(place) };
            (e, a) = next;
            // Only one side has a token left. Going on would compare the other's last one twice.
            if self.spacing == Spacing::Tokens
                && (e == expected.len() && starts_token(actual, a)
                    || a == actual.len() && starts_token(expected, e))
            {
                return Some(next);
            }
        }
    }

    fn past_letter(&self, expected: &[u8], actual: &[u8], (e, a): Place) -> Option<Place> {
        if !self.ignore_case {
            return None;
        }
        let (left, right) = (expected.get(e)?, actual.get(a)?);
        if self.icpc || (left.is_ascii() && right.is_ascii()) {
            return left.eq_ignore_ascii_case(right).then_some((e + 1, a + 1));
        }
        let inside = e - character_start(expected, e);
        let start = (e - inside, a.checked_sub(inside)?);
        let (left, right) = same_letters(&expected[start.0..], &actual[start.1..])?;
        Some((start.0 + left, start.1 + right)).filter(|next| next.0 > e && next.1 > a)
    }

    fn past_number(&self, expected: &[u8], actual: &[u8], (e, a): Place) -> Option<Place> {
        let tolerance = self.tolerance?;
        let (left, right) = (number::token_at(expected, e)?, number::token_at(actual, a)?);
        let next = (left.end, right.end);
        let close = if self.icpc { number::close_by_icpc } else { number::close };
        (next != (e, a) && close(tolerance, &expected[left], &actual[right])).then_some(next)
    }

    fn past_number_in_punctuation(
        &self,
        expected: &[u8],
        actual: &[u8],
        (e, a): Place,
    ) -> Option<Place> {
        let tolerance = self.tolerance.filter(|it| it.in_punctuation)?;
        [Commas::Separate, Commas::GroupThousands].into_iter().find_map(|commas| {
            let (left, right) = (touching(expected, e, commas)?, touching(actual, a, commas)?);
            let next = (left.at.end, right.at.end);
            // In `-$1` and `-1`, the mark is no part of the value.
            let marks =
                |text: &[u8]| text.iter().filter(|it| **it == b'$' || !it.is_ascii()).count();
            let is_marked_alike =
                marks(&expected[left.at.clone()]) == marks(&actual[right.at.clone()]);
            (next != (e, a) && is_marked_alike && left.is_close_to(&right, tolerance))
                .then_some(next)
        })
    }

    fn past_spacing(&self, expected: &[u8], actual: &[u8], (e, a): Place) -> Option<Place> {
        match self.spacing {
            Spacing::Exact => None,
            Spacing::Lines => {
                let (e, a) = (skip(expected, e, is_blank), skip(actual, a, is_blank));
                (expected.get(e) == Some(&b'\n') && actual.get(a) == Some(&b'\n'))
                    .then_some((e + 1, a + 1))
            }
            Spacing::Tokens => {
                let next = (skip(expected, e, is_space), skip(actual, a, is_space));
                (next != (e, a) && !splits_token(expected, e) && !splits_token(actual, a))
                    .then_some(next)
            }
        }
    }
}

fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\r')
}

fn skip(text: &[u8], from: usize, skipped: impl Fn(u8) -> bool) -> usize {
    from + text[from..].iter().take_while(|&&byte| skipped(byte)).count()
}

fn starts_token(text: &[u8], at: usize) -> bool {
    text.get(at).is_some_and(|&byte| !is_space(byte)) && !splits_token(text, at)
}

fn splits_token(text: &[u8], at: usize) -> bool {
    at > 0 && !is_space(text[at - 1]) && text.get(at).is_some_and(|&byte| !is_space(byte))
}

pub fn common_prefix(left: &[u8], right: &[u8]) -> usize {
    const NEAR: usize = 32;
    const BLOCK: usize = 512;
    let bytewise = |from: usize, most: usize| {
        left[from..].iter().zip(&right[from..]).take(most).take_while(|(l, r)| l == r).count()
    };
    // Forgiven differences come close together, and a call of memcmp costs more than a few bytes.
    let near = bytewise(0, NEAR);
    if near < NEAR {
        return near;
    }
    let blocks = left.as_chunks::<BLOCK>().0.iter().zip(right.as_chunks::<BLOCK>().0);
    let far = BLOCK * blocks.take_while(|(l, r)| l == r).count();
    far + bytewise(far, BLOCK)
}

/// The lengths of the shortest starts that spell the same: `ß` takes two letters of `SS`.
fn same_letters(left: &[u8], right: &[u8]) -> Option<Place> {
    const LONGEST: usize = 32;
    let (mut l, mut r) = (0, 0);
    let (mut folded_left, mut folded_right) = (String::new(), String::new());
    while folded_left.len() < LONGEST {
        if folded_left.len() <= folded_right.len() {
            l += fold_first(&left[l..], &mut folded_left)?;
        } else {
            r += fold_first(&right[r..], &mut folded_right)?;
        }
        if folded_left == folded_right {
            return Some((l, r));
        }
    }
    None
}

fn fold_first(text: &[u8], folded: &mut String) -> Option<usize> {
    let letter = text[..text.len().min(4)].utf8_chunks().next()?.valid().chars().next()?;
    if letter == 'ı' {
        // Its capital is the plain I, yet it is not an i.
        folded.push(letter);
    } else {
        let capitals = letter.to_lowercase().flat_map(char::to_uppercase);
        folded.extend(capitals.flat_map(char::to_lowercase));
    }
    Some(letter.len_utf8())
}
