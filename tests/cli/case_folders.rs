//! Cases are found under the names that courses give them.

use crate::support::{Workspace, verdicts};
use serde_json::Value;

const ECHO: [&str; 2] = ["--", "cat"];

fn echo(workspace: &Workspace, flags: &[&str]) -> Value {
    workspace.check(&[flags, &ECHO].concat())
}

fn names(submission: &Value) -> Vec<&str> {
    let cases = submission["cases"].as_array().unwrap();
    cases.iter().map(|case| case["name"].as_str().unwrap()).collect()
}

#[test]
fn each_input_meets_its_own_output_and_is_named_by_its_path() {
    for (input, output, name) in [
        ("#.IN", "#.Ans", "#"),
        ("input#.txt", "expected#.txt", "input#"),
        ("in.p.#.txt", "out.p.#.txt", "in.p.#"),
        ("p#_sampleIn.txt", "p#_sampleOut.txt", "p#_sampleIn"),
        ("input/input#.txt", "output/output#.txt", "input/input#"),
        ("#", "#.a", "#"),
    ] {
        let workspace = Workspace::new();
        for (id, answer) in [("10", "10"), ("2", "2"), ("3", "other")] {
            workspace.write(&format!("cases/{}", input.replace('#', id)), id);
            workspace.write(&format!("cases/{}", output.replace('#', id)), answer);
        }
        let graded = echo(&workspace, &[]);
        assert_eq!(names(&graded), ["2", "3", "10"].map(|id| name.replace('#', id)));
        assert_eq!(verdicts(&graded), ["passed", "wrong_answer", "passed"]);
    }
}

#[test]
fn last_years_folder_grades_as_it_is() {
    for (folder, name) in [("tests/", "t1"), ("", "t1"), ("grading/io/", "grading/io/t1")] {
        let workspace = Workspace::new();
        for litter in
            ["README.txt", "Makefile", "main.c", "hw.pdf", ".DS_Store", "._t1.in", "t1.in~"]
        {
            workspace
                .write(&format!("old/{litter}"), "x")
                .write(&format!("old/{folder}{litter}"), "x");
        }
        workspace.write("old/a.out", "\x7fELF").write("old/main", "\x7fELF");
        workspace
            .write(&format!("old/{folder}t1.in"), "1")
            .write(&format!("old/{folder}t1.out"), "1");
        assert_eq!(names(&echo(&workspace, &["-a", "old"])), [name]);
        assert_eq!(verdicts(&echo(&workspace, &["--cases", "old"])), ["passed"]);
        workspace.run(&["check", "-a", "old", "--", "cat"]).exits(0).never_says("passed over");
    }
}

#[test]
fn a_tests_folder_beats_scratch_files_unless_its_outputs_lie_beside_it() {
    let workspace = Workspace::new();
    workspace.write("tests/1.in", "a").write("expected/1.out", "a");
    assert_eq!(names(&echo(&workspace, &[])), ["tests/1"]);
    let workspace = Workspace::new();
    workspace.write("tests/1.in", "a").write("tests/1.out", "a");
    workspace.write("student-a/input.txt", "a").write("student-a/output.txt", "wrong");
    workspace.run(&["check", "--", "cat"]).exits(0).says("and not student-a");
}

#[test]
fn an_input_whose_lines_end_in_cr_alone_gets_line_feeds() {
    let workspace = Workspace::new();
    workspace.case("1", "a\rb\r", "2\n");
    assert_eq!(verdicts(&workspace.check(&["--compare", "tokens", "--", "wc", "-l"])), ["passed"]);
}

#[test]
fn an_unpaired_file_is_an_error_that_names_it() {
    for lone in ["3.in", "3.out"] {
        let workspace = Workspace::with_sums();
        workspace.write(&format!("cases/{lone}"), "1\n");
        workspace.run(&["check", "--", "cat"]).exits(2).says(lone);
    }
}

