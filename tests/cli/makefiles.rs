//! Makefiles that were written for another machine, or that do more than build.

use crate::class::scores;
use crate::compilers::guesses;
use crate::languages::{ADD_C, ADD_H, CALLS_ADD_C, SUM_C, ends_as, passes};
use crate::support::{Workspace, have, verdicts};

const SUM_CPP: &str =
    "#include <iostream>\nint main() { int a, b; std::cin >> a >> b; std::cout << a + b; }\n";
/// Without input it fails, after a while.
const NEEDS_INPUT: &str = "#include <stdio.h>\nint main(void) { int a, b, tries = 0;\n\
    while (scanf(\"%d %d\", &a, &b) != 2) if (++tries > 99) return 1;\nprintf(\"%d\\n\", a + b); }\n";

#[test]
fn a_compiler_that_the_machine_lacks_has_a_stand_in() {
    if !have("make") {
        return;
    }
    let workspace = Workspace::with_sums();
    workspace.write("hw/sum.cpp", SUM_CPP);
    for compiler in ["clang++-3", "/opt/homebrew/bin/g++-3", r"C:\MinGW\bin\mingw32-g++.exe"] {
        let flags =
            "-Weverything -Wno-everything -stdlib=libc++ -ferror-limit=1 -Qunused-arguments";
        workspace.write(
            "hw/Makefile",
            format!("CXX={compiler}\nsum: sum.cpp\n\t$(CXX) {flags} $< -o \"$@\"\n"),
        );
        let said = guesses(&passes(&workspace, &["hw"]));
        assert!(said.contains(&format!("`{compiler}` is not installed, so")), "{said}");
    }
    // Whichever of these is here, the other has a stand-in.
    for compiler in ["clang++", "g++", "/usr/local/opt/llvm/bin/clang++"] {
        passes(workspace.write("hw/Makefile", format!("all:\n\t{compiler} sum.cpp\n")), &["hw"]);
    }
    workspace.write("hw/sum.cpp", "int main() { return missing; }");
    ends_as(&workspace, &["hw"], "build_failed", "compile");
}

#[test]
fn a_failure_that_the_named_tool_might_not_have_is_the_graders_fault() {
    if !have("make") {
        return;
    }
    let workspace = Workspace::with_sums();
    workspace.write("hw/sum.c", SUM_C.replace("int a", "int idle, a"));
    for (recipe, tool) in
        [("clang-3 -Wall -Werror sum.c", "clang-3"), ("nvcc sum.c -o \"$@\"", "nvcc")]
    {
        workspace.write("hw/Makefile", format!("sum:\n\t{recipe}\n"));
        workspace.run(&["check", "hw"]).exits(3).says(&format!("needs `{tool}`"));
    }
    workspace.write("hw/Makefile", "sum:\n\tgxx sum.c\n");
    ends_as(&workspace, &["hw"], "build_failed", "compile");
}

#[test]
fn what_a_makefile_builds_is_not_run_by_it() {
    if !have("make") {
        return;
    }
    let workspace = Workspace::with_sums();
    workspace.write("hw/sum.c", NEEDS_INPUT);
    for rules in [
        "default:\n\tcc sum.c -o prog\n\t./prog\n",
        "all:\n\t@cc sum.c && clear; ./a.out < input.txt 2>&1 | tee log && rm a.out\n",
        "BIN := bin\nAPP = $(BIN)/sum\nall: build run clean\nbuild:\n\tmkdir $(BIN)\n\tcc sum.c \\\n\t  -o $(APP)\n\
         run:\n\ttime $(APP) > got.txt # try it\n\tdiff got.txt wanted.txt\nclean:\n\t$(RM) -r $(BIN)\n",
        "run: sum\n\tfor n in 1 2; do echo $$n | valgrind -q ./$<; done\n",
        "all:\n\tcc sum.c -o sum.exe\n\tsum.exe\n",
    ] {
        let said = guesses(&passes(workspace.write("hw/Makefile", rules), &["hw"]));
        assert!(said.contains("also runs what it builds"), "{rules}: {said}");
    }
    workspace.write("hw/Makefile", "sum: sum.c\nrun: sum\n\t./sum\n");
    assert!(!guesses(&passes(&workspace, &["hw"])).contains("also runs"));
}

