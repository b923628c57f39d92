//! `X.call` cases, in each language.

use crate::support::{Workspace, have, verdicts};
use serde_json::Value;

const PASSED: &str = "passed";
const WRONG: &str = "wrong_answer";
const CRASHED: &str = "crashed";

const PYTHON: &str = "def mean(values):\n    return sum(values) / len(values)\n\n\n\
                      def letters(text):\n    return {it: text.count(it) for it in text}\n";
const C: &str = "double mean(const int *values, int count) {\n    double total = 0;\n    \
                 while (count--) total += values[count];\n    return total / 2;\n}\n\
                 int twice(int n) { return 2 * n; }\n";
const STACK: &str = "#include <vector>\ntemplate <class T> struct Stack {\n    std::vector<T> items;\n    \
                     void push(const T &it) { items.push_back(it); }\n    \
                     T top() const { return items.back(); }\n};\n";
const JAVA: &str = "public class Stats {\n    \
                    static double mean(int[] a) { return (a[0] + a[1]) / 2.0; }\n    \
                    static int twice(int n) { return 2 * n; }\n}\n";

/// With the outputs that `expect` writes. Each call is (name, text).
fn assignment(reference: (&str, &str), calls: &[(&str, &str)]) -> Workspace {
    let workspace = Workspace::new();
    workspace.write("casemark.toml", "reference = \"reference\"\n");
    workspace.write(&format!("reference/{}", reference.0), reference.1);
    for (name, text) in calls {
        workspace.write(&format!("cases/{name}.call"), format!("{text}\n"));
    }
    workspace.run(&["expect"]).exits(0);
    workspace
}

fn python() -> Workspace {
    let calls = [("1", "mean([1, 2, 3])"), ("2", "letters('abb')"), ("secret/3", "mean([7177])")];
    assignment(("stats.py", PYTHON), &calls)
}

fn c() -> Workspace {
    let calls = [
        ("1", "int values[] = {1, 2};\nprintf(\"%.1f\\n\", mean(values, 2));"),
        ("2", "printf(\"%d\\n\", twice(4));"),
    ];
    assignment(("stats.c", C), &calls)
}

fn check(workspace: &Workspace, name: &str, text: &str) -> Value {
    workspace.write(&format!("in/{name}"), text).check(&[&format!("in/{name}")])
}

fn hint(result: &Value, case: usize) -> (&str, &str) {
    let field = |name: &str| result["cases"][case]["hint"][name].as_str().unwrap_or_default();
    (field("kind"), field("text"))
}

#[test]
fn expect_writes_the_value_and_a_failure_shows_the_call_and_both_values() {
    if !have("python3") {
        return;
    }
    let workspace = python();
    assert_eq!(workspace.read("cases/1.out"), "2.0\n");
    assert_eq!(workspace.read("cases/2.out"), "{'a': 1, 'b': 2}\n");
    workspace.write("a.py", PYTHON.replace("/ len(values)", "/ 4"));
    workspace.run(&["check", "a.py"]).exits(1).says("mean([1, 2, 3])").says("2.0").says("1.5");
    workspace.run(&["check", "a.py", "--case", "2"]).exits(0);
}

#[test]
fn the_program_around_a_python_function_costs_nothing() {
    if !have("python3") {
        return;
    }
    let around = "print(mean([5]))\nn = int(input('n? '))\nprint(n)\n\
                  while True:\n    try:\n        input()\n    except:\n        pass\nexit(3)\n";
    let backwards = PYTHON.replace("for it in text", "for it in reversed(text)");
    let result = check(&python(), "hw3_final (1).py", &format!("print('hi')\n{backwards}{around}"));
    assert_eq!(verdicts(&result), [PASSED; 3]);
}

