//! `compare = "numbers"`: the numbers in order, whatever text stands around them.

use super::{
    difference::{Difference, line_at, short},
    numeral::{Commas, Numeral, numerals},
};
use crate::model::Tolerance;

/// The expected numbers that are shown before and after the wrong one.
const SHOWN_AROUND: usize = 20;

/// `1,234` may be one number or two, as long as both texts are read alike.
pub fn difference(
    tolerance: Option<Tolerance>,
    expected: &[u8],
    actual: &[u8],
) -> Option<Difference> {
    let first_wrong = |commas| {
        let (mut wanted, mut got) = (numerals(expected, commas), numerals(actual, commas));
        let mut pairs = std::iter::repeat_with(|| (wanted.next(), got.next())).enumerate();
        let found = pairs.find(|(_, pair)| match pair {
            (Some(wanted), Some(got)) => !is_same(tolerance, wanted, got),
            _ => true,
        });
        found.filter(|(_, pair)| !matches!(pair, (None, None)))
    };
    first_wrong(Commas::Separate)?;
    let commas = Commas::GroupThousands;
    let (index, (wanted, got)) = first_wrong(commas)?;
    let (total, place) = (numerals(expected, commas).count(), index + 1);
    let wanted = wanted.map(|it| short(&expected[it.at]));
    let at = got.as_ref().map_or(actual.trim_ascii_end().len(), |it| it.at.start);
    let got = got.map(|it| format!("{} on line {}", short(&actual[it.at]), line_at(actual, at)));
    let words = match (wanted, got) {
        (Some(wanted), Some(got)) => {
            format!(": number {place} of {total} should be {wanted}, and is {got}")
        }
        (Some(wanted), None) => format!(": number {place} of {total}, {wanted}, is missing"),
        (None, got) => format!(": {} is one number too many", got.unwrap_or_default()),
    };
    let first = index.saturating_sub(SHOWN_AROUND);
    let shown = numerals(expected, commas).skip(first).take(2 * SHOWN_AROUND);
    let mut shown: Vec<_> = shown.map(|it| short(&expected[it.at])).collect();
    shown.extend((first + shown.len() < total).then(|| "…".into()));
    let list = match (total, first) {
        (0, _) => "no number".into(),
        (_, 0) => shown.join("  "),
        _ => format!("…  {}", shown.join("  ")),
    };
    Some(Difference::of_search(words, list.as_bytes(), actual, at))
}

fn is_same(tolerance: Option<Tolerance>, expected: &Numeral, actual: &Numeral) -> bool {
    expected.has_value_of(actual) || tolerance.is_some_and(|it| expected.is_close_to(actual, it))
}
