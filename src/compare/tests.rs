use super::outputs::{matches, mismatch};
use crate::model::{CompareMode, CompareMode::*, Comparison, Row, Tolerance};
use proptest::{prelude::*, test_runner::RngSeed};

const ICPC: CompareMode = Icpc { space_change_sensitive: false };
const ICPC_SPACED: CompareMode = Icpc { space_change_sensitive: true };

pub(super) fn plain(mode: CompareMode) -> Comparison {
    Comparison { mode, ..Comparison::default() }
}

fn within(mode: CompareMode, bound: f64) -> Comparison {
    let tolerance =
        Tolerance { absolute: Some(bound), relative: Some(bound), in_punctuation: false };
    Comparison { tolerance: Some(tolerance), ..plain(mode) }
}

#[track_caller]
pub(super) fn judge(comparison: Comparison, accepted: &[(&str, &str)], rejected: &[(&str, &str)]) {
    for (pairs, verdict) in [(accepted, true), (rejected, false)] {
        for (expected, actual) in pairs {
            let found = matches(&comparison, expected.as_bytes(), actual.as_bytes());
            assert_eq!(found, verdict, "{expected:?} against {actual:?}");
        }
    }
}

#[test]
fn lines_forgives_line_ends_and_a_bom_and_nothing_else() {
    judge(
        plain(Lines),
        &[("7\n8\n", "7\r\n8\r\n"), ("7\r\n8", "7 \t\n8\n\n"), ("7\n", "\u{feff}7"), ("", "\n")],
        &[
            ("4 9\n", "4\n9\n"),
            ("7", " 7"),
            ("7", "\n7"),
            ("a b", "a  b"),
            ("", "0"),
            ("7\n8", "7\r8"),
        ],
    );
}

#[test]
fn tokens_must_agree_in_number_and_in_their_borders() {
    judge(
        within(Tokens, 1e-6),
        &[("4 9 16\n", " 4\n9\n\n16")],
        &[("1 1", "1"), ("1", "1 1"), ("1.5", ""), ("1 2", "12"), ("ab c", "a bc")],
    );
}

#[test]
fn a_tolerance_is_for_finite_reals() {
    judge(
        within(Lines, 1e-6),
        &[
            ("2", "2.0000001"),
            ("inf", "inf"),
            ("1000.0", "1e3"),
            ("0", "-0"),
            ("x 0.5\n1", "x .5 \n1"),
        ],
        &[
            ("0.25", "nan"),
            ("inf", "3"),
            ("1e999", "2e999"),
            ("5000000 0.5", "5000003 0.5"),
            ("123456789012345678901234567890", "123456789012345678901234567891"),
            ("1.0 2.0", "1.0\n2.0"),
            ("1.0 2.0", "1.0  2.0"),
            ("1.0", "1.0x"),
        ],
    );
    judge(
        within(Exact, 0.01),
        &[("0.33\n", "0.34\n")],
        &[("0.33\n", "0.3401\n"), ("1.0\n", "1.0")],
    );
}

#[test]
fn ignoring_case_covers_every_script_except_under_icpc() {
    let blind = |mode| Comparison { ignore_case: true, ..plain(mode) };
    judge(
        blind(Exact),
        &[("Yes\n", "yES\n"), ("Привет é", "пРИВЕТ É"), ("straße", "STRASSE"), ("οδός", "ΟΔΌΣ")],
        &[("é", "e"), ("ı", "i"), ("Yes\n", "yes"), ("ß", "s"), ("[", "{")],
    );
    judge(blind(ICPC), &[("Yes", "YES")], &[("é", "É")]);
}

#[test]
fn icpc_has_its_own_rules() {
    judge(
        within(ICPC, 1e-6),
        &[("5000000", "5000003"), ("1 2", "1\x0b\x0c2.")],
        &[("1", "\u{feff}1"), ("16", "0x10"), ("1", "1f")],
    );
    judge(plain(ICPC), &[], &[("1", "1.0")]);
    judge(within(ICPC_SPACED, 0.5), &[("1 2\n", "1.25 2\n")], &[("1 2\n", "1 2"), ("1", " 1")]);
}

fn rows(comparison: Comparison, expected: &str, actual: &str) -> (usize, String) {
    let found = mismatch(&comparison, expected.as_bytes(), actual.as_bytes()).unwrap();
    let sign = |row: &Row| match row {
        Row::Same { .. } => '=',
        Row::Changed { .. } => '~',
        Row::Missing { .. } => '-',
        Row::Extra { .. } => '+',
    };
    (found.line, found.rows.unpack().iter().map(sign).collect())
}

