//! `audit` tests the tests.

use crate::support::{Workspace, have};
use serde_json::json;

const SUM: &str = "print(sum(map(int, input().split())))\n";

fn sums(settings: &str) -> Option<Workspace> {
    let workspace = Workspace::with_sums();
    workspace.write("reference.py", SUM).write("casemark.toml", settings);
    have("python3").then_some(workspace)
}

#[test]
fn a_sound_assignment_passes_and_shows_which_cases_catch_what() {
    let settings = r#"
        validator = "grep -q '^[0-9]* [0-9]*$'"
        submissions = { "right.py" = "passed", "three.py" = "wrong_answer" }
    "#;
    let Some(workspace) = sums(settings) else { return };
    workspace.write("right.py", SUM).write("three.py", "print(3)\n");
    workspace.run(&["audit"]).exits(0).says("2 of 2 are legal").says("caught only by 2");
    let audit = workspace.run(&["audit", "--json", "-"]).json();
    assert_eq!(
        audit["solutions"][1]["caught_by"],
        json!([{"case": "2", "verdict": "wrong_answer"}])
    );
}

#[test]
fn an_illegal_input_and_a_stale_output_are_named() {
    let Some(workspace) = sums("validator = \"grep -q '^[0-9]* [0-9]*$'\"") else { return };
    workspace.case("negative", "-1 1\n", "0\n").case("stale", "1 1\n", "3\n");
    let audit = workspace.run(&["audit", "--json", "-"]).exits(1).json();
    assert_eq!(audit["checks"][0]["findings"][0]["case"], "negative");
    assert_eq!(audit["checks"][1]["findings"][0]["case"], "stale");
}

#[test]
fn a_reference_that_varies_falls_short_even_where_the_comparison_forgives_it() {
    let Some(workspace) = sums("float_tolerance = 0.1") else { return };
    let varying = "import random\nprint(sum(map(int, input().split())) + random.random() / 99)\n";
    workspace.write("reference.py", varying);
    workspace.run(&["audit"]).exits(1).says("2 of 2 match").says("different output");
}

#[test]
fn a_reference_that_needs_most_of_the_time_falls_short() {
    let Some(workspace) = sums("time_limit = 0.5") else { return };
    let busy = format!("import time\nwhile time.process_time() < 0.3: pass\n{SUM}");
    workspace.write("reference.py", busy);
    workspace.run(&["audit", "--case", "1"]).exits(1).says("raise time_limit");
}

#[test]
fn a_reference_that_fails_on_a_bare_input_falls_short() {
    let Some(workspace) = sums("") else { return };
    workspace.write("cases/words.in", "one two\n");
    workspace.run(&["audit"]).exits(1).says("words").says("ValueError");
}

#[test]
fn a_solution_that_is_not_as_filed_falls_short() {
    for (source, filed, reason) in [
        (Some(SUM), "wrong_answer", "no case catches it"),
        (Some("print(3)\n"), "passed", "on 2"),
        (Some("print(3)\n"), "crashed", "no case gives"),
        (Some("exit(1)\n"), "wrong_answer", "on 1"),
        (Some(SUM), "build_failed", "it builds"),
        (None, "passed", "no such file"),
    ] {
        let Some(workspace) = sums(&format!("submissions.\"a.py\" = \"{filed}\"")) else { return };
        source.map(|source| workspace.write("a.py", source));
        workspace.run(&["audit"]).exits(1).says(reason);
    }
}

#[test]
fn a_packages_submissions_are_held_to_their_folders_and_their_rules() {
    if !have("python3") {
        return;
    }
    let workspace = Workspace::new();
    workspace.write("problem.yaml", "problem_format_version: 2025-09\n");
    workspace.write("data/sample/1.in", "1 2\n").write("data/sample/1.ans", "3\n");
    workspace.write("data/secret/1.in", "2 2\n").write("data/secret/1.ans", "4\n");
    workspace.write("input_validators/a.ctd", "").write("input_validators/v.py", "exit(42)\n");
    workspace
        .write("submissions/accepted/a.py", SUM)
        .write("submissions/accepted/a.hs", "main = 0");
    workspace.write("submissions/wrong_answer/three.py", "print(3)\n");
    workspace.write("submissions/accepted/old.py", "#!/usr/bin/env python2\nprint 3\n");
    workspace.write("submissions/accepted/a.odd", "#!/usr/bin/no-such-language\n");
    workspace.run(&["audit"]).exits(0).says("a.ctd").says("3 not checked");
    let rule = |group| format!("wrong_answer/{{two,three}}.*:\n  {group}:\n    permitted: [AC]\n");
    workspace.write("submissions/submissions.yaml", rule("sample"));
    workspace.run(&["audit"]).exits(0);
    workspace.write("submissions/submissions.yaml", rule("secret"));
    workspace.run(&["audit"]).exits(1).says("on secret/1");
}

#[test]
fn an_input_validator_gets_the_arguments_meant_for_it() {
    if !have("python3") {
        return;
    }
    let workspace = Workspace::new();
    workspace.write("problem.yaml", "problem_format_version: 2025-09\n");
    workspace.write("data/secret/1.in", "").write("data/secret/1.ans", "1\n");
    let validator = "import sys\nexit(42 if sys.argv[1:] == ['5'] else 43)\n";
    workspace.write("input_validators/a.py", validator);
    workspace.run(&["audit"]).exits(1);
    workspace.write("data/secret/test_group.yaml", "input_validator_args:\n  a: ['5']");
    workspace.run(&["audit"]).exits(0);
}

#[test]
fn the_bundled_assignment_catches_the_sample_class() {
    if have("gcc") && have("g++") && have("python3") {
        let outcome = Workspace::new().run(&["audit", "-a", "tictactoe-tree"]);
        outcome.exits(0).never_says("not checked");
    }
}
