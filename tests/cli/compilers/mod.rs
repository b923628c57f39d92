//! What builds depends on neither our flags nor the compiler. CI also runs these tests with a
//! current GCC, and with Clang, as the only compiler on the PATH.

use crate::languages::{ADD_C, ADD_H, CALLS_ADD_C, SUM_C, passes};
use crate::support::{Outcome, Workspace};
use serde_json::Value;
use std::process::Command;

/// The compiler that casemark takes for a file.
fn compiler_for(name: &str) -> &'static str {
    let names = if name.ends_with(".c") { ["gcc", "clang"] } else { ["g++", "clang++"] };
    names.into_iter().find(|it| Command::new(it).arg("--version").output().is_ok()).unwrap()
}

fn printing_ok() -> Workspace {
    let workspace = Workspace::new();
    workspace.case("1", "\n", "ok\n");
    workspace
}

fn graded(workspace: &Workspace, more: &[&str]) -> Vec<Value> {
    workspace.run(&[&["grade", "class"], more].concat()).exits(0);
    workspace.json("graded/results.json")["submissions"].as_array().unwrap().clone()
}

pub fn guesses(result: &Value) -> String {
    let texts = result["guesses"].as_array().into_iter().flatten();
    texts.map(|it| it["text"].as_str().unwrap()).collect::<Vec<_>>().join("\n")
}

#[test]
fn the_usual_flags_build_the_same_programs_on_every_compiler() {
    let workspace = printing_ok();
    let mut expected = Vec::new();
    for program in include_str!("programs.txt").split("\n== ").skip(1) {
        let (title, source) = program.split_once('\n').unwrap();
        let (name, outcome) = title.split_once(' ').unwrap();
        let id = name.replace('.', "-");
        workspace.write(&format!("class/{id}/{name}"), format!("{source}\n"));
        expected
            .push((id, if outcome == "builds" { ("graded", 1.0) } else { ("build_failed", 0.0) }));
    }
    let results = graded(&workspace, &[]);
    assert_eq!(results.len(), expected.len());
    let wrong = expected.iter().filter_map(|(id, (status, score))| {
        let result = results.iter().find(|it| it["id"] == **id).unwrap();
        let said = result["build"]["messages"]["text"].as_str().unwrap_or_default();
        (result["status"] != *status || result["score"] != *score)
            .then(|| format!("{id}: {}\n{}\n{said}\n", result["status"], guesses(result)))
    });
    let wrong: String = wrong.collect();
    assert!(wrong.is_empty(), "{wrong}");
}

#[test]
fn a_flag_that_was_added_is_a_guess_also_from_the_cache_and_of_a_failed_build() {
    let workspace = printing_ok();
    let source = "#include <stdio.h>\nint main() { bool is_ok = true; puts(\"ok\"); }\n";
    workspace.write("right.c", source).write("wrong.c", source.replace("\"ok\"", "missing"));
    for name in ["right.c", "right.c", "wrong.c"] {
        let said = guesses(&workspace.check(&[name]));
        assert_eq!(said, "The usual flags failed, so -include stdbool.h was added.");
    }
}

