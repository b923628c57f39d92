//! `X.run`: a shell script in the place of the program.

use crate::machines::{CONFINING, failures, possible};
use crate::support::{Workspace, have, verdicts};

const SHOUT_C: &str = r#"#include <ctype.h>
#include <stdio.h>
int main(int count, char **words) {
    FILE *file = count > 1 ? fopen(words[1], "r") : stdin;
    if (!file) return fputs("cannot open\n", stderr), 1;
    for (int c; (c = getc(file)) != EOF;) putchar(toupper(c));
}"#;

const SHOUT_PY: &str = "\
import os, sys
if sys.argv[1:] and not os.path.exists(sys.argv[1]):
    sys.exit('cannot open')
print((open(sys.argv[1]) if sys.argv[1:] else sys.stdin).read().upper(), end='')
";

/// In the layout of OSTEP's tester.
fn shouting() -> Workspace {
    let workspace = Workspace::new();
    for (name, script, out, err, code) in [
        ("1", "./shout tests/1.in", "ONE\n", "", "0"),
        ("2", "./shout tests/absent", "", "cannot open\n", "1"),
        ("3", "cat tests/3.in.a tests/3.in.b made | ./shout", "A\nB\nTWO\n", "", "0"),
    ] {
        let files = [("run", script), ("out", out), ("err", err), ("rc", code), ("desc", "shouts")];
        for (ending, text) in files {
            workspace.write(&format!("tests/{name}.{ending}"), text);
        }
    }
    workspace.write("tests/3.in.a", "a\n").write("tests/3.in.b", "b\n");
    workspace.write("tests/1.in", "one\n").write("tests/3.pre", "echo two > made");
    workspace
}

#[test]
fn output_error_and_exit_code_must_all_agree() {
    let workspace = shouting();
    let changed =
        |old, new| workspace.write("shout.c", SHOUT_C.replace(old, new)).check(&["shout.c"]);
    assert_eq!(verdicts(&changed("", "")), ["passed"; 3]);
    assert_eq!(
        verdicts(&changed("toupper", "tolower")),
        ["wrong_answer", "passed", "wrong_answer"]
    );
    assert_eq!(verdicts(&changed("open\\n", "open")), ["passed", "wrong_answer", "passed"]);
    assert_eq!(changed("stderr), 1", "stderr), 0")["score"], 2);
    workspace.run(&["check", "shout.c"]).says("./shout tests/absent").never_says("warning: ");
}

#[test]
fn the_program_starts_in_any_language_and_under_any_name() {
    let workspace = shouting();
    workspace.write("tests/4.run", "echo a | $PROGRAM | $PROGRAM\r\n").write("tests/4.out", "A\n");
    for (tool, name, source) in [("cc", "hw 1 (2).c", SHOUT_C), ("python3", "it's.py", SHOUT_PY)] {
        if have(tool) {
            let submission = workspace.write(name, source).check(&[name]);
            assert_eq!(verdicts(&submission), ["passed"; 4], "{submission}");
        }
    }
}

#[test]
fn a_script_has_a_fresh_copy_of_the_submission_and_no_expected_file() {
    let workspace = Workspace::new();
    workspace.write("work/main.c", "int main(void) {}\n").write("work/NOTES.txt", "mine\n");
    for name in ["1", "2"] {
        let script = "cat NOTES.txt cases/*.txt cases/*.out 2>/dev/null; echo spoilt > NOTES.txt";
        workspace.write(&format!("cases/{name}.run"), script);
        workspace.write(&format!("cases/{name}.out"), "mine\ngiven\n");
    }
    workspace.write("cases/data.txt", "given\n");
    for machine in possible(&CONFINING) {
        assert_eq!(failures(&machine.check(&workspace, &["work"])), [""; 0], "{machine:?}");
    }
    assert_eq!(workspace.read("work/NOTES.txt"), "mine\n");
}

#[test]
fn a_broken_script_is_never_the_students_fault() {
    let workspace = shouting();
    workspace.write("shout.c", SHOUT_C).write("tests/1.run", "true\n./shout )\n");
    workspace.run(&["check", "shout.c"]).exits(2).says("1.run:2");
    for script in [
        "./shout tests/1.in | no-such-tool",
        "! no-such-tool >/dev/null 2>&1",
        "echo | xargs -n 1 no-such-tool",
        "/usr/bin/no-such-tool",
    ] {
        let submission = workspace.write("tests/1.run", script).check(&["shout.c"]);
        assert!(
            submission["status"] == "grader_fault" && submission["score"].is_null(),
            "{script}"
        );
    }
}

#[test]
fn expect_runs_scripts_with_the_reference() {
    let workspace = Workspace::new();
    workspace.write("reference.c", SHOUT_C).write("cases/data/words.txt", "hi\n");
    workspace.write("cases/1.run", "$PROGRAM data/words.txt; $PROGRAM absent; true");
    workspace.run(&["expect"]).exits(0);
    assert_eq!(
        [workspace.read("cases/1.out"), workspace.read("cases/1.err")],
        ["HI\n", "cannot open\n"]
    );
    workspace.run(&["audit"]).exits(0);
    workspace.run(&["export", "student", "--out", "kit"]).exits(0);
    workspace.run(&["check", "-a", "kit", "reference.c"]).exits(0);
}

#[test]
fn a_regrade_follows_the_script_its_files_and_the_students_other_files() {
    let workspace = Workspace::new();
    workspace.write("cases/1.run", "cat NOTES.txt data.txt").write("cases/1.out", "a\nb\n");
    workspace.write("class/ada/main.c", "int main(void) {}\n");
    workspace.write("casemark.toml", "sandbox = 'preferred'");
    let score_after = |name, text| {
        workspace.write(name, text).run(&["grade", "class"]).exits(0);
        workspace.json("graded/results.json")["submissions"][0]["score"].take()
    };
    assert_eq!(score_after("cases/data.txt", "b\n"), 0);
    assert_eq!(score_after("class/ada/NOTES.txt", "a\n"), 1);
    assert_eq!(score_after("cases/data.txt", "c\n"), 0);
    assert_eq!(score_after("cases/1.run", "cat NOTES.txt; echo b"), 1);
}

#[test]
fn nothing_that_was_handed_in_shadows_the_program_or_a_named_file() {
    let workspace = shouting();
    workspace.write("work/shout/shout.c", SHOUT_C).write("work/tests", "a plain file\n");
    assert_eq!(verdicts(&workspace.check(&["work"])), ["passed"; 3]);
    workspace.write("other/shout.py", "pass\n").write("other/shout", "echo ONE\n");
    assert_eq!(workspace.check(&["other"])["score"], 0);
}

#[test]
fn a_script_that_names_what_it_should_not_gets_a_warning() {
    let workspace = Workspace::new();
    workspace.case("secret/big", "73519\n", "").write("cases/1.out", "");
    let outcome = |script| workspace.write("cases/1.run", script).run(&["check", "--", "true"]);
    outcome("# like secret/big.in\ncat secret/*.in 2>/dev/null; true")
        .exits(0)
        .never_says("warning");
    outcome("true\n$PROGRAM –n").says("1.run:2: the line has a long dash");
    outcome("cat secret/big.in").says("move the script into secret/");
    outcome("$PROGRAM | diff - 1.out").says("1.out is an expected file");
    outcome("$PROGRAM > 1.out; cat 1.out").exits(0).never_says("warning");
}
