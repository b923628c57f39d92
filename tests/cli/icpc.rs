//! ICPC problem packages, written here in small.

use crate::support::{Workspace, have, verdicts};
use serde_json::{Value, json};
use std::io::Write;

pub const CURRENT: &str = "problem_format_version: 2025-09\n";

/// Cases that `cat` passes, but for those named `bad`.
pub fn package(problem: &str, names: &[&str]) -> Workspace {
    let workspace = Workspace::new();
    workspace.write("p/problem.yaml", problem).write("p/.timelimit", "2\n");
    for name in names {
        case(&workspace, name, "a\n", if name.ends_with("bad") { "b\n" } else { "a\n" });
    }
    workspace
}

pub fn case(workspace: &Workspace, name: &str, input: &str, answer: &str) {
    workspace
        .write(&format!("p/data/{name}.in"), input)
        .write(&format!("p/data/{name}.ans"), answer);
}

pub fn echo(workspace: &Workspace) -> Value {
    workspace.check(&["-a", "p", "--", "cat"])
}

fn scores(workspace: &Workspace) -> Value {
    let results = workspace.run(&["check", "-a", "p", "--json", "-", "--", "cat"]).json();
    json!([results["submissions"][0]["score"], results["max_score"]])
}

#[test]
fn the_default_validator_ignores_case_and_layout_and_takes_flags_by_group() {
    let workspace = package("validator_flags: float_absolute_tolerance 0.1", &[]);
    case(&workspace, "sample/1", "YES\n1.05", "yes 1\n");
    case(&workspace, "secret/10", "1.2", "1\n");
    case(&workspace, "secret/9/1", "YES", "yes\n");
    workspace.write("p/data/secret/9/testdata.yaml", "output_validator_flags: case_sensitive");
    assert_eq!(verdicts(&echo(&workspace)), ["passed", "wrong_answer", "wrong_answer"]);
    assert_eq!(echo(&workspace)["cases"][1]["name"], "secret/10");
}

#[test]
fn a_display_sample_and_invalid_cases_are_not_judged_and_links_are_followed() {
    let workspace = package(CURRENT, &["sample/1", "invalid_output/bad"]);
    workspace.write("p/data/sample/1.out", "shown only\n").write("p/data/secret/.keep", "");
    for ending in ["in", "ans"] {
        let link = workspace.path(&format!("p/data/secret/1.{ending}"));
        std::os::unix::fs::symlink(format!("../sample/1.{ending}"), link).unwrap();
    }
    assert_eq!(verdicts(&echo(&workspace)), ["passed"; 2]);
}

#[test]
fn a_case_gives_arguments_and_files() {
    let workspace = package(&format!("{CURRENT}constants:\n  file: a.txt"), &[]);
    case(&workspace, "secret/1", "", "inside\n");
    workspace.write("p/data/secret/1.yaml", "args: ['{{file}}']");
    workspace.write("p/data/secret/1.files/a.txt", "inside\n");
    assert_eq!(verdicts(&echo(&workspace)), ["passed"]);
}

#[test]
fn legacy_groups_score_as_the_default_grader_does() {
    let cases = ["sample/bad", "secret/a/1", "secret/b/1", "secret/b/2bad", "secret/b/3"];
    for (rules, wanted) in [
        ("grader_flags: min", json!([30, 36])),
        ("grader_flags: max", json!([36, 36])),
        ("grader_flags: avg", json!([34, 36])),
        ("grader_flags: sum", json!([42, 48])),
        ("grader_flags: sum\non_reject: break", json!([36, 48])),
    ] {
        let workspace = package("type: scoring", &cases);
        workspace.write("p/data/testdata.yaml", "on_reject: continue\ngrader_flags: ignore_sample");
        workspace.write("p/data/secret/a/testdata.yaml", "accept_score: 30");
        workspace.write("p/data/secret/b/testdata.yaml", format!("accept_score: 6\n{rules}"));
        assert_eq!(scores(&workspace), wanted, "{rules}");
    }
}