/// Each draws a warning or an error from one of our flags, or is spared one by them.
const UNDER_COURSE_FLAGS: &[(&str, &str)] = &[
    ("clean.c", "#include <stdio.h>\nint main(void) { puts(\"ok\"); return 0; }"),
    ("unused.c", "#include <stdio.h>\nint main(void) { int idle; puts(\"ok\"); return 0; }"),
    (
        "maybe-unset.c",
        "#include <stdio.h>\nint main(void) { int c, most, first = 1;\n\
         while ((c = getchar()) != EOF) { if (first) most = c; if (c > most) most = c; first = 0; }\n\
         printf(\"%.*s\", most, \"ok\"); return 0; }",
    ),
    ("undeclared.c", "int main(void) { puts(\"ok\"); return 0; }"),
    ("no-int.c", "#include <stdio.h>\nmain(void) { puts(\"ok\"); return 0; }"),
    (
        "pointer.c",
        "#include <stdio.h>\nint main(void) { float f = 0; int *p = &f; puts(\"ok\"); return !p; }",
    ),
    ("posix.c", "#include <stdio.h>\nint main(void) { puts(\"ok\"); return fileno(stdin); }"),
    (
        "own-getline.c",
        "#include <stdio.h>\nint getline(void) { return 0; }\n\
         int main(void) { puts(\"ok\"); return getline(); }",
    ),
    (
        "inline.c",
        "#include <stdio.h>\ninline int zero(void) { return 0; }\n\
         int main(void) { puts(\"ok\"); return zero(); }",
    ),
    (
        "own-tolower.c",
        "#include <ctype.h>\n#include <stdio.h>\nint tolower(int c) { return c; }\n\
         int main(void) { puts(\"ok\"); return 0; }",
    ),
    (
        "old.cpp",
        "#include <cstdio>\nvoid show() throw(int) { puts(\"ok\"); }\nint main() { show(); }",
    ),
    (
        "new.cpp",
        "#include <cstdio>\ntemplate <class T> concept Any = true;\nint main() { puts(\"ok\"); }",
    ),
];

#[test]
fn a_courses_flags_accept_and_reject_what_they_do_alone() {
    for (flags, more) in [
        ("-Wall -Wextra -Werror -ansi -pedantic", &[][..]),
        ("-Wall -Werror", &[]),
        ("-Werror", &["--sanitize"]),
        ("-std=c99 -pedantic-errors", &[]),
        ("-Werror=implicit-function-declaration -Werror=uninitialized", &[]),
    ] {
        let workspace = printing_ok();
        let for_cpp =
            flags.replace("c99", "c++11").replace("-Werror=implicit-function-declaration", "");
        let settings =
            format!("[language.c]\nflags = '{flags}'\n[language.cpp]\nflags = '{for_cpp}'\n");
        workspace.write("casemark.toml", settings);
        for (name, source) in UNDER_COURSE_FLAGS {
            workspace
                .write(&format!("class/{}/{name}", name.replace('.', "-")), format!("{source}\n"));
        }
        // Two files that each define `count`, and a header whose warning must not be hidden.
        workspace
            .write("class/common/a.c", format!("int count;\n{}\n", UNDER_COURSE_FLAGS[0].1))
            .write("class/common/b.c", "int count;\n")
            .write("class/header/a.c", format!("#include \"own.h\"\n{}\n", UNDER_COURSE_FLAGS[0].1))
            .write("class/header/include/own.h", "int zero(void) { int idle; return 0; }\n");
        let mut accepted = Vec::new();
        for result in graded(&workspace, more) {
            let folder = workspace.path("class").join(result["id"].as_str().unwrap());
            let files = folder.read_dir().unwrap().map(|it| it.unwrap().path());
            let files: Vec<_> = files.filter(|it| it.is_file()).collect();
            let name = files[0].to_str().unwrap();
            let mut alone = Command::new(compiler_for(name));
            alone.args(if name.ends_with(".c") { flags } else { &for_cpp }.split_whitespace());
            alone.args(&files).args(["-Iinclude", "-o"]).arg(workspace.path("built"));
            let is_accepted = Outcome::of(alone.current_dir(&folder)).code == Some(0);
            assert_eq!(result["score"], f64::from(is_accepted), "{flags}: {result:#}");
            accepted.push(is_accepted);
        }
        assert!(accepted.contains(&true) && accepted.contains(&false), "{flags}");
    }
}

#[test]
fn flags_that_state_no_rule_keep_the_usual_build_and_an_unknown_one_is_no_zero() {
    let workspace = printing_ok();
    workspace.write("casemark.toml", "[language.c]\nflags = '-DGRADING -O1 -lm'\n");
    passes(workspace.write("old.c", "main() { puts(\"ok\"); exit(0); }"), &["old.c"]);
    workspace.write("casemark.toml", "[language.c]\nflags = '-Werror -Werror=no-such-thing'\n");
    workspace.run(&["check", "old.c"]).exits(3).says("no-such-thing");
}

