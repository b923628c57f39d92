//! `repair` and `grade --repair`.

use crate::support::{Workspace, have, repository};
use serde_json::{Value, json};
use std::fs;

/// No test waits this long: a search ends at its first find, or after its last edit.
const TIME: &str = "300";

const IN_C: &str = r#"#include <stdio.h>
int main(void) {
    int n, value, sum = 0;
    scanf("%d", &n);
    for (int i = 0; i < n; i++) {
        scanf("%d", &value);
        sum += value;
    }
    printf("Mean: %.2f\n", (double) sum / n);
    return 0;
}
"#;

const IN_CPP: &str = r#"#include <iomanip>
#include <iostream>
int main() {
    int n, value, sum = 0;
    std::cin >> n;
    for (int i = 0; i < n; i++) {
        std::cin >> value;
        sum += value;
    }
    std::cout << "Mean: " << std::fixed << std::setprecision(2) << (double) sum / n << "\n";
}
"#;

const IN_JAVA: &str = r#"import java.util.*;
public class Mean {
    public static void main(String[] args) {
        Scanner in = new Scanner(System.in);
        int n = in.nextInt(), sum = 0;
        for (int i = 0; i < n; i++) sum += in.nextInt();
        System.out.printf("Mean: %.2f%n", (double) sum / n);
    }
}
"#;

const IN_PYTHON: &str = r#"n = int(input())
values = list(map(int, input().split()))
total = 0
for i in range(n):
    total += values[i]
print(f"Mean: {total / n:.2f}")
"#;

fn means() -> Workspace {
    let workspace = Workspace::new();
    workspace.case("1", "3\n1 2 4\n", "Mean: 2.33\n").case("2", "1\n5\n", "Mean: 5.00\n");
    workspace.case("3", "4\n9 0 -3 1\n", "Mean: 1.75\n");
    workspace
}

fn repair(workspace: &Workspace, args: &[&str], code: i32) -> Value {
    workspace.run(&[&["repair", "--time", TIME, "--json", "-"], args].concat()).exits(code).json()
}

/// Each mistake is a list of replacements. The saved copy must be the `right` program again.
fn undoes(name: &str, right: &str, mistakes: &[&[(&str, &str)]]) {
    for mistake in mistakes {
        let wrong = mistake.iter().fold(right.to_owned(), |text, it| text.replacen(it.0, it.1, 1));
        let workspace = means();
        workspace.write(name, &wrong);
        let found = repair(&workspace, &[name, "--save", "mended"], 0);
        assert_eq!(found["status"], "mended", "{mistake:?}");
        assert_eq!(found["edits"].as_array().unwrap().len(), mistake.len(), "{found}");
        assert_eq!(workspace.read(&format!("mended/{name}")), right);
        assert_eq!(workspace.read(name), wrong);
    }
}

#[test]
fn mistakes_in_c_are_undone() {
    if have("gcc") {
        let mistakes: &[&[_]] = &[
            &[("i < n", "i > n")],
            &[("sum += value;", "sum += value")],
            &[("value;\n    }\n", "value;\n")],
            &[("sum += value", "summ += value")],
            &[("&value", "value")],
            &[("(double) ", "")],
            &[("%.2f", "%f")],
            &[("Mean: ", "mean=")],
            &[("Mean: ", "Average "), ("sum = 0", "sum = 1")],
            &[("&n);", "&n)"), ("return 0;", "return 0")],
        ];
        undoes("mean.c", IN_C, mistakes);
    }
}

#[test]
fn a_statement_in_the_wrong_block_is_moved() {
    if !have("gcc") {
        return;
    }
    let no_braces = IN_C.replace("i++) {", "i++)").replace("value;\n    }", "value;");
    let print = "    printf(\"Mean: %.2f\\n\", (double) sum / n);\n";
    let prints_early = IN_C.replace(&format!("    }}\n{print}"), &format!("    {print}    }}\n"));
    for wrong in [no_braces, prints_early] {
        let workspace = means();
        workspace.write("a.c", wrong);
        let edits = repair(&workspace, &["a.c"], 0)["edits"].take();
        assert_eq!((&edits[0]["kind"], &edits[1]), (&json!("statement"), &Value::Null), "{edits}");
    }
}