#[test]
fn a_file_that_is_no_part_of_a_case_is_named_in_a_warning() {
    let workspace = Workspace::new();
    workspace.case("1", "1", "1").write("cases/words.txt", "a");
    workspace.run(&["check", "--", "cat"]).exits(0).says("words.txt");
}

#[test]
fn two_outputs_that_differ_are_an_error_but_ans_beats_out() {
    let workspace = Workspace::new();
    workspace.case("1", "a", "b").write("cases/1.ans", "a");
    workspace.run(&["check", "--", "cat"]).exits(0).says("1.ans, 1.out");
    workspace.write("cases/1.expected", "c");
    workspace.run(&["check", "--", "cat"]).exits(2).says("1.expected");
}

#[test]
fn no_cases_is_never_success() {
    let workspace = Workspace::new();
    workspace.run(&["check", "--", "cat"]).exits(2).says("no cases");
    workspace.write("cases/README.md", "soon");
    workspace.run(&["check", "--reference", "cat", "--", "cat"]).exits(2).says("no cases");
}

#[test]
fn bare_inputs_are_cases_before_and_after_expect() {
    let workspace = Workspace::new();
    for input in ["in-order.in", "layout.in", "min.txt", "timeout.in", "win.txt"] {
        workspace.write(&format!("cases/{input}"), input);
    }
    let wanted = ["in-order", "layout", "min", "timeout", "win"];
    assert_eq!(names(&echo(&workspace, &["--reference", "cat"])), wanted);
    workspace.run(&["expect", "--reference", "cat"]).exits(0);
    assert_eq!(workspace.read("cases/win.out"), "win.txt");
    let graded = echo(&workspace, &[]);
    assert_eq!((names(&graded), verdicts(&graded)), (wanted.to_vec(), vec!["passed"; 5]));
}

#[test]
fn expect_makes_the_twin_of_an_input_folder() {
    let workspace = Workspace::new();
    workspace.write("cases/input/input1.txt", "7\n");
    workspace.run(&["expect", "--reference", "cat"]).exits(0);
    assert_eq!(workspace.read("cases/output/output1.txt"), "7\n");
}

#[test]
fn a_case_saved_on_windows_reaches_the_program_clean() {
    let workspace = Workspace::new();
    workspace.case("bom", b"\xEF\xBB\xBF7\r\n", b"\xFF\xFE2\0\r\0\n\0");
    workspace.case("utf16", b"\xFF\xFE7\0\r\0\n\0", b"\xEF\xBB\xBF2\r\n");
    workspace.case("binary", b"\0\r\n", "3\n");
    let graded = workspace.check(&["--compare", "tokens", "--", "wc", "-c"]);
    assert_eq!(verdicts(&graded), ["passed"; 3]);
    let exact = workspace.check(&["--compare", "exact", "--case", "bom", "--", "wc", "-c"]);
    assert_eq!(verdicts(&exact), ["wrong_answer"]);
}

#[test]
fn sidecars_give_arguments_files_an_exit_code_and_a_hint() {
    let workspace = Workspace::new();
    workspace.write("show.sh", "cat \"$1\"; exit $2\n");
    workspace.write("cases/1.args", "'my data/a.txt' 3\r\n").write("cases/1.out", "inside\n");
    workspace.write("cases/1.files/my data/a.txt", "inside\n").write("cases/1.exit", "3\n");
    workspace.write("cases/1.hint", "Open the file.\n");
    workspace.run(&["check", "--", "sh", "show.sh"]).exits(0);
    workspace.write("cases/1.exit", "4\n");
    workspace.run(&["check", "--", "sh", "show.sh"]).exits(1).says("Open the file.");
    workspace.write("cases/1.exit", "four\n");
    workspace.run(&["check", "--", "sh", "show.sh"]).exits(2).says("1.exit:1");
    workspace.write("cases/1.exit", "any\n").write("cases/2.hint", "lost\n");
    workspace.run(&["check", "--", "sh", "show.sh"]).exits(2).says("2.hint");
}

