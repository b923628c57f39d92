//! The assignment's own files and reference are tried before the class is blamed.

use crate::attention::concerns;
use crate::class::{RIGHT, scores};
use crate::languages::{ADD_C, ADD_H, ADD_PY, CALLS_ADD_C, CALLS_ADD_PY, JAVA_MAIN, SUM_PY};
use crate::support::{Workspace, have};

fn with_driver(name: &str, driver: &str) -> Workspace {
    let workspace = Workspace::with_sums();
    workspace.write("casemark.toml", "overlay = 'given'\n").write(&format!("given/{name}"), driver);
    workspace
}

#[track_caller]
fn is_a_grader_fault(workspace: &Workspace, cause: &str) {
    workspace.run(&["grade", "class"]).exits(3);
    assert_eq!(scores(workspace), ["ann grader_fault null"]);
    let checked = workspace.check(&["class/ann"]);
    assert_eq!(checked["status"], "grader_fault");
    for reason in [checked["reason"].to_string(), concerns(workspace).join("\n")] {
        assert!(reason.contains(cause), "{reason}");
    }
}

#[test]
fn a_driver_that_lacks_a_library_is_a_grader_fault_with_or_without_a_reference() {
    if !have("python3") {
        return;
    }
    for library in ["pyfiglet", "the_courses_own_library"] {
        for driver in
            [format!("import {library}\n{CALLS_ADD_PY}"), format!("import add, {library}\n")]
        {
            let workspace = with_driver("run.py", &driver);
            workspace.write("class/ann/add.py", ADD_PY);
            is_a_grader_fault(&workspace, &format!("run.py:1 imports {library}"));
            workspace.write("reference.py", ADD_PY);
            is_a_grader_fault(&workspace, &format!("run.py:1 imports {library}"));
        }
    }
}

#[test]
fn so_is_a_driver_that_does_not_compile_whatever_is_handed_in() {
    let java = "public class Run { public static void main(String[] a) { new Add() } }\n";
    let drivers = [
        ("python3", "run.py", "import add\nprint(\n", "add.py", ADD_PY),
        ("gcc", "run.c", "#include <stdio.h>\nint main() { return 0 }\n", "add.c", ADD_C),
        ("gcc", "run.c", "#include \"add.h\"\n#include <cs50.h>\nint main() {}\n", "add.h", ADD_C),
        ("javac", "Run.java", java, "Add.java", "class Add {}\n"),
    ];
    for (_, name, driver, file, work) in drivers.into_iter().filter(|it| have(it.0)) {
        let workspace = with_driver(name, driver);
        workspace.write(&format!("class/ann/{file}"), work);
        is_a_grader_fault(&workspace, &format!("the assignment's own {name}:"));
    }
}

#[test]
fn so_is_a_driver_that_fails_the_reference_in_the_same_place() {
    if !have("python3") {
        return;
    }
    let workspace = with_driver("run.py", &format!("open('table.txt')\n{CALLS_ADD_PY}"));
    // On its own it works, so that only the students' path shows the fault.
    workspace.write("reference.py", format!("{ADD_PY}if __name__ == '__main__':\n    {SUM_PY}"));
    workspace.write("class/ann/add.py", ADD_PY);
    is_a_grader_fault(&workspace, "run.py:1 opens");
    workspace.run(&["audit"]).exits(1).says("the assignment's own run.py:1");

    let workspace = with_driver("run.c", &CALLS_ADD_C.replace("a, b;", "a;"));
    workspace.write("reference/add.c", ADD_C).write("reference/add.h", ADD_H);
    workspace.write("class/ann/add.c", ADD_C).write("class/ann/add.h", ADD_H);
    is_a_grader_fault(&workspace, "the assignment's own run.c:3 does not compile");
}

#[test]
fn so_is_a_makefile_or_a_command_of_the_assignments_that_cannot_work() {
    let makefiles = [
        ("sum: sum.c\n\tcc -o sum sum.c -lnowhere\n", "asks for -lnowhere"),
        ("sum: sum.c\n  cc -o sum sum.c\n", "own Makefile:2 does not compile: missing separator"),
    ];
    for (rules, cause) in makefiles {
        let workspace = with_driver("Makefile", rules);
        is_a_grader_fault(workspace.write("class/ann/sum.c", RIGHT), cause);
    }
    let workspace = Workspace::with_sums();
    workspace.write("casemark.toml", "[language.c]\nflags = '-lnowhere'\n");
    is_a_grader_fault(workspace.write("class/ann/sum.c", RIGHT), "asks for -lnowhere");

    let workspace = Workspace::with_sums();
    workspace.write("casemark.toml", "[language.c]\nrun = 'sh wrapper.sh {program}'\n");
    workspace.write("reference.c", RIGHT).write("class/ann/sum.c", RIGHT);
    is_a_grader_fault(&workspace, "the reference fails every case in the same way");
}

