use super::{table::Action, *};
use crate::model::EditKind;
use proptest::{prelude::*, test_runner::RngSeed};
use std::collections::HashSet;

const TABLES: [&EditTable; 4] = [&C_EDITS, &CPP_EDITS, &JAVA_EDITS, &PYTHON_EDITS];

fn texts(text: &str, edits: Vec<(usize, Edit)>) -> Vec<String> {
    edits.iter().map(|(_, it)| it.applied_to(text)).collect()
}

/// The programs that the edits of a label make of `print(STRING)`.
fn relabelled(string: &str, expected: &str, printed: &str, words: &str) -> Vec<String> {
    let (text, words) = (format!("print({string})"), words.split(' ').map(str::to_owned).collect());
    let differences = vec![(format!("{expected}\n"), format!("{printed}\n"))];
    let evidence = Evidence { differences, label_words: Some(&words), ..Evidence::default() };
    let mut edits = mends(&text, &PYTHON_EDITS, &evidence);
    edits.retain(|(_, it)| it.kind == EditKind::Label);
    texts(&text, edits)
}

#[test]
fn every_pattern_compiles_and_every_place_is_in_some_grammar() {
    let grammars = TABLES.map(|it| (it.grammar)());
    let is_known = |place: &str| {
        let (kind, field) = place.split_once('.').unwrap_or((place, "*"));
        grammars.iter().any(|it| {
            it.id_for_node_kind(kind, true) != 0
                && (field == "*" || it.field_id_for_name(field).is_some())
        })
    };
    for table in TABLES {
        let mut places = vec![table.statements, table.scopes, table.declarations, table.strings];
        let mut patterns = vec![table.placeholder];
        places.push(table.not_variables);
        patterns.extend(table.imports.iter().map(|it| it.0));
        for row in table.rows.iter().copied().flatten() {
            let is_special = ["variable", "number", "unknown", "line"].contains(&row.places);
            places.extend((!is_special).then_some(row.places));
            if let Action::Rewrite(pattern, _) = row.action {
                patterns.push(pattern);
            }
        }
        places
            .iter()
            .flat_map(|it| it.split_whitespace())
            .for_each(|it| assert!(is_known(it), "{it}"));
        patterns.iter().for_each(|it| assert!(regex_lite::Regex::new(it).is_ok(), "{it}"));
    }
}

#[test]
fn a_label_follows_the_diff_around_its_values() {
    let all = relabelled("f'total={n} of {m}'", "Total: 7 of 9.", "total=7 of 9", "");
    assert!(all.contains(&"print(f'Total: {n} of {m}.')".to_owned()), "{all:?}");
    let all = relabelled("'Sum', n", "Result 7", "Sum 7", "Result");
    assert!(all.contains(&"print('Result', n)".to_owned()), "{all:?}");
}

#[test]
fn a_label_never_takes_an_answer() {
    for (expected, answer) in [("got 42", "42"), ("got olleh", "olleh"), ("got *******", "*****")] {
        let all = relabelled("'got '", expected, "got", "got");
        assert!(all.iter().all(|it| !it.contains(answer)), "{all:?}");
    }
}

#[test]
fn a_variable_is_swapped_only_for_one_in_scope_with_its_type() {
    let text = "int f(int a, int b[]) { { int gone; } long c = 1; return a; int later; }";
    let all = texts(text, slips(text, &C_EDITS));
    let returned = all.iter().filter_map(|it| it.split("return ").nth(1)?.split(';').next());
    assert_eq!(returned.collect::<HashSet<_>>(), HashSet::from(["a", "c"]));
}

#[test]
fn a_compilers_error_on_a_copy_blames_its_edit_alone() {
    let text = "int f(int a) {\n  if (a < 1)\n    return a + 2;\n  return 0;\n}\n";
    let edits: Vec<_> = slips(text, &C_EDITS).into_iter().map(|it| it.1).collect();
    let numbered: Vec<_> = (1..).zip(&edits).collect();
    let board = Switchboard::new(text, &numbered, C_EDITS.switch.as_ref().unwrap());
    let blamed_for = |code: &str| {
        let line = board.text.lines().position(|it| it.contains(code)).unwrap() + 1;
        board.blamed_in(&format!("f.c:{line}:5: error: no"), "f.c")
    };
    let minus = numbered.iter().find(|it| it.1.text == "-" && it.1.kind == EditKind::Operator);
    assert_eq!(blamed_for("a - 2"), HashSet::from([minus.unwrap().0]));
    assert_eq!(blamed_for("int f(int a)"), HashSet::new());
}

fn any_source() -> impl Strategy<Value = String> {
    let pieces = "if (|for (|)|{|}|;|\n|    |x|é|[|]|\"%d é\\n\"|'|\"|1|<|+|=|:|def f(|int |return |print(|\\|#define N ";
    let piece = prop::sample::select(pieces.split('|').collect::<Vec<_>>());
    prop::collection::vec(piece, 0..30).prop_map(|it| it.concat())
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 150, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Default::default()
    })]

    #[test]
    fn every_edit_of_any_text_fits_it(
        text in any_source(), table in 0..4usize, line in 0..5usize, does_not_compile: bool,
        expected in "[xé1. \n%-]{0,8}", printed in "[xé1. \n%-]{0,8}",
    ) {
        let (table, messages) = (TABLES[table], "expected ';' before 'x': indent".to_owned());
        let differences = vec![(expected, printed)];
        let evidence = Evidence { messages, lines: vec![line], does_not_compile, differences, label_words: None };
        let edits = mends(&text, table, &evidence);
        for (_, edit) in &edits {
            prop_assert_ne!(&text[edit.range.clone()], &edit.text);
            edit.applied_to(&text);
        }
        if let Some(switch) = &table.switch {
            Switchboard::new(&text, &(1..).zip(edits.iter().map(|it| &it.1)).collect::<Vec<_>>(), switch);
        }
        prop_assert!(with_marks(&text, 0, table).len() >= text.len());
    }

    #[test]
    fn the_tokens_of_a_text_make_it_up(text in "[aé0-9. \n-]{0,20}") {
        prop_assert_eq!(text_tokens(&text).concat(), text);
    }
}
