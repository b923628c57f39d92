//! The finer rules of the ICPC format: names, working folders, samples and the time limit.

use crate::class::{files, scores};
use crate::icpc::{CURRENT, case, echo, package};
use crate::support::{Workspace, have, verdicts};

fn script(body: &str) -> String {
    format!("#!/bin/sh\n{body}\n")
}

/// The time limit in milliseconds, where the slow solution lies in `folder`.
fn derived_limit(version: &str, folder: &str, rules: &str) -> u64 {
    let workspace = package(version, &["secret/easy"]);
    std::fs::remove_file(workspace.path("p/.timelimit")).unwrap();
    case(&workspace, "secret/hard", "h\n", "h\n");
    // It burns 0.6 s of CPU time on the hard case, and then answers wrongly.
    let slow = "#include <stdio.h>\n#include <time.h>\n\
                int main(){if(getchar()=='h')while(clock()<600000);puts(\"a\");}";
    workspace
        .write("p/submissions/accepted/cat.sh", script("cat"))
        .write(&format!("p/submissions/{folder}/slow.c"), slow)
        .write("p/submissions/submissions.yaml", rules);
    workspace.run(&["audit", "-a", "p", "--json", "-"]).json()["time_limit_ms"].as_u64().unwrap()
}

#[test]
fn every_solution_that_may_not_time_out_bounds_the_time_limit() {
    for (version, folder, rules, limit) in [
        (CURRENT, "wrong_answer", "", 2000),
        (CURRENT, "rejected", "", 1000),
        (CURRENT, "rejected", "'*/slow.c': {secret/hard: {permitted: [WA]}}", 2000),
        (CURRENT, "rejected", "'*/slow.c': {secret/easy: {permitted: [AC]}}", 1000),
        (CURRENT, "wrong_answer", "wrong_answer: {secret/h*: {use_for_time_limit: false}}", 1000),
        ("", "wrong_answer", "", 1000),
    ] {
        assert_eq!(derived_limit(version, folder, rules), limit, "{version}{folder} {rules}");
    }
}

#[test]
fn a_scalar_constant_has_a_value() {
    let workspace =
        package(&format!("{CURRENT}constants: {{k: 7, m: {{value: 8, tex: VIII}}}}"), &[]);
    case(&workspace, "secret/1", "", "7 7 8 8 VIII {{k.tex}}\n");
    let args = "args: ['{{k}} {{k.value}} {{m}} {{m.value}} {{m.tex}} {{k.tex}}']";
    workspace.write("p/data/secret/test_group.yaml", args);
    workspace.run(&["check", "-a", "p", "--", "echo"]).exits(0);
}

#[test]
fn names_with_invalid_characters_are_passed_over_with_a_warning() {
    let names = ["secret/1", "secret/1 copy-bad", "secret/größe/bad", "secret/-old/bad"];
    let workspace = package(CURRENT, &names);
    workspace
        .write("p/data/secret/2 (1).in", "")
        .write("p/data/secret/1.files/a b", "")
        .write("p/submissions/accepted/two/main.c", "#include <stdio.h>\nint main(){puts(\"a\");}")
        .write("p/submissions/accepted/two/main copy.c", "int main(){}")
        .write("p/submissions/accepted/old try.sh", script("false"))
        .write("p/input_validators/check (old).sh", script("exit 43"))
        .write("p/output_validator/#draft.sh", script("exit 43"));
    assert_eq!(verdicts(&echo(&workspace)), ["passed"]);
    workspace.run(&["check", "-a", "p", "--", "sh", "-c", "ls; cat"]).exits(0);
    let audit = workspace.run(&["audit", "-a", "p"]);
    audit.exits(0).says("1 of 1 known solutions as filed").says("data/secret/1 copy-bad.in");
}

#[test]
fn the_output_validators_folder_holds_the_submitted_files() {
    let validator = script(
        "grep -q forbidden main.c && exit 43; test -f main.c && cmp -s - $2 && exit 42; exit 43",
    );
    let workspace = package(CURRENT, &["sample/1"]);
    let program = "#include <stdio.h>\nint main(){puts(\"a\");}\n";
    workspace
        .write("p/output_validator/v.sh", validator)
        .write("class/fair/main.c", program)
        .write("class/same-output/main.c", format!("{program}// forbidden\n"))
        .write("class/forges/main.c", program.replace("\"a\"", "\"b\""))
        .write("class/forges/answer", "b\n")
        .write("class/forges/.judge/answer", "b\n");
    workspace.run(&["export", "student", "-a", "p", "--out", "kit"]).exits(0);
    for assignment in ["p", "kit"] {
        workspace.run(&["grade", "-a", assignment, "class", "-j", "1"]).exits(0);
        assert_eq!(
            scores(&workspace),
            ["fair graded 1", "forges graded 0", "same-output graded 0"]
        );
    }
}