#[test]
fn a_program_that_the_courses_flags_accept_still_gets_our_warnings() {
    let workspace = Workspace::with_sums();
    workspace.write("casemark.toml", "[language.c]\nflags = '-Werror'\n");
    workspace.write("hw/sum.c", CALLS_ADD_C.replace("int a", "int idle, a"));
    let result = passes(workspace.write("hw/add.c", ADD_C).write("hw/add.h", ADD_H), &["hw"]);
    let diagnostics = result["build"]["diagnostics"].as_array().unwrap();
    assert_eq!(diagnostics.len(), 1, "{result:#}");
    assert!(diagnostics[0]["message"].as_str().unwrap().contains("idle"), "{result:#}");
}

#[test]
fn sanitizers_never_decide_what_builds() {
    let workspace = printing_ok();
    // Without optimisation, the constant needs a definition outside its class.
    workspace.write(
        "limit.cpp",
        "#include <cstdio>\nstruct Limit { static const int most = 0; };\n\
         int same(const int &n) { return n; }\nint main() { puts(\"ok\"); return same(Limit::most); }\n",
    );
    let result = passes(&workspace, &["limit.cpp", "--sanitize"]);
    assert!(guesses(&result).contains("without them"), "{result:#}");
}

#[test]
fn a_class_that_shares_headers_is_built_in_the_usual_standard() {
    let workspace = printing_ok();
    for n in 0..5 {
        let source =
            format!("#include <iostream>\nint n{n};\nint main() {{ std::cout << \"ok\"; }}\n");
        workspace.write(&format!("class/student-{n}.cpp"), source);
    }
    for result in graded(&workspace, &[]) {
        assert_eq!((result["score"].as_f64(), &*guesses(&result)), (Some(1.0), ""), "{result:#}");
    }
}

#[test]
fn cmake_gives_its_definitions_folders_and_standard() {
    let workspace = Workspace::with_sums();
    let uses_them = "#include \"sums/v1/add.h\"\n#include <sums/v1/other.h>\n\
        #if defined(DEBUG) || defined(ON_WINDOWS) || defined(TESTING) || !defined(FAST)\n#error\n#endif\n";
    workspace
        .write(
            "hw/CMakeLists.txt",
            "\u{feff}project(Sums C)\r\nset(SIGN +) # add_definitions(-DON_WINDOWS)\r\n\
             option(QUICK \"Go fast (or not)\" ON)\r\n\
             add_executable(sums src/sum.c)\r\nadd_executable(checks tests/all.c)\r\n\
             target_include_directories(sums PRIVATE include)\r\n\
             TARGET_COMPILE_DEFINITIONS(sums PRIVATE\r\n  PLUS=${SIGN} PAIR=\"%d %d\" DEBUG)\r\n\
             target_compile_definitions(checks PRIVATE TESTING)\r\n\
             if(WIN32)\r\n  add_definitions(-DON_WINDOWS)\r\nendif()\r\n\
             if(QUICK)\r\n  add_compile_options(-O3 -DFAST)\r\nendif()\r\n",
        )
        .write("hw/include/sums/v1/add.h", "")
        .write("hw/include/sums/v1/other.h", "")
        .write(
            "hw/src/sum.c",
            uses_them.to_owned() + &SUM_C.replace('+', "PLUS").replace("\"%d %d\"", "PAIR"),
        );
    let said = guesses(&passes(&workspace, &["hw"]));
    assert!(said.contains("with PLUS=+, PAIR=\"%d %d\", FAST, as CMakeLists.txt says"), "{said}");
    assert!(said.contains("without DEBUG, TESTING, ON_WINDOWS of CMakeLists.txt"), "{said}");

    workspace.write("new/CMakeLists.txt", "set(CMAKE_CXX_STANDARD 23)\n").write(
        "new/sum.cpp",
        format!("#include <utility>\nenum E {{ e }};\nint n = std::to_underlying(e);\n{SUM_C}"),
    );
    assert!(guesses(&passes(&workspace, &["new"])).contains("-std=gnu++2b"));
}
