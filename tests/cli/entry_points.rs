//! Submissions with more in them than the program.

use crate::languages::{
    ADD_C, ADD_H, ADD_PY, CALLS_ADD_C, CALLS_ADD_PY, SUM_C, SUM_PY, ends_as, passes,
};
use crate::support::{Workspace, have, verdicts};

#[test]
fn a_main_that_an_ide_left_is_not_taken_for_the_work() {
    let workspace = Workspace::with_sums();
    workspace.write("hw/main.py", "print('Hi, PyCharm')\n").write("hw/sum.py", SUM_PY);
    passes(&workspace, &["hw"]);
    workspace.write("mixed/main.py", "print(1, 2)\n").write("mixed/sum.c", SUM_C);
    passes(&workspace, &["mixed"]);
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

#[test]
fn a_python_package_gets_the_same_score_in_a_class() {
    let workspace = Workspace::with_sums();
    for (student, import) in [("relative", ".add"), ("named", "calc.add")] {
        let main = CALLS_ADD_PY.replace("from add", &format!("from {import}"));
        workspace.write(&format!("class/{student}/calc/__main__.py"), main);
        workspace.write(&format!("class/{student}/calc/add.py"), ADD_PY);
        passes(&workspace, &[&format!("class/{student}")]);
    }
    workspace.run(&["grade", "class"]).exits(0);
    assert_eq!(crate::class::scores(&workspace), ["named graded 2", "relative graded 2"]);
}

#[test]
fn a_file_that_reads_no_input_never_wins_over_one_that_does() {
    let workspace = Workspace::with_sums();
    let work = format!("{ADD_PY}def go():\n    {SUM_PY}if __name__ == '__main__':\n    go()\n");
    workspace
        .write("tried/hw.py", &work)
        .write("tried/try_it.py", "import hw\nprint(hw.add(2, 2))");
    passes(&workspace, &["tried"]);
    workspace.write("started/hw.py", &work).write("started/run.py", "import hw\nhw.go()\n");
    passes(&workspace, &["started"]);
    workspace.write("deep/main.py", "print('Hello')\n").write("deep/hw/sum.py", SUM_PY);
    passes(&workspace, &["deep"]);
    if have("node") {
        let one_line = "const [a, b] = require('fs').readFileSync(0, 'utf8').split(' ').map(x => +x); console.log(a + b)";
        workspace.write("js/hw.js", one_line).write("js/hw.test.js", "test('x', () => {});");
        passes(&workspace, &["js"]);
    }
}

fn project(extra: &[(&str, &str)]) -> Workspace {
    let workspace = Workspace::with_sums();
    workspace.write("hw/sum.c", CALLS_ADD_C).write("hw/add.h", ADD_H).write("hw/add.c", ADD_C);
    for (name, text) in extra {
        workspace.write(&format!("hw/{name}"), text);
    }
    workspace
}

#[test]
fn what_a_c_project_does_not_build_is_no_obstacle() {
    let self_test = |switch: &str| format!("{ADD_C}#{switch}\nint main(void) {{}}\n#endif\n");
    for extra in [
        ("add.c", self_test("ifdef TEST").as_str()),
        ("add.c", &self_test("if 0")),
        ("test_add.cpp", "#include <gtest/gtest.h>\nTEST(a, b) {}\n"),
        ("Makefile", "# CMAKE generated file: DO NOT EDIT!\nall:\n\t/absent/cmake\n"),
        ("Makefile", "report.pdf: report.tex\n\tpdflatex report.tex\n"),
    ] {
        passes(&project(&[extra]), &["hw"]);
    }
}

#[test]
fn a_makefile_may_build_a_library_or_use_a_sanitizer() {
    for recipe in [
        "gcc -shared -fPIC -o libadd.so add.c && gcc -o sum sum.c -L. -ladd",
        "gcc -fsanitize=address -o sum sum.c add.c",
    ] {
        passes(&project(&[("Makefile", &format!("all:\n\t{recipe}\n"))]), &["hw"]);
    }
}

#[test]
fn c_beside_cpp_that_asks_for_c_linkage_is_built_as_c() {
    let workspace = Workspace::with_sums();
    let main = CALLS_ADD_C.replace("#include \"add.h\"", "extern \"C\" int add(int, int);");
    workspace.write("hw/main.cpp", main).write("hw/add.c", ADD_C.replace('b', "class"));
    assert!(!passes(&workspace, &["hw"]).to_string().contains("not for C"));
}

#[test]
fn cpp_of_an_older_standard_builds() {
    let workspace = Workspace::with_sums();
    let old = format!(
        "#include <iostream>\nusing namespace std;\nint data;\nint f() throw(int) {{ return data; }}\n{SUM_C}"
    );
    passes(workspace.write("old.cpp", old), &["old.cpp"]);
}

#[test]
fn a_makefile_for_the_students_own_tests_does_not_displace_the_driver() {
    let workspace = project(&[("Makefile", "sum: sum.c add.c\n\tgcc -o sum sum.c add.c\n")]);
    workspace.write("casemark.toml", "overlay = 'given'").write("given/driver.c", CALLS_ADD_C);
    passes(workspace.write("hw/sum.c", "int main(void) {}"), &["hw"]);
    workspace.write("hw/sum.c", SUM_C).write("hw/add.c", ADD_C.replace('+', "* 99 +"));
    assert_eq!(verdicts(&workspace.check(&["hw"])), ["wrong_answer"; 2]);
}

#[test]
fn modules_and_resources_are_found_where_the_program_looks() {
    let workspace = Workspace::with_sums();
    workspace.write("py/main.py", format!("import sys\nsys.path.append('lib')\n{CALLS_ADD_PY}"));
    passes(workspace.write("py/lib/add.py", ADD_PY), &["py"]);
    if have("javac") {
        let main = "class Main { public static void main(String[] a) throws Exception { \
            var in = new java.util.Scanner(System.in); int zero = Main.class.getResourceAsStream(\"k.txt\").read() - 48; \
            System.out.println(in.nextInt() + in.nextInt() + zero); } }";
        workspace.write("java/src/main/java/Main.java", main);
        passes(workspace.write("java/src/main/resources/k.txt", "0"), &["java"]);
    }
}
