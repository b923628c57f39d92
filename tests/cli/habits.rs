//! Work from Windows, an IDE or an online judge runs where its meaning is certain. Otherwise the
//! habit is named.

use crate::support::{Outcome, Workspace, have, verdicts};
use serde_json::Value;

const READ_C: &str = r#"int a = 0, b = 0; scanf("%d %d", &a, &b);"#;
const SUM_C: &str = r#"int a = 0, b = 0; scanf("%d %d", &a, &b); printf("%d\n", a + b);"#;
const SUM_PY: &str = "print(int(input()) + int(input()))\n";

/// Its one case adds 3 and 4.
fn sums() -> Workspace {
    let workspace = Workspace::new();
    workspace.case("1", "3\n4\n", "7\n");
    workspace
}

/// With flags of the course's own, which nothing is rewritten for.
fn strict_sums() -> Workspace {
    let workspace = sums();
    let flags = "[language.c]\nflags = \"-std=gnu11\"\n[language.cpp]\nflags = \"-std=gnu++17\"\n";
    workspace.write("casemark.toml", flags);
    workspace
}

/// The `body` of `main` is line 3.
fn c(top: &str, body: &str) -> String {
    format!("#include <stdio.h>\n{top}\nint main(void) {{ {body} }}\n")
}

/// The `body` of `main` is line 3.
fn java(members: &str, body: &str) -> String {
    let top = "import java.util.*; import java.io.*;\nclass A {";
    format!("{top} {members}\npublic static void main(String[] x) throws Exception {{ {body} }} }}")
}

fn check(workspace: &Workspace, name: &str, source: impl AsRef<[u8]>) -> Value {
    let _ = std::fs::remove_dir_all(workspace.path("work"));
    workspace.write(&format!("work/{name}"), source);
    workspace.check(&["work", "--time-limit", "5", "--output-limit", "0.2"])
}

fn hint(result: &Value) -> &Value {
    let of_build = &result["build"]["hint"];
    if of_build.is_null() { &result["cases"][0]["hint"] } else { of_build }
}

#[track_caller]
fn is_named(result: &Value, kind: &str, start: &str) {
    assert_eq!((&hint(result)["kind"], &result["score"]), (&kind.into(), &0.into()), "{result:#}");
    assert!(hint(result)["text"].as_str().unwrap().starts_with(start), "{result:#}");
}

#[track_caller]
fn is_not_named(result: &Value, kind: &str) {
    assert!(hint(result)["kind"] != kind && result["score"] == 0, "{result:#}");
}

#[track_caller]
fn passes_by_guess(result: &Value, words: &str) {
    assert_eq!(verdicts(result), ["passed"], "{result:#}");
    let is_told =
        |it: &Value| it["kind"] == "habit" && it["text"].as_str().unwrap().contains(words);
    assert!(result["guesses"].as_array().is_some_and(|it| it.iter().any(is_told)), "{result:#}");
}

#[test]
fn c_from_windows_runs_and_the_guess_is_recorded() {
    let workspace = sums();
    let long = r#"unsigned __int64 a, b; scanf("%I64u %I64u", &a, &b); printf("%I64u\n", a + b);"#;
    for (top, body, guess) in [
        ("#include <conio.h>", format!("clrscr(); {SUM_C} (void)getch();"), "`getch`"),
        (
            "#include <Windows.h>",
            format!("SetConsoleOutputCP(1251); {SUM_C} Sleep(9);"),
            "Windows.h",
        ),
        ("#include \"stdafx.h\"", format!("{SUM_C} return system(\"PAUSE\");"), "`pause`"),
        ("", SUM_C.replace("scanf", "scanf_s"), "`scanf_s`"),
        (
            "",
            r#"char a[4]; int b; scanf_s("%s%d", a, sizeof(a), &b); printf("%c\n", *a + b);"#
                .into(),
            "scanf_s",
        ),
        ("", long.into(), "`__int64`"),
    ] {
        for name in ["a.c", "a.cpp"] {
            let source = format!("#include <stdlib.h>\n{}", c(top, &body));
            passes_by_guess(&check(&workspace, name, source), guess);
        }
    }
    let void = format!("#include <stdio.h>\nvoid main() {{ {SUM_C} if (a) return; }}");
    for name in ["a.c", "a.cpp"] {
        passes_by_guess(&check(&workspace, name, &void), "`void main`");
    }
}

