//! Each language, its entry points, and commands as people type them.

use crate::support::{Workspace, have, verdicts};
use serde_json::Value;
use std::{io::Write, process::Command};

pub const SUM_C: &str = "#include <stdio.h>\n\
    int main(void) { int a, b; scanf(\"%d %d\", &a, &b); printf(\"%d\\n\", a + b); }\n";
pub const SUM_PY: &str = "print(sum(map(int, input().split())))\n";
const SUM_CPP: &str =
    "#include <iostream>\nint main() { int a, b; std::cin >> a >> b; std::cout << a + b; }\n";
pub const CALLS_ADD_C: &str = "#include <stdio.h>\n#include \"add.h\"\n\
    int main(void) { int a, b; scanf(\"%d %d\", &a, &b); printf(\"%d\\n\", add(a, b)); }\n";
pub const ADD_H: &str = "int add(int a, int b);\n";
pub const ADD_C: &str = "int add(int a, int b) { return a + b; }\n";
pub const CALLS_ADD_PY: &str = "from add import add\nprint(add(*map(int, input().split())))\n";
pub const ADD_PY: &str = "def add(a, b):\n    return a + b\n";
pub const JAVA_MAIN: &str = "public static void main(String[] args) { \
    var in = new java.util.Scanner(System.in); System.out.println(in.nextInt() + in.nextInt()); }";
const READS_JS: &str =
    "const [a, b] = require('fs').readFileSync(0, 'utf8').split(' ').map(Number);\n";

#[track_caller]
pub fn passes(workspace: &Workspace, args: &[&str]) -> Value {
    let result = workspace.check(args);
    assert_eq!(result["status"], "graded", "{args:?}: {result:#}");
    assert!(verdicts(&result).iter().all(|it| *it == "passed"), "{args:?}: {result:#}");
    result
}

#[track_caller]
pub fn ends_as(workspace: &Workspace, args: &[&str], status: &str, reason: &str) -> Value {
    let result = workspace.check(args);
    assert_eq!(result["status"], status, "{args:?}: {result:#}");
    assert!(result["reason"].as_str().unwrap().contains(reason), "{args:?}: {result:#}");
    result
}

pub fn run_tool(workspace: &Workspace, words: &[&str]) {
    let status = Command::new(words[0]).args(&words[1..]).current_dir(workspace.path("")).status();
    assert!(status.unwrap().success(), "{words:?}");
}

#[test]
fn source_builds_whatever_its_name_and_encoding() {
    let workspace = Workspace::with_sums();
    let utf16 = |text: &str| -> Vec<u8> {
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
    };
    let files = [
        ("./-o.c", SUM_C.into()),
        ("@flags.c", SUM_C.into()),
        ("MAIN.C", SUM_C.replace("int a, b;", "int a, b, new;").into()),
        ("unix.C", SUM_CPP.into()),
        ("Zoë O'Neil (late)/解答 1.CPP", utf16(SUM_CPP)),
        ("marked.c", format!("\u{feff}{}\x1a", SUM_C.replace('\n', "\r\n")).into()),
        ("./-m {entry}.PY", utf16(SUM_PY)),
        ("latin.py", [b"# caf\xe9 cr\xe8me\n", SUM_PY.as_bytes()].concat()),
    ];
    for (name, content) in files {
        passes(workspace.write(name, content), &[name]);
    }
}

#[test]
fn old_c_and_new_cpp_both_build() {
    let workspace = Workspace::with_sums();
    workspace
        .write("old.c", "main() { int a, b; scanf(\"%d %d\", &a, &b); printf(\"%d\", a + b); }");
    workspace.write("new.cpp", format!("template <class T> concept Any = true;\n{SUM_CPP}"));
    passes(&workspace, &["old.c"]);
    let own_getline = format!("{SUM_C}int getline(char *line, int most) {{ return 0; }}");
    passes(workspace.write("book.c", own_getline), &["book.c"]);
    workspace.write("two.py", "#!/usr/bin/env python2\nprint 3\n");
    ends_as(&workspace, &["two.py"], "no_program", "Python 2");
    passes(&workspace, &["new.cpp"]);
}

