//! Custom checkers and interactors, under the ICPC and testlib protocols.

use crate::support::{Workspace, have, repository, verdicts};
use serde_json::{Value, json};

/// Each case's input is a word for the checker, and `cat` prints it back.
fn judged_by(protocol: &str, script: &str, words: &[&str]) -> Value {
    let workspace = Workspace::new();
    workspace.write("judge.sh", script);
    for (index, word) in words.iter().enumerate() {
        workspace.case(&index.to_string(), format!("{word}\n"), "answer\n");
    }
    workspace.check(&["--checker", "sh judge.sh", "--checker-protocol", protocol, "--", "cat"])
}

const ICPC: &str = r#"read word; test "$(cat $1)/$(cat $2)" = $word/answer || exit 9
case $word in
  right) exit 42;;
  wrong) echo too low > $3/teammessage.txt; echo it is 7 > $3/judgemessage.txt; exit 43;;
  half) echo 0.5 > $3/score_multiplier.txt; exit 42;;
  excess) echo 2 > $3/score_multiplier.txt; exit 42;;
  abort) kill -ABRT $$;;
esac"#;

const TESTLIB: &str = r#"word=$(cat $2); test "$(cat $1)/$(cat $3)" = $word/answer || exit 9
case $word in
  wrong) echo wrong answer too low >&2; exit 1;;
  form) exit 2;;
  broken) exit 3;;
  quarter) echo points 0.25 >&2; exit 7;;
esac"#;

#[test]
fn an_icpc_checker_gives_verdicts_messages_and_shares() {
    let submission = judged_by("icpc", ICPC, &["right", "wrong", "half"]);
    assert_eq!(verdicts(&submission), ["passed", "wrong_answer", "passed"]);
    assert_eq!(submission["score"], json!(1.5));
    let failure = &submission["cases"][1]["failure"];
    assert_eq!([&failure["message"], &failure["staff_message"]], ["too low", "it is 7"]);
}

#[test]
fn a_testlib_checker_gives_verdicts_messages_and_points() {
    let submission = judged_by("testlib", TESTLIB, &["right", "wrong", "form", "quarter"]);
    assert_eq!(verdicts(&submission), ["passed", "wrong_answer", "wrong_answer", "wrong_answer"]);
    assert_eq!(submission["score"], json!(1.25));
    assert_eq!(submission["cases"][1]["failure"]["message"], "wrong answer too low");
}

#[test]
fn anything_but_an_accept_or_a_rejection_is_our_fault_and_gives_no_score() {
    let submission = judged_by("icpc", ICPC, &["right", "exits-with-0", "abort", "excess"]);
    assert_eq!(verdicts(&submission), ["passed", "grader_fault", "grader_fault", "grader_fault"]);
    assert_eq!(
        [&submission["status"], &submission["score"]],
        [&json!("grader_fault"), &Value::Null]
    );
    assert_eq!(verdicts(&judged_by("testlib", TESTLIB, &["broken"])), ["grader_fault"]);
    assert_eq!(verdicts(&judged_by("icpc", "sleep 60; exit 42", &["hangs"])), ["grader_fault"]);
}

#[test]
fn an_uncaught_exception_in_a_testlib_checker_is_no_rejection() {
    if !have("python3") {
        return;
    }
    let workspace = Workspace::with_sums();
    workspace.write("judge.py", "print(1 // 0)\n");
    workspace
        .run(&["check", "--checker", "judge.py", "--checker-protocol", "testlib", "--", "cat"])
        .exits(3);
}

/// The judge names a number and wants it back, twice.
const ECHO_JUDGE: &str = r#"for number in $(cat $1); do
  echo $number; read reply
  test "$reply" = $number || { echo "wanted $number" > $3/teammessage.txt; exit 43; }
done; exit 42"#;