#[test]
fn a_visual_studio_project_runs() {
    let workspace = sums();
    let header =
        "#pragma once\r\n#include \"targetver.h\"\r\n#include <stdio.h>\r\n#include <tchar.h>\r\n";
    let main =
        format!("\u{feff}#include \"stdafx.h\"\r\nint _tmain(int n, _TCHAR* v[]) {{ {SUM_C} }}");
    workspace.write("vs/stdafx.h", header).write("vs/targetver.h", "#include <SDKDDKVer.h>\r\n");
    workspace.write("vs/stdafx.cpp", "#include \"stdafx.h\"\r\n").write("vs/Sum.cpp", main);
    passes_by_guess(&workspace.check(&["vs"]), "`_tmain`");
}

#[test]
fn rewriting_keeps_lines_strings_and_the_programs_own_names() {
    let workspace = sums();
    let own = "int seen; int getch(void) { return seen = 1; }";
    let result = check(&workspace, "a.c", c(own, &format!("getch(); if (seen) {{ {SUM_C} }}")));
    assert!(verdicts(&result) == ["passed"] && result["guesses"].is_null(), "{result:#}");
    let guarded =
        c("#ifdef _WIN32\n#include <conio.h>\n#endif", &format!("{SUM_C} /* getch(); */"));
    assert!(check(&workspace, "a.c", guarded)["guesses"].is_null());

    let wrong = c("#include <conio.h>", &format!("{READ_C} printf(\"%d\", a * b); getch();"));
    assert_eq!(verdicts(&check(&workspace, "a.c", wrong)), ["wrong_answer"]);
    let broken = c("#include <conio.h>", "getch(\n);\nreturn nothing;");
    let messages = check(&workspace, "a.c", broken)["build"]["messages"].to_string();
    assert!(messages.contains("a.c:5:8: error"), "{messages}");

    workspace.case("1", "", b"getch(); \xe9\n");
    let latin = b"#include <stdio.h>\nint main() { /* \xe9 */ puts(\"getch(); \xe9\"); getch(); }";
    passes_by_guess(&check(&workspace, "a.c", latin), "`getch`");
}

#[test]
fn what_has_no_certain_meaning_is_named() {
    let workspace = sums();
    for (top, body, start) in [
        ("#include <conio.h>", "return getch();", "a.cpp:3 uses `getch`"),
        ("#include <windows.h>", "HANDLE h;", "a.cpp:3 uses `HANDLE`"),
        ("", "char s[9]; scanf_s(\"%s\", s);", "a.cpp:3 uses `scanf_s`"),
        ("#include <iostream.h>", "", "a.cpp:2 includes iostream.h"),
    ] {
        is_named(&check(&workspace, "a.cpp", c(top, body)), "windows_only", start);
    }
    let unlinked = check(&workspace, "a.c", c("", "char s[9] = \"\"; strrev(s);"));
    assert!(hint(&unlinked)["text"].as_str().unwrap().contains("uses `strrev`"), "{unlinked:#}");
}

#[test]
fn a_courses_own_flags_get_the_source_as_it_is() {
    let workspace = strict_sums();
    for header in ["<conio.h>", "<windows.h>", "\"stdafx.h\""] {
        let result = check(&workspace, "a.c", c(&format!("#include {header}"), SUM_C));
        is_named(&result, "windows_only", "a.c:2 includes");
    }
    let result = check(&workspace, "a.cpp", c("", &SUM_C.replace("scanf", "scanf_s")));
    is_named(&result, "windows_only", "a.cpp:3 uses `scanf_s`");
}

