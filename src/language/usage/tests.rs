//! Each program of `programs.txt` against the rules that stand above it.

use super::{Survey, Usage};
use crate::files::{File, extension};
use crate::language::{BUILT_IN, Code, Language};
use proptest::{prelude::*, test_runner::RngSeed};
use std::collections::BTreeSet;

fn language_of(name: &str) -> &'static dyn Language {
    let is_own =
        |it: &&dyn Language| it.facts().extensions.split(' ').any(|it| it == extension(name));
    BUILT_IN.iter().copied().find(is_own).unwrap()
}

/// `--- NAME` starts each file, and the first is the entry point.
fn code(files: &str) -> Code {
    let mut code = Code::default();
    for (name, text) in files.split("\n--- ").map(|it| it.split_once('\n').unwrap()) {
        code.files.by_name.insert(name.into(), File::text(text));
        code.sources.extend((extension(name) != "h").then(|| name.to_owned()));
    }
    code.entry = code.sources[0].clone();
    code
}

#[test]
fn rules_find_what_is_used_and_nothing_else() {
    let mut wrong = Vec::new();
    for program in include_str!("programs.txt").split("\n=== ").skip(1) {
        let (head, files) = program.split_once("\n--- ").unwrap();
        let (title, code) = (head.lines().next().unwrap(), code(files));
        let called = head.lines().find_map(|it| it.strip_prefix("called "));
        let called: Option<BTreeSet<_>> =
            called.map(|it| it.split(' ').map(str::to_owned).collect());
        let survey = Survey::of(language_of(&code.entry), &code, called.as_ref(), "").unwrap();
        for (claim, names) in head.lines().skip(1).map(|it| it.split_once(' ').unwrap()) {
            for word in names.split(' ').filter(|_| claim != "called") {
                let (name, line) = word.split_once('@').unwrap_or((word, ""));
                let usage = Usage::parse(name).unwrap();
                let first =
                    survey.certain_uses(&usage).first().map(|it| it.location.line.to_string());
                let is_possible = survey.possible_uses(&usage).iter().any(|it| !it.is_import);
                let holds = match claim {
                    "breaks" => first.as_deref() == Some(line),
                    "keeps" => first.is_none(),
                    "has" => is_possible,
                    "lacks" => !is_possible,
                    other => panic!("{other} is no claim"),
                };
                wrong.extend(
                    (!holds).then(|| format!("{title}: {claim} {word}, but found {first:?}")),
                );
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn what_is_no_name_is_refused() {
    for text in ["", "a b", "a..b", "**", "<>", "loops", "recursive", "1x"] {
        assert!(Usage::parse(text).is_err(), "{text}");
    }
    for (text, shown) in [("sort()", "`sort`"), ("#include <map>", "<map>"), ("math.h", "<math.h>")]
    {
        assert_eq!(Usage::parse(text).unwrap().to_string(), shown);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 200, ..Default::default() })]

    #[test]
    fn any_piece_of_a_program_is_read_without_a_panic(start in 0..20_000usize, length in 0..600usize) {
        let all = include_str!("programs.txt");
        let start = all.floor_char_boundary(start % all.len());
        let text = &all[start..all.floor_char_boundary(start + length)];
        for name in ["a.c", "a.cpp", "a.py", "A.java"] {
            let survey = Survey::of(language_of(name), &Code::of_one_file(name, text), None, "").unwrap();
            for usage in [Usage::Loop, Usage::Recursion, Usage::parse("sort").unwrap()] {
                let lines = 1..=text.lines().count() + 1;
                prop_assert!(survey.certain_uses(&usage).iter().all(|it| lines.contains(&it.location.line)));
            }
        }
    }
}