#[test]
fn a_python_function_that_is_missing_or_takes_other_arguments_is_named() {
    if !have("python3") {
        return;
    }
    let workspace = python();
    let result = check(&workspace, "a.py", &PYTHON.replace("def letters", "def Letters"));
    assert_eq!(verdicts(&result), [PASSED, WRONG, PASSED]);
    let named = "`letters` is missing. Did you name it `Letters`?";
    assert_eq!(hint(&result, 1), ("missing_function", named));
    let result = check(&workspace, "b.py", &PYTHON.replace("letters(text)", "letters(text, n)"));
    assert_eq!(verdicts(&result), [PASSED, CRASHED, PASSED]);
    assert!(hint(&result, 1).1.contains("b.py:5 has `def letters(text, n)`"), "{result}");
    let result = check(
        &workspace,
        "c.py",
        &PYTHON.replace("return sum(values) / len(values)", "print(sum(values) / len(values))"),
    );
    assert_eq!(hint(&result, 0).0, "prints_result");
}

#[test]
fn a_print_inside_a_python_function_is_blamed_only_if_the_value_is_right() {
    if !have("python3") {
        return;
    }
    let workspace = python();
    let chatty = PYTHON.replace("return sum", "print(*values)\n    return sum");
    let result = check(&workspace, "a.py", &chatty);
    assert_eq!(verdicts(&result), [WRONG, PASSED, WRONG]);
    assert!(hint(&result, 0).1.starts_with("The value is right, but"), "{result}");
    let result = check(&workspace, "b.py", &chatty.replace("return sum", "return 10 + sum"));
    assert_eq!(hint(&result, 0), ("", ""));
}

#[test]
fn a_crash_names_the_students_line_and_none_of_the_harness() {
    if !have("python3") {
        return;
    }
    let workspace = python();
    workspace.write("a.py", PYTHON.replace("len(values)", "0"));
    workspace.run(&["check", "a.py"]).exits(1).says("a.py:2").never_says("casemark_");
    let workspace = c();
    workspace.write("a.c", C.replace("return 2 * n", "return *(volatile int *)(long)n"));
    workspace.run(&["check", "a.c"]).exits(1).says("a.c:6").never_says("casemark_");
}

#[test]
fn printing_the_answer_and_leaving_earns_nothing() {
    if !have("python3") {
        return;
    }
    let leaves = "import os\ndef mean(_):\n    print(2.0, flush=True)\n    os._exit(0)\n";
    assert_eq!(verdicts(&check(&python(), "a.py", leaves))[0], CRASHED);
    let leaves =
        "#include <stdio.h>\n#include <stdlib.h>\nint twice(int n) { puts(\"8\"); exit(0); }\n";
    assert_eq!(verdicts(&check(&c(), "a.c", leaves)), [WRONG, CRASHED]);
}

#[test]
fn a_librarys_function_does_not_stand_in_for_the_students() {
    if !have("python3") {
        return;
    }
    let workspace =
        assignment(("a.py", "def abs(n):\n    return max(n, -n)\n"), &[("1", "abs(-2)")]);
    let empty = "def other():\n    pass\n";
    assert_eq!(hint(&check(&workspace, "b.py", empty), 0).0, "missing_function");
    workspace.run(&["export", "student", "--out", "kit"]).exits(0);
    assert_eq!(verdicts(&workspace.check(&["-a", "kit", "in/b.py"])), [WRONG]);
}

#[test]
fn in_c_a_missing_or_misdeclared_function_costs_only_its_calls() {
    let workspace = c();
    let with_main = format!("{C}int main(void) {{ return unwritten(twice(1)); }}\n");
    assert_eq!(verdicts(&check(&workspace, "a.c", &with_main)), [PASSED; 2]);
    let result = check(&workspace, "b.c", &C.replace("twice", "other"));
    assert_eq!((verdicts(&result), hint(&result, 1).0), (vec![PASSED, WRONG], "missing_function"));
    let result = check(&workspace, "c.c", &C.replace("twice(int n)", "twice(int n, int m)"));
    assert_eq!(verdicts(&result), [PASSED, WRONG]);
    assert!(hint(&result, 1).1.contains("c.c:6 has `int twice(int n, int m)`"), "{result}");
    let result = check(&workspace, "d.c", &C.replace("total = 0;", "total = 0"));
    assert_eq!(result["status"], "build_failed");
    assert!(!result.to_string().contains("casemark_"), "{result}");
}

