//! Canvas's quizzes, its anonymous grading, and the names that it takes feedback under.

use crate::class::{HALF, RIGHT, files, scores, student, zip};
use crate::gradebook::grade;
use crate::lms::{grade_every_way, uploads};
use crate::support::Workspace;

#[test]
fn feedback_is_tied_to_a_text_file() {
    let workspace = grade_every_way(
        &[
            ("a_101_9001_main.c", RIGHT.as_bytes()),
            ("a_101_9002_report.pdf", b"%PDF"),
            ("b_102_9003_notes.txt", b"notes"),
            ("b_102_9004_main.c", RIGHT.as_bytes()),
            ("c_103_9005_hw.zip", &zip(&[("main.c", RIGHT.as_bytes())])),
            ("d_104_link.html", b"<a>"),
        ],
        &["101 graded 2", "102 graded 2", "103 graded 2", "104 no_program 0"],
    );
    let names = ["a_101_9001_feedback.txt", "b_102_9003_feedback.txt", "c_103_9005_feedback.txt"];
    assert_eq!(uploads(&workspace), names);
    workspace.run(&["grade", "hw"]).says("103 uploaded");
    assert!(student(&workspace, "104")["attention"].to_string().contains("gets no feedback"));
}

#[test]
fn anonymous_work_gets_its_feedback_and_no_row_of_the_export() {
    let workspace = grade_every_way(
        &[
            ("LATE_anon_Xy3aB_9001_main.c", RIGHT.as_bytes()),
            ("anon_10234_9002_main.c", HALF.as_bytes()),
        ],
        &["10234 graded 1", "Xy3aB graded 2"],
    );
    let names = ["anon_10234_9002_feedback.txt", "anon_Xy3aB_9001_feedback.txt"];
    assert_eq!(uploads(&workspace), names);
    workspace.write("book.csv", "Student,ID,Section,HW (1)\n\"A, Student\",10234,,\n");
    workspace.run(&["grade", "hw", "--gradebook", "book.csv"]).exits(2).says("anonymous download");
}

#[test]
fn a_quizs_files_are_matched_by_the_id_that_ends_the_name() {
    let workspace = Workspace::with_sums();
    workspace.write("class/a_student1001_question_55_9001_sum-1.c", RIGHT);
    workspace.write("class/van_b_student1002_question_55_9002_sum.c", HALF);
    workspace.write("class/c_student21003_question_55_9003_sum.c", RIGHT);
    workspace.write("class/dropped_student71002_question_55_9004_sum.c", RIGHT);
    let book = |[a, b, c]: [&str; 3]| {
        format!(
            "Student,ID,Section,HW1 (77)\n    Points Possible,,,10.00\n\"A, Student\",1001,,{a}\n\
             \"van B, Student\",1002,,{b}\n\"C, Student2\",1003,,{c}\n\"D, Student\",21003,,\n"
        )
    };
    grade(workspace.write("book.csv", book([""; 3])), &[]).exits(0).says("no upload.zip");
    assert_eq!(workspace.read("graded/gradebook.csv"), book(["10", "5", "10"]));
    assert_eq!(scores(&workspace)[3..], ["21003 missing null", "71002 graded 2"]);
    assert_eq!(files(&workspace, "graded/submissions/1001"), ["sum.c"]);

    workspace.write("class/a_student1001_question_56_9005_essay.pdf", "%PDF");
    grade(&workspace, &[]).exits(0).says("2 questions");
}
