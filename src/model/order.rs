//! The one order of cases and students.

use std::cmp::Ordering;

/// Orders names as people count: `1`, `02`, `2`, `10`. Letter case and leading zeros only break ties.
pub fn natural_order(left: &str, right: &str) -> Ordering {
    let (mut a, mut b) = (left.as_bytes(), right.as_bytes());
    while let (Some(x), Some(y)) = (a.first(), b.first()) {
        let order = if x.is_ascii_digit() && y.is_ascii_digit() {
            let (x, y) = (take_number(&mut a), take_number(&mut b));
            (x.len(), x).cmp(&(y.len(), y))
        } else {
            (a, b) = (&a[1..], &b[1..]);
            rank(*x).cmp(&rank(*y))
        };
        if order.is_ne() {
            return order;
        }
    }
    a.len().cmp(&b.len()).then_with(|| left.cmp(right))
}

/// A separator comes first, so that the cases of one folder stay together.
fn rank(byte: u8) -> u8 {
    if byte == b'/' { 0 } else { byte.to_ascii_lowercase() }
}

fn take_number<'a>(text: &mut &'a [u8]) -> &'a [u8] {
    let (digits, rest) = text.split_at(text.iter().take_while(|b| b.is_ascii_digit()).count());
    *text = rest;
    &digits[digits.iter().take_while(|&&b| b == b'0').count()..]
}

#[cfg(test)]
mod tests {
    use super::natural_order;

    #[test]
    fn numbers_count_and_folders_stay_together() {
        let mut names = ["a-b", "10", "a/10", "2", "B", "02", "a/9", "1"];
        names.sort_by(|a, b| natural_order(a, b));
        assert_eq!(names, ["1", "02", "2", "10", "a/9", "a/10", "a-b", "B"]);
    }
}