#[test]
fn current_groups_are_pass_fail_unless_they_say_so_and_can_require_others() {
    let cases =
        ["sample/1", "secret/a/1", "secret/a/bad", "secret/b/1", "secret/b/bad", "secret/c/1"];
    let workspace = package(&format!("{CURRENT}type: scoring"), &cases);
    assert_eq!(scores(&workspace), json!([60, 100]));
    workspace.write("p/data/secret/a/test_group.yaml", "max_score: 20");
    workspace.write("p/data/secret/b/test_group.yaml", "max_score: 30\nscore_aggregation: sum");
    workspace.write("p/data/secret/c/test_group.yaml", "max_score: 50\nrequire_pass: sample");
    assert_eq!(scores(&workspace), json!([65, 100]));
    workspace.write("p/data/secret/c/test_group.yaml", "max_score: 50\nrequire_pass: [secret/a]");
    assert_eq!(scores(&workspace), json!([15, 100]));
}

#[test]
fn a_custom_validator_gets_its_arguments_and_gives_a_score() {
    if !have("python3") {
        return;
    }
    let validator =
        "import sys\nopen(sys.argv[3] + sys.argv[4], 'w').write(sys.argv[5])\nexit(42)\n";
    let workspace = package(&format!("{CURRENT}type: scoring"), &["secret/1", "secret/bad"]);
    workspace.write("p/output_validator/check.py", validator);
    workspace.write("p/data/secret/1.yaml", "output_validator_args: [score.txt, '20']");
    workspace
        .write("p/data/secret/bad.yaml", "output_validator_args: [score_multiplier.txt, '0.5']");
    assert_eq!(scores(&workspace), json!([45, 100]));
    workspace.write("p/data/secret/1.yaml", "output_validator_args: [score.txt, '51']");
    workspace.run(&["check", "-a", "p", "--", "cat"]).exits(3);

    let legacy = package("type: scoring\nvalidation: custom score", &["secret/1", "secret/2"]);
    legacy.write("p/output_validators/v/check.py", validator);
    let rules = "range: 0 10\noutput_validator_flags: score.txt 3";
    legacy.write("p/data/secret/testdata.yaml", rules);
    assert_eq!(scores(&legacy), json!([6, 10]));
    legacy.write("p/data/secret/testdata.yaml", rules.replace("score.txt", "other.txt"));
    legacy.run(&["check", "-a", "p", "--", "cat"]).exits(3).says("no score.txt");
}

#[test]
fn an_interactive_problem_talks_to_its_validator() {
    if !have("python3") {
        return;
    }
    let workspace = package("validation: custom interactive", &["secret/1"]);
    let validator = "print('ping', flush=True)\nexit(42 if input() == 'ping' else 43)\n";
    workspace.write("p/output_validators/talk.py", validator);
    assert_eq!(verdicts(&workspace.check(&["-a", "p", "--", "head", "-n1"])), ["passed"]);
    assert_eq!(verdicts(&workspace.check(&["-a", "p", "--", "echo", "no"])), ["wrong_answer"]);
}

#[test]
fn what_would_be_misjudged_is_refused_by_name() {
    let scored = "problem_format_version: 2025-09\ntype: scoring";
    for (problem, file, content, name) in [
        ("type: [pass-fail, multi-pass]", "x", "", "multi-pass"),
        ("type: submit-answer", "x", "", "submit-answer"),
        ("problem_format_version: 2031-01", "x", "", "2031-01"),
        ("type: scoring\nscoring:\n  objective: min", "x", "", "objective"),
        ("", "data/testdata.yaml", "grading: custom", "custom graders"),
        (CURRENT, "static_validator/v.py", "", "static validators"),
        (scored, "data/secret/test_group.yaml", "max_score: unbounded", "no maximum"),
        ("validation: custom", "x", "", "has no validator"),
        ("\nvalidaton: custom", "x", "", "problem.yaml:2: unknown key `validaton`"),
        ("limits:\n  memory: -1", "x", "", "problem.yaml:2"),
        ("validator_flags: float_tolerance", "x", "", "float_tolerance"),
        ("name: [", "x", "", "problem.yaml:"),
        ("", "data/secret/2.in", "", "secret/2.in"),
    ] {
        let workspace = package(problem, &["secret/1"]);
        workspace.write(&format!("p/{file}"), content);
        workspace.run(&["check", "-a", "p", "--", "cat"]).exits(2).says(name);
    }
}

