//! Printed Python values, in which the order within a set or a dictionary means nothing.

const DEEPEST: usize = 64;

/// Whether both are values with a `{…}`, and equal but for the order within those.
pub fn differ_only_in_order(expected: &[u8], actual: &[u8]) -> bool {
    let sorted = |text| {
        Some(read(&mut Some(text).filter(|it: &&[u8]| it.contains(&b'{'))?, None, 0)?.concat())
    };
    // An OrderedDict prints as `OrderedDict({…})`, and its order counts.
    expected.len() == actual.len()
        && memchr::memmem::find(expected, b"OrderedDict").is_none()
        && sorted(expected).is_some_and(|it| Some(it) == sorted(actual))
}

/// The items up to the mark that `closes`, or up to the end. `None` where brackets do not pair.
fn read(rest: &mut &[u8], closes: Option<u8>, depth: usize) -> Option<Vec<Vec<u8>>> {
    let (mut items, mut item) = (Vec::new(), Vec::new());
    loop {
        let next = rest.split_off_first().copied();
        match next {
            _ if next == closes => return Some([items, vec![item]].concat()),
            None | Some(b')' | b']' | b'}') => return None,
            Some(b',') if closes.is_some() && rest.starts_with(b" ") => {
                rest.split_off_first();
                items.push(std::mem::take(&mut item));
            }
            Some(quote @ (b'\'' | b'"')) => item.extend([&[quote], string(rest, quote)?].concat()),
            Some(open @ (b'(' | b'[' | b'{')) if depth < DEEPEST => {
                let close = if open == b'(' { b')' } else { open + 2 };
                let mut inner = read(rest, Some(close), depth + 1)?;
                if open == b'{' {
                    inner.sort();
                }
                item.extend([&[open], &inner.join(&b", "[..])[..], &[close]].concat());
            }
            Some(byte) => item.push(byte),
        }
    }
}

/// Up to its closing quote, and with that.
fn string<'a>(rest: &mut &'a [u8], quote: u8) -> Option<&'a [u8]> {
    let mut is_escaped = false;
    let end = rest.iter().position(|&byte| {
        let is_end = byte == quote && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
        is_end
    })?;
    rest.split_off(..=end)
}

#[cfg(test)]
mod tests {
    use super::differ_only_in_order;
    use proptest::{prelude::*, test_runner::RngSeed};

    #[test]
    fn only_braces_are_unordered() {
        let same = |a: &str, b: &str| differ_only_in_order(a.as_bytes(), b.as_bytes());
        assert!(same("[{'a': {2, 1}, 'b': 0}]", "[{'b': 0, 'a': {1, 2}}]"));
        assert!(!same("{'a': [1, 2]}", "{'a': [2, 1]}"));
        assert!(!same("{'a': 1, 'b': 2}", "{'a': 2, 'b': 1}"));
        assert!(!same("'{1, 2}'", "'{2, 1}'"));
        assert!(!same("OrderedDict({'a': 1, 'b': 2})", "OrderedDict({'b': 2, 'a': 1})"));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(14), ..Default::default() })]

        #[test]
        fn sets_are_equal_when_their_items_are(
            a in prop::collection::vec("[ab, {}]{0,2}", 1..3),
            b in prop::collection::vec("[ab, {}]{0,2}", 1..3),
        ) {
            let printed = |items: &[String]| format!("{{'{}'}}", items.join("', '")).into_bytes();
            let reversed: Vec<_> = a.iter().rev().cloned().collect();
            prop_assert!(differ_only_in_order(&printed(&a), &printed(&reversed)));
            prop_assert_eq!(differ_only_in_order(&printed(&a), &printed(&b)), b == a || b == reversed);
        }
    }
}