#[test]
fn a_generator_that_the_build_needs_is_run() {
    if !have("make") {
        return;
    }
    let workspace = Workspace::with_sums();
    workspace
        .write("hw/gen.c", "#include <stdio.h>\nint main(void) { puts(\"#define PLUS +\"); }")
        .write("hw/sum.c", format!("#include \"sign.h\"\n{}", SUM_C.replace('+', "PLUS")))
        .write("hw/Makefile", "all:\n\tcc gen.c -o gen\n\t./gen > sign.h\n\trm gen\n\tcc sum.c\n");
    passes(&workspace, &["hw"]);
    // What the generator wrote some time ago does not count.
    workspace.write("hw/sign.h", "#define PLUS +\n");
    workspace.write("hw/gen.c", "#include <stdio.h>\nint main(void) { puts(\"#define PLUS -\"); }");
    assert_eq!(verdicts(&workspace.check(&["hw"])), ["wrong_answer", "wrong_answer"]);
}

#[test]
fn a_makefile_cannot_put_the_students_main_in_the_drivers_place() {
    if !have("make") {
        return;
    }
    let workspace = Workspace::with_sums();
    workspace.write("casemark.toml", "overlay = 'given'\n");
    workspace.write("given/run.c", CALLS_ADD_C).write("given/add.h", ADD_H);
    workspace.write("hw/add.c", ADD_C.replace('+', "-")).write("hw/demo.c", SUM_C);
    workspace.write("hw/Makefile", "demo:\n\tcc demo.c add.c\ntest:\n\tcc run.c add.c\n");
    assert_eq!(verdicts(&workspace.check(&["hw"])), ["wrong_answer", "wrong_answer"]);
    passes(workspace.write("hw/add.c", ADD_C), &["hw"]);
    workspace.write("hw/add.c", ADD_C.replace('+', "PLUS"));
    passes(workspace.write("hw/Makefile", "all:\n\tcc -DPLUS=+ run.c add.c\n"), &["hw"]);
}

#[test]
fn a_fault_in_the_makefile_itself_is_named() {
    if !have("make") {
        return;
    }
    let workspace = Workspace::with_sums();
    workspace.write("hw/sum.c", SUM_C);
    for (rules, cause) in [
        ("all:\n    cc sum.c\n", "Makefile:2 starts a command with spaces"),
        ("all:\n\tdel sum.exe\n\tcc sum.c\n", "runs `del`, which this machine lacks"),
        ("all: Sum.c\n\tcc Sum.c\n", "asks for Sum.c, and the file is sum.c"),
        ("all:\n\tcc sum.c list.c\n", "asks for list.c, which was not handed in"),
    ] {
        let hint = &workspace.write("hw/Makefile", rules).check(&["hw"])["build"]["hint"];
        assert!(hint["kind"] == "makefile" && hint.to_string().contains(cause), "{rules}: {hint}");
    }
}

#[test]
fn a_makefile_may_clear_the_screen_fill_an_empty_folder_and_build_for_debugging_too() {
    if !have("make") || !have("clear") {
        return;
    }
    let workspace = Workspace::with_sums();
    let rules = "all:\n\tclear\n\tcc sum.c -o bin/sum\n\tcc -g sum.c -o bin/sum_debug\n";
    workspace.write("class/ann/sum.c", SUM_C).write("class/ann/Makefile", rules);
    std::fs::create_dir(workspace.path("class/ann/bin")).unwrap();
    passes(&workspace, &["class/ann"]);
    workspace.run(&["grade", "class"]).exits(0);
    assert_eq!(scores(&workspace), ["ann graded 2"]);
}

#[test]
fn a_makefiles_own_flags_rule_also_with_sanitizers() {
    if !have("make") {
        return;
    }
    let workspace = Workspace::with_sums();
    workspace.write("hw/Makefile", "CC = cc -DPLUS=+ -Wall -Werror\nsum: sum.c\n");
    workspace.write("hw/sum.c", SUM_C.replace("int a", "int idle, a").replace('+', "PLUS"));
    ends_as(&workspace, &["hw", "--sanitize"], "build_failed", "compile");
    let past_the_end = "int list[2] = {0}; volatile int at = 2, got = list[at]; (void)got; printf";
    workspace.write("hw/sum.c", SUM_C.replace("printf", past_the_end).replace('+', "PLUS"));
    assert_eq!(verdicts(&workspace.check(&["hw", "--sanitize"])), ["crashed", "crashed"]);
}
