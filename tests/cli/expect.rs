//! `expect` and `solve`: outputs from the reference.

use crate::check::ADDS;
use crate::support::{Outcome, Workspace, repository, verdicts};

fn with_reference() -> Workspace {
    let workspace = Workspace::new();
    workspace.write("reference/adds.c", ADDS);
    workspace
        .case("current", "1 2\n", "3\r\n")
        .case("stale", "2 2\n", "5\n")
        .write("cases/new.in", "3 4\n");
    workspace
}

#[test]
fn expect_writes_what_is_stale_or_absent_and_check_only_reports() {
    let workspace = with_reference();
    workspace.run(&["expect", "--check"]).exits(1).says("absent  new").says("stale  stale");
    assert!(!workspace.path("cases/new.out").exists());
    assert_eq!(workspace.read("cases/stale.out"), "5\n");
    workspace.run(&["expect"]).exits(0).says("1 written, 1 changed, 1 up to date");
    assert_eq!(
        [workspace.read("cases/new.out"), workspace.read("cases/stale.out")],
        ["7\n", "4\n"]
    );
    assert_eq!(workspace.path("cases").read_dir().unwrap().count(), 6);
    workspace.run(&["expect", "--check"]).exits(0);
}

#[test]
fn a_case_that_the_reference_or_validator_refuses_keeps_its_old_output() {
    let workspace = Workspace::new();
    workspace.write(
        "solve.sh",
        "read word; echo half; case $word in fail) exit 1;; hang) sleep 20;; esac",
    );
    workspace
        .write("legal.sh", "read word; test $word != illegal || { echo too wild >&2; exit 1; }");
    ["fail", "hang", "illegal", "fine"]
        .iter()
        .for_each(|name| _ = workspace.case(name, format!("{name}\n"), "old\n"));
    let args = [
        "expect",
        "--reference",
        "sh solve.sh",
        "--validator",
        "sh legal.sh",
        "--time-limit",
        "0.1",
    ];
    workspace.run(&args).exits(2).says("fail.in").says("wall-clock").says("too wild");
    let outputs = ["fail", "hang", "illegal", "fine"]
        .map(|name| workspace.read(&format!("cases/{name}.out")));
    assert_eq!(outputs, ["old\n", "old\n", "old\n", "half\n"]);
}

#[test]
fn a_missing_output_comes_from_the_reference_and_is_not_written() {
    let workspace = with_reference();
    let submission = workspace.write("mine.c", ADDS).check(&["mine.c"]);
    assert_eq!(verdicts(&submission), ["passed", "passed", "wrong_answer"]);
    assert!(!workspace.path("cases/new.out").exists());
    workspace.run(&["check", "--reference", "false", "mine.c"]).exits(2).says("new.in");
}

#[test]
fn the_bundled_outputs_are_what_the_reference_prints() {
    Outcome::of(Workspace::new().command(&["expect", "--check"]).current_dir(repository()))
        .exits(0);
}

#[test]
fn the_validator_binds_only_the_assignments_own_cases() {
    let workspace = Workspace::new();
    workspace.write("trees/odd-ids", "1\n7 -1 0 2 x\n");
    workspace
        .run(&["expect", "-a", "tictactoe-tree", "--cases", "trees"])
        .exits(0)
        .says("1 written");
    workspace.run(&["expect", "-a", "tictactoe-tree"]).exits(2).says("--check");
}

#[test]
fn solve_prints_the_answer_or_names_the_line_that_it_refuses() {
    let workspace = Workspace::new();
    workspace
        .write("good", "\u{feff}1\r\n0 -1 1 2 O\r\n")
        .write("bad", "2\n0 -1 1 1 O\n1 0 1 1 X\n");
    let mut piped = workspace.command(&["solve", "-a", "tictactoe-tree"]);
    piped.stdin(std::fs::File::open(workspace.path("good")).unwrap());
    assert_eq!(Outcome::of(&mut piped).exits(0).stdout, "Tie\n1 2 O\n");
    let refused = workspace.run(&["solve", "-a", "tictactoe-tree", "bad"]);
    assert_eq!(refused.exits(2).says("bad").says("line 3").stdout, "");
    workspace.run(&["solve", "good"]).exits(2).says("--reference");
}

#[test]
fn a_validator_that_does_not_build_is_reported_once() {
    let workspace = Workspace::with_sums();
    workspace.write("broken.py", "exit(");
    let outcome = workspace.run(&["expect", "--reference", "cat", "--validator", "broken.py"]);
    assert_eq!(outcome.exits(2).stderr.matches("cannot be used").count(), 1);
}
