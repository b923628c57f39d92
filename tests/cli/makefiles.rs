//! Makefiles that were written for another machine, or that do more than build.

use crate::compilers::guesses;
use crate::languages::{SUM_C, ends_as, passes};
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