#[test]
fn a_failed_build_gets_one_sentence_of_cause() {
    let workspace = sums();
    for (name, source, kind, start) in [
        ("a.c", c("", "while (true) {}"), "cpp_in_c", "a.c:3 uses `true` as C++ allows"),
        ("a.c", c("#include <iostream>", ""), "cpp_in_c", "a.c:2 includes iostream"),
        ("a.c", c("void f(int &x) {}", ""), "cpp_in_c", "a.c:2 has a reference"),
        ("a.c", c("struct P { int x; };", "P p;"), "cpp_in_c", "a.c:3 names a struct"),
        (
            "a.c",
            c("", "return INT_MAX;"),
            "missing_include",
            "a.c:3 uses `INT_MAX`, which needs `#include <limits.h>`",
        ),
        (
            "a.cpp",
            c("", "return strlen(\"\");"),
            "missing_include",
            "a.cpp:3 uses `strlen`, which needs `#include <cstring>`",
        ),
        (
            "a.cpp",
            c("#include <iostream>", "std::stringstream s;"),
            "missing_include",
            "a.cpp:3 uses `stringstream`",
        ),
        ("a.c", c("", "puts(“7”);"), "pasted_character", "a.c:3 has a curly quote"),
        (
            "a.c",
            c("", "fopen(\"C:\\Users\\a.txt\", \"r\");"),
            "absolute_path",
            "a.c:3 names a path",
        ),
        ("a.py", "x =\u{a0}1\n".into(), "pasted_character", "a.py:1 has a no-break space"),
        ("a.py", "print(‘7’)\n".into(), "pasted_character", "a.py:1 has a curly quote"),
        ("a.py", "try: 1\nexcept OSError, e: 2\n".into(), "old_python", "a.py:2 uses `except"),
        ("a.py", "print \"7\"\n".into(), "old_python", "a.py:1 uses `print` without"),
        ("a.py", "open(\"C:\\Users\\a.txt\")\n".into(), "absolute_path", "a.py:1 names a path"),
    ] {
        let result = check(&workspace, name, source);
        // A compiler that knows C23 builds `true`.
        if !(start.contains("`true`") && result["status"] == "graded") {
            is_named(&result, kind, start);
        }
    }
    for (name, source) in [
        ("a.cpp", c("#include <iostream>", "cout << 1;")),
        ("a.cpp", c("", "floor = 1;")),
        ("a.c", c("", "puts(\"“7”\") return 0; // it’s")),
    ] {
        let result = check(&workspace, name, source);
        assert!(result["status"] == "build_failed" && hint(&result).is_null(), "{result:#}");
    }
}

#[test]
fn the_cause_of_a_failed_build_is_in_every_report() {
    let workspace = sums();
    workspace.write("class/ann.c", c("#include <iostream>", ""));
    let cause = "includes iostream, which is C++";
    let mut check = workspace.command(&["check", "class/ann.c", "--junit", "r.xml"]);
    check.env("GITHUB_ACTIONS", "true").env("GITHUB_STEP_SUMMARY", workspace.path("summary.md"));
    Outcome::of(&mut check).exits(1).says(&format!("hint    ann.c:2 {cause}"));
    workspace.run(&["grade", "class", "--out", "graded"]);
    for report in ["r.xml", "summary.md", "graded/feedback/ann.txt", "graded/report.html"] {
        assert!(workspace.read(report).contains(cause), "{report}");
    }
}