#[test]
fn links_are_followed_but_not_in_a_circle_and_a_broken_one_is_named() {
    let workspace = Workspace::new();
    workspace.case("1", "a", "a").write("elsewhere/2.in", "b").write("elsewhere/2.out", "b");
    let link = |target, name| std::os::unix::fs::symlink(target, workspace.path(name)).unwrap();
    link("../elsewhere", "cases/more");
    link("..", "cases/up");
    assert_eq!(names(&echo(&workspace, &[])), ["1", "more/2"]);
    link("gone", "cases/3.in");
    workspace.run(&["check", "--", "cat"]).exits(2).says("3.in");
}

#[test]
fn a_pattern_is_a_name_then_a_folder_or_glob_then_a_part_of_a_name() {
    let workspace = Workspace::new();
    for name in ["big/1", "big/10", "big/2", "bigger/1"] {
        workspace.case(name, "a", "a");
    }
    for (pattern, wanted) in [
        ("big/1", &["big/1"][..]),
        ("big/", &["big/1", "big/2", "big/10"]),
        ("*/1", &["big/1", "bigger/1"]),
        ("gger", &["bigger/1"]),
        ("cases/big/2.in", &["big/2"]),
    ] {
        assert_eq!(names(&echo(&workspace, &["--case", pattern])), wanted);
    }
    workspace.run(&["check", "--case", "bigre/1", "--", "cat"]).exits(2).says("did you mean");
}

#[test]
fn no_pair_is_dropped_for_being_named_unlike_the_others() {
    let workspace = Workspace::new();
    workspace.case("1", "1", "1").case("#2", "2", "2");
    for name in ["sumin.txt", "sumout.txt", "input3.log", "output3.log", "test4.txt", "result4.txt"]
    {
        workspace.write(&format!("cases/{name}"), "same");
    }
    let graded = echo(&workspace, &[]);
    let mut found = names(&graded);
    found.sort_unstable();
    assert_eq!(found, ["#2", "1", "input3", "sumin", "test4"]);
}

#[test]
fn a_group_that_is_named_like_a_build_folder_is_not_left_out_in_silence() {
    let workspace = Workspace::new();
    workspace.case("1", "1", "1").case("build/2", "2", "2").write("cases/make.py", "");
    workspace.run(&["check", "--cases", "cases", "--", "cat"]).says("and not build");
}

#[test]
fn a_case_whose_lines_all_end_in_cr_grades_as_a_clean_one() {
    let workspace = Workspace::new();
    workspace.case("old-mac", "a\rb\r", "a\nb\n".replace('\n', "\r"));
    workspace.case("meant", "a\nb\n", "a\rb");
    assert_eq!(verdicts(&echo(&workspace, &[])), ["wrong_answer", "passed"]);
}

#[test]
fn a_readme_in_each_twin_folder_is_no_case() {
    let workspace = Workspace::new();
    workspace.write("cases/input/1.txt", "a").write("cases/input/README.txt", "inputs");
    workspace.write("cases/output/1.txt", "a").write("cases/output/README.txt", "outputs");
    assert_eq!(verdicts(&echo(&workspace, &[])), ["passed"]);
}

#[test]
fn a_cases_text_files_are_cleaned_like_its_input() {
    let workspace = Workspace::new();
    workspace.case("text", "", "2\n").write("cases/text.files/data", "\u{feff}a\r\n");
    workspace.case("binary", "", "3\n").write("cases/binary.files/data", b"\xff\r\n");
    assert_eq!(verdicts(&workspace.check(&["--", "sh", "-c", "wc -c < data"])), ["passed"; 2]);
}

#[test]
fn secret_cases_stay_secret_when_their_own_folder_is_named() {
    let workspace = Workspace::new();
    workspace.case("secret/big/1", "the-input", "x").case("hidden/1", "the-input", "x");
    let check = |cases| workspace.run(&["check", "--cases", cases, "--hide-secret", "--", "cat"]);
    check("cases/secret").exits(1).never_says("the-input");
    check("cases/secret/big").exits(1).never_says("the-input");
    check("cases/hidden").exits(1).says("--hide-secret hides nothing");
}
