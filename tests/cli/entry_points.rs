//! Submissions with more in them than the program.

use crate::languages::{
    ADD_C, ADD_H, ADD_PY, CALLS_ADD_C, CALLS_ADD_PY, SUM_C, SUM_PY, ends_as, passes,
};
use crate::support::{Workspace, have, verdicts};

#[test]
fn a_main_that_an_ide_left_is_not_taken_for_the_work() {
    let workspace = Workspace::with_sums();
    workspace.write("hw/main.py", "print('Hi, PyCharm')\n").write("hw/sum.py", SUM_PY);
    ends_as(&workspace, &["hw"], "no_program", "main.py, sum.py");
    workspace.write("mixed/main.py", "print(1, 2)\n").write("mixed/sum.c", SUM_C);
    ends_as(&workspace, &["mixed"], "no_program", "main.py");
}

#[test]
fn a_module_of_constants_or_a_circle_of_imports_hides_no_entry_point() {
    let workspace = Workspace::with_sums();
    workspace
        .write("constants/test.py", SUM_PY)
        .write("constants/patterns.py", "import re\nWORD = re.compile('a')\n")
        .write("circle/hw.py", "import util\nif __name__ == '__main__':\n    util.go()\n")
        .write("circle/util.py", format!("import hw\ndef go():\n    {SUM_PY}"));
    passes(&workspace, &["constants"]);
    passes(&workspace, &["circle"]);
}

#[test]
fn backups_and_unit_tests_are_not_compiled_in() {
    let workspace = Workspace::with_sums();
    workspace
        .write("hw/sum.c", CALLS_ADD_C)
        .write("hw/sum_old.c", SUM_C.replace('+', "-"))
        .write("hw/add.h", ADD_H)
        .write("hw/tests/support.c", "#include <no_such_framework.h>\n");
    for name in ["add.c", "add - Copy.c", "old/add.c"] {
        workspace.write(&format!("hw/{name}"), ADD_C);
    }
    passes(&workspace, &["hw"]);
}

#[test]
fn a_java_class_that_only_tries_itself_out_is_no_entry_point() {
    if !have("javac") {
        return;
    }
    let workspace = Workspace::with_sums();
    let class = |name: &str, body: &str| {
        let add = "static int add(int a, int b) { return a + b; }";
        format!("class {name} {{ {add} public static void main(String[] args) {{ {body} }} }}")
    };
    let reads = "var in = new java.util.Scanner(System.in); \
                 System.out.println(Calc.add(in.nextInt(), in.nextInt()));";
    workspace.write("hw/Sum.java", class("Sum", reads)).write("hw/Calc.java", class("Calc", ""));
    passes(&workspace, &["hw"]);
    workspace.write("hw/Demo.java", class("Demo", "Sum.add(1, 2);"));
    ends_as(&workspace, &["hw"], "no_program", "Demo.java, Sum.java");
}

#[test]
fn a_stale_script_does_not_keep_make_from_building() {
    if !have("make") {
        return;
    }
    let workspace = Workspace::with_sums();
    workspace.write("hw/sum.c", SUM_C).write("hw/sum", "#!/bin/sh\necho stale\n");
    for makefile in ["sum: sum.c\n\t$(CC) $^ -o $@\n", "NAME = sum\nall: $(NAME)\n"] {
        passes(workspace.write("hw/Makefile", makefile), &["hw"]);
    }
}

#[test]
fn a_file_brings_its_own_modules_but_no_reference_and_no_classmate() {
    let workspace = Workspace::with_sums();
    workspace
        .write("hw/sum.py", CALLS_ADD_PY)
        .write("hw/add.py", ADD_PY)
        .write("hw/header.c", CALLS_ADD_C)
        .write("hw/add.h", ADD_C)
        .write("reference.py", SUM_PY)
        .write("borrows.py", "import reference\n");
    passes(&workspace, &["hw/sum.py"]);
    passes(&workspace, &["hw/header.c"]);
    assert_eq!(verdicts(&workspace.check(&["borrows.py"])), ["crashed", "crashed"]);
    workspace.write("class/borrows.py", "import right\n").write("class/right.py", SUM_PY);
    workspace.run(&["grade", "class"]).exits(0);
    let students = &workspace.json("graded/results.json")["submissions"];
    assert_eq!([&students[0]["score"], &students[1]["score"]], [0, 2]);
}

#[test]
fn a_shell_script_needs_no_first_line() {
    let workspace = Workspace::with_sums();
    passes(workspace.write("sum.sh", "read a b\necho $((a + b))\n"), &["sum.sh"]);
}

#[test]
fn a_command_that_cannot_work_says_what_to_type() {
    let workspace = Workspace::with_sums();
    workspace.run(&["check", "--", "python3 sum.py"]).exits(2).says("without quotes");
    if have("make") {
        workspace.run(&["check", "--", "make", "run"]).exits(2).says("without `--`");
    }
}