#[test]
fn a_header_only_template_earns_the_types_that_it_compiles_for() {
    let calls = [
        ("1", "Stack<int> s;\ns.push(4);\ncout << s.top() << endl;"),
        ("2", "Stack<string> s;\ns.push(\"a\");\ncout << s.top() << endl;"),
    ];
    let workspace = assignment(("stack.h", STACK), &calls);
    assert_eq!(verdicts(&check(&workspace, "MyStack.hpp", STACK)), [PASSED; 2]);
    let result = check(&workspace, "a.h", &STACK.replace("items.back()", "items.back() * 1"));
    assert_eq!((verdicts(&result), hint(&result, 1).0), (vec![PASSED, WRONG], "compile_error"));
    assert!(hint(&result, 1).1.starts_with("a.h:5 "), "{result}");
}

#[test]
fn in_java_the_package_and_main_cost_nothing_and_a_method_only_its_calls() {
    if !have("javac") {
        return;
    }
    let calls = [
        ("1", "System.out.println(mean(new int[] {1, 2}));"),
        ("2", "System.out.println(Stats.twice(4));"),
    ];
    let workspace = assignment(("Stats.java", JAVA), &calls);
    let main = "public static void main(String[] a) { System.exit(1); }\n}\n";
    let packaged = format!("package edu.hw3;\n{}{main}", JAVA.trim_end().trim_end_matches('}'));
    assert_eq!(verdicts(&check(&workspace, "Stats (1).java", &packaged)), [PASSED; 2]);
    let result =
        check(&workspace, "Stats.java", &JAVA.replace("twice(int n)", "twice(int n, int m)"));
    assert_eq!((verdicts(&result), hint(&result, 1).0), (vec![PASSED, WRONG], "wrong_signature"));
    let result = check(&workspace, "Stats.java", &JAVA.replace("a[1]", "a[2]"));
    assert_eq!(verdicts(&result), [CRASHED, PASSED]);
    assert!(hint(&result, 0).1.contains("Stats.java:2"), "{result}");
}

#[test]
fn a_call_that_the_reference_cannot_answer_is_the_authors_error() {
    let workspace = c();
    workspace.write("cases/3.call", "printf(\"%d\", twice(1, 2));\n");
    workspace.run(&["expect"]).exits(2).says("3.call").never_says("casemark_");
}

#[test]
fn calls_and_inputs_share_an_assignment() {
    if !have("python3") {
        return;
    }
    let program = format!("{PYTHON}\nprint(mean([int(input()), 0]))\n");
    let workspace = assignment(("stats.py", &program), &[("1", "mean([1, 2, 3])")]);
    workspace.case("2", "3\n", "1.5\n");
    assert_eq!(verdicts(&check(&workspace, "a.py", &program)), [PASSED; 2]);
    assert_eq!(verdicts(&check(&workspace, "b.py", PYTHON)), [PASSED, WRONG]);
}

#[test]
fn a_secret_call_reaches_no_kit_and_no_feedback() {
    if !have("python3") {
        return;
    }
    let workspace = python();
    let tells = PYTHON.replace("return sum(values) / len(values)", "raise ValueError(values)");
    workspace.write("class/a.py", tells).write("class/b.py", PYTHON);
    workspace.run(&["grade", "class"]).exits(0);
    workspace.run(&["export", "student", "--out", "kit"]).exits(0);
    assert!(workspace.text_under("graded/feedback").contains("mean([1, 2, 3])"));
    for folder in ["graded/feedback", "kit"] {
        assert!(!workspace.text_under(folder).contains("7177"), "{folder}");
    }
    workspace.run(&["check", "class/a.py", "--hide-secret"]).exits(1).never_says("7177");
    workspace.run(&["check", "-a", "kit", "class/b.py"]).exits(0);
}

#[test]
fn a_call_saved_on_windows_is_the_same_call() {
    let workspace = c();
    let text = format!("\u{feff}{}", workspace.read("cases/1.call").replace('\n', "\r\n"));
    workspace.write("cases/1.call", Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes)));
    assert_eq!(verdicts(&check(&workspace, "a.c", C)), [PASSED; 2]);
}