#[test]
fn an_online_judges_guard_is_heeded_and_a_redirection_is_named() {
    let files = "freopen(\"mine.in\", \"r\", stdin); freopen(\"mine.txt\", \"w\", stdout);";
    for guard in ["#ifndef ONLINE_JUDGE", "#if !defined(ONLINE_JUDGE)"] {
        let source = c("", &format!("\n{guard}\n{files}\n#endif\n{SUM_C}"));
        passes_by_guess(&check(&sums(), "a.cpp", &source), "ONLINE_JUDGE");
        let named = check(&strict_sums(), "a.cpp", &source);
        is_named(&named, "output_to_file", "a.cpp:5 redirects its output to the file mine.txt");
    }
    let workspace = sums();
    for guard in ["#ifdef ONLINE_JUDGE", "#ifdef LOCAL"] {
        let source = c("", &format!("\n{guard}\n{files}\n#endif\n{SUM_C}"));
        assert_eq!(verdicts(&check(&workspace, "a.cpp", source)), ["passed"]);
    }
    let defining = sums();
    defining.write("casemark.toml", "[language.c]\nflags = \"-DONLINE_JUDGE\"\n");
    let wrong = c("", &format!("\n#ifndef ONLINE_JUDGE\n{files}\n#endif\nputs(\"8\");"));
    is_not_named(&check(&defining, "a.c", wrong), "input_from_file");
    let falls_back =
        "import sys\ntry:\n    sys.stdin = open('in.txt')\nexcept OSError:\n    print(8)\n";
    is_not_named(&check(&workspace, "a.py", falls_back), "input_from_file");
    let optional = format!("if (fopen(\"mine.in\", \"r\")) {{ {files} }}");
    is_named(&check(&workspace, "a.c", c("", &optional)), "no_output", "Your program printed");
    for (name, source, kind, start) in [
        (
            "a.c",
            c("", &format!("freopen(\"in.txt\", \"r\", stdin); {SUM_C}")),
            "input_from_file",
            "a.c:3 redirects its input",
        ),
        (
            "a.cpp",
            c(
                "#include <fstream>",
                "std::ifstream in(\"in.txt\"); int a = 0; in >> a; printf(\"%d\", a);",
            ),
            "input_from_file",
            "a.cpp:3 reads the file in.txt",
        ),
        (
            "a.c",
            c("", &format!("{READ_C} fprintf(fopen(\"sum.txt\", \"w\"), \"%d\", a + b);")),
            "output_to_file",
            "a.c:3 writes to the file sum.txt",
        ),
        (
            "a.py",
            format!("import sys\nsys.stdout = open('sum.txt', 'w')\n{SUM_PY}"),
            "output_to_file",
            "a.py:2 redirects",
        ),
        (
            "a.py",
            "print(open('in.txt').read())\n".into(),
            "input_from_file",
            "a.py:1 reads the file in.txt",
        ),
    ] {
        is_named(&check(&workspace, name, source), kind, start);
    }
}

