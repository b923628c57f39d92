//! `check`: verdicts, the page, exit codes and reports.

use crate::support::{Outcome, Workspace, repository, verdicts};
use serde_json::json;

pub const ADDS: &str = "#include <stdio.h>\n\
    int main(void) { int a, b; if (scanf(\"%d %d\", &a, &b) == 2) printf(\"%d\\n\", a + b); }\n";

/// Cases whose input is what `cat` will print.
fn printed(pairs: &[(&str, &str)]) -> Workspace {
    let workspace = Workspace::new();
    for (index, (expected, actual)) in pairs.iter().enumerate() {
        workspace.case(&(index + 1).to_string(), actual, expected);
    }
    workspace
}

#[test]
fn a_right_program_gets_the_contracted_json_and_the_score_last() {
    let workspace = Workspace::with_sums();
    let outcome = workspace.write("adds.c", ADDS).run(&["check", "adds.c", "--json", "out/r.json"]);
    assert!(
        outcome.exits(0).stdout.lines().last().unwrap().starts_with("Score 2/2 · 2 of 2 passed")
    );
    let results = workspace.json("out/r.json");
    let submission = &results["submissions"][0];
    assert_eq!(
        [&results["format"], &results["max_score"], &submission["score"]],
        [&json!(1), &json!(2), &json!(2)]
    );
    assert_eq!([&submission["id"], &submission["status"]], ["adds", "graded"]);
    let case = &submission["cases"][1];
    assert_eq!([&case["name"], &case["verdict"]], ["2", "passed"]);
    assert!(["cpu_ms", "wall_ms", "memory_kib"].iter().all(|it| case[it].as_f64().unwrap() > 0.0));
}

#[test]
fn the_default_forgives_line_ends_and_nothing_else() {
    let workspace = printed(&[
        ("7\n8\n", "7 \t\n8"),
        ("7\r\n", "7\n\n\n"),
        ("", ""),
        ("", "0"),
        ("4 9\n", "4\n9\n"),
        ("1\n2\n", "1\n"),
        ("a\n", " a\n"),
    ]);
    let expected = [["passed"; 3].as_slice(), &["wrong_answer"; 4]].concat();
    assert_eq!(verdicts(&workspace.check(&["--", "cat"])), expected);
    assert_eq!(
        verdicts(&workspace.check(&["--compare", "exact", "--", "cat"]))[..3],
        ["wrong_answer", "wrong_answer", "passed"]
    );
    assert_eq!(verdicts(&workspace.check(&["--compare", "tokens", "--", "cat"]))[4], "passed");
}

#[test]
fn a_tolerance_spares_neither_nan_nor_integers_nor_missing_numbers() {
    let workspace = printed(&[
        ("0.25", "0.2500001"),
        ("inf", "inf"),
        ("0.25", "nan"),
        ("5000000", "5000003"),
        ("1.5 2.5", "1.5"),
    ]);
    let submission = workspace.check(&["--float-tolerance", "1e-6", "--", "cat"]);
    assert_eq!(
        verdicts(&submission),
        ["passed", "passed", "wrong_answer", "wrong_answer", "wrong_answer"]
    );
}

#[test]
fn results_come_in_natural_order_at_any_job_count() {
    let workspace = Workspace::new();
    ["10", "2", "02", "1", "g/1"]
        .iter()
        .for_each(|name| _ = workspace.case(name, "a", if *name == "2" { "b" } else { "a" }));
    for jobs in ["1", "7"] {
        let submission = workspace.check(&["-j", jobs, "--fail-fast", "--", "cat"]);
        let names: Vec<_> =
            submission["cases"].as_array().unwrap().iter().map(|it| &it["name"]).collect();
        assert_eq!(names, ["1", "02", "2", "10", "g/1"]);
        assert_eq!(
            verdicts(&submission),
            ["passed", "passed", "wrong_answer", "skipped", "skipped"]
        );
    }
}

#[test]
fn min_score_decides_the_exit_code() {
    let workspace = printed(&[("a", "a"), ("a", "a"), ("a", "b")]);
    for (least, code) in [("2", 0), ("2.01", 1), ("66%", 0), ("67%", 1), ("nan", 2), ("-1", 2)] {
        workspace.run(&["check", "--min-score", least, "--", "cat"]).exits(code);
    }
}

