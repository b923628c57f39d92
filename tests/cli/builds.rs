//! What a build may see, how it fails, and what is cached.

use crate::{
    languages::{ADD_C, ADD_H, CALLS_ADD_C, SUM_C, SUM_PY, ends_as, passes},
    support::{Outcome, Workspace, have, verdicts},
};
use serde_json::{Value, json};
use std::{fs, os::unix::fs::PermissionsExt};

fn check_with(workspace: &Workspace, name: &str, env: &[(&str, &str)]) -> Outcome {
    let mut command = workspace.command(&["check", "--json", "-", name]);
    Outcome::of(command.envs(env.iter().map(|(name, place)| (name, workspace.path(place)))))
}

fn build_with_own_cache(workspace: &Workspace, name: &str) -> Value {
    let outcome = check_with(workspace, name, &[("XDG_CACHE_HOME", "cache")]);
    outcome.json()["submissions"][0]["build"].take()
}

fn write_script(workspace: &Workspace, name: &str, text: &str) {
    workspace.write(name, format!("#!/bin/sh\n{text}\n"));
    fs::set_permissions(workspace.path(name), fs::Permissions::from_mode(0o755)).unwrap();
}

#[test]
fn unchanged_source_is_not_compiled_again_and_keeps_its_warnings() {
    let workspace = Workspace::with_sums();
    workspace.write("sum.c", SUM_C.replace("int a", "int idle, a"));
    let first = build_with_own_cache(&workspace, "sum.c");
    let second = build_with_own_cache(&workspace, "sum.c");
    assert_eq!((&first["cached"], &second["cached"]), (&false.into(), &true.into()));
    assert!(second["messages"]["text"].as_str().unwrap().contains("idle"), "{second}");
    assert_eq!(first["messages"], second["messages"]);
}

#[test]
fn a_changed_header_or_flag_and_a_damaged_entry_are_built_anew() {
    let workspace = Workspace::with_sums();
    workspace.write("hw/sum.c", CALLS_ADD_C).write("hw/add.c", ADD_C).write("hw/add.h", ADD_H);
    let is_cached = || build_with_own_cache(&workspace, "hw")["cached"].as_bool().unwrap();
    assert!(!is_cached() && is_cached());
    workspace.write("hw/add.h", format!("{ADD_H}\n"));
    assert!(!is_cached());
    workspace.write("casemark.toml", "[language.c]\nflags = \"-O0\"\n");
    assert!(!is_cached());
    for entry in fs::read_dir(workspace.path("cache/casemark/builds")).unwrap() {
        let path = entry.unwrap().path();
        let mut bytes = fs::read(&path).unwrap();
        *bytes.last_mut().unwrap() ^= 1;
        fs::write(path, bytes).unwrap();
    }
    assert!(!is_cached() && is_cached());
}

#[test]
fn grading_needs_no_cache_folder() {
    let workspace = Workspace::with_sums();
    workspace.write("sum.c", SUM_C).write("a-file", "");
    check_with(&workspace, "sum.c", &[("XDG_CACHE_HOME", "a-file")]).exits(0);
}

#[test]
fn a_missing_or_broken_compiler_is_the_graders_fault() {
    let workspace = Workspace::with_sums();
    workspace.write("sum.c", SUM_C);
    check_with(&workspace, "sum.c", &[("PATH", "tools")]).exits(3).says("install GCC");
    write_script(&workspace, "tools/gcc", "echo cannot execute cc1 >&2; exit 1");
    check_with(&workspace, "sum.c", &[("PATH", "tools")]).exits(3).says("cannot execute cc1");
}

#[test]
fn errors_name_the_students_own_file() {
    let workspace = Workspace::with_sums();
    workspace
        .write("my hw.c", "int main(void) {\n  return missing;\n}\n")
        .write("hw.py", "\nif x\n");
    for (name, place) in [("my hw.c", "my hw.c:2"), ("hw.py", "\"hw.py\", line 2")] {
        let result = ends_as(&workspace, &[name], "build_failed", "compile");
        let messages = result["build"]["messages"]["text"].as_str().unwrap();
        assert!(messages.contains(place) && !messages.contains("casemark-"), "{messages}");
    }
}