#[test]
fn a_data_file_is_found_as_on_windows() {
    let workspace = sums();
    let opening =
        |path: &str| format!("print(int(open({path}).read()) + int(input()) + int(input()))\n");
    workspace.write("ann/bonus.txt", "0\n").write("ann/a.py", opening("\"Bonus.txt\""));
    passes_by_guess(&workspace.check(&["ann"]), "opens Bonus.txt, and the file is bonus.txt");
    workspace
        .write("bob/data/bonus.txt", "0\n")
        .write("bob/a.py", opening(r#"".\\data\\bonus.txt""#));
    passes_by_guess(&workspace.check(&["bob"]), "the file is data/bonus.txt");
    // The case's file replaces the student's under either name.
    workspace.write("cases/1.files/bonus.txt", "10\n").case("1", "3\n4\n", "17\n");
    passes_by_guess(&workspace.check(&["ann"]), "opens Bonus.txt");
    let made_up = check(&workspace, "a.py", opening("'bonus.txt'.title()"));
    is_named(&made_up, "missing_file", "a.py:1 opens Bonus.Txt, and the file is bonus.txt.");
    let absolute = check(&workspace, "a.py", opening(r"r'C:\Users\ann\bonus.txt'"));
    is_named(
        &absolute,
        "absolute_path",
        r"a.py:1 opens C:\Users\ann\bonus.txt, a path on your own",
    );
}

#[test]
fn a_file_that_c_cannot_open_is_named_only_if_the_run_shows_it() {
    let workspace = sums();
    let opening =
        |rest: &str| c("", &format!("{READ_C} FILE *f = fopen(\"rates.txt\", \"r\"); {rest}"));
    for rest in ["if (!f) { puts(\"Cannot open it\"); return 1; }", "return fscanf(f, \"%d\", &a);"]
    {
        let result = check(&workspace, "a.c", opening(rest));
        is_named(&result, "missing_file", "a.c:3 opens rates.txt, which is not there");
    }
    let optional = opening("if (f) fclose(f); printf(\"%d\", a * b);");
    is_not_named(&check(&workspace, "a.c", optional), "missing_file");
}

#[test]
fn a_pause_at_the_end_is_named() {
    let workspace = sums();
    for pause in [
        "input()",
        "key = input('Press Enter')",
        "input('Press Enter to exit')",
        "input('\\nFertig?')",
    ] {
        let result = check(&workspace, "a.py", format!("{SUM_PY}{pause}\n"));
        is_named(&result, "final_pause", "a.py:2 waits for Enter");
    }
    let result =
        check(&workspace, "a.c", c("", &format!("{SUM_C} puts(\"Press any key...\"); getchar();")));
    is_named(&result, "final_pause", "Your output is right, but");
    is_not_named(
        &check(&workspace, "a.py", "input()\ninput()\ninput()\nprint(7)\n"),
        "final_pause",
    );
}

#[test]
fn python_2_and_windows_modules_are_named() {
    let workspace = sums();
    is_named(&check(&workspace, "a.py", "raw_input()\n"), "old_python", "a.py:1 uses `raw_input`");
    for module in ["msvcrt", "winsound"] {
        let result = check(&workspace, "a.py", format!("import {module}\n{SUM_PY}"));
        is_named(&result, "windows_only", &format!("a.py:1 uses `{module}`"));
    }
}

#[test]
fn fflush_of_stdin_drops_the_end_of_a_line_and_no_more() {
    let reading =
        r#"int a; char b; scanf("%d", &a); fflush(stdin); scanf("%c", &b); printf("%c\n", a + b);"#;
    passes_by_guess(&check(&sums(), "a.c", c("", reading)), "`fflush(stdin)`");
    is_named(&check(&strict_sums(), "a.c", c("", reading)), "flushes_input", "a.c:3 counts on");
    let workspace = Workspace::new();
    workspace.case("1", "3+\n", ".\n");
    assert_eq!(verdicts(&check(&workspace, "a.c", c("", reading))), ["passed"]);
    let allowing = reading.replace("fflush(stdin);", "fflush(stdin); getchar();");
    assert_eq!(verdicts(&check(&sums(), "a.c", c("", &allowing))), ["passed"]);
}

#[test]
fn a_rewriting_never_costs_a_point() {
    let eats_the_line_end = r#"int a; char b, end; scanf("%d", &a); fflush(stdin);
        scanf("%c", &end); scanf("%c", &b); printf("%c\n", a + b);"#;
    let only_at_home = "#ifndef ONLINE_JUDGE\n#define PLUS +\n#endif";
    for source in [c("", eats_the_line_end), c(only_at_home, &SUM_C.replace('+', "PLUS"))] {
        let result = check(&sums(), "a.c", source);
        assert_eq!((verdicts(&result), &result["guesses"]), (vec!["passed"], &Value::Null));
    }
}

#[test]
fn a_backslash_in_an_include_and_microsofts_cast_are_understood() {
    let workspace = sums();
    let body = format!("{READ_C} printf(\"%lld\\n\", __int64(a PLUS b));");
    workspace.write("hw/src/a.cpp", c(r#"#include "..\inc\sign.h""#, &body));
    workspace.write("hw/inc/sign.h", "#define PLUS +\n");
    passes_by_guess(&workspace.check(&["hw"]), "__int64");
}

#[test]
fn an_own_function_below_its_call_is_not_taken_for_a_missing_include() {
    let source = c("", "int list[2] = {2, 1}; sort(list);") + "void sort(int list[]) {}\n";
    is_not_named(&check(&sums(), "a.cpp", source), "missing_include");
}

#[test]
fn a_loop_that_keeps_failing_to_read_is_named() {
    let workspace = Workspace::new();
    workspace.case("1", "abc\n5\n", "again\n5\n");
    let stuck = "keeps failing to read the same input, \"abc\"";
    for (name, top, body) in [
        ("a.c", "", r#"int n; while (scanf("%d", &n) != 1) puts("again");"#),
        ("a.c", "", r#"int n = 0; do { puts("again"); scanf("%d", &n); } while (n < 1);"#),
        (
            "a.cpp",
            "#include <iostream>",
            r#"int n; while (!(std::cin >> n)) { std::cin.clear(); puts("again"); }"#,
        ),
    ] {
        is_named(
            &check(&workspace, name, c(top, body)),
            "stuck_on_input",
            &format!("{name}:3 {stuck}"),
        );
    }
    let swallows =
        "while True:\n    try:\n        n = int(input())\n    except:\n        print('again')\n";
    is_named(&check(&workspace, "a.py", swallows), "stuck_on_input", "a.py:3 keeps trying to read");
    for body in [
        r#"int n; while (scanf("%d", &n) == 1) {} while (1) puts("again");"#,
        r#"int n; while (scanf("%d", &n) != 1) getchar(); while (n) puts("again");"#,
    ] {
        is_not_named(&check(&workspace, "a.c", c("", body)), "stuck_on_input");
    }
}

#[test]
fn a_second_reader_in_java_is_named() {
    if !have("javac") {
        return;
    }
    let workspace = sums();
    let ask = "static int ask() { return new Scanner(System.in).nextInt(); }";
    let result = check(&workspace, "A.java", java(ask, "System.out.println(ask() + ask());"));
    is_named(&result, "second_reader", "A.java:2 makes a second `Scanner`");
    let line = "Integer.parseInt(new BufferedReader(new InputStreamReader(System.in)).readLine())";
    let result =
        check(&workspace, "A.java", java("", &format!("int a = {line};\nint b = {line};")));
    is_named(&result, "second_reader", "A.java:4 makes a second `BufferedReader`");
    let idle = "Scanner in = new Scanner(System.in), idle = new Scanner(System.in); while (true) in.nextInt();";
    is_named(&check(&workspace, "A.java", java("", idle)), "crash", "A.java:3");
}

#[test]
fn other_habits_in_java_are_named() {
    if !have("javac") {
        return;
    }
    let workspace = sums();
    let sum =
        "Scanner in = new Scanner(System.in); System.out.println(in.nextInt() + in.nextInt());";
    for (body, kind, start) in [
        (format!("{sum} in.nextLine(); in.nextLine();"), "final_pause", "A.java:3 waits for Enter"),
        (
            "javax.swing.JOptionPane.showInputDialog(\"a\");".into(),
            "needs_display",
            "A.java:3 opens a window",
        ),
        (
            format!("new FileReader(\"C:\\\\a.txt\"); {sum}"),
            "absolute_path",
            r"A.java:3 opens C:\a.txt",
        ),
        (
            format!("System.setOut(new PrintStream(\"a.txt\")); {sum}"),
            "output_to_file",
            "A.java:3 redirects",
        ),
        (
            "BigInteger a;".into(),
            "missing_include",
            "A.java:3 uses `BigInteger`, which needs `import java.math",
        ),
        ("System.out.println(“7”);".into(), "pasted_character", "A.java:3 has a curly quote"),
    ] {
        is_named(&check(&workspace, "A.java", java("", &body)), kind, start);
    }
    let local =
        "if (System.getProperty(\"ONLINE_JUDGE\") == null) System.setOut(new PrintStream(\"a\"));";
    passes_by_guess(
        &check(&workspace, "A.java", java("", &format!("{local} {sum}"))),
        "ONLINE_JUDGE",
    );
    workspace.case("1", "abc\n5\n", "again\n5\n");
    let stuck = "Scanner in = new Scanner(System.in); while (!in.hasNextInt()) System.out.println(\"again\");";
    is_named(
        &check(&workspace, "A.java", java("", stuck)),
        "stuck_on_input",
        "A.java:3 keeps failing",
    );
}

#[test]
fn an_unset_variable_is_blamed_only_if_a_run_confirms_it() {
    let workspace = Workspace::new();
    workspace.case("1", "3 1 5 2\n", "5\n");
    let largest = |step: &str| {
        let read =
            r#"int n, x, max; scanf("%d", &n); for (int i = 0; i < n; i++) { scanf("%d", &x);"#;
        check(&workspace, "a.c", c("", &format!("{read} {step} }} printf(\"%d\\n\", max);")))
    };
    let set = largest("if (i == 0) max = x; if (x < max) max = x;");
    is_not_named(&set, "compiler_warning");
    let harmless = largest("int unset; volatile int idle = unset; max = x;");
    assert!(harmless["build"]["messages"].to_string().contains("uninitialized"), "{harmless:#}");
    is_not_named(&harmless, "compiler_warning");
    is_named(&largest("max += x;"), "compiler_warning", "a.c:3 ");
}