#[test]
fn a_c_project_is_found_among_litter() {
    let workspace = Workspace::with_sums();
    workspace
        .write("hw/Project 1/src/sum.c", CALLS_ADD_C)
        .write("hw/Project 1/src/add.c", format!("#include \"Body.H\"\n{ADD_C}"))
        .write("hw/Project 1/src/body.h", "")
        .write("hw/Project 1/include/add.h", ADD_H)
        .write("hw/Project 1/tests/check.c", "int main(void) { return 1; }")
        .write("hw/Project 1/src/._sum.c", "\0\x05")
        .write("hw/Project 1/a.out", "\x7fELF")
        .write("hw/__MACOSX/sum.c", "\0")
        .write("hw/cmake-build-debug/CMakeFiles/id.c", "int main(void) {}");
    std::os::unix::fs::symlink("../..", workspace.path("hw/up")).unwrap();
    std::os::unix::fs::symlink("nowhere", workspace.path("hw/gone.c")).unwrap();
    passes(&workspace, &["hw"]);
}

#[test]
fn a_source_file_that_is_included_is_not_also_compiled() {
    let workspace = Workspace::with_sums();
    workspace
        .write("hw/sum.cpp", CALLS_ADD_C.replace("add.h", "add.cpp"))
        .write("hw/add.cpp", ADD_C);
    passes(&workspace, &["hw"]);
}

#[test]
fn an_ambiguous_entry_point_is_reported_with_its_candidates() {
    let workspace = Workspace::with_sums();
    workspace.write("c/one.c", SUM_C).write("c/two.c", SUM_C.replace('+', "*"));
    workspace.write("mixed/one.c", SUM_C).write("mixed/two.py", SUM_PY);
    workspace.write("none/notes.pdf", "%PDF");
    ends_as(&workspace, &["c"], "no_program", "one.c, two.c");
    ends_as(&workspace, &["mixed"], "no_program", "one.c, two.py");
    ends_as(&workspace, &["none"], "no_program", "notes.pdf is not a program");
    workspace.write("c/main.c", SUM_C).write("c/one.c", "int main() {}");
    ends_as(&workspace, &["c"], "no_program", "main.c, two.c");
    passes(workspace.write("c/two.c", "int main() {}"), &["c"]);
}

#[test]
fn python_starts_at_the_module_that_no_other_imports() {
    let workspace = Workspace::with_sums();
    workspace
        .write("hw/solve.py", CALLS_ADD_PY)
        .write("hw/add.py", format!("{ADD_PY}if __name__ == '__main__':\n    print(0)\n"))
        .write("hw/draft.py", "def unfinished(:\n")
        .write("hw/test_solve.py", "import solve\nprint('tested')\n")
        .write("package/app/__init__.py", "")
        .write("package/app/__main__.py", CALLS_ADD_PY.replace("from add", "from .add"))
        .write("package/app/add.py", ADD_PY);
    passes(&workspace, &["hw"]);
    passes(&workspace, &["package"]);
}

#[test]
fn a_data_file_that_the_source_names_is_in_the_working_folder() {
    let workspace = Workspace::with_sums();
    workspace.write("hw/sum.py", "print(eval(input().replace(' ', open('sign.txt').read())))");
    passes(workspace.write("hw/sign.txt", "+"), &["hw"]);
}

#[test]
fn a_zip_is_a_folder() {
    let workspace = Workspace::with_sums();
    let mut zip = zip::ZipWriter::new(std::fs::File::create(workspace.path("hw.zip")).unwrap());
    for (name, text) in [("hw/solve.py", CALLS_ADD_PY), ("hw/add.py", ADD_PY)] {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap();
    passes(&workspace, &["hw.zip"]);
    ends_as(workspace.write("bad.zip", "PK"), &["bad.zip"], "no_program", "bad.zip");
}

#[test]
fn a_tar_may_be_compressed_in_any_usual_way() {
    let workspace = Workspace::with_sums();
    workspace.write("hw/solve.py", CALLS_ADD_PY).write("hw/add.py", ADD_PY);
    for (tool, name) in [("xz", "hw.tar.xz"), ("xz", "hw.txz"), ("bzip2", "hw.tar.bz2")] {
        if have(tool) {
            run_tool(&workspace, &["tar", &format!("--{tool}"), "-cf", name, "hw"]);
            passes(&workspace, &[name]);
            let whole = std::fs::read(workspace.path(name)).unwrap();
            ends_as(
                workspace.write(name, &whole[..whole.len() - 9]),
                &[name],
                "no_program",
                "corrupt",
            );
        }
    }
}

#[test]
fn java_may_have_any_file_class_and_package_name() {
    if !have("javac") {
        return;
    }
    let workspace = Workspace::with_sums();
    let tally =
        format!("package hw1;\n// it's not public class Old\npublic class Tally {{ {JAVA_MAIN} }}");
    workspace
        .write("lee_123_Tally-1.java", [b"// caf\xe9\n", tally.as_bytes()].concat())
        .write("hw/src/a/App.java", "package a; public class App { static class Go { public static void main(String... x) { b.Sum.run(x); } } }")
        .write("hw/src/b/Sum.java", format!("package b; public class Sum {{ {} }}", JAVA_MAIN.replace("main", "run")))
        .write("hw/test/SumTest.java", "import org.junit.Test; class SumTest {}");
    passes(&workspace, &["lee_123_Tally-1.java"]);
    passes(&workspace, &["hw"]);
}

#[test]
fn java_recurses_deeply_makes_garbage_and_prints_alike_everywhere() {
    if !have("javac") {
        return;
    }
    let workspace = Workspace::new();
    workspace.case("1", "", "café 2.5 1000000\n").write(
        "Main.java",
        r#"public class Main {
            static int depth(int n) { return n == 0 ? 0 : 1 + depth(n - 1); }
            public static void main(String[] args) {
                int[][] kept = new int[2000][];
                for (int i = 0; i < 40000; i++) kept[i % 2000] = new int[10000];
                kept = null;
                System.out.printf("café %.1f %d%n", 2.5, depth(1000000));
            } }"#,
    );
    passes(&workspace, &["Main.java", "--time-limit", "20"]);
}

