//! The pairing rule, on names alone.

use super::plan::{Unmarked, plan};
use proptest::{prelude::*, test_runner::RngSeed};

/// `#` stands for the part that tells one case from another.
const STYLES: &[(&str, &str)] = &[
    ("#.in", "#.out"),
    ("#.in", "#.ans"),
    ("#.in", "#.expected"),
    ("#.IN", "#.OUT"),
    ("#.in", "#.in.out"),
    ("#.input", "#.output"),
    ("#.in.txt", "#.out.txt"),
    ("#", "#.a"),
    ("#.txt", "#.out"),
    ("input#.txt", "output#.txt"),
    ("input#.txt", "expected#.txt"),
    ("Input#.TXT", "output#.txt"),
    ("input_#.txt", "expected_output_#.txt"),
    ("input.#", "output.#"),
    ("in#.txt", "out#.txt"),
    ("in#", "out#"),
    ("infile#.txt", "outfile#.txt"),
    ("data#.txt", "answer#.txt"),
    ("#in.txt", "#out.txt"),
    ("#_in.txt", "#_out.txt"),
    ("in.p.#.txt", "out.p.#.txt"),
    ("p#_sampleIn.txt", "p#_sampleOut.txt"),
    ("P#_SAMPLEIN.TXT", "P#_SAMPLEOUT.TXT"),
    ("testinput#.txt", "testoutput#.txt"),
    ("test#.txt", "test#_expected.txt"),
    ("test#.txt", "output#.txt"),
    ("test#.in", "test#_expected.txt"),
    ("input/#.txt", "output/#.txt"),
    ("in/#.in", "out/#.out"),
    ("input/input#.txt", "output/output#.txt"),
    ("inputs/#.txt", "expected_outputs/#.txt"),
    ("#/input.txt", "#/output.txt"),
    ("#/in", "#/out"),
    ("#.in", "expected/#.out"),
    ("tests/#.in", "expected/#.out"),
    ("bad-input/in#.txt", "bad-input/out#.txt"),
    ("output/#.in", "output/#.out"),
    ("secret/in/#.txt", "secret/out/#.txt"),
];
const AWKWARD: &[&str] = &[
    "win",
    "min",
    "layout",
    "in-order",
    "order",
    "timeout",
    "time",
    "login",
    "logout",
    "out-of-range",
    "no-solution",
    "empty",
    "empty-input",
    "a-1",
    "a_1",
    "A_1",
];

fn seeded() -> ProptestConfig {
    ProptestConfig { rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..Default::default() }
}

fn pairs(files: &[String]) -> Vec<(String, String)> {
    let paths: Vec<_> = files.iter().map(String::as_str).collect();
    let plan = plan(&paths, Unmarked::Inputs);
    assert!(plan.bare.is_empty() && plan.orphans.is_empty() && plan.strays.is_empty(), "{plan:?}");
    assert!(plan.twins.iter().all(|t| t.inputs.len() == 1 && t.outputs.len() == 1), "{plan:?}");
    let mut pairs: Vec<_> =
        plan.twins.iter().map(|t| (t.inputs[0].path.into(), t.outputs[0].path.into())).collect();
    pairs.sort();
    pairs
}

/// Each bare input with the output that `expect` would write for it.
fn future(files: &[String]) -> Vec<(String, String)> {
    let paths: Vec<_> = files.iter().map(String::as_str).collect();
    let plan = plan(&paths, Unmarked::Inputs);
    let inputs = plan.bare.iter().map(|input| input.path.to_owned());
    let mut future: Vec<_> = inputs.zip(plan.future_outputs(&paths)).collect();
    future.sort();
    future
}

fn named((input, output): (&str, &str), ids: &[&str]) -> Vec<(String, String)> {
    let mut all: Vec<_> =
        ids.iter().map(|id| (input.replace('#', id), output.replace('#', id))).collect();
    all.sort();
    all
}

fn flat(pairs: &[(String, String)]) -> Vec<String> {
    pairs.iter().flat_map(|(input, output)| [input.clone(), output.clone()]).collect()
}

#[test]
fn every_style_of_naming_pairs_up() {
    for &style in STYLES {
        let wanted = named(style, &["1", "01", "2", "12"]);
        assert_eq!(pairs(&flat(&wanted)), wanted);
    }
}

#[test]
fn a_new_output_is_named_like_its_neighbours() {
    for &style in STYLES {
        let wanted = named(style, &["7"]);
        let mut files = flat(&named(style, &["1", "2"]));
        files.push(wanted[0].0.clone());
        assert_eq!(future(&files), wanted);
    }
}

#[test]
fn an_output_whose_input_is_gone_is_an_orphan_in_every_style() {
    for &style in STYLES {
        let mut files = flat(&named(style, &["1", "2"]));
        let orphan = style.1.replace('#', "7");
        files.push(orphan.clone());
        let paths: Vec<_> = files.iter().map(String::as_str).collect();
        assert_eq!(plan(&paths, Unmarked::Inputs).orphans, [orphan]);
    }
}

#[test]
fn bare_inputs_get_outputs_in_their_own_style() {
    for style in [
        ("#.in", "#.out"),
        ("#.IN", "#.OUT"),
        ("#.txt", "#.out"),
        ("input#.txt", "output#.txt"),
        ("#_in.txt", "#_out.txt"),
        ("in.p.#.txt", "out.p.#.txt"),
        ("input/#.txt", "output/#.txt"),
        ("input/input#.txt", "output/output#.txt"),
        ("in/#.in", "out/#.out"),
    ] {
        let wanted = named(style, &["1", "2"]);
        let inputs: Vec<_> = wanted.iter().map(|(input, _)| input.clone()).collect();
        assert_eq!(future(&inputs), wanted);
    }
}

#[test]
fn role_words_in_a_name_mislead_nothing() {
    for style in [("#.in", "#.out"), ("#.txt", "#.out"), ("in/#.txt", "out/#.txt")] {
        let wanted = named(style, &AWKWARD[..AWKWARD.len() - 3]);
        assert_eq!(pairs(&flat(&wanted)), wanted);
        let inputs: Vec<_> = wanted.iter().map(|(input, _)| input.clone()).collect();
        assert_eq!(future(&inputs), wanted);
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn bare_inputs_pair_with_the_outputs_written_for_them(
        names in proptest::collection::btree_set(
            (proptest::sample::select(AWKWARD), "(|secret/)", "(\\.in|\\.txt|)"),
            1..8,
        )
    ) {
        let mut inputs: Vec<_> =
            names.iter().map(|(name, folder, ending)| format!("{folder}{name}{ending}")).collect();
        inputs.sort();
        let written = future(&inputs);
        prop_assert_eq!(written.iter().map(|(input, _)| input.clone()).collect::<Vec<_>>(), inputs);
        prop_assert_eq!(pairs(&flat(&written)), written);
    }

    #[test]
    fn no_file_is_lost_or_used_twice(
        files in proptest::collection::btree_set("((in|out|In|é|ans|1|2|x)[./_-]?){1,5}", 0..12)
    ) {
        let paths: Vec<_> = files.iter().map(String::as_str).collect();
        let plan = plan(&paths, Unmarked::Inputs);
        prop_assert_eq!(plan.future_outputs(&paths).len(), plan.bare.len());
        let sides = plan.twins.iter().flat_map(|t| t.inputs.iter().chain(&t.outputs));
        let mut seen: Vec<_> = sides.chain(&plan.bare).map(|side| side.path).collect();
        seen.extend(plan.orphans.iter().chain(&plan.strays).chain(&plan.copies));
        seen.sort();
        prop_assert_eq!(seen, paths);
    }
}
