//! Grading again: only what changed is run, and a grading that was cut short resumes.

use crate::class::{HALF, RIGHT, files, scores};
use crate::support::{CASEMARK, Outcome, Workspace};
use std::{
    fs,
    process::{Command, Stdio},
    thread,
    time::Duration,
};

fn graded_once() -> Workspace {
    let workspace = Workspace::with_sums();
    workspace.write("class/right.c", RIGHT).write("class/half.c", HALF);
    grade(&workspace).says("4 new runs, 0 recorded").never_says("moved");
    workspace
}

fn grade(workspace: &Workspace) -> Outcome {
    let outcome = workspace.run(&["grade", "class"]);
    outcome.exits(0);
    outcome
}

#[test]
fn an_unchanged_regrade_runs_nothing_and_fresh_runs_all() {
    let workspace = graded_once();
    let feedback = workspace.read("graded/feedback/half.txt");
    grade(&workspace).says("0 new runs, 4 recorded").says("No score moved");
    assert_eq!(workspace.read("graded/feedback/half.txt"), feedback);
    workspace.run(&["grade", "class", "--fresh"]).exits(0).says("4 new runs, 0 recorded");
}

#[test]
fn an_added_case_costs_that_case_alone() {
    let workspace = graded_once();
    grade(workspace.case("3", "5 5\n", "10\n"))
        .says("2 new runs")
        .says("2 → 3  passes the new case 3");
}

#[test]
fn a_corrected_answer_and_new_points_cost_no_run() {
    let workspace = graded_once();
    let outcome = grade(workspace.write("cases/2.out", "3\n"));
    outcome.says("0 new runs").says("1 → 2  now passes the edited case 2").says("2 → 1  now fails");
    let outcome = grade(workspace.write("casemark.toml", "[groups.\"\"]\npoints = 10\n"));
    outcome.says("0 new runs").says("2 → 10  the points changed");
}

#[test]
fn a_new_submission_or_limit_is_run_again() {
    let workspace = graded_once();
    let outcome = grade(workspace.write("class/half.c", RIGHT.replace("a+b", "b+a")));
    outcome.says("2 new runs").says("the submission changed; now passes case 2");
    workspace.run(&["grade", "class", "--memory-limit", "300"]).exits(0).says("4 new runs");
}

#[test]
fn never_lower_keeps_what_the_same_files_earned() {
    let workspace = graded_once();
    workspace.write("cases/2.out", "3\n");
    for _ in 0..2 {
        workspace.run(&["grade", "class", "--never-lower"]).exits(0);
        assert_eq!(scores(&workspace), ["half graded 2", "right graded 2"]);
    }
    workspace.write("class/right.c", RIGHT.replace("a+b", "b+a"));
    workspace.run(&["grade", "class", "--never-lower"]).exits(0);
    assert_eq!(scores(&workspace), ["half graded 2", "right graded 1"]);
}

#[test]
fn a_student_who_left_leaves_no_files_and_the_staffs_own_stay() {
    let workspace = graded_once();
    fs::remove_file(workspace.path("class/half.c")).unwrap();
    grade(workspace.write("graded/notes.txt", "mine")).says("no longer in the class");
    assert_eq!(files(&workspace, "graded/feedback"), ["right.txt"]);
    assert_eq!(files(&workspace, "graded/submissions"), ["right/right.c"]);
    assert_eq!(workspace.read("graded/notes.txt"), "mine");
}

#[test]
fn a_damaged_store_only_costs_its_runs() {
    let workspace = graded_once();
    workspace.write("graded/.casemark/runs.sqlite", "?".repeat(9000));
    workspace.write("graded/.casemark/history.json", "{");
    grade(&workspace).says("4 new runs").says("damaged");
    assert_eq!(scores(&workspace), ["half graded 1", "right graded 2"]);
    grade(&workspace).says("0 new runs");
}

