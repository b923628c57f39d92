//! The comparisons that look for something in the output: numbers, lines and patterns.

use super::{
    difference, file_difference, matches, pattern_flaw, pattern_for,
    tests::{judge, plain},
};
use crate::model::{CompareMode, CompareMode::*, Comparison, Tolerance};
use proptest::{prelude::*, test_runner::RngSeed};

fn within(mode: CompareMode, absolute: Option<f64>, relative: Option<f64>) -> Comparison {
    let tolerance = Some(Tolerance { absolute, relative, in_punctuation: true });
    Comparison { tolerance, ..plain(mode) }
}

fn words(mode: CompareMode, expected: &str, actual: &str) -> String {
    difference(&plain(mode), expected.as_bytes(), actual.as_bytes()).unwrap().words
}

#[test]
fn numbers_are_compared_by_value_and_in_order() {
    judge(
        plain(Numbers),
        &[
            ("Total: $12.50, thanks", "12.5"),
            ("-3", "It is \u{2212}3."),
            ("-4.5", "-$4.50"),
            ("3 5", "3-5"),
            ("-5 5", "Loading...-5, wait...5"),
            ("1234567", "1,234,567 people"),
            ("100 200", "100,200"),
            ("0.5 1000", ".5 and 1e3"),
            ("0", "-0.00"),
        ],
        &[
            ("1 2", "2 1"),
            ("1 2", "1"),
            ("1", "1 1"),
            ("5", "-5"),
            ("5", "five"),
            ("12.5", "12 5"),
            ("9007199254740993", "9007199254740992"),
            ("none", "0"),
        ],
    );
}

#[test]
fn a_line_is_contained_only_as_whole_words_and_numbers() {
    judge(
        plain(Contains),
        &[
            ("5", "It is 5."),
            ("a\nb", "a b"),
            ("Sum: 7\r\n\r\n", "The Sum: 7, at last"),
            ("五", "答案是五"),
        ],
        &[
            ("5", "15"),
            ("5", "-5"),
            ("5", "5.2"),
            ("5", "0.5"),
            ("5", "5,000"),
            ("5", "5th"),
            ("valid", "invalid"),
            ("can", "can't"),
            ("caf", "café"),
            ("a\nb", "b a"),
            ("a\na", "a"),
        ],
    );
}

#[test]
fn a_pattern_is_for_the_whole_output() {
    judge(
        plain(Regex),
        &[(r"\d+ ms", "31 ms \r\n\r\n"), ("a|b\n", "b"), ("a \nb", "a\nb"), ("(\\d\n)+", "1\n2\n")],
        &[(r"\d+", "1 2"), ("a|b", "ab"), ("a.*", "a\nb"), ("b", "a\nb")],
    );
}

/// A backtracking engine would not end on this.
#[test]
fn a_nested_repeat_is_decided() {
    assert!(!matches(&plain(Regex), b"(a+)+b", &[b'a'; 5000]));
}

#[test]
fn a_malformed_pattern_names_its_line() {
    let line = |pattern: &str| pattern_flaw(pattern.as_bytes()).map(|it| it.0);
    assert_eq!(line("one\n(two\nthree\n"), Some(2));
    assert_eq!(line("a)(b"), Some(1));
    assert_eq!(line("one\ntwo\n(?=three)"), Some(3));
    assert_eq!(line("(one\ntwo)\n"), None);
}

#[test]
fn each_tolerance_holds_alone_and_reaches_past_punctuation() {
    for mode in [Lines, Tokens, Numbers, Contains] {
        judge(
            within(mode, Some(0.01), None),
            &[("$1.50,", "$1.51,"), ("7.5%", "7.499%"), ("(1.5,2.5)", "(1.501,2.5)")],
            &[("$1000.0", "$1001.0"), ("1.50", "1.52"), ("1.50", "nan")],
        );
        judge(
            within(mode, None, Some(0.01)),
            &[("$1000.0", "$1001.0")],
            &[("0.001", "0.002"), ("1000", "1001")],
        );
    }
    judge(within(Lines, Some(0.01), None), &[], &[("$1.50", "€1.50"), ("v1.50", "v1.501")]);
}

