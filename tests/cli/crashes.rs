//! A crash is explained in plain words, at the student's own line.

use crate::machines::{DESKTOP, possible};
use crate::support::{CASEMARK, Outcome, Workspace, have, verdicts};
use serde_json::Value;
use std::process::Command;

fn check(name: &str, source: &str) -> Value {
    let workspace = Workspace::new();
    workspace.case("1", "0\n", "ok\n").write(name, source).check(&[name, "--time-limit", "10"])
}

#[track_caller]
fn explains(name: &str, source: &str, kind: &str, start: &str) {
    let result = check(name, source);
    let hint = &result["cases"][0]["hint"];
    assert_eq!(hint["kind"], kind, "{result:#}");
    assert!(hint["text"].as_str().unwrap().starts_with(start), "{result:#}");
    assert!(!result.to_string().contains("/casemark-"), "a scratch path in {result:#}");
}

#[test]
fn c_crashes_are_found_by_a_sanitized_rerun() {
    let start =
        "#include <stdio.h>\n#include <stdlib.h>\nint main(void) { int n; scanf(\"%d\", &n);\n";
    for (line, cause) in [
        ("int a[4] = {n}; return a[n + 400000000];", "goes past the end of an array"),
        ("int *p = (int *)(long)n; *p = 1;", "writes through a null pointer"),
        ("char *volatile p = malloc(8); free(p); free(p);", "frees memory that was already freed"),
        (
            "int *p = calloc(4, 4); p[n + 4] = 1; printf(\"%d\", p[n]); abort();",
            "writes past the end",
        ),
    ] {
        explains("my hw.c", &format!("{start}{line}\n}}"), "crash", &format!("my hw.c:4 {cause}"));
    }
}

#[test]
fn cpp_library_failures_point_at_the_students_line() {
    let start = "#include <vector>\nint main(int n, char **) { std::vector<int> v;\n";
    for (line, cause) in [
        ("return v[n];", "uses an index past the end"),
        ("return v.at(n);", "uses a position past the end"),
    ] {
        explains("a.cpp", &format!("{start}{line}\n}}"), "crash", &format!("a.cpp:3 {cause}"));
    }
}

#[test]
fn a_python_traceback_is_read_down_to_the_students_last_line() {
    explains("a.py", "def f(x):\n    return x[1]\nf([])\n", "crash", "a.py:2 uses an index");
    explains("a.py", "import json\n\njson.loads('{')\n", "crash", "a.py:3 stops with an error");
}

#[test]
fn a_java_trace_names_the_file_as_it_was_handed_in() {
    if have("javac") {
        let source = "public class Tally { public static void main(String[] a) {\nInteger.parseInt(\"x\"); } }";
        explains("lee_Tally.java", source, "crash", "lee_Tally.java:2 converts text");
    }
}

#[test]
fn endless_recursion_in_java_is_a_crash_and_not_a_memory_limit() {
    if have("javac") {
        let source = "class A { public static void main(String[] a) { main(a); } }";
        explains("A.java", source, "crash", "A.java:1 recurses too deeply");
    }
}

#[test]
fn a_rust_panic_is_explained() {
    if have("rustc") {
        let source =
            "fn main() { let v: Vec<String> = std::env::args().collect();\nprint!(\"{}\", v[3]); }";
        explains("a.rs", source, "crash", "a.rs:2 uses an index past the end");
    }
}

#[test]
fn a_javascript_error_is_explained() {
    if have("node") {
        explains("a.js", "const a = [];\nconsole.log(a[0].x);\n", "crash", "a.js:2 uses undefined");
    }
}

#[test]
fn a_go_panic_is_explained() {
    if have("go") {
        let source = "package main\nfunc main() { var m map[int]int\nm[1] = 1 }\n";
        explains("my_hw.go", source, "crash", "my_hw.go:3 writes to a map");
    }
}