#[test]
fn a_mismatch_marks_only_what_is_not_forgiven() {
    assert_eq!(rows(within(Lines, 0.1), "1.0\n2\n3.0\n", "1.01\n9\n3.01 \n"), (2, "=~=".into()));
    assert_eq!(rows(plain(Lines), "a\nb\nc\n", "a\ndebug\nb\nc\n"), (2, "=+==".into()));
    assert_eq!(rows(plain(Lines), "a\nb\nc\n", "a\n"), (2, "=--".into()));
    assert_eq!(rows(plain(Lines), "W\nT\nT\n", "T\nT\nT\n"), (1, "~==".into()));
    assert_eq!(rows(plain(Exact), "ok\n", "ok\n\n"), (2, "=+".into()));
    assert_eq!(rows(plain(Tokens), "1\n2\n", "1\n"), (2, "-".into()));
}

#[test]
fn a_mismatch_is_small_and_holds_the_difference_deep_in_a_long_line() {
    let line = "é".repeat(5000);
    let text = |middle: &str| {
        format!("{line}\n").repeat(20) + &format!("{line}{middle}{line}\n").repeat(20)
    };
    let found = mismatch(&plain(Lines), text("a").as_bytes(), text("b").as_bytes()).unwrap();
    assert_eq!(found.line, 21);
    let Row::Changed { actual, .. } = &found.rows.unpack()[2] else { panic!("{found:?}") };
    assert_eq!(
        (actual.text.0[actual.differs_at], actual.skipped + actual.differs_at),
        (b'b', 10_000)
    );
    assert!(str::from_utf8(&actual.text.0).is_ok());
    assert!(serde_json::to_string(&found).unwrap().matches('é').count() * 2 <= 1500);
}

/// The rules as they would be written without a thought for speed.
fn naive(comparison: &Comparison, expected: &str, actual: &str) -> bool {
    let pieces = |text: &str| -> Vec<String> {
        let text = match comparison.mode {
            Exact | ICPC_SPACED => text.into(),
            Lines => text.trim_end().lines().map(str::trim_end).collect::<Vec<_>>().join("\n"),
            _ => text.split_whitespace().collect::<Vec<_>>().join(" "),
        };
        let text = if comparison.ignore_case { text.to_lowercase() } else { text };
        let runs =
            text.as_bytes().chunk_by(|a, b| a.is_ascii_whitespace() == b.is_ascii_whitespace());
        runs.map(|run| String::from_utf8_lossy(run).into()).collect()
    };
    let same = |(e, a): (&String, &String)| match (e.parse::<f64>(), a.parse::<f64>()) {
        (Ok(x), Ok(y)) if comparison.tolerance.is_some() && x.is_finite() && y.is_finite() => {
            let integers = e.parse::<i128>().is_ok() && a.parse::<i128>().is_ok();
            let exactly = integers && !matches!(comparison.mode, Icpc { .. });
            (x - y).abs() <= if exactly { 0.0 } else { 1.2345 }
        }
        _ => e == a,
    };
    let (expected, actual) = (pieces(expected), pieces(actual));
    expected.len() == actual.len() && expected.iter().zip(&actual).all(same)
}

fn comparisons() -> impl Strategy<Value = Comparison> {
    let modes = prop::sample::select(vec![Exact, Lines, Tokens, ICPC, ICPC_SPACED]);
    let tolerance = prop::option::of(Just(Tolerance {
        absolute: Some(1.2345),
        relative: None,
        in_punctuation: false,
    }));
    (modes, tolerance, any::<bool>()).prop_map(|(mode, tolerance, ignore_case)| Comparison {
        mode,
        tolerance,
        ignore_case,
    })
}

/// Two texts that agree in most pieces, so that many match.
fn similar_texts() -> impl Strategy<Value = (String, String)> {
    let piece = || "(|1|2|0|\\.|-|e|E| | |\n|\n|\r|\t|1\\.0)";
    let pair = prop_oneof![3 => piece().prop_map(|it| (it.clone(), it)), 1 => (piece(), piece())];
    prop::collection::vec(pair, 0..9).prop_map(|pairs| pairs.into_iter().unzip())
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 6000, rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..Default::default()
    })]

    #[test]
    fn the_fast_scan_agrees_with_the_naive_rules(
        comparison in comparisons(),
        (expected, actual) in similar_texts(),
    ) {
        let verdict = matches(&comparison, expected.as_bytes(), actual.as_bytes());
        prop_assert_eq!(verdict, naive(&comparison, &expected, &actual));
        let found = mismatch(&comparison, expected.as_bytes(), actual.as_bytes());
        prop_assert_eq!(found.is_none(), verdict);
        if let Some(found) = found {
            let shows_change = found.rows.unpack().iter().any(|row| !matches!(row, Row::Same { .. }));
            prop_assert!(shows_change);
        }
    }

    #[test]
    fn a_difference_is_found_at_any_depth(length in 1..2000usize, at: prop::sample::Index) {
        let expected = vec![b'x'; length];
        let mut actual = expected.clone();
        actual[at.index(length)] = b'y';
        prop_assert_eq!(super::scan::common_prefix(&expected, &actual), at.index(length));
    }
}