#[test]
fn mistakes_in_cpp_are_undone() {
    if have("g++") {
        undoes(
            "mean.cpp",
            IN_CPP,
            &[&[("sum +=", "sum -=")], &[("std::cin >> n;", "std::cin >> n")]],
        );
    }
}

#[test]
fn mistakes_in_java_are_undone() {
    if have("javac") {
        undoes("Mean.java", IN_JAVA, &[&[("sum = 0", "sum")], &[("%.2f", "%.1f")]]);
    }
}

#[test]
fn mistakes_in_python_are_undone() {
    if have("python3") {
        let mistakes: &[&[_]] = &[
            &[("range(n):", "range(n)")],
            &[("total / n", "total // n")],
            &[("values[i]", "values[0]")],
            &[("total = 0\n", "")],
            &[("    total +=", "total +=")],
        ];
        undoes("mean.py", IN_PYTHON, mistakes);
    }
}

#[test]
fn the_sample_classs_one_line_mistakes_are_located() {
    if !(have("gcc") && have("g++") && have("python3")) {
        return;
    }
    for (name, lines, status) in [
        ("array-too-small.cpp", 15..=15, "mended"),
        ("extra-prompt.py", 28..=28, "mended"),
        ("loops-on-tiny-trees.c", 46..=46, "mended"),
        ("misses-a-row.c", 13..=13, "mended"),
        ("missing-semicolon.c", 6..=6, "compiles"),
        ("skips-ninth-move.py", 11..=12, "mended"),
    ] {
        let path = repository().join("examples/class").join(name).display().to_string();
        let code = i32::from(status != "mended");
        let found = repair(&Workspace::new(), &["-a", "tictactoe-tree", &path], code);
        assert_eq!(
            (&found["status"], found["edits"].as_array().unwrap().len()),
            (&json!(status), 1)
        );
        assert!(lines.contains(&found["edits"][0]["line"].as_u64().unwrap()), "{found}");
        assert_eq!(found["hunted_inputs"].is_u64(), status == "mended");
    }
}

#[test]
fn the_page_shows_the_patch_as_text_and_claims_only_the_cases() {
    if !have("python3") {
        return;
    }
    let workspace = means();
    workspace.write("a.py", IN_PYTHON.replace("total = 0", "total = 1  # \x1b[2J"));
    let outcome = workspace.run(&["repair", "a.py", "--time", TIME]);
    outcome.exits(0).says("a.py:3 · a constant").says("- │ total = 1").says("+ │ total = 0");
    outcome.says("it passes the cases").never_says("is right").never_says("\x1b");
    workspace.write("a.py", IN_PYTHON);
    assert_eq!(repair(&workspace, &["a.py", "--save", "mended"], 0)["status"], "not_needed");
    assert!(!workspace.path("mended").exists());
}

#[test]
fn no_answer_is_written_in() {
    if !have("python3") {
        return;
    }
    for (program, answer) in [
        ("print('none')", "42"),
        ("print(41)", "42"),
        ("print('abc')", "cba"),
        ("print('*')", "*********"),
    ] {
        let workspace = Workspace::new();
        workspace.case("1", "abc\n", format!("{answer}\n")).write("a.py", program);
        let found = repair(&workspace, &["a.py", "--save", "mended"], 1);
        assert_eq!(
            (&found["status"], &found["tried_all"]),
            (&json!("nothing_found"), &json!(true))
        );
        assert!(!workspace.path("mended").exists());
    }
}

#[test]
fn a_patch_that_only_fits_the_cases_is_dropped_by_the_hunt() {
    if !have("python3") {
        return;
    }
    let workspace = Workspace::new();
    workspace.case("1", "2\n", "4\n").write("a.py", "n = int(input())\nprint(n - n)\n");
    assert_eq!(repair(&workspace, &["a.py"], 0)["edits"][0]["after"], json!(["print(n + n)"]));
    workspace.write("square.py", "print(int(input()) ** 2)");
    workspace.write("gen.py", "import sys\nprint(int(sys.argv[1]) % 9)");
    let found =
        repair(&workspace, &["a.py", "--reference", "square.py", "--generator", "gen.py"], 0);
    assert_eq!(found["edits"][0]["after"], json!(["print(n * n)"]));
    assert!(found["edits"][1].is_null());
    assert!(found["refuted"].as_u64() > Some(0) && found["hunted_inputs"] == 9, "{found}");
}

