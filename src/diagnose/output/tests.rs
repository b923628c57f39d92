use super::output_hint as hint;
use crate::{
    compare::matches,
    model::{CompareMode, Comparison, Hint},
};
use proptest::{prelude::*, test_runner::RngSeed};

fn kind(expected: &str, actual: impl AsRef<[u8]>) -> Option<String> {
    let found = hint(&Comparison::default(), expected.as_bytes(), actual.as_ref(), b"", b"40 2\n");
    found.map(name_in_json)
}

fn name_in_json(hint: Hint) -> String {
    serde_json::json!(hint.kind).as_str().unwrap().to_owned()
}

#[test]
fn each_cause_is_named() {
    for (name, expected, actual) in [
        ("line_order", "*\n**\n***\n", "***\n**\n*\n"),
        ("line_order", "*\n* *\n* * *\n", "* * *\n* *\n*\n"),
        ("whitespace", "  *\n **\n***\n", "*\n**\n***\n"),
        ("extra_prompt", "42\n", "Enter two numbers: 42\n"),
        ("extra_prompt", "42\n", "Enter the first number\nEnter the second number\n42\n"),
        ("extra_prompt", "Win\nTie\n", "Number of nodes: Win\nTie\n"),
        ("extra_prompt", "1\n2\n", "> 1\n> 2\n> "),
        ("extra_prompt", "42\n", "Enter a: Enter b: The sum is 42\n"),
        ("extra_output", "42\n", "The sum is 42\n"),
        ("extra_output", "Win\nTie\n", "DEBUG node 1\nWin\ndepth=2\nTie\n"),
        ("extra_output", "42\n", "40 2\n42\n"),
        ("extra_output", "42\n", "42\n42\n"),
        ("extra_output", "2 3 5\n", "2 3 5 7 11\n"),
        ("extra_output", "47\n55\n56\n", "34\n47\n55\n56\n"),
        ("stops_early", "Win\nTie\nWin\n", "Win\n"),
        ("extra_output", "Win\nX _ O\n", "node 0 X\nnode 1 O\nnode 2 X\nWin\nX _ O\n"),
        ("extra_output", "Tie\n", "0\n1\n2\nTie\n"),
        ("stops_early", "1 2 3 4\n", "1 2 3"),
        ("no_output", "42\n", ""),
        ("no_output", "42\n", " \n"),
        ("whitespace", "4 9 16\n", "4\n9\n16\n"),
        ("whitespace", "1 4 5\n", "145"),
        ("whitespace", "*\n* *\n", "*\n**\n"),
        ("whitespace", "(1, 2)\n", "(1,2)\n"),
        ("whitespace", "a\nb\n", "\na\n\nb\n"),
        ("letter_case", "Yes\n", "YES\n"),
        ("letter_case", "Да\n", "да\n"),
        ("line_order", "ash\nelm\noak\n", "oak\nash\nelm\n"),
        ("value_order", "1 2 3\n", "3 2 1\n"),
        ("number_format", "3\n", "3.0\n"),
        ("number_format", "Area: 3.14.\n", "Area: 3.141593.\n"),
        ("number_format", "2.50\n", "2,5\n"),
        ("number_format", "1000000\n", "1e+06\n"),
        ("number_format", "1000000\n", "1,000,000\n"),
        ("number_format", "0.00\n", "-0.00\n"),
        ("invisible_character", "hi\n", "hi\0\n"),
        ("invisible_character", "a b\n", "a\u{a0}b\n"),
        ("invisible_character", "ok\n", "\x1b[32mok\x1b[0m\n"),
        ("punctuation", "On the circle.\n", "On the circle\n"),
        ("punctuation", "1 2 3\n", "[1, 2, 3]\n"),
        ("wording", "Reverse of 12 is 21\n", "Revrse of 12 is 21\n"),
        ("wording", "on same line\n", "on the same line\n"),
        ("missing_text", "Case #1: 5\nCase #2: 7\n", "5\n7\n"),
        ("missing_lines", "10\n20\n30\n", "20\n30\n"),
        ("extra_value", "2 3 5 7\n", "1 2 3 5 7\n"),
        ("missing_value", "2 3 5 7 11\n", "3 5 7 11\n"),
    ] {
        assert_eq!(kind(expected, actual).as_deref(), Some(name), "{expected:?} {actual:?}");
    }
}