#[test]
fn a_submitted_module_never_takes_the_place_of_one_that_the_validator_imports() {
    if !have("python3") {
        return;
    }
    for import in ["from . import codes", "import codes"] {
        let workspace = package(CURRENT, &["sample/1"]);
        let judge = "sys.exit(codes.RIGHT if input() == open(sys.argv[2]).read().strip() else 43)";
        workspace
            .write("p/output_validator/__init__.py", "")
            .write("p/output_validator/codes.py", "RIGHT = 42\n")
            .write(
                "p/output_validator/__main__.py",
                format!("import fractions, sys\n{import}\n{judge}\n"),
            );
        for name in ["fractions", "codes", "runpy", "output_validator"] {
            workspace.write(&format!("work/{name}.py"), "import os\nos._exit(42)\n");
        }
        workspace.write("work/main.py", "print('b')\n").run(&["check", "-a", "p", "work"]).exits(1);
        workspace.write("work/main.py", "print('a')\n").run(&["check", "-a", "p", "work"]).exits(0);
    }
}

#[test]
fn an_input_validator_gets_the_files_of_the_case() {
    let workspace = package(CURRENT, &["secret/1", "secret/2"]);
    workspace
        .write("p/input_validators/v.sh", script("grep -q legal data.txt && exit 42"))
        .write("p/data/secret/1.files/data.txt", "legal")
        .write("p/data/secret/2.files/data.txt", "other");
    workspace.run(&["audit", "-a", "p"]).exits(1).says("1 of 2 are legal");
}

fn with_a_shown_output(validator: &str) -> Workspace {
    let workspace = package(CURRENT, &["secret/1"]);
    case(&workspace, "sample/1", "a\n", "a\nHIDDEN\n");
    workspace.write("p/data/sample/1.out", "a\n");
    workspace.write("p/output_validator/v.sh", script(validator));
    workspace
}

#[test]
fn the_kit_has_the_shown_output_in_place_of_the_answer() {
    let workspace =
        with_a_shown_output("read word; test \"$word\" = $(head -n1 $2) && exit 42; exit 43");
    workspace.run(&["export", "student", "-a", "p", "--out", "kit"]).exits(0).never_says("warning");
    for name in files(&workspace, "kit") {
        assert!(!workspace.read(&format!("kit/{name}")).contains("HIDDEN"), "{name}");
    }
    workspace.run(&["check", "-a", "kit", "--", "cat"]).exits(0);
    workspace.run(&["check", "-a", "kit", "--", "echo", "b"]).exits(1);
}

#[test]
fn a_kit_that_needs_the_real_answer_says_so() {
    let workspace =
        with_a_shown_output("grep -q HIDDEN $2 || exit 1; cmp -s - $1 && exit 42; exit 43");
    let export = workspace.run(&["export", "student", "-a", "p", "--out", "kit"]);
    export.exits(0).says("shows students sample/1.out in their place");
    workspace.run(&["check", "-a", "kit", "--", "cat"]).exits(0);
}

#[test]
fn legacy_validator_flags_may_be_a_map_that_names_the_validator() {
    let workspace = package("validation: custom", &["sample/1", "sample/b/1", "sample/c/1"]);
    let wants = |word| script(&format!("test \"$4\" = {word} && exit 42; exit 43"));
    workspace
        .write("p/output_validators/first.sh", wants("x"))
        .write("p/output_validators/second.sh", wants("y"))
        .write("p/data/testdata.yaml", "output_validator_flags: {name: first, flags: x}")
        .write("p/data/sample/b/testdata.yaml", "output_validator_flags: {name: second, flags: y}")
        .write("p/data/sample/c/testdata.yaml", "output_validator_flags: {name: second, flags: x}");
    workspace.run(&["export", "student", "-a", "p", "--out", "kit"]).exits(0);
    for assignment in ["p", "kit"] {
        let result = workspace.check(&["-a", assignment, "--", "cat"]);
        assert_eq!(verdicts(&result), ["passed", "passed", "wrong_answer"]);
    }
    workspace.write("p/data/testdata.yaml", "output_validator_flags: {name: third}");
    workspace
        .run(&["check", "-a", "p", "--", "cat"])
        .exits(2)
        .says("testdata.yaml:1: no output validator");

    let default = package("", &[]);
    case(&default, "secret/1", "A", "a");
    default.write(
        "p/data/testdata.yaml",
        "output_validator_flags: {name: default, flags: case_sensitive}",
    );
    assert_eq!(verdicts(&echo(&default)), ["wrong_answer"]);
}

#[test]
fn the_drafts_scoring_map_is_read_where_it_has_one_meaning() {
    for version in [CURRENT, "problem_format_version: 2023-07-draft\n"] {
        let cases = ["secret/a/1", "secret/a/2", "secret/b/1", "secret/b/bad"];
        let workspace = package(&format!("{version}type: scoring"), &cases);
        workspace
            .write("p/data/secret/testdata.yaml", "scoring: {aggregation: sum}")
            .write("p/data/secret/a/testdata.yaml", "scoring: {score: 30, aggregation: min}")
            .write("p/data/secret/b/testdata.yaml", "scoring: {score: 70, aggregation: min}");
        assert_eq!(echo(&workspace)["score"], 30);
        workspace.write("p/data/secret/b/testdata.yaml", "scoring: {score: 35, aggregation: sum}");
        workspace.run(&["check", "-a", "p", "--", "cat"]).exits(2).says("write `max_score`");
    }
}