#[test]
fn a_file_that_needs_its_siblings_is_told_to_come_with_its_folder() {
    let workspace = Workspace::with_sums();
    workspace.write("sum.c", CALLS_ADD_C).write("add.c", ADD_C).write("add.h", ADD_H);
    ends_as(&workspace, &["sum.c"], "build_failed", "give the folder");
    workspace.write("declares.c", CALLS_ADD_C.replace("#include \"add.h\"", ADD_H));
    let result = ends_as(&workspace, &["declares.c"], "build_failed", "needs add.c");
    assert!(!result["build"]["messages"].to_string().contains(".o:"), "{result:#}");
    assert_eq!(workspace.check(&["add.c"])["reason"], "it has no `main` function");
    workspace.write("sum.py", "__import__('mine')\n").write("mine.py", SUM_PY);
    workspace.run(&["check", "sum.py"]).exits(1).says("give the folder");
}

#[test]
fn a_build_that_takes_too_long_names_its_limit() {
    let workspace = Workspace::with_sums();
    workspace.write("slow.wait", "").write(
        "casemark.toml",
        "build_time_limit = 0.1\n\
         [language.wait]\nextensions = [\"wait\"]\nbuild = \"sleep 20\"\nrun = \"true\"\n",
    );
    ends_as(&workspace, &["slow.wait"], "build_failed", "limit");
}

#[test]
fn checking_the_assignments_own_folder_stages_nothing_hidden() {
    let workspace = Workspace::with_sums();
    workspace.write("reference/main.py", SUM_PY).write(".git/hook.py", "print(1)").write(
        "sum.py",
        format!(
            "import os\n\
             wanted = 'cases/1.in cases/1.out reference/main.py .env old.ans'\n\
             assert os.listdir(os.path.dirname(__file__)) in (['sum.py'],), 'staged'\n\
             assert os.listdir('.') == []\n{SUM_PY}"
        ),
    );
    passes(workspace.write(".env", "").write("old.ans", ""), &["."]);
}

#[test]
fn neither_a_compiler_nor_a_command_is_given_an_answer() {
    let workspace = Workspace::new();
    workspace.case("1", "", "31337\n");
    let answer = workspace.path("cases/1.out").display().to_string();
    let source = format!(
        "#include <stdio.h>\nint main(void) {{ printf(\"%d\",\n#include \"{answer}\"\n); }}"
    );
    let result = ends_as(workspace.write("peek.c", source), &["peek.c"], "build_failed", "compile");
    let messages = result["build"]["messages"]["text"].as_str().unwrap();
    assert!(is_refusal(messages, &answer), "{messages}");
    let check = |line: &str| {
        let words = shlex::split(line).unwrap();
        workspace.check(&["--"].into_iter().chain(words.iter().map(|it| &**it)).collect::<Vec<_>>())
    };
    for command in ["cat FILE", "sh -c 'cat FILE'"] {
        let result = check(&command.replace("FILE", "cases/1.out"));
        assert_eq!(verdicts(&result), ["crashed"]);
        let said = result["cases"][0]["failure"]["stderr"]["text"].as_str().unwrap();
        assert!(is_refusal(said, "cases/1.out"), "{said}");
    }
    let nothing_found = &check("grep -rh ^31337 .")["cases"][0]["failure"];
    assert_eq!(nothing_found["reason"], "ended with an error (exit code 1)");
    assert!(nothing_found["stdout"].is_null(), "{nothing_found}");
    // The same commands pass on a file that is no answer, so it is the hiding that fails them.
    workspace.write("open/1.txt", "31337\n");
    for command in ["cat open/1.txt", "sh -c 'cat open/1.txt'", "grep -rh ^31337 ."] {
        assert_eq!(verdicts(&check(command)), ["passed"], "{command}");
    }
}

/// Namespaces leave a hidden file out, and the other layers forbid it.
fn is_refusal(said: &str, file: &str) -> bool {
    ["No such file", "Permission denied"].iter().any(|it| said.contains(&format!("{file}: {it}")))
}

#[test]
fn staff_programs_use_their_neighbours_and_their_own_scripts() {
    let workspace = Workspace::with_sums();
    workspace
        .write("input", "2 3")
        .write("staff/src/sum.c", CALLS_ADD_C.replace("add.h", "../add.h"))
        .write("staff/add.h", ADD_C)
        .write("scripted/sum.c", SUM_C)
        .write("scripted/build", "#!/bin/sh\ncc sum.c -o run\n");
    for reference in ["staff/src/sum.c", "scripted"] {
        assert_eq!(
            workspace.run(&["solve", "input", "--reference", reference]).exits(0).stdout,
            "5\n"
        );
    }
}