#[test]
fn a_zipped_package_opens_with_or_without_a_top_folder() {
    for (name, top) in [("p.zip", "p/"), ("p.kpp", "")] {
        let workspace = Workspace::new();
        let mut zip = zip::ZipWriter::new(std::fs::File::create(workspace.path(name)).unwrap());
        for (path, text) in [
            ("problem.yaml", "limits:\n  time_limit: 2"),
            ("data/secret/1.in", "YES"),
            ("data/secret/1.ans", "yes"),
        ] {
            zip.start_file(format!("{top}{path}"), zip::write::SimpleFileOptions::default())
                .unwrap();
            zip.write_all(text.as_bytes()).unwrap();
        }
        zip.finish().unwrap();
        workspace.run(&["check", "-a", name, "--", "cat"]).exits(0);
    }
}

#[test]
fn included_files_are_laid_over_the_submission() {
    if !have("python3") {
        return;
    }
    let workspace = package("", &["secret/1"]);
    workspace.write("p/include/python3/helper.py", "WORD = 'a'\n");
    workspace.write("main.py", "import helper\nprint(helper.WORD)\n");
    workspace.run(&["check", "-a", "p", "main.py"]).exits(0);
}

#[test]
fn each_input_validator_gets_its_own_arguments() {
    let workspace = package(CURRENT, &["secret/1"]);
    let wants = |word| format!("#!/bin/sh\ntest \"$*\" = {word} && exit 42\necho not {word}\n");
    workspace
        .write("p/input_validators/a.sh", wants("x"))
        .write("p/input_validators/b.sh", wants("y"));
    let audit = |of_b: &str| {
        let settings = format!("input_validator_args:\n  a: [x]\n  b: [{of_b}]\n");
        workspace.write("p/data/test_group.yaml", settings).run(&["audit", "-a", "p"])
    };
    audit("y").exits(0).says("1 of 1 are legal");
    audit("x").exits(1).says("not y");
}

#[test]
fn a_filed_solution_starts_at_its_entry_point_unless_its_language_is_unknown() {
    let workspace = package(CURRENT, &["secret/1"]);
    let rules = "accepted/two:\n  entrypoint: a.py\naccepted/old.py:\n  language: python2\n";
    workspace
        .write("p/submissions/submissions.yaml", rules)
        .write("p/submissions/accepted/two/a.py", "import echo\n")
        .write("p/submissions/accepted/two/echo.py", "print(input())\n")
        .write("p/submissions/accepted/two/main.py", "print('wrong')\n")
        .write("p/submissions/accepted/old.py", "print raw_input()\n");
    let audit = workspace.run(&["audit", "-a", "p"]);
    audit.exits(0).says("1 of 1 known solutions as filed").says("written in python2");
}

#[test]
fn a_solution_can_be_kept_out_of_the_derived_time_limit() {
    let limits = "limits: {time_resolution: 0.25, time_multipliers: {ac_to_time_limit: 4}}\n";
    let workspace = package(&format!("{CURRENT}{limits}"), &["secret/1"]);
    std::fs::remove_file(workspace.path("p/.timelimit")).unwrap();
    let burns = |ticks: u32| {
        format!(
            "#include <stdio.h>\n#include <time.h>\nint main(){{while(clock()<{ticks});puts(\"a\");}}"
        )
    };
    workspace.write("p/submissions/accepted/fast.c", burns(0));
    workspace.write("p/submissions/accepted/slow.c", burns(500_000));
    let slow = ["-a", "p", "p/submissions/accepted/slow.c"];
    assert_eq!(verdicts(&workspace.check(&slow)), ["passed"]);
    let rule = "accepted/slow.c: {use_for_time_limit: false}\n";
    workspace.write("p/submissions/submissions.yaml", rule);
    assert_eq!(verdicts(&workspace.check(&slow)), ["time_limit"]);
}