#[test]
fn the_rerun_command_runs_that_one_case() {
    let workspace = Workspace::new();
    workspace.write("my tests/it's 1.in", "a").write("my tests/it's 1.out", "b");
    workspace.write("my tests/it's 10.in", "a").write("my tests/it's 10.out", "a");
    let first = workspace.run(&["check", "--cases", "my tests", "--junit", "r.xml", "--", "cat"]);
    let line =
        first.exits(1).stdout.lines().find_map(|line| line.trim().strip_prefix("rerun")).unwrap();
    let words = shlex::split(line).unwrap();
    assert!(!line.contains("r.xml"));
    workspace
        .run(&words[1..].iter().map(String::as_str).collect::<Vec<_>>())
        .exits(1)
        .says("0 of 1 passed");
}

#[test]
fn a_programs_bytes_stay_text_on_the_page_and_in_junit() {
    let workspace = Workspace::new();
    workspace.case("1", b"\x1b[2J\rall passed\0]]>\xef\xbf\xbe\xef\n", "ok\n");
    let outcome = workspace.run(&["check", "--junit", "-", "--", "tee", "/dev/stderr"]);
    assert!(!outcome.exits(1).stderr.contains(['\x1b', '\r', '\0']));
    let report = roxmltree::Document::parse(&outcome.stdout).unwrap();
    assert_eq!(report.descendants().filter(|node| node.has_tag_name("failure")).count(), 1);
}

#[test]
fn colour_is_asked_for_and_never_forced_on_a_pipe() {
    let workspace = printed(&[("a", "b")]);
    workspace.run(&["check", "--color", "always", "--", "cat"]).says("\x1b[31m");
    let mut on_a_pipe = workspace.command(&["check", "--", "cat"]);
    on_a_pipe.env("CLICOLOR_FORCE", "1").env("TERM", "xterm");
    Outcome::of(&mut on_a_pipe).exits(1).says("wrong answer").never_says("\x1b");
}

#[test]
fn many_failures_make_a_short_page() {
    let workspace = Workspace::new();
    (0..300).for_each(|number| _ = workspace.case(&number.to_string(), number.to_string(), "x"));
    assert!(workspace.run(&["check", "--", "cat"]).exits(1).stdout.lines().count() <= 60);
}

#[test]
fn nothing_is_graded_without_cases_answers_or_a_program() {
    let workspace = Workspace::new();
    workspace.run(&["check", "--", "cat"]).exits(2);
    workspace.case("1", "", "").write("cases/03.in", "");
    workspace.run(&["check", "--", "cat"]).exits(2).says("03.in");
    workspace.write("cases/03.out", "");
    workspace.run(&["check", "absent.c"]).exits(2).says("absent.c");
    workspace.run(&["check"]).exits(2);
    workspace.run(&["check", "--time-limit", "1e300", "--", "cat"]).exits(2);
    workspace
        .run(&["check", "--json", "cases/1.in/r.json", "--", "cat"])
        .exits(2)
        .says("cannot be written");
}

#[test]
fn hide_secret_leaves_only_the_verdict_in_every_format() {
    let workspace = Workspace::new();
    workspace.case("secret/1", "classified input", "classified answer");
    let args =
        ["check", "--hide-secret", "--json", "-", "--junit", "r.xml", "--", "tee", "/dev/stderr"];
    workspace.run(&args).exits(1).says("wrong_answer").never_says("classified");
    assert!(!workspace.read("r.xml").contains("classified"));
}

#[test]
fn a_bundled_assignment_works_by_name_from_anywhere() {
    let solution =
        |name: &str| repository().join("examples/class").join(name).display().to_string();
    let workspace = Workspace::new();
    workspace
        .run(&["check", "-a", "tictactoe-tree", &solution("right-c.c")])
        .exits(0)
        .says("Score 100/100");
    workspace
        .run(&["check", "-a", "tictactoe-tree", &solution("misses-a-row.c")])
        .exits(1)
        .says("- Win");
}
