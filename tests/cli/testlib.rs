//! A testlib interactor whose log a checker judges, and other ways for a wrong program to pass.

use crate::class::scores;
use crate::support::{Workspace, verdicts};
use serde_json::Value;

const DOUBT: &str = "every program may be passing";
pub const BOTH: &str =
    "interactor = 'sh talk.sh'\nchecker = 'sh check.sh'\nchecker_protocol = 'testlib'\n";
const RIGHT: &str = "#!/bin/sh\nread a b; echo $((a + b))\n";
const ZERO: &str = "#!/bin/sh\nread a b; echo 0\n";

/// The interactor only relays the question and logs the reply.
pub fn two_steps(settings: &str) -> Workspace {
    let workspace = Workspace::with_sums();
    workspace
        .write("casemark.toml", settings)
        .write("talk.sh", "cat $1; read reply || exit 2; echo $reply > $2")
        .write("check.sh", "cmp -s $2 $3 || { echo wrong answer $(cat $2) >&2; exit 1; }")
        .write("class/right.sh", RIGHT)
        .write("class/zero.sh", ZERO);
    workspace
}

fn without_checker() -> String {
    BOTH.replace("checker = 'sh check.sh'\n", "")
}

fn remove_outputs(workspace: &Workspace) {
    for name in ["1", "2"] {
        std::fs::remove_file(workspace.path(&format!("cases/{name}.out"))).unwrap();
    }
}

#[test]
fn the_checker_judges_the_interactors_log() {
    let workspace = two_steps(BOTH);
    workspace.run(&["check", "class/right.sh"]).exits(0).never_says(DOUBT);
    let zero = workspace.check(&["class/zero.sh"]);
    assert_eq!(verdicts(&zero), ["wrong_answer"; 2]);
    let failure = &zero["cases"][0]["failure"];
    assert_eq!(failure["message"], "wrong answer 0");
    assert_eq!(failure["transcript"][1]["line"], "0");
    // No flag takes the checker away, and a flag can add it.
    workspace.run(&["check", "--compare", "tokens", "class/zero.sh"]).exits(1);
    workspace.run(&["check", "--interactor", "sh talk.sh", "class/zero.sh"]).exits(1);
    workspace.write("casemark.toml", without_checker());
    let check = |program| workspace.run(&["check", "--checker", "sh check.sh", program]);
    check("class/zero.sh").exits(1).says("wrong answer 0");
    check("class/right.sh").exits(0);
}

#[test]
fn the_first_objection_and_the_lower_score_stand() {
    let points = |number| format!("echo points {number} >&2; exit 7");
    for (interactor, checker, student, verdict, score) in [
        ("exit 1".into(), "exit 0".into(), "true", "wrong_answer", Value::from(0)),
        ("exit 0".into(), "exit 0".into(), "false", "crashed", 0.into()),
        ("exit 0".into(), "exit 3".into(), "true", "grader_fault", Value::Null),
        (points(1.0), "exit 1".into(), "true", "wrong_answer", 0.into()),
        (points(0.5), "exit 0".into(), "true", "wrong_answer", 1.into()),
        (points(0.5), points(1.0), "true", "wrong_answer", 1.into()),
        (points(1.0), points(0.25), "true", "wrong_answer", 0.5.into()),
    ] {
        let workspace = two_steps(BOTH);
        workspace.write("talk.sh", &interactor).write("check.sh", &checker);
        let result = workspace.check(&["--", student]);
        assert_eq!(
            (verdicts(&result)[0], &result["score"]),
            (verdict, &score),
            "{interactor}, {checker}"
        );
    }
}

#[test]
fn only_a_testlib_interactor_has_a_log() {
    let workspace = two_steps(&BOTH.replace("'testlib'", "'icpc'"));
    workspace.run(&["check", "class/zero.sh"]).exits(2).says("checker_protocol");
}

#[test]
fn a_log_that_nobody_judges_is_put_before_the_staff_and_grading_goes_on() {
    let workspace = two_steps(&without_checker());
    workspace.run(&["check", "class/zero.sh"]).exits(0).says(DOUBT);
    for _first_and_recorded in 0..2 {
        let grading = workspace.run(&["grade", "class"]);
        let (_, list) = grading.exits(0).stdout.split_once("Needs your eye").unwrap();
        assert!(list.contains(DOUBT), "{list}");
        assert!(workspace.read("graded/report.html").contains(DOUBT));
        assert!(workspace.json("graded/results.json")["attention"].to_string().contains(DOUBT));
        assert!(!workspace.read("graded/feedback/zero.txt").contains(DOUBT));
    }
    workspace.run(&["audit"]).says("no `checker`");
    workspace.run(&["audit", "--reference", "class/right.sh"]).says(DOUBT);
    workspace.run(&["export", "student", "--out", "kit"]).exits(0).says("no `checker`");

    workspace.write("talk.sh", "cat $1; read reply; : > $2; test \"$reply\" = $(cat $3)");
    workspace.run(&["check", "class/right.sh"]).exits(0).never_says("warning");
}