#[test]
fn a_runtime_that_is_refused_memory_has_hit_the_memory_limit() {
    assert_eq!(verdicts(&check("a.py", "bytearray(1 << 60)\n")), ["memory_limit"]);
    if have("javac") {
        let source =
            "class A { public static void main(String[] a) { long[] x = new long[1 << 27]; } }";
        assert_eq!(verdicts(&check("A.java", source)), ["memory_limit"]);
    }
}

#[test]
fn only_a_warning_that_can_explain_a_failure_is_brought_forward() {
    let source = "#include <stdio.h>\nint main(void) { int n = 0, idle; scanf(\"%d\", &n);\nif (n = 1) puts(\"no\"); }";
    explains("a.c", source, "compiler_warning", "a.c:3 assigns with =");
    let harmless = "#include <stdio.h>\nint main(void) { char s[9]; int idle; scanf(\"%s\", &s); printf(\"%d\", sizeof s); }";
    assert_ne!(check("a.c", harmless)["cases"][0]["hint"]["kind"], "compiler_warning");
}

#[test]
fn a_crash_is_not_blamed_on_an_overflow_that_the_program_survived() {
    let source = "#include <stdio.h>\nint main(void) { int n, h = 7; scanf(\"%d\", &n);\n\
        for (int i = 0; i < 20; i++) h = h * 31 + n;\nprintf(\"%d\", h / n); }";
    explains("a.c", source, "crash", "a.c:4 divides by zero");
    let workspace = Workspace::new();
    workspace.case("1", "1\n", "").write("a.c", source);
    workspace.run(&["check", "a.c", "--sanitize"]).exits(1).says("a.c:3 overflows an integer");
}

#[test]
fn a_stack_overflow_in_c_names_its_line() {
    let endless = "#include <stdio.h>\nint f(int n) { int r = f(n + 1); printf(\"%d\", r); return r; }\nint main(void) { f(0); }";
    let workspace = Workspace::new();
    workspace.case("1", "0\n", "ok\n").write("a.c", endless);
    let args = ["check", "a.c", "--time-limit", "10"];
    // Under macOS's cap the stack runs out before the memory does.
    let mut capped = workspace.prepared(Command::new("sh"));
    capped.args(["-c", "ulimit -s 65520; exec \"$@\"", "sh", CASEMARK]).args(args);
    Outcome::of(&mut capped).exits(1).says("a.c:2 overflows the stack");
    for machine in possible(&[DESKTOP]) {
        machine.run(&workspace, &args).exits(1).says("a.c:2 overflows the stack");
    }
    let huge = "#include <stdio.h>\nint main(void) { int a[10000][10000]; scanf(\"%d\", a[0]); }";
    explains("a.c", huge, "crash", "a.c:2 overflows the stack");
}

#[test]
fn an_exception_in_a_thread_explains_the_missing_output() {
    let source = "import threading\ndef go():\n    [][1]\nthreading.Thread(target=go).start()\n";
    explains("a.py", source, "crash", "a.py:3 uses an index");
    explains("a.py", "import pickle\npickle.loads(b'')\n", "crash", "a.py:2 stops with an error");
}

#[test]
fn an_ampersand_is_asked_for_only_where_one_is_missing() {
    let hint = |line: &str| {
        let source = format!("#include <stdio.h>\nint main(void) {{\n{line} puts(\"no\"); }}");
        check("a.c", &source)["cases"][0]["hint"].to_string()
    };
    assert!(hint("int n = 0; scanf(\"%d\", n);").contains("is an & missing?"));
    assert_eq!(hint("long long n; scanf(\"%ld\", &n);"), "null");
    assert!(hint("double x; scanf(\"%f\", &x);").contains("a format that does not fit"));
}

#[test]
fn a_missing_return_explains_an_endless_loop() {
    let source = "#include <cstdio>\nint show(int n) { for (int i = 0; i < n && i < 9e7; i++) puts(\"ok\"); }\n\
        int main(int n, char **) { show(n); }";
    explains("a.cpp", source, "compiler_warning", "a.cpp:2 ends a function without returning");
}
