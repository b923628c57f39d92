//! `leak_free`, with the real valgrind.

use crate::class::{scores, student};
use crate::machines::{EVERY, possible};
use crate::support::{Outcome, Workspace, have, verdicts};

/// Adds two numbers in a block of its own, and then does `last`.
fn program(last: &str) -> String {
    format!(
        "#include <stdio.h>\n#include <stdlib.h>\nint *kept;\nint main(void) {{\n    int *pair = (int *)malloc(2 * sizeof(int));\n    \
         scanf(\"%d %d\", pair, pair + 1);\n    printf(\"%d\\n\", pair[0] + pair[1]);\n    {last}\n    return 0;\n}}\n"
    )
}

fn assignment(top: &str) -> Option<Workspace> {
    let workspace = Workspace::new();
    workspace.write("casemark.toml", format!("{top}\n[groups.memory]\nleak_free = '*'\n"));
    workspace.write("clean.c", program("free(pair);")).write("leaks.c", program(""));
    have("valgrind").then_some(workspace)
}

fn with_a_case(top: &str) -> Option<Workspace> {
    assignment(top).inspect(|it| _ = it.case("1", "1 2\n", "3\n"))
}

#[test]
fn a_leak_names_the_line_that_allocated_it_on_every_machine() {
    let Some(workspace) = with_a_case("") else { return };
    for machine in possible(&EVERY) {
        machine.run(&workspace, &["check", "clean.c"]).exits(0);
        machine
            .run(&workspace, &["check", "leaks.c"])
            .exits(1)
            .says("leaks.c:5 allocates memory that is never freed");
    }
}

#[test]
fn memory_errors_break_the_rule_and_what_is_still_in_use_does_not() {
    let Some(workspace) = with_a_case("ignore_exit_code = true") else { return };
    for (name, last, words) in [
        (
            "a.c",
            "pair[2] = 1; free(pair);",
            "a.c:8 writes past the end of a block; the block was allocated at a.c:5",
        ),
        (
            "a.c",
            "free(pair); if (pair[0]) fflush(stdout);",
            "a.c:8 reads memory that was already freed",
        ),
        (
            "a.c",
            "int unset; if (unset) fflush(stdout); free(pair);",
            "a.c:8 uses a value that was never set",
        ),
        ("a.cpp", "delete[] pair;", "a.cpp:8 releases memory in the wrong way"),
        ("a.c", "fclose(stderr);", "leaks memory at a.c:5"),
        ("a.c", "kept = pair; char large[9000000]; large[0] = 1;", "Score 2/2"),
    ] {
        workspace.write(name, program(last)).run(&["check", name]).says(words);
    }
    let streams = "#include <iostream>\n#include <memory>\nint main() { std::ios::sync_with_stdio(false);\n\
                   auto a = std::make_unique<int>(); int b; std::cin >> *a >> b; std::cout << *a + b << '\\n'; }\n";
    workspace.write("b.cpp", streams).run(&["check", "b.cpp"]).exits(0);
}

#[test]
fn a_script_or_a_makefile_hides_no_leak() {
    let Some(workspace) = assignment("") else { return };
    workspace
        .write("cases/1.run", "echo 1 2 | ./sum 2>/dev/null | cat\n")
        .write("cases/1.out", "3\n");
    workspace.write("made/Makefile", "sum: sum.c\n\tgcc -O2 -fsanitize=address -o sum sum.c\n");
    workspace
        .write("made/sum.c", program(""))
        .run(&["check", "made"])
        .says("leaks memory at sum.c:5");
    workspace.write("made/sum.c", program("free(pair);")).run(&["check", "made"]).exits(0);
    workspace.run(&["check", "leaks.c"]).says("leaks memory at leaks.c:5");
}

#[test]
fn a_session_is_typed_under_valgrind_too() {
    let Some(workspace) = assignment("") else { return };
    workspace.write("cases/1.session", "<<1 2>>\n3\n");
    workspace.run(&["check", "clean.c"]).exits(0);
    workspace.run(&["check", "leaks.c"]).says("leaks memory at leaks.c:5");
}

#[test]
fn a_call_that_leaks_with_the_reference_too_is_our_fault() {
    let Some(workspace) = assignment("reference = 'reference.c'") else { return };
    let boxed = |first: &str| {
        format!(
            "#include <stdlib.h>\nint *box(int n) {{\n{first}\nint *it = malloc(sizeof n); *it = n; return it; }}\n"
        )
    };
    workspace
        .write("reference.c", boxed(""))
        .write("good.c", boxed(""))
        .write("bad.c", boxed("malloc(1);"));
    workspace.write("cases/1.call", "int *it = box(3); printf(\"%d\\n\", *it); free(it);\n");
    workspace.run(&["check", "good.c"]).exits(0);
    workspace.run(&["check", "bad.c"]).exits(1).says("leaks memory at bad.c:3");
    workspace.write("cases/1.call", "printf(\"%d\\n\", *box(3));\n");
    workspace.run(&["check", "good.c"]).exits(3).says("the reference also leaks");
}

#[test]
fn unit_tests_are_checked_too() {
    let Some(workspace) = assignment("[groups.unit]\ntests = 'box_test.cpp'") else { return };
    if !crate::unit_tests::have_files(&["/usr/include/gtest"]) {
        return;
    }
    let header = |end: &str| format!("struct Box {{\n    int *it = new int(3);\n    {end}\n}};\n");
    let test = "#include <gtest/gtest.h>\n#include \"box.h\"\nTEST(Box, Holds) { EXPECT_EQ(*Box().it, 3); }\n";
    workspace.write("box_test.cpp", test).write("reference/box.h", header("~Box() { delete it; }"));
    workspace.write("bad/box.h", header("")).write("good/box.h", header("~Box() { delete it; }"));
    workspace.run(&["check", "good"]).exits(0);
    workspace.run(&["check", "bad"]).exits(1).says("leaks memory at box.h:");
}

#[test]
fn a_secret_case_gives_away_the_line_alone_and_a_regrade_runs_nothing() {
    let Some(workspace) = assignment("") else { return };
    workspace.case("secret/1", "1 2\n", "3\n").write("class/leaks.c", program("malloc(4321);"));
    workspace.write("class/wrong.c", program("puts(\"more\"); free(pair);"));
    workspace.run(&["grade", "class"]).exits(0).says("1 student leaks memory");
    assert_eq!(scores(&workspace), ["leaks graded 1", "wrong graded 0"]);
    assert_eq!(verdicts(&student(&workspace, "wrong")), ["wrong_answer"; 2]);
    let feedback = workspace.read("graded/feedback/leaks.txt");
    assert!(feedback.contains("leaks.c:5 allocates") && !feedback.contains("bytes"), "{feedback}");
    workspace.run(&["grade", "class"]).says("0 new runs").says("No score moved");
}

#[test]
fn without_valgrind_nobody_is_marked_down() {
    let Some(workspace) = with_a_case("") else { return };
    std::fs::create_dir(workspace.path("bin")).unwrap();
    for tool in ["gcc", "as", "ld"] {
        std::os::unix::fs::symlink(
            format!("/usr/bin/{tool}"),
            workspace.path(&format!("bin/{tool}")),
        )
        .unwrap();
    }
    let mut command = workspace.command(&["check", "clean.c"]);
    Outcome::of(command.env("PATH", workspace.path("bin")))
        .exits(3)
        .says("apt install valgrind")
        .says("No score");
}
