//! `grade` on a plain class, and the folder that it writes.

use crate::support::{Workspace, skip, verdicts};
use serde_json::Value;
use std::{
    fs,
    io::{Cursor, Write},
    os::unix::fs::{PermissionsExt, symlink},
};

pub const RIGHT: &str =
    "#include <stdio.h>\nint main(){int a,b;scanf(\"%d %d\",&a,&b);printf(\"%d\\n\",a+b);}\n";
/// Passes the first of the two sums.
pub const HALF: &str = "#include <stdio.h>\nint main(){puts(\"3\");}\n";
pub const WRONG: &str = "#include <stdio.h>\nint main(){puts(\"none\");}\n";

pub fn zip(entries: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in entries {
        zip.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(content).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

pub fn submissions(workspace: &Workspace) -> Vec<Value> {
    workspace.json("graded/results.json")["submissions"].as_array().unwrap().clone()
}

pub fn student(workspace: &Workspace, id: &str) -> Value {
    submissions(workspace).into_iter().find(|it| it["id"] == id).unwrap()
}

/// `id status score` for everyone.
pub fn scores(workspace: &Workspace) -> Vec<String> {
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let line = |it: &Value| format!("{} {} {}", text(&it["id"]), text(&it["status"]), it["score"]);
    submissions(workspace).iter().map(line).collect()
}

pub fn files(workspace: &Workspace, folder: &str) -> Vec<String> {
    let root = workspace.path(folder);
    let walk = walkdir::WalkDir::new(&root).sort_by_file_name().into_iter().map(Result::unwrap);
    let files = walk.filter(|entry| !entry.file_type().is_dir());
    files.map(|entry| entry.path().strip_prefix(&root).unwrap().display().to_string()).collect()
}

#[test]
fn every_file_or_folder_is_a_student_and_a_broken_one_stops_nobody() {
    let workspace = Workspace::with_sums();
    workspace.write("class/student10.c", RIGHT).write("class/student9/src/main.c", HALF);
    workspace.write("class/j.doe.zip", zip(&[("hw/main.c", RIGHT.as_bytes())]));
    workspace.write("class/broken.c", "int main( {").write("class/essay.pdf", "%PDF-1.4");
    fs::create_dir(workspace.path("class/empty")).unwrap();
    workspace.run(&["grade", "class"]).exits(0).says("Needs your eye").says("is empty");
    assert_eq!(
        scores(&workspace),
        [
            "broken build_failed 0",
            "empty no_program 0",
            "essay no_program 0",
            "j.doe graded 2",
            "student9 graded 1",
            "student10 graded 2"
        ]
    );
    assert_eq!(verdicts(&student(&workspace, "empty")), ["skipped", "skipped"]);
    assert!(workspace.read("graded/grades.csv").contains("student9,graded,1,2"));
    assert!(workspace.read("graded/report.html").contains("student10"));
    assert!(workspace.read("graded/feedback/broken.txt").contains("error"));
}

#[test]
fn litter_and_our_own_folder_are_no_students() {
    let workspace = Workspace::with_sums();
    workspace.write("class/right.c", RIGHT).write("class/README.md", "notes");
    workspace.write("class/._right.c", "\0").write("class/__MACOSX/x", "").write("class/.keep", "");
    for out in ["class/out", "class/out", "class/parts/1"] {
        workspace.run(&["grade", "class", "--out", out]).exits(0).says("README.md is not taken");
        let results = workspace.json(&format!("{out}/results.json"));
        assert_eq!(results["submissions"].as_array().unwrap().len(), 1);
        assert_eq!(results["submissions"][0]["score"], 2);
    }
}

#[test]
fn two_programs_with_one_id_are_both_graded_and_neither_fills_the_gradebook() {
    let workspace = Workspace::with_sums();
    workspace.write("class/twice.c", RIGHT).write("class/twice/main.c", HALF);
    workspace.write("class/report.c", RIGHT).write("class/report.pdf", "%PDF");
    workspace.write("book.csv", "id,hw\ntwice,\nreport,\n");
    let args = ["grade", "class", "--gradebook", "book.csv", "--column", "hw"];
    workspace.run(&args).exits(0).says("have one id");
    assert_eq!(scores(&workspace), ["report graded 2", "twice graded 1", "twice.c graded 2"]);
    assert_eq!(workspace.read("graded/gradebook.csv"), "id,hw\ntwice,\nreport,2\n");
}

#[test]
fn a_class_with_nobody_in_it_is_an_error_and_writes_nothing() {
    let workspace = Workspace::with_sums();
    workspace.write("class/.DS_Store", "").write("one.c", RIGHT).write("bad.zip", "no zip");
    workspace.run(&["grade", "class"]).exits(2).says("holds no submissions");
    workspace.run(&["grade", "one.c"]).exits(2).says("casemark check");
    workspace.run(&["grade", "bad.zip"]).exits(2).says("corrupt");
    workspace.run(&["grade", "absent"]).exits(2).says("absent");
    assert!(!workspace.path("graded").exists());
}

#[test]
fn a_submission_that_cannot_be_read_is_our_fault_and_no_zero() {
    let workspace = Workspace::with_sums();
    workspace.write("class/locked/main.c", RIGHT).write("class/open.c", RIGHT);
    let locked = workspace.path("class/locked/main.c");
    fs::set_permissions(&locked, fs::Permissions::from_mode(0o000)).unwrap();
    // Root reads it all the same.
    let (code, line) = match fs::read(&locked) {
        Ok(_) => (0, "locked graded 2"),
        Err(_) => (3, "locked grader_fault null"),
    };
    workspace.run(&["grade", "class"]).exits(code);
    assert_eq!(scores(&workspace), [line, "open graded 2"]);
}

#[test]
fn links_are_never_followed() {
    let workspace = Workspace::with_sums();
    workspace.write("class/right.c", RIGHT).write("class/stray/main.c", HALF);
    symlink("right.c", workspace.path("class/borrowed.c")).unwrap();
    symlink("../..", workspace.path("class/stray/up")).unwrap();
    workspace.run(&["grade", "class"]).exits(0).says("up is a link");
    assert_eq!(scores(&workspace), ["borrowed no_program 0", "right graded 2", "stray graded 1"]);
    assert_eq!(files(&workspace, "graded/submissions"), ["right/right.c", "stray/main.c"]);
}

#[test]
fn submissions_are_cleaned_and_identical_sources_are_flagged() {
    let workspace = Workspace::with_sums();
    workspace.write("class/a/hw/hw/main.c", RIGHT).write("class/a/hw/hw/main.o", "\0");
    workspace.write("class/a/hw/.vscode/tasks.json", "{}").write("class/c.c", HALF);
    workspace.write("class/b.c", RIGHT.replace('\n', "\r\n"));
    workspace.run(&["grade", "class"]).exits(0).says("Identical sources").says("a, b");
    assert_eq!(files(&workspace, "graded/submissions"), ["a/main.c", "b/b.c", "c/c.c"]);
    let groups: Vec<_> =
        submissions(&workspace).iter().map(|it| it["identical_group"].as_u64()).collect();
    assert_eq!(groups, [Some(1), Some(1), None]);
}

#[test]
fn sources_that_differ_only_in_a_template_file_are_not_identical() {
    let workspace = Workspace::with_sums();
    for (id, body) in [("ann", RIGHT), ("bob", HALF)] {
        workspace.write(&format!("class/{id}/main.cpp"), "#include \"stack.tpp\"\n");
        workspace.write(&format!("class/{id}/stack.tpp"), body);
    }
    workspace.run(&["grade", "class"]).exits(0).never_says("Identical");
    assert_eq!(scores(&workspace), ["ann graded 2", "bob graded 1"]);
}

#[test]
fn feedback_shows_open_cases_and_only_the_verdicts_of_secret_ones() {
    let workspace = Workspace::new();
    workspace.case("sample/1", "1 2\n", "3\n").case("secret/1", "70001 70002\n", "140003\n");
    let echo =
        "#include <stdio.h>\nint main(){int c;while((c=getchar())>0){putchar(c);fputc(c,stderr);}}";
    workspace.write("class/echo.c", echo).write("class/other.c", echo);
    workspace.run(&["grade", "class"]).exits(0);
    let feedback = workspace.read("graded/feedback/echo.txt");
    assert!(feedback.contains("1 2") && feedback.contains("secret/1   wrong answer"), "{feedback}");
    assert!(!["7000", "140003", "other"].iter().any(|it| feedback.contains(it)), "{feedback}");
}

#[test]
fn names_stay_text_in_the_terminal_and_the_spreadsheet() {
    let workspace = Workspace::with_sums();
    workspace.write("class/=2*21/main.c", RIGHT).write("class/Zoë \u{1b}[2J.pdf", "%PDF");
    workspace.run(&["grade", "class"]).exits(0).never_says("\u{1b}");
    assert!(workspace.read("graded/grades.csv").contains("'=2*21,graded,2"));
    assert_eq!(files(&workspace, "graded/feedback").len(), 2);
}

#[test]
fn a_folder_that_casemark_did_not_make_is_left_alone() {
    let workspace = Workspace::with_sums();
    workspace.write("class/right.c", RIGHT).write("graded/results.json", "mine");
    workspace.run(&["grade", "class"]).exits(2).says("not made by casemark");
    workspace.run(&["grade", "class", "--out", "class"]).exits(2);
    workspace.run(&["grade", "class", "--out", "class/right.c"]).exits(2).says("not a folder");
    assert_eq!(files(&workspace, "graded"), ["results.json"]);
    assert_eq!(workspace.read("graded/results.json"), "mine");
}

#[test]
fn a_second_grading_of_one_folder_is_told_so() {
    let workspace = Workspace::with_sums();
    workspace.write("class/right.c", RIGHT).run(&["grade", "class"]).exits(0);
    let lock = fs::File::open(workspace.path("graded/.casemark/lock")).unwrap();
    if lock.try_lock().is_err() {
        skip("this file system has no locks");
        return;
    }
    workspace.run(&["grade", "class"]).exits(2).says("another grading");
    lock.unlock().unwrap();
    workspace.run(&["grade", "class"]).exits(0);
}

#[test]
fn some_cases_can_be_tried_but_never_fill_a_gradebook() {
    let workspace = Workspace::with_sums();
    workspace.write("class/a.c", RIGHT).write("class/b.c", RIGHT).write("book.csv", "id,HW\na,\n");
    let trial = ["grade", "class", "--case", "2", "--out", "graded"];
    workspace.run(&trial[..4]).exits(2).says("--out");
    workspace.run(&[&trial[..], &["--gradebook", "book.csv", "--column", "HW"]].concat()).exits(2);
    workspace.run(&[&trial[..], &["-j1"]].concat()).exits(0).says(", 0 recorded earlier");
    assert_eq!(scores(&workspace), ["a graded 1", "b graded 1"]);
}

#[test]
fn a_regrade_with_sanitizers_fails_a_program_that_passed_by_luck() {
    let workspace = Workspace::with_sums();
    let lucky = "#include <stdio.h>\n#include <stdlib.h>\nint main(){volatile int*p=malloc(8);int a,b;\
        scanf(\"%d %d\",&a,&b);p[2]=a+b;printf(\"%d\\n\",p[2]);}\n";
    workspace.write("class/lucky.c", lucky);
    workspace.run(&["grade", "class"]).exits(0);
    assert_eq!(scores(&workspace), ["lucky graded 2"]);
    workspace.run(&["grade", "class", "--sanitize"]).exits(0).says("the build settings changed");
    assert_eq!(scores(&workspace), ["lucky graded 0"]);
}

#[test]
fn results_kept_among_the_cases_are_not_taken_for_cases() {
    let workspace = Workspace::with_sums();
    workspace.write("class/a/main.c", RIGHT).write("class/a/mine.in", "1 1\n");
    for _ in 0..2 {
        workspace.run(&["grade", "class", "--out", "cases/graded"]).exits(0);
        assert_eq!(workspace.json("cases/graded/results.json")["max_score"], 2);
    }
}

#[test]
fn an_entry_that_is_passed_over_as_litter_is_named() {
    let workspace = Workspace::with_sums();
    workspace.write("class/a.c", RIGHT).write("class/b.pyc", "").write("class/Thumbs.db", "");
    let outcome = workspace.run(&["grade", "class"]);
    outcome.exits(0).says("b.pyc is not taken for a submission").never_says("Thumbs");
}

#[test]
fn a_virtual_environment_of_any_name_does_no_harm() {
    let workspace = Workspace::with_sums();
    workspace.write("hw/main.py", crate::languages::SUM_PY).write("hw/myenv/pyvenv.cfg", "");
    workspace.write("hw/myenv/bin/activate_this.py", "print(1)").write("class/.keep", "");
    for (link, target) in [("lib64", "lib"), ("bin/python3.11", "/usr/bin/python3")] {
        std::os::unix::fs::symlink(target, workspace.path(&format!("hw/myenv/{link}"))).unwrap();
    }
    let mut tar = std::process::Command::new("tar");
    assert!(
        tar.args(["czf", "class/a.tar.gz", "hw"])
            .current_dir(workspace.path(""))
            .status()
            .unwrap()
            .success()
    );
    workspace.run(&["grade", "class"]).exits(0);
    assert_eq!(scores(&workspace), ["a graded 2"]);
}