#[test]
fn the_copy_differs_only_in_the_edit_however_the_file_was_saved() {
    if !have("gcc") {
        return;
    }
    let crlf = IN_C.replace('\n', "\r\n");
    let old_habits = IN_C.replace("int main(void) {\n", "void main() {").replace("return 0;", "");
    let latin = [&b"/* caf\xe9 cr\xe8me br\xfbl\xe9e */\n"[..], IN_C.as_bytes()].concat();
    for right in [
        crlf.clone().into(),
        format!("\u{feff}{crlf}").into(),
        IN_C.replace('\n', "\r").into(),
        latin,
        old_habits.into_bytes(),
    ] {
        let at = right.windows(7).position(|it| it == b"sum = 0").unwrap();
        let (workspace, mut wrong) = (means(), right.clone());
        wrong[at + 6] = b'1';
        workspace.write("work/src/mean.c", wrong).write("work/notes.txt", "mine");
        assert_eq!(
            repair(&workspace, &["work", "--save", "mended"], 0)["edits"][0]["file"],
            "src/mean.c"
        );
        assert_eq!(fs::read(workspace.path("mended/src/mean.c")).unwrap(), right);
        assert_eq!(workspace.read("mended/notes.txt"), "mine");
    }
}

#[test]
fn nothing_is_saved_over_a_file_or_into_the_submission() {
    let workspace = means();
    workspace.write("work/a.py", "print(1)").write("other/a.py", "mine");
    workspace.run(&["repair", "work/a.py", "--save", "work"]).exits(2).says("holds a.py");
    workspace.run(&["repair", "work", "--save", "other"]).exits(2).says("holds a.py");
    workspace
        .run(&["repair", "work", "--save", "work/new"])
        .exits(2)
        .says("lies in the submission");
    workspace.run(&["repair", "work/a.py", "--json", "work/a.py"]).exits(2);
    assert_eq!([workspace.read("work/a.py"), workspace.read("other/a.py")], ["print(1)", "mine"]);
}

#[test]
fn the_staffs_files_are_never_edited() {
    if !have("python3") {
        return;
    }
    let workspace = Workspace::with_sums();
    workspace.write("casemark.toml", "format = 1\noverlay = \"given\"\n");
    let driver = "from add import add\nprint(add(*map(int, input().split())) + 1)\n";
    workspace.write("given/main.py", driver).write("add.py", "def add(a, b):\n    return a + b\n");
    let edits = repair(&workspace, &["add.py"], 0)["edits"].take();
    assert_eq!(
        (&edits[0]["file"], &edits[0]["after"]),
        (&json!("add.py"), &json!(["    return a + b - 1"]))
    );
}

#[test]
fn functions_are_mended_by_their_calls() {
    for (tool, name, program, call) in [
        ("python3", "a.py", "def larger(a, b):\n    return a if a < b else b\n", "larger(A)"),
        ("python3", "a.py", "def largre(a, b):\n    return max(a, b)\n", "larger(A)"),
        (
            "gcc",
            "a.c",
            "int larger(int a, int b) {\n    return a < b ? a : b;\n}\n",
            "printf(\"%d\\n\", larger(A));",
        ),
    ] {
        if have(tool) {
            let workspace = Workspace::new();
            for (case, arguments, answer) in [(1, "1, 2", "2"), (2, "7, 3", "7"), (3, "-4, 9", "9")]
            {
                workspace.write(&format!("cases/{case}.call"), call.replace('A', arguments));
                workspace.write(&format!("cases/{case}.out"), answer).write(name, program);
            }
            repair(&workspace, &[name, "--save", "mended"], 0);
            workspace.run(&["check", &format!("mended/{name}")]).exits(0);
        }
    }
}