#[test]
fn javascript_uses_modules_recurses_deeply_and_makes_garbage() {
    if !have("node") {
        return;
    }
    let workspace = Workspace::with_sums();
    workspace
        .write("hw/app.js", format!("{READS_JS}console.log(require('./lib/add')(a, b));"))
        .write(
            "hw/lib/add.js",
            "const depth = n => n ? 1 + depth(n - 1) : 0;\n\
         const kept = [];\n\
         for (let i = 0; i < 10000; i++) kept[i % 500] = new Array(10000).fill(i);\n\
         module.exports = (a, b) => a + b + depth(300000) - 300000;\n",
        );
    passes(&workspace, &["hw", "--time-limit", "20"]);
    passes(&workspace, &["--time-limit", "20", "--", "node", "hw/app.js"]);
    ends_as(workspace.write("bad.js", "let = = 1"), &["bad.js"], "build_failed", "compile");
}

#[test]
fn rust_builds_from_a_cargo_layout() {
    if !have("rustc") {
        return;
    }
    let workspace = Workspace::with_sums();
    workspace
        .write("hw/Cargo.toml", "[package]\nname = \"hw\"\n")
        .write("hw/src/main.rs", "mod add;\nfn main() { println!(\"{}\", add::all(&std::io::read_to_string(std::io::stdin()).unwrap())); }")
        .write("hw/src/add.rs", "pub fn all<'a>(text: &'a str) -> i32 { text.split_whitespace().flat_map(str::parse::<i32>).sum() }")
        .write("hw/target/CACHEDIR.TAG", "")
        .write("hw/target/debug/main.rs", "fn main() {}");
    passes(&workspace, &["hw"]);
}

#[test]
fn a_rust_program_may_use_its_own_library() {
    if !have("rustc") {
        return;
    }
    let workspace = Workspace::with_sums();
    let main = "fn main() { println!(\"{}\", my_sums::all(std::io::stdin())); }";
    let library = "pub fn all(input: impl std::io::Read) -> i32 {
        std::io::read_to_string(input).unwrap().split_whitespace().flat_map(str::parse::<i32>).sum()
    }";
    workspace.write("hw/Cargo.toml", "[package]\nname = \"my-sums\"\n");
    passes(workspace.write("hw/src/main.rs", main).write("hw/src/lib.rs", library), &["hw"]);
    workspace.write("hw/src/lib.rs", library.replace("sum()", "total()"));
    workspace.run(&["check", "hw"]).exits(1).says("src/lib.rs:2");
}

#[test]
fn flags_may_be_a_list() {
    let workspace = Workspace::new();
    workspace.case("1", "", "a b\n").write("main.c", "#include <stdio.h>\nint main(){puts(SAID);}");
    workspace.write("casemark.toml", "[language.c]\nflags = ['-DSAID=\"a b\"']\n");
    passes(&workspace, &["main.c"]);
    workspace.write("casemark.toml", "[language.c]\nflags = 2\n");
    workspace.run(&["check", "main.c"]).exits(2).says("casemark.toml:2").says("expected flags as");
}

