use super::{Document, PASSES};
use proptest::{prelude::*, test_runner::RngSeed};

fn proposals(text: &str) -> Vec<String> {
    let document = Document::new(text);
    let edits = PASSES.iter().flat_map(|edits_of| edits_of(&document));
    let smaller = edits.filter_map(|edit| edit.smaller(&document));
    smaller.map(|bytes| String::from_utf8(bytes).unwrap()).collect()
}

#[test]
fn a_count_follows_its_list_in_every_usual_layout() {
    for (input, smaller) in [
        ("3\n7 8 9\n", "2\n7 9\n"),
        ("3 7 8 9\n", "2 7 9\n"),
        ("3\nann\nbo b\ncy\n", "2\nann\ncy\n"),
        ("3 50\n7 8 9\n4 5 6\n", "2 50\n7 9\n4 6\n"),
        ("9 3\n1 2\n2 3\n3 4\n", "9 2\n1 2\n3 4\n"),
        ("2 3\n#.#\n.#.\n", "2 2\n##\n..\n"),
        ("2 3\n#.#\n.#.\n", "1 3\n.#.\n"),
        ("3\n11 12 13\n14 15 16\n17 18 19\n", "2\n11 13\n17 19\n"),
        ("4\n1 2\n1 3\n3 4\n", "3\n1 2\n2 3\n"),
        ("4\n4 1 3 2\n", "3\n3 2 1\n"),
        ("5\nhello\n", "4\nhllo\n"),
        ("2\n3\n7 8 9\n2\n5 6\n", "1\n2\n5 6\n"),
        ("2\n3\n7 8 9\n2\n5 6\n", "2\n3\n7 8 9\n1\n6\n"),
        ("2\n1\n7 8\n2\n5 6\n3 4\n", "1\n2\n5 6\n3 4\n"),
        ("3 2\n7 8 9\n1 2\n2 3\n", "3 1\n7 8 9\n2 3\n"),
    ] {
        assert!(proposals(input).contains(&smaller.into()), "{input:?} never gives {smaller:?}");
    }
}

#[test]
fn numbers_come_down_alone_together_and_in_order() {
    let all = proposals("900 -70 900 2.50");
    for smaller in ["0 -70 900 2.50", "1 -70 1 2.50", "900 -1 900 2.50", "900 -70 900 2.00"] {
        assert!(all.contains(&smaller.into()), "no {smaller:?}");
    }
    assert!(proposals("3\n500 90 7000\n").contains(&"3\n2 1 3\n".into()));
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_text_gives_only_smaller_texts(
        text in "(([0-4]|[0-4]|-1|é#|abc|1\\.5|-170141183460469231731687303715884105728)[ \n\n]{1,2}){0,14}"
    ) {
        for smaller in proposals(&text) {
            prop_assert!((smaller.len(), &smaller) < (text.len(), &text));
        }
    }
}
