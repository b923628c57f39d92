//! Every wrong solution of the sample class gets a true explanation or a minimal counterexample.

use crate::support::{Outcome, Workspace, have, repository};
use serde_json::Value;

fn run(command: &str, name: &str, more: &[&str]) -> Outcome {
    let path = repository().join("examples/class").join(name);
    let args = [command, "-a", "tictactoe-tree", "--json", "-", path.to_str().unwrap()];
    Workspace::new().run(&[&args, more].concat())
}

fn counterexample(name: &str, more: &[&str]) -> Value {
    run("hunt", name, more).exits(1).json()["submissions"][0]["counterexample"].take()
}

fn nodes(example: &Value) -> usize {
    example["input"].as_str().unwrap().lines().count() - 1
}

#[test]
fn a_prompt_is_named_by_check_and_by_hunt() {
    if !have("python3") {
        return;
    }
    let graded = run("check", "extra-prompt.py", &["--case", "sample"]).exits(1).json();
    assert_eq!(graded["submissions"][0]["cases"][0]["hint"]["kind"], "extra_prompt");
    let example = counterexample("extra-prompt.py", &[]);
    assert_eq!((nodes(&example), example["hint"]["kind"].as_str()), (1, Some("extra_prompt")));
}

#[test]
fn a_crash_is_traced_to_the_students_line_by_check_and_by_hunt() {
    if !have("g++") {
        return;
    }
    let example = counterexample("array-too-small.cpp", &[]);
    let text = example["hint"]["text"].as_str().unwrap();
    assert!(text.starts_with("array-too-small.cpp:"), "{text}");
    run("check", "array-too-small.cpp", &[]).exits(1).says(text.split(' ').next().unwrap());
}

#[test]
fn an_endless_loop_is_called_computing_on_the_smallest_tree() {
    if have("gcc") {
        let example = counterexample("loops-on-tiny-trees.c", &["--time-limit", "0.2"]);
        assert_eq!(example["verdict"], "time_limit");
        assert_eq!((nodes(&example), example["hint"]["kind"].as_str()), (1, Some("computing")));
    }
}

#[test]
fn a_build_failure_shows_the_compilers_line() {
    if have("gcc") {
        for command in ["check", "hunt"] {
            let outcome = run(command, "missing-semicolon.c", &[]);
            let report = outcome.exits(1).says("missing-semicolon.c:").json();
            assert_eq!(report["submissions"][0]["status"], "build_failed");
        }
    }
}

#[test]
fn mistakes_of_logic_get_no_false_hint_but_the_smallest_tree() {
    if !have("g++") {
        return;
    }
    // Two children to put in order; and three marks in a line, on two branches.
    for name in ["orders-children-by-id.cpp", "never-undoes-moves.cpp"] {
        let example = counterexample(name, &[]);
        assert_eq!(nodes(&example), 3, "{example:#}");
        assert!(
            example["hint"].is_null() || example["hint"]["kind"] == "line_order",
            "{example:#}"
        );
    }
}