#[test]
fn a_wrong_answer_that_resembles_the_right_one_gets_no_hint() {
    for (expected, actual) in [
        ("123", "12"),
        ("12", "123"),
        ("1", "11"),
        ("5", "-5"),
        ("-5", "5"),
        ("5", "0.5"),
        ("5", "x = -5"),
        ("5", "x = 3, y = 5"),
        ("5", "Enter n: 15"),
        ("3", "3.2"),
        ("2.50", "2"),
        ("3.14159", "3.14"),
        ("2.5", "2.54"),
        ("1.5", "15"),
        ("1.5", "1 5"),
        ("12 3", "1 23"),
        ("12", "1 2"),
        ("0101", "101"),
        ("9007199254740993", "9007199254740992"),
        ("9007199254740993", "9.007199254740992e15"),
        ("Not", "No"),
        ("Not Leap Year", "Leap Year"),
        ("Leap Year", "Not Leap Year"),
        ("Valid", "Invalid"),
        ("prime", "7 is not prime"),
        ("inside", "outside"),
        ("XVIII", "XVII"),
        ("YES\nNO", "NO\nYES"),
        ("Win\nTie\nTie", "Tie\nWin\nTie"),
        ("NO", "YES\nNO"),
        ("3", "1\n2\n3\n4\n5"),
        ("1 2", "2 1"),
        ("X.O", "X..O"),
        ("42", "42"),
        ("Win\nX _ O", "Win\nO _ X"),
        ("Acute Triangle", "Obtuse Triangle\nAcute Triangle"),
        ("3333\n3  3\n3  3\n3  3\n3333", "33333\n3   3\n3   3\n33333"),
        ("", "he"),
        ("** **", " ****"),
        ("***\n* *\n***", "***\n**\n***"),
        ("/\\ /\\", "/\\/ \\"),
        ("1\n2", "2\n1"),
        ("-0.0", "0.0"),
    ] {
        assert_eq!(kind(expected, actual), None, "{expected:?} {actual:?}");
    }
}

#[test]
fn only_the_right_answer_on_standard_error_is_the_wrong_stream() {
    let kind = |stdout: &[u8], stderr: &[u8]| {
        name_in_json(hint(&Comparison::default(), b"1\n2\n", stdout, stderr, b"").unwrap())
    };
    assert_eq!(kind(b"", b"1\n2\n"), "wrong_stream");
    assert_eq!(kind(b"1\n", b"2\n"), "wrong_stream");
    assert_eq!(kind(b"", b"1\n3\n"), "no_output");
}

#[test]
fn an_exact_comparison_explains_line_ends() {
    let exact = Comparison { mode: CompareMode::Exact, ..Comparison::default() };
    let text = |actual: &str| hint(&exact, b"ok\n", actual.as_bytes(), b"", b"").unwrap().text;
    assert!(text("ok").contains("must end with a newline"));
    assert!(text("ok\r\n").contains("carriage returns"));
    assert!(text("\u{feff}ok\n").contains("byte order mark"));
}

#[test]
fn a_large_output_still_gets_the_cheap_hints() {
    let expected = "1234567\n".repeat(200_000);
    assert_eq!(kind(&expected, &expected[8..]).as_deref(), Some("stops_early"));
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2000, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Default::default()
    })]

    #[test]
    fn a_hint_is_short_and_only_for_a_mismatch(
        expected in "(1|0|25|\\.|,|-|é|e|Enter|: | |\n|\r|\u{a0}){0,8}",
        before in "(1|0|\\.|-|É|Enter|: | |\n|\0){0,2}",
        after in "(1|0|\\.|,|e|é| |\n){0,2}",
    ) {
        let (expected, actual) = (expected.as_bytes(), [before, expected.clone(), after].concat());
        for mode in [CompareMode::Exact, CompareMode::Lines, CompareMode::Tokens] {
            let comparison = Comparison { mode, ..Comparison::default() };
            if let Some(hint) = hint(&comparison, expected, actual.as_bytes(), b"", b"") {
                prop_assert!(!matches(&comparison, expected, actual.as_bytes()));
                prop_assert!(hint.text.len() < 400);
            }
        }
    }

    #[test]
    fn one_wrong_integer_never_gets_a_hint(right in -300..300, wrong in -300..300) {
        prop_assert_eq!(kind(&format!("{right}\n"), format!("{wrong}\n")), None);
        prop_assert_eq!(kind(&format!("Sum: {right}.\n"), format!("Sum: {wrong}.\n")), None);
    }
}