#[test]
fn a_failed_search_says_what_was_looked_for() {
    assert_eq!(
        words(Numbers, "1 2 3", "1\n5 3"),
        ": number 2 of 3 should be 2, and is 5 on line 2"
    );
    assert_eq!(words(Numbers, "1 2", "1"), ": number 2 of 2, 2, is missing");
    assert_eq!(words(Numbers, "1", "1 9"), ": 9 on line 1 is one number too many");
    assert_eq!(words(Contains, "a\nb", "b\na"), r#": there is no "b" after the "a" on line 2"#);
    assert!(words(Regex, "a\nb\nc", "a\nb\nx").ends_with("pattern's line 2"));
}

#[test]
fn only_a_text_file_is_forgiven_anything() {
    let differs = |expected, actual| file_difference(&plain(Lines), expected, actual).is_some();
    assert!(!differs(b"a\n", b"a \r\n"));
    assert!(differs(b"\0a\n", b"\0a\r\n") && differs(b"\xffa\n", b"\xffa"));
}

#[test]
fn a_file_in_which_nothing_would_be_looked_for_is_compared_whole() {
    assert!(file_difference(&plain(Numbers), b"Ann\nBob\n", b"").is_some());
    assert!(file_difference(&plain(Contains), b"", b"Error!\n").is_some());
    assert!(file_difference(&plain(Numbers), b"Ann 3\n", b"3").is_none());
}

fn prose() -> impl Strategy<Value = String> {
    "( [a-zé$%:]{1,4}){0,3} "
}

fn any_text() -> impl Strategy<Value = String> {
    r"[-0-9.,e$ ab'é五\u{2212}\n\r(\[\\*|]{0,24}"
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1000, rng_seed: RngSeed::Fixed(13), failure_persistence: None, ..Default::default()
    })]

    #[test]
    fn words_never_matter_and_a_changed_number_always_does(
        parts in prop::collection::vec((prose(), -999..999_i32), 1..6),
        changed in any::<prop::sample::Index>(),
    ) {
        let expected: String = parts.iter().map(|(_, number)| format!("{number}\n")).collect();
        let printed = |parts: &[(String, i32)]| -> String {
            parts.iter().map(|(words, number)| format!("{words}{number}")).collect()
        };
        let mut wrong = parts.clone();
        wrong[changed.index(parts.len())].1 += 5000;
        for mode in [Numbers, Contains] {
            prop_assert!(matches(&plain(mode), expected.as_bytes(), printed(&parts).as_bytes()));
            prop_assert!(!matches(&plain(mode), expected.as_bytes(), printed(&wrong).as_bytes()));
        }
    }

    #[test]
    fn what_expect_writes_passes_the_output_that_it_came_from(output in any_text()) {
        let output = output.as_bytes();
        prop_assert!(matches(&plain(Numbers), output, output));
        prop_assert!(matches(&plain(Contains), output, output));
        let pattern = pattern_for(output);
        prop_assert_eq!(pattern_flaw(&pattern), None);
        prop_assert!(matches(&plain(Regex), &pattern, output));
        prop_assert!(!matches(&plain(Regex), &pattern, &[output, b"x"].concat()));
    }

    #[test]
    fn a_difference_lies_within_the_output(expected in any_text(), actual in any_text()) {
        for mode in [Lines, Numbers, Contains, Regex] {
            let comparison = within(mode, Some(0.5), None);
            let found = difference(&comparison, expected.as_bytes(), actual.as_bytes());
            let lines = actual.split('\n').count() + 1;
            prop_assert!(found.is_none_or(|it| (1..=lines).contains(&it.line)));
        }
    }
}