#[test]
fn go_builds_a_file_of_any_name_and_a_module() {
    if !have("go") {
        return;
    }
    let workspace = Workspace::with_sums();
    let main = "func main() { var a, b int; fmt.Scan(&a, &b); fmt.Println(SUM) }\n";
    workspace
        .write(
            "_sum_test.go",
            format!("package main\nimport \"fmt\"\n{}", main.replace("SUM", "a + b")),
        )
        .write("hw/go.mod", "module hw\n\ngo 1.18\n")
        .write(
            "hw/cmd/sum.go",
            format!(
                "package main\nimport (\"fmt\"; \"hw/add\")\n{}",
                main.replace("SUM", "add.Two(a, b)")
            ),
        )
        .write("hw/add/add.go", "package add\nfunc Two(a, b int) int { return a + b }\n");
    passes(&workspace, &["_sum_test.go"]);
    passes(&workspace, &["hw"]);
    workspace.write("hw/go.mod", "module hw\r\n\r\ngo 1.99.2\r\n\r\ntoolchain go1.99.3\r\n");
    let said = passes(&workspace, &["hw"])["guesses"].to_string();
    assert!(said.contains("go.mod says `go 1.99.2`"), "{said}");
}

#[test]
fn a_makefile_is_followed_and_its_stale_products_are_not() {
    if !have("make") {
        return;
    }
    let workspace = Workspace::with_sums();
    workspace
        .write("hw/Makefile", "bin/sum: sum.c obj/add.o\r\n\t$(CC) -Dplus=add $^ -o $@\r\nobj/add.o: add.c\r\n\t$(CC) -c $< -o $@\r\n")
        .write("hw/sum.c", CALLS_ADD_C.replace("add(", "plus("))
        .write("hw/add.h", ADD_H)
        .write("hw/add.c", ADD_C)
        .write("hw/obj/add.o", "stale")
        .write("hw/bin/sum", "\x7fELF stale\0");
    assert_eq!(passes(&workspace, &["hw"])["build"]["language"], "make");
}

#[test]
fn an_overlay_drives_the_submission_and_replaces_its_copies() {
    let workspace = Workspace::with_sums();
    workspace
        .write("casemark.toml", "overlay = \"given\"\n")
        .write("given/driver.c", CALLS_ADD_C)
        .write("given/add.h", ADD_H)
        .write("alone.c", ADD_C)
        .write("hw/src/add.c", format!("#include \"add.h\"\n{ADD_C}"))
        .write("hw/src/add.h", "#error the student's copy\n")
        .write("hw/src/main.c", "int main(void) { return 1; }")
        .write("own-main.c", format!("{ADD_C}{SUM_C}"));
    passes(&workspace, &["alone.c"]);
    passes(&workspace, &["hw"]);
    passes(&workspace, &["own-main.c"]);
    let solved = workspace.write("input", "2 3").run(&["solve", "input", "--reference", "alone.c"]);
    assert_eq!(solved.exits(0).stdout, "5\n");
}

#[test]
fn a_lone_file_takes_the_name_that_the_driver_imports() {
    let workspace = Workspace::with_sums();
    workspace
        .write("casemark.toml", "overlay = \"given\"\n")
        .write("given/driver.py", format!("import sys\n{CALLS_ADD_PY}"))
        .write("given/driver.c", CALLS_ADD_C)
        .write("student-a.py", ADD_PY)
        .write("student-b.h", ADD_C);
    passes(&workspace, &["student-a.py"]);
    passes(&workspace, &["student-b.h"]);
}

#[test]
fn so_does_the_one_module_among_tests_and_scraps() {
    let workspace = Workspace::with_sums();
    workspace.write("casemark.toml", "overlay = 'given'\n").write("given/run.py", CALLS_ADD_PY);
    for (folder, module, other, text) in [
        ("a", "src/add.py", "tests/test_add.py", "import add\n"),
        ("b", "ann.py", "run.py", "print('my copy')\n"),
        ("c", "ADD.py", "scratch.py", "print(1)\n"),
        ("d", "add (1).py", "test_add.py", "import add\n"),
    ] {
        workspace.write(&format!("{folder}/{module}"), ADD_PY);
        workspace.write(&format!("{folder}/{other}"), text);
        let result = passes(&workspace, &[folder]);
        assert!(result["guesses"].to_string().contains("built as add.py"), "{result:#}");
    }
    workspace.write("e/add1.py", ADD_PY).write("e/add2.py", "X = 1\n");
    assert_eq!(workspace.check(&["e"])["score"], 0);
}

#[test]
fn a_module_that_the_driver_loads_as_it_runs_is_not_called_set_aside() {
    let workspace = Workspace::with_sums();
    workspace.write("casemark.toml", "overlay = 'given'\n").write("ex1.py", SUM_PY);
    workspace.write("given/run.py", "__import__('ex%d' % 1)\n");
    assert_eq!(passes(&workspace, &["ex1.py"])["guesses"], Value::Null);
}