#[test]
fn a_slow_case_and_a_broken_rule_do_not_hide_the_line() {
    if !have("python3") {
        return;
    }
    let workspace = Workspace::new();
    workspace.case("run/1", "0\n", "1\n").case("run/2", "9\n", "10\n");
    let settings = "time_limit = 4\n[groups.plain]\npoints = 1\nmust_not_use = [\"abs\"]\n";
    let program = "import time\nn = int(input())\nwhile time.process_time() < n * .06: pass\nprint(abs(n) + 2)\n";
    workspace.write("casemark.toml", settings).write("a.py", program);
    let found = workspace.run(&["repair", "a.py", "--time", "20", "--json", "-"]).exits(0).json();
    assert_eq!(found["edits"][0]["after"], json!(["print(abs(n) + 1)"]), "{found}");
    assert_eq!(found["broken_rule"], "plain/must_not_use");
}

#[test]
fn what_cannot_be_edited_says_why() {
    let workspace = means();
    workspace.write("notes.pdf", "no program");
    workspace.run(&["repair", "notes.pdf"]).exits(1).says("No edit was tried: notes.pdf is not");
    workspace.run(&["repair", "absent.c"]).exits(2).says("absent.c");
}

fn class() -> Workspace {
    let workspace = means();
    workspace.write("class/right.py", IN_PYTHON).write("class/lost.py", "print()\n");
    workspace.write("class/near.py", IN_PYTHON.replace("total = 0", "total = 1  # </script>"));
    workspace
}

fn student(workspace: &Workspace, id: &str) -> Value {
    let all = workspace.json("graded/results.json")["submissions"].take();
    all.as_array().unwrap().iter().find(|it| it["id"] == id).unwrap().clone()
}

#[test]
fn a_proposal_changes_no_score_or_feedback_until_it_is_accepted() {
    if !have("python3") {
        return;
    }
    let workspace = class();
    let handed_back =
        || (workspace.text_under("graded/feedback"), workspace.read("graded/grades.csv"));
    workspace.run(&["grade", "class"]).exits(0).never_says("Proposed repairs");
    let before = handed_back();
    let outcome = workspace.run(&["grade", "class", &format!("--repair={TIME}")]);
    outcome.exits(0).says("near  one edit from full marks").says("+ │ total = 0");
    assert_eq!(handed_back(), before);
    assert!(workspace.read("graded/report.html").contains("one edit from full marks"));
    assert_eq!(student(&workspace, "near")["repair"]["edits"][0]["line"], 3);
    assert!(student(&workspace, "lost")["repair"].is_null());

    workspace
        .run(&["grade", "class", "--accept-repair", "neer"])
        .exits(2)
        .says("did you mean `near`");
    for _ in 0..2 {
        workspace
            .run(&["grade", "class", "--accept-repair", "near"])
            .exits(0)
            .never_says("Proposed");
        assert_eq!(student(&workspace, "near")["score"], 3);
    }
    assert!(workspace.read("graded/exceptions/repaired/near/near.py").contains("total = 0"));
    assert!(workspace.read("class/near.py").contains("total = 1"));
}

#[test]
fn a_repair_is_remembered_until_the_work_or_the_cases_change() {
    if !have("python3") {
        return;
    }
    let (workspace, option) = (class(), format!("--repair={TIME}"));
    workspace.run(&["grade", "class", &option]).exits(0);
    // Only a repair that comes from the cache has this count.
    let mut cache = workspace.json("graded/.casemark/repairs.json");
    cache["repairs"]
        .as_object_mut()
        .unwrap()
        .values_mut()
        .for_each(|it| it[1]["tried"] = json!(777_777));
    workspace.write("graded/.casemark/repairs.json", cache.to_string());
    for args in [&["grade", "class", &option][..], &["grade", "class"]] {
        workspace.run(args).exits(0).says("one edit from full marks");
        assert_eq!(student(&workspace, "near")["repair"]["tried"], 777_777);
    }

    let proposed = workspace.read("class/near.py");
    workspace.write("class/near.py", "print('handed in again')\n");
    workspace.run(&["grade", "class", "--accept-repair", "near"]).exits(2).says("has changed");
    assert!(!workspace.path("graded/exceptions/repaired/near").exists());

    workspace.write("class/near.py", proposed).case("4", "1\n1\n", "Mean: 7.00\n");
    workspace.run(&["grade", "class"]).exits(0).never_says("from full marks");
    assert!(!workspace.path("graded/proposed-repairs").exists());
}