fn talk(judge: &str, student: &str) -> Value {
    let workspace = Workspace::new();
    workspace.write("cases/1.in", "4 5\n").write("judge.sh", judge).write("main.sh", student);
    workspace.check(&["--interactor", "sh judge.sh", "--time-limit", "0.3", "--", "sh", "main.sh"])
        ["cases"][0]
        .take()
}

#[test]
fn an_interactive_failure_has_its_transcript() {
    assert_eq!(talk(ECHO_JUDGE, "cat")["verdict"], "passed");
    let case = talk(ECHO_JUDGE, "read n; echo $n; read n; echo 6; sleep 20");
    assert_eq!([&case["verdict"], &case["failure"]["message"]], ["wrong_answer", "wanted 5"]);
    let lines: Vec<_> =
        case["failure"]["transcript"].as_array().unwrap().iter().map(|it| &it["line"]).collect();
    assert_eq!(lines, ["4", "4", "5", "6"]);
}

#[test]
fn whoever_quits_or_falls_silent_gets_the_blame() {
    for (judge, student, verdict) in [
        (ECHO_JUDGE, "true", "wrong_answer"),
        (ECHO_JUDGE, "read n; kill -SEGV $$", "crashed"),
        (ECHO_JUDGE, "read n; echo no; read n || exit 1", "wrong_answer"),
        (ECHO_JUDGE, "read n; echo $n; read n; echo $n; exit 1", "crashed"),
        (ECHO_JUDGE, "read n; printf $n; read n", "time_limit"),
        ("exit 0", "cat", "grader_fault"),
        ("kill -SEGV $$", "read n || exit 1", "grader_fault"),
        // What a judge that does not flush looks like from outside.
        ("read reply; echo 4; exit 43", "cat", "grader_fault"),
    ] {
        assert_eq!(talk(judge, student)["verdict"], verdict, "{judge} / {student}");
    }
}

#[test]
fn a_program_that_does_not_flush_is_told_to() {
    let workspace = Workspace::new();
    let source = "#include <stdio.h>\nint main(void) { int n; while (scanf(\"%d\", &n) == 1) printf(\"%d\\n\", n); }";
    workspace.write("cases/1.in", "4 5\n").write("judge.sh", ECHO_JUDGE).write("main.c", source);
    workspace
        .run(&["check", "--interactor", "sh judge.sh", "--time-limit", "0.2", "main.c"])
        .exits(1)
        .says("flush");
}

#[test]
fn the_built_in_interactor_rejects_a_player_that_says_nothing() {
    let player = repository().join("examples/four-by-four-player").display().to_string();
    let submission = Workspace::new().check(&["-a", &player, "--case", "sample", "--", "true"]);
    assert!(verdicts(&submission).iter().all(|verdict| *verdict == "wrong_answer"), "{submission}");
}

#[test]
fn a_testlib_checker_with_a_syntax_error_rejects_nobody() {
    let submission = judged_by("testlib", "if then (\n", &["right"]);
    assert_eq!(verdicts(&submission), ["grader_fault"]);
}

#[test]
fn a_testlib_checker_whose_runtime_fails_rejects_nobody() {
    for (said, code) in [
        ("python3: can't open file 'x.py'", 2),
        ("Error: Os { code: 2, kind: NotFound }", 1),
        ("bad state\n\nNode.js v20.1.0", 1),
    ] {
        let script = format!("echo \"{said}\" >&2; exit {code}");
        assert_eq!(verdicts(&judged_by("testlib", &script, &["a"])), ["grader_fault"], "{said}");
    }
    let rejects = judged_by("testlib", "echo Error: too low >&2; exit 1", &["a"]);
    assert_eq!(verdicts(&rejects), ["wrong_answer"]);
}

#[test]
fn an_interactor_that_stalls_is_not_the_students_fault() {
    let workspace = Workspace::new();
    workspace.case("1", "", "").write("judge.sh", "sleep 6; exit 43");
    let args = ["--interactor", "sh judge.sh", "--time-limit", "0.2", "--", "cat"];
    assert_eq!(verdicts(&workspace.check(&args)), ["grader_fault"]);
}