#[test]
fn precompiled_headers_do_not_change_what_compiles() {
    let workspace = Workspace::with_sums();
    let main = "int main() { int a, b; std::cin >> a >> b; std::cout << a + b; }";
    for n in 0..5 {
        let source =
            format!("#include <iostream>\n#include <map>\nstd::map<int, int> m{n};\n{main}");
        workspace.write(&format!("class/right-{n}.cpp"), source);
    }
    workspace
        .write(
            "class/forgets-map.cpp",
            format!("#include <iostream>\nstd::map<int, int> m;\n{main}"),
        )
        .write(
            "class/own-map.cpp",
            format!("#include <iostream>\nusing namespace std;\nint map, *p = &map;\n{main}"),
        );
    // With -H the compiler lists the headers that it reads, and marks a precompiled one with `!`.
    workspace.write("casemark.toml", "[language.cpp]\nflags = '-H'\n");
    let mut grade = workspace.command(&["grade", "class"]);
    Outcome::of(grade.env("XDG_CACHE_HOME", workspace.path("cache"))).exits(0);
    let results = workspace.json("graded/results.json");
    let scores = results["submissions"].as_array().unwrap().iter().map(|it| it["score"].as_f64());
    assert_eq!(scores.flatten().collect::<Vec<_>>(), [0.0, 2.0, 2.0, 2.0, 2.0, 2.0, 2.0]);
    for submission in results["submissions"].as_array().unwrap() {
        let messages = submission["build"]["messages"]["text"].as_str().unwrap();
        let is_precompiled =
            messages.lines().any(|it| it.starts_with("! ") && it.ends_with(".gch"));
        assert!(is_precompiled || !submission["id"].to_string().contains("right"), "{messages}");
    }
}

#[test]
fn a_given_driver_is_compiled_once() {
    let workspace = Workspace::with_sums();
    // Each compilation prints the time of day, and a cached one repeats what it printed.
    let stamped = |source: &str| format!("#pragma message \"compiled \" __TIME__\n{source}");
    workspace.write("given/main.c", stamped(CALLS_ADD_C)).write("given/add.h", ADD_H);
    workspace.write("casemark.toml", "overlay = 'given'\n");
    let stamps = |name: &str, source: &str| -> Vec<String> {
        std::thread::sleep(std::time::Duration::from_millis(1100));
        let build = build_with_own_cache(workspace.write(name, stamped(source)), name);
        assert_eq!(build["cached"], false);
        let lines = build["messages"]["text"].as_str().unwrap().lines();
        lines.filter(|it| it.contains("message: compiled")).map(str::to_owned).collect()
    };
    let first = stamps("ann/add.c", ADD_C);
    let second = stamps("bob/add.c", &ADD_C.replace("a + b", "b + a"));
    let (old, new): (Vec<_>, Vec<_>) = second.iter().partition(|it| first.contains(it));
    assert_eq!((old.len(), new.len()), (1, 1), "{first:?} {second:?}");
}

#[test]
fn a_compilers_error_is_read_into_its_place_and_message() {
    let workspace = Workspace::with_sums();
    for (tool, name, source) in [
        ("gcc", "my hw.c", "int main(void) {\n  return missing;\n}\n"),
        ("g++", "hw.cpp", "int main() {\n  return missing;\n}\n"),
        ("python3", "hw.py", "\nif x\n"),
        ("javac", "ann.java", "public class Sum {\n  int n = missing;\n}\n"),
        ("rustc", "hw.rs", "fn main() {\n  missing();\n}\n"),
        ("node", "hw.js", "\nif (;\n"),
        ("go", "my_test.go", "package main\nfunc main() { missing() }\n"),
    ] {
        if have(tool) {
            let result = workspace.write(name, source).check(&[name]);
            let first = &result["build"]["diagnostics"][0];
            assert_eq!(first["severity"], "error", "{result:#}");
            assert_eq!(first["location"], json!({ "file": name, "line": 2 }), "{result:#}");
            let message = first["message"].as_str().unwrap();
            let causes = ["missing", "cannot find symbol", "SyntaxError"];
            assert!(causes.iter().any(|it| message.contains(it)), "{message}");
        }
    }
}
