//! The right things in the wrong order.

use super::attempt::{Attempt, found, is_bare_reply};
use crate::model::{Hint, HintKind};

pub fn lines(attempt: &Attempt<str>) -> Option<Hint> {
    let [expected, actual] = [attempt.expected, attempt.actual]
        .map(|text| text.trim_end().lines().map(str::trim_end).collect::<Vec<_>>());
    let numeric = expected.iter().all(|line| line.parse::<f64>().is_ok());
    let manner = reordering(&expected, &actual, if numeric { 3 } else { 2 })?;
    let text =
        format!("You print the right lines {manner}. Check the order that the task asks for.");
    found(HintKind::LineOrder, text)
}

pub fn values(attempt: &Attempt<str>) -> Option<Hint> {
    let [expected, actual] = [attempt.expected, attempt.actual].map(|text| text.trim_end().lines());
    if expected.clone().count() != actual.clone().count() {
        return None;
    }
    let mut manners = Vec::new();
    for (expected, actual) in expected.zip(actual).filter(|(e, a)| !attempt.same(e, a)) {
        let [expected, actual] =
            [expected, actual].map(|line| line.split_ascii_whitespace().collect::<Vec<_>>());
        // The cells of a board are few, and change places by chance.
        if expected.iter().all(|cell| cell.len() == 1 && cell.parse::<u8>().is_err()) {
            return None;
        }
        manners.push(reordering(&expected, &actual, 3)?);
    }
    manners.dedup();
    let manner = match manners[..] {
        [] => return None,
        [manner] => manner,
        _ => "in another order",
    };
    let items = if attempt.expected.contains(char::is_numeric) { "values" } else { "words" };
    found(HintKind::ValueOrder, format!("Each line has the right {items}, but some come {manner}."))
}

/// Too few different items would fall into each other's places by chance.
fn reordering(expected: &[&str], actual: &[&str], fewest: usize) -> Option<&'static str> {
    let [mut sorted, others] = [expected, actual].map(|items| {
        let mut items = items.to_vec();
        items.sort_unstable();
        items
    });
    if expected == actual || sorted != others {
        return None;
    }
    sorted.dedup();
    let enough = sorted.len() >= 3 || (sorted.len() >= fewest && sorted.len() == expected.len());
    let reversed = expected.iter().rev().eq(actual);
    (enough && !sorted.iter().all(|item| is_bare_reply(item))).then_some(if reversed {
        "in reverse order"
    } else {
        "in another order"
    })
}