#[test]
fn a_regrade_follows_an_added_checker_and_judges_recorded_logs_with_a_changed_one() {
    let workspace = two_steps(&without_checker());
    workspace.run(&["grade", "class"]).exits(0);
    assert_eq!(scores(&workspace), ["right graded 2", "zero graded 2"]);
    workspace.write("casemark.toml", BOTH).run(&["grade", "class"]).exits(0).never_says(DOUBT);
    assert_eq!(scores(&workspace), ["right graded 2", "zero graded 0"]);
    workspace.run(&["grade", "class"]).says(": 0 new runs, ").says("No score moved");
    // The four new runs are the checker's.
    workspace
        .write("check.sh", "test $(cat $2) -lt 10")
        .run(&["grade", "class"])
        .says(": 4 new runs, ");
    assert_eq!(scores(&workspace), ["right graded 1", "zero graded 2"]);
}

#[test]
fn the_references_log_is_the_answer_where_none_is_stored() {
    let workspace =
        two_steps(&format!("{BOTH}reference = 'class/right.sh'\ngenerator = 'sh new.sh'\n"));
    workspace.write("talk.sh", "cat $1; read reply || exit 2; echo sum $reply > $2");
    workspace.write("new.sh", "echo $(($1 % 50 + 1)) $2");
    remove_outputs(&workspace);
    workspace.run(&["check", "class/right.sh"]).exits(0);
    workspace.run(&["check", "class/zero.sh"]).exits(1);
    workspace.run(&["audit"]).exits(0).says("2 of 2 match the reference");
    workspace.run(&["hunt", "class/zero.sh"]).exits(1).says("wrong answer sum 0");

    workspace.run(&["export", "student", "--out", "kit"]).exits(0).never_says("warning");
    assert_eq!(workspace.read("kit/cases/2.out"), "sum 42\n");
    workspace.run(&["check", "-a", "kit", "class/right.sh"]).exits(0);
    workspace.run(&["check", "-a", "kit", "class/zero.sh"]).exits(1).says("wrong answer sum 0");

    workspace
        .run(&["check", "--reference", "true", "class/right.sh"])
        .exits(2)
        .says("in the dialogue");
    workspace.run(&["expect"]).exits(0);
    assert_eq!(workspace.read("cases/1.out"), "sum 3\n");
    workspace.write("cases/1.out", "sum 4\n").run(&["audit"]).exits(1).says("wrong answer");
}

#[test]
fn a_checker_that_gets_no_answer_is_worth_a_warning() {
    let workspace = two_steps(BOTH);
    remove_outputs(&workspace);
    workspace.run(&["check", "class/right.sh"]).says("the checker gets an empty answer for 1, 2");
}

fn checked_by(script: &str, settings: &str) -> Workspace {
    let workspace = Workspace::with_sums();
    let settings = format!("checker = 'sh check.sh'\nchecker_protocol = 'testlib'\n{settings}");
    workspace.write("casemark.toml", settings).write("check.sh", script);
    workspace
}

#[test]
fn a_testlib_verdict_is_read_past_debugging_output_and_a_lost_exit_code_is_no_accept() {
    for (said, code, verdict, score) in [
        ("n = 3\npartially correct (0) no path", 0, "wrong_answer", Value::from(0)),
        ("3 partially correct (0)", 0, "wrong_answer", 0.into()),
        ("1\npoints 0.25 short", 7, "wrong_answer", 0.5.into()),
        ("1 points 0.25", 7, "wrong_answer", 0.5.into()),
        ("found\npartially correct (1)", 1, "wrong_answer", 0.into()),
        ("wrong answer expected 3", 0, "grader_fault", Value::Null),
        ("FAIL no answer file", 0, "grader_fault", Value::Null),
        ("ok no wrong answer", 0, "passed", 2.into()),
    ] {
        let result =
            checked_by(&format!("echo '{said}' >&2; exit {code}"), "").check(&["--", "cat"]);
        assert_eq!((verdicts(&result)[0], &result["score"]), (verdict, &score), "{said}");
    }
}

#[test]
fn no_points_are_no_pass_where_a_case_is_worth_none() {
    let settings = "checker_full_score = 'points'\n[groups.1]\npoints = 0\n";
    let result = checked_by("echo points 0 >&2; exit 7", settings).check(&["--", "cat"]);
    assert_eq!(verdicts(&result), ["wrong_answer"; 2]);
}

#[test]
fn partly_right_is_no_pass_in_a_pass_fail_package() {
    let workspace = checked_by("echo points 0.5 >&2; exit 7", "time_limit = 2\n");
    workspace
        .write("problem.yaml", "")
        .write("data/secret/1.in", "")
        .write("data/secret/1.ans", "");
    assert_eq!(verdicts(&workspace.check(&["--", "cat"])), ["wrong_answer"]);
}

#[test]
fn a_checker_that_accepts_nonsense_is_put_before_the_staff() {
    let only_prints = checked_by("cmp -s $2 $3 && echo 1.0 || echo 0.0", "");
    only_prints.run(&["check", "--", "cat"]).exits(0).says(DOUBT);
    let takes_any_number = checked_by("grep -q '^[0-9]' $2", "");
    takes_any_number.run(&["check", "--", "cat"]).exits(0).never_says(DOUBT);
}