#[test]
fn a_killed_grading_resumes_from_the_runs_that_had_finished() {
    let workspace = Workspace::new();
    for number in 0..12 {
        workspace.case(&number.to_string(), format!("{number} 0\n"), format!("{number}\n"));
    }
    let slow = RIGHT.replace("int a,b;", "int a,b;usleep(150000);");
    workspace.write("class/slow.c", format!("#include <unistd.h>\n{slow}"));
    let mut command = workspace.command(&["grade", "class", "--jobs", "1"]);
    let mut child = command.stdout(Stdio::null()).spawn().unwrap();
    let log = workspace.path("graded/.casemark/runs.sqlite-wal");
    let recorded = || {
        let log = fs::read(&log).unwrap_or_default();
        log.windows(6).filter(|it| it == b"ending").count()
    };
    // The log is whole up to its last commit but one.
    while recorded() < 3 && child.try_wait().unwrap().is_none() {
        thread::sleep(Duration::from_millis(10));
    }
    child.kill().unwrap();
    child.wait().unwrap();
    grade(&workspace).never_says(" 0 recorded");
    assert_eq!(scores(&workspace), ["slow graded 12"]);
}

#[test]
fn a_write_that_fails_changes_no_output_and_the_next_grading_succeeds() {
    let workspace = graded_once();
    let before = workspace.read("graded/results.json");
    workspace.write("class/large/main.c", RIGHT).write("class/large/data.txt", vec![b'x'; 4 << 20]);
    // A limit on the size of files stands in for a full disk.
    let mut limited = Command::new("sh");
    limited.args(["-c", "trap '' XFSZ; ulimit -f 2048; exec \"$0\" grade class", CASEMARK]);
    Outcome::of(limited.current_dir(workspace.path(""))).exits(3).says("cannot write");
    assert_eq!(workspace.read("graded/results.json"), before);
    grade(&workspace);
    assert_eq!(scores(&workspace), ["half graded 1", "large graded 2", "right graded 2"]);
}

#[test]
fn a_score_that_a_fault_took_away_says_so() {
    let workspace = graded_once();
    workspace.write("broken.c", "int main(){return 1;}");
    let regrade = workspace.run(&["grade", "class", "--checker", "broken.c"]);
    regrade.exits(3).says("→ grader fault  the grader failed");
}

#[test]
fn never_lower_keeps_a_share_of_the_maximum_and_not_the_points() {
    let workspace = graded_once();
    workspace.write("casemark.toml", "[groups.\"\"]\npoints = 1\n");
    workspace.run(&["grade", "class", "--never-lower"]).exits(0);
    assert_eq!(scores(&workspace), ["half graded 0.5", "right graded 1"]);
}

#[test]
fn a_trial_neither_replaces_a_grading_nor_counts_as_one() {
    let workspace = graded_once();
    let trial = |out| workspace.run(&["grade", "class", "--case", "1", "--out", out]);
    trial("graded").exits(2).says("holds a whole grading");
    assert_eq!(scores(&workspace), ["half graded 1", "right graded 2"]);
    fs::remove_dir_all(workspace.path("graded")).unwrap();
    trial("graded").exits(0);
    trial("graded").exits(0);
    workspace.run(&["grade", "class", "--never-lower"]).exits(0);
    assert_eq!(scores(&workspace), ["half graded 1", "right graded 2"]);
    trial("graded").exits(2);
}

#[test]
fn an_upload_that_came_after_its_repair_is_listed_until_the_repair_is_renewed() {
    let workspace = graded_once();
    let (repair, note) = ("graded/exceptions/repaired/half.c", "has handed in again");
    grade(workspace.write(repair, format!("{HALF}\n// mended\n"))).never_says(note);
    grade(workspace.write("class/half.c", RIGHT)).says(note);
    grade(&workspace).says(note);
    grade(workspace.write(repair, RIGHT)).never_says(note);
}

#[test]
fn a_working_file_that_is_no_longer_cleaned_is_a_new_run() {
    let workspace = Workspace::new();
    workspace.case("1", "", "2\n").write("cases/1.files/data.txt", "a\r\n");
    workspace.write("class/counts.sh", "#!/bin/sh\necho $(wc -c < data.txt)\n");
    grade(&workspace);
    assert_eq!(scores(&workspace), ["counts graded 1"]);
    grade(workspace.write("casemark.toml", "compare = 'exact'\n")).says("1 new run");
    assert_eq!(scores(&workspace), ["counts graded 0"]);
}
