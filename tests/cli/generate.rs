//! `generate`: new cases with their expected outputs.

use crate::support::{Workspace, verdicts};
use std::{collections::HashSet, fs};

const DOUBLING: [&str; 4] = ["--reference", "awk -f double.awk", "--generator", "awk -f make.awk"];

fn doubling(generator: &str) -> Workspace {
    let workspace = Workspace::new();
    workspace.write("double.awk", "{ print $1 * 2 }").write("make.awk", generator);
    workspace
}

fn inputs(workspace: &Workspace, folder: &str, count: usize) -> Vec<String> {
    assert_eq!(fs::read_dir(workspace.path(folder)).unwrap().count(), count * 2);
    (1..=count).map(|number| workspace.read(&format!("{folder}/generated-{number}.in"))).collect()
}

#[test]
fn the_same_seed_gives_the_same_cases_from_the_smallest_to_the_largest() {
    let workspace = Workspace::new();
    let generate = |folder: &str, seed, jobs| {
        let args = ["generate", "-a", "tictactoe-tree", "--group", "g", "--cases", folder];
        workspace.run(&[&args[..], &["--seed", seed, "-j", jobs]].concat()).exits(0);
        inputs(&workspace, &format!("{folder}/g"), 10)
    };
    let first = generate("a", "1", "1");
    assert_eq!(first, generate("b", "1", "3"));
    assert_ne!(first, generate("c", "2", "1"));
    assert!(first[0].starts_with("1\n") && first.iter().any(|it| it.lines().count() > 50));
    workspace.run(&["expect", "--check", "-a", "tictactoe-tree", "--cases", "a"]).exits(0);
}

#[test]
fn a_second_run_adds_other_cases_and_changes_none() {
    let workspace = doubling("BEGIN { print ARGV[1] }");
    let args = [&["generate", "--count", "3"], &DOUBLING[..]].concat();
    workspace.run(&args).exits(0).says("Wrote 3 new cases to cases/secret/generated");
    let before = inputs(&workspace, "cases/secret/generated", 3);
    workspace.run(&args).exits(0);
    let after = inputs(&workspace, "cases/secret/generated", 6);
    assert_eq!(after[..3], before);
    assert_eq!(after.iter().collect::<HashSet<_>>().len(), 6);
    assert_eq!(verdicts(&workspace.check(&["--", "awk", "{ print $1 + $1 }"])), ["passed"; 6]);
}

#[test]
fn one_illegal_input_means_that_nothing_is_written() {
    let workspace = doubling("BEGIN { print ARGV[2] }");
    let args = [&["generate", "--validator", "awk '$1 > 50 { exit 1 }'"], &DOUBLING[..]].concat();
    workspace.run(&args).exits(2).says("the validator rejects it").says("--max-size");
    assert!(!workspace.path("cases").exists());
    workspace.run(&[&args[..], &["--max-size", "50"]].concat()).exits(0);
}

#[test]
fn a_generator_with_too_few_inputs_is_reported() {
    let workspace = doubling("BEGIN { print ARGV[1] % 2 }");
    workspace.run(&[&["generate"], &DOUBLING[..]].concat()).exits(2).says("only 2 of 10");
}

#[test]
fn cases_go_nowhere_but_into_a_lasting_case_folder() {
    let workspace = Workspace::new();
    workspace.run(&["generate", "-a", "tictactoe-tree"]).exits(2).says("--cases");
    workspace.run(&["generate", "--group", "../up"]).exits(2).says("inside the case folder");
}