#[test]
fn a_driver_that_misses_what_the_student_should_write_is_the_students_failure() {
    if !have("python3") {
        return;
    }
    let workspace = with_driver("run.py", CALLS_ADD_PY);
    workspace.write("class/misnamed/one.py", ADD_PY).write("class/misnamed/two.py", "X = 1\n");
    workspace.write("class/no-function/add.py", "X = 1\n").write("class/right/add.py", ADD_PY);
    let wanted = ["misnamed graded 0", "no-function graded 0", "right graded 2"];
    for reference in [None, Some(ADD_PY)] {
        reference.inspect(|text| _ = workspace.write("reference.py", text));
        workspace.run(&["grade", "class"]).exits(0).never_says("The reference");
        assert_eq!(scores(&workspace), wanted);
    }

    // With `-g` the linker names the driver's line, though the student's file lacks the function.
    let workspace = with_driver("run.c", &CALLS_ADD_C.replace("#include \"add.h\"\n", ADD_H));
    workspace.write("casemark.toml", "overlay = 'given'\n[language.c]\nflags = '-g'\n");
    workspace.write("class/ann.c", ADD_C.replace("add", "plus"));
    workspace.run(&["grade", "class"]).exits(0).says("undefined reference to");

    // This reference is a whole program, which is not written for the driver.
    let workspace = with_driver("run.c", CALLS_ADD_C);
    workspace.write("reference.c", RIGHT).write("class/right/add.h", ADD_C);
    workspace.write("class/no-header/add.c", ADD_C);
    workspace.write("class/no-semicolon/add.h", "struct pair { int a; }\n");
    workspace.run(&["grade", "class"]).exits(0).never_says("The reference");
    let wanted = ["no-header build_failed 0", "no-semicolon build_failed 0", "right graded 2"];
    assert_eq!(scores(&workspace), wanted);
    workspace.run(&["audit"]).exits(0);
}

#[test]
fn a_reference_that_fails_a_case_is_the_first_thing_said_also_after_a_merge() {
    const SAID: &str = "The reference, graded like a student, fails typo: wrong answer at line 1";
    let workspace = Workspace::with_sums();
    workspace
        .write("reference.c", RIGHT)
        .write("class/ann.c", RIGHT)
        .write("class/bob.sh", "echo 5");
    workspace.run(&["grade", "class"]).exits(0).never_says("The reference").says("4 new runs");
    workspace.case("typo", "2 2\n", "5\n");
    let page = workspace.run(&["grade", "class"]);
    assert_eq!(page.exits(0).stdout.lines().nth(2), Some(SAID));
    assert_eq!(concerns(&workspace), [format!("{SAID}: ")]);
    assert!(!workspace.read("graded/feedback/ann.txt").contains("reference"));
    for part in ["1", "2"] {
        workspace.run(&["grade", "class", "--shard", &format!("{part}/2"), "--out", part]).exits(0);
    }
    workspace.run(&["merge", "--out", "merged", "1", "2"]).exits(0).says(SAID);
}

#[test]
fn an_audit_says_what_doing_nothing_earns_and_fails_if_that_is_everything() {
    let workspace = Workspace::new();
    workspace.case("copies", "a\n", "").write("reference.sh", "cat > copy.txt\n");
    workspace.run(&["audit"]).exits(1).says("does nothing earns 1 of 1").says("that is everything");

    // Only the exit code is judged, though the reference has something to say.
    workspace.case("refuses", "", "").write("cases/refuses.exit", "1\n");
    workspace.write("reference.sh", "read line || { echo 'no input' >&2; exit 1; }\n");
    workspace.run(&["audit"]).exits(1).says("earns 1 of 2");
    workspace.write("reference.sh", "read line\n");
    workspace.run(&["audit"]).exits(0).says("earns 1 of 2");

    workspace
        .case("prints", "b\n", "b\n")
        .write("reference.sh", "read line && { [ $line = a ] || echo b; }\n");
    workspace.run(&["audit"]).exits(0).says("earns 1 of 3");
    workspace.run(&["audit", "--case", "copies"]).exits(0).says("earns 1 of 1");
}

#[test]
fn an_audit_also_hands_a_driver_an_empty_file() {
    if !have("python3") {
        return;
    }
    let workspace = with_driver("run.py", &format!("import add\n{SUM_PY}"));
    workspace.write("reference.py", SUM_PY);
    workspace.run(&["audit"]).exits(1).says("does nothing earns 2 of 2");
    workspace.write("given/run.py", CALLS_ADD_PY).write("reference.py", ADD_PY);
    workspace.run(&["audit"]).exits(0).says("does nothing earns 0 of 2");
}

#[test]
fn flags_with_which_no_program_builds_or_starts_are_a_grader_fault() {
    let java = format!("class Sum {{ {JAVA_MAIN} }}");
    for (tool, language, flags, file, work) in [
        ("javac", "java", "--release 99", "Sum.java", &*java),
        ("python3", "python", "-Z", "sum.py", SUM_PY),
        ("node", "javascript", "--no-such-thing", "sum.js", "console.log(3)"),
        ("gcc", "c", "-march=nowhere", "sum.c", RIGHT),
    ] {
        if have(tool) {
            let workspace = Workspace::with_sums();
            workspace.write("casemark.toml", format!("[language.{language}]\nflags = '{flags}'\n"));
            is_a_grader_fault(workspace.write(&format!("class/ann/{file}"), work), "`flags`");
        }
    }
}

#[test]
fn a_class_in_which_nobody_passes_puts_the_assignment_in_doubt() {
    const DOUBT: &str = "No submission passes any case";
    let workspace = Workspace::with_sums();
    workspace.write("casemark.toml", "[language.c]\nrun = 'sh wrapper.sh {program}'\n");
    for id in ["ann", "bo", "cy"] {
        workspace.write(&format!("class/{id}.c"), RIGHT);
    }
    let page = workspace.run(&["grade", "class"]);
    assert!(page.exits(0).stdout.lines().nth(2).unwrap().starts_with(DOUBT), "{}", page.stdout);
    workspace.write("casemark.toml", "").run(&["grade", "class"]).exits(0).never_says(DOUBT);
}