#[test]
fn a_data_file_whose_name_is_put_together_is_there_too() {
    let workspace = Workspace::with_sums();
    workspace.write("hw/sign1.txt", "+");
    for name in ["f'sign{1}.txt'", "'sign%d.txt' % 1", "'sign' + str(1) + '.txt'"] {
        let program = format!("print(eval(input().replace(' ', open({name}).read())))");
        passes(workspace.write("hw/sum.py", program), &["hw"]);
    }
}

#[test]
fn settings_change_add_and_restrict_languages() {
    let workspace = Workspace::with_sums();
    workspace.write(
        "casemark.toml",
        "languages = [\"c\", \"shell\"]\n\
         [language.c]\nflags = \"-DPLUS=+\"\n\
         [language.shell]\nextensions = [\".sh\"]\nbuild = \"sh -n {source}\"\nrun = \"sh {entry}\"\n",
    );
    passes(workspace.write("sum.c", SUM_C.replace('+', "PLUS")), &["sum.c"]);
    passes(workspace.write("sum.sh", "read a b\necho $((a + b))\n"), &["sum.sh"]);
    ends_as(workspace.write("sum.py", SUM_PY), &["sum.py"], "no_program", "takes only: c, shell");
}

#[test]
fn a_mistake_in_a_language_table_is_named() {
    let workspace = Workspace::with_sums();
    workspace.write("sum.c", SUM_C);
    for (settings, code, said) in [
        ("languages = [\"pyhton\"]", 2, "pyhton"),
        ("[language.c]\nbuild = \"gcc {src}\"", 2, "{src}"),
        ("[language.pascal]\nflags = \"-O2\"", 2, "`extensions`"),
        ("[language.c]\nflags = \"--no-such-flag\"", 3, "--no-such-flag"),
    ] {
        workspace.write("casemark.toml", settings).run(&["check", "sum.c"]).exits(code).says(said);
    }
}

#[test]
fn commands_work_as_they_are_typed() {
    let workspace = Workspace::with_sums();
    workspace
        .write("sum.c", SUM_C)
        .write("main.py", CALLS_ADD_PY)
        .write("add.py", ADD_PY)
        .write("pkg/__init__.py", "")
        .write("pkg/__main__.py", CALLS_ADD_PY)
        .write("sum.awk", "{ print $1 + $2 }")
        .write("script", format!("#!/usr/bin/env python3\r\n{CALLS_ADD_PY}"))
        .write("run.sh", "#!/bin/sh\nexec python3 \"$(dirname \"$0\")/main.py\"\n");
    run_tool(&workspace, &["gcc", "sum.c"]);
    run_tool(&workspace, &["python3", "-m", "venv", "--without-pip", ".venv"]);
    let version = std::fs::read_dir(workspace.path(".venv/lib")).unwrap().next().unwrap().unwrap();
    std::fs::write(version.path().join("site-packages/installed.py"), SUM_PY).unwrap();
    let absolute = workspace.path("a.out").display().to_string();
    let commands: &[&[&str]] = &[
        &["./a.out"],
        &[&absolute],
        &["pkg/../a.out"],
        &["python3", "main.py"],
        &["python3", "-u", "-m", "pkg"],
        &["python3", "-c", "import main"],
        &[".venv/bin/python", "-m", "installed"],
        &["sh", "-c", "./a.out"],
        &["sh", "-c", &format!("cat | {absolute}")],
        &["sh", "-c", "python3 main.py"],
        &["env", "A=1", "python3", "main.py"],
        &["timeout", "5", "./a.out"],
        &["awk", "-f", "sum.awk"],
        &["./script"],
        &["./run.sh"],
        &["sh", "run.sh"],
    ];
    for command in commands {
        passes(&workspace, &[&["--"], *command].concat());
    }
    passes(&workspace, &["a.out"]);
    workspace.run(&["check", "--", "no-such-command"]).exits(2).says("no-such-command");
    workspace.run(&["check", "--", "python3", "absent.py"]).exits(2).says("absent.py");
}

#[test]
fn java_commands_find_their_classes() {
    if !have("javac") {
        return;
    }
    let workspace = Workspace::with_sums();
    workspace.write("Main.java", format!("public class Main {{ {JAVA_MAIN} }}"));
    run_tool(&workspace, &["javac", "-d", "build", "Main.java"]);
    passes(&workspace, &["--", "java", "-cp", "build", "Main"]);
    std::fs::rename(workspace.path("build/Main.class"), workspace.path("Main.class")).unwrap();
    passes(&workspace, &["--", "java", "Main"]);
    passes(&workspace, &["--", "sh", "-c", "java Main"]);
    passes(&workspace, &["--", "java", "-Xmx64m", "-cp", ".", "Main"]);
}
