//! Standard error, and the files that a program leaves.

use crate::machines::{EVERY, failures, possible};
use crate::support::{Workspace, verdicts};
use std::fs;

fn expecting_a_report() -> Workspace {
    let workspace = Workspace::new();
    workspace.case("1", "", "").write("cases/1.outfiles/out/report.txt", "total 3\n");
    workspace.write("cases/1.files/given.txt", "total 3\n");
    workspace
}

fn reason(workspace: &Workspace, script: &str) -> String {
    let submission = workspace.check(&["--", "sh", "-c", script]);
    submission["cases"][0]["failure"]["reason"].as_str().unwrap_or("passed").into()
}

#[test]
fn standard_error_is_judged_only_where_that_is_asked_for() {
    let workspace = Workspace::new();
    workspace.case("1", "", "").write("cases/1.err", "no such file\r\n");
    workspace.run(&["check", "--", "true"]).exits(0).says("check_stderr");
    workspace.write("casemark.toml", "check_stderr = true");
    assert_eq!(reason(&workspace, "true"), "wrong standard error at line 1");
    assert_eq!(reason(&workspace, "echo no such file >&2"), "passed");
    assert_ne!(reason(&workspace, "echo no such file"), "passed");
}

#[test]
fn a_file_must_be_written_and_right() {
    let workspace = expecting_a_report();
    let writing =
        |text| reason(&workspace, &format!("mkdir out; printf '{text}' > out/report.txt"));
    assert_eq!(writing("total 3 \\r\\n"), "passed");
    assert_eq!(writing("total 4"), "wrong content in the file out/report.txt at line 1");
    assert_eq!(reason(&workspace, "true"), "did not write the file out/report.txt");
    assert!(reason(&workspace, "echo total 3 > report.txt").ends_with("but report.txt"));
}

#[test]
fn binary_data_is_compared_byte_for_byte() {
    let workspace = Workspace::new();
    workspace.case("1", "", "").write("cases/1.outfiles/a.bin", b"\0\r\n");
    assert_eq!(reason(&workspace, r"printf '\0\r\n' > a.bin"), "passed");
    assert!(reason(&workspace, r"printf '\0\n' > a.bin").contains("at byte 2"));
}

#[test]
fn a_file_that_was_handed_in_does_not_count_as_written() {
    let workspace = expecting_a_report();
    workspace.write("lazy/main.py", "pass\n").write("lazy/out/report.txt", "total 3\n");
    assert_eq!(verdicts(&workspace.check(&["lazy"])), ["wrong_answer"]);
    workspace.write("other/main.py", "def never(): open('out/report.txt', 'w')\n");
    workspace.write("other/out/Report.txt", "total 3\n");
    assert_eq!(verdicts(&workspace.check(&["other"])), ["wrong_answer"]);
}

#[test]
fn nothing_is_read_through_a_link_or_from_a_pipe() {
    let workspace = expecting_a_report();
    let expected = workspace.path("cases/1.outfiles/out");
    let scripts = [
        format!("mkdir out; ln -s {}/report.txt out", expected.display()),
        format!("ln -s {} out", expected.display()),
        "mkdir out; ln given.txt out/report.txt".into(),
        "mkdir out; mkfifo out/report.txt".into(),
    ];
    for machine in possible(&EVERY) {
        let failed =
            |script: &str| failures(&machine.check(&workspace, &["--", "sh", "-c", script]));
        assert_eq!(failed("mkdir out; cp given.txt out/report.txt"), [""; 0], "{machine:?}");
        for script in &scripts {
            assert_eq!(
                failed(&format!("{script}; true")),
                ["1=wrong_answer"],
                "{machine:?} {script}"
            );
        }
    }
}

#[test]
fn expect_writes_what_the_reference_wrote_or_changed() {
    let workspace = Workspace::new();
    workspace
        .write("reference.sh", "#!/bin/sh\necho b >> log; echo new > made; echo oops >&2\n")
        .write("cases/1.in", "")
        .write("cases/1.files/log", "a\n")
        .write("cases/1.files/kept", "a\n");
    workspace.run(&["expect"]).exits(0).says("check_files").says("check_stderr");
    assert!(!workspace.path("cases/1.outfiles").exists());

    workspace.write("casemark.toml", "check_files = true\ncheck_stderr = true\n");
    assert_eq!(reason(&workspace, "echo oops >&2"), "wrong content in the file log at line 2");
    workspace.write("cases/1.outfiles/stale", "").run(&["expect"]).exits(0);
    assert_eq!(fs::read_dir(workspace.path("cases/1.outfiles")).unwrap().count(), 2);
    assert_eq!(workspace.read("cases/1.outfiles/log"), "a\nb\n");
    assert_eq!(workspace.read("cases/1.err"), "oops\n");
    workspace.run(&["audit"]).exits(0);
}

#[test]
fn a_regrade_follows_a_corrected_file_or_message() {
    let workspace = expecting_a_report();
    workspace.write("class/a.sh", "#!/bin/sh\nmkdir out; echo total 4 > out/report.txt\n");
    let score = || {
        workspace.run(&["grade", "class"]).exits(0);
        workspace.json("graded/results.json")["submissions"][0]["score"].take()
    };
    assert_eq!(score(), 0);
    workspace.write("cases/1.outfiles/out/report.txt", "total 4\n");
    assert_eq!(score(), 1);
    workspace.write("casemark.toml", "check_stderr = true").write("cases/1.err", "oops\n");
    assert_eq!(score(), 0);
}

#[test]
fn hunt_says_why_it_cannot_judge_files() {
    let workspace = expecting_a_report();
    workspace.write("casemark.toml", "reference = 'true'\ngenerator = 'echo'\ncheck_files = true");
    workspace.run(&["hunt", "--", "true"]).exits(2).says("compares only standard output");
}
