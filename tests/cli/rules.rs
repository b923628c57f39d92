//! `must_use` and `must_not_use`. What each language's rules see is in `src/language/usage`.

use crate::class::{scores, student};
use crate::support::{Workspace, have, verdicts};

const PYTHON: &str = "a, b = map(int, input().split())  # no sum()\nprint(a + b)\n";
const WITH_SUM: &str =
    "from builtins import sum as total\nprint(total(map(int, input().split())))\n";

fn with_rules(tables: &str) -> Workspace {
    let workspace = Workspace::with_sums();
    workspace.write("casemark.toml", tables);
    workspace
}

#[test]
fn a_broken_rule_names_its_line_and_bars_what_requires_it() {
    if !have("python3") {
        return;
    }
    let workspace = with_rules(
        "[groups.'?']\npoints = 8\nrequires = ['own']\n[groups.own]\npoints = 2\nmust_not_use = ['sum', 'loop']\n",
    );
    workspace.write("class/right.py", PYTHON).write("class/sums.py", WITH_SUM);
    workspace.write("class/broken.py", "print(\n");
    workspace.run(&["check", "class/right.py"]).exits(0).says("Score 10/10");
    workspace
        .run(&["check", "class/sums.py"])
        .exits(1)
        .says("uses `sum` at sums.py:2")
        .says("Score 0/10");
    workspace.run(&["check", "class/sums.py", "--case", "own"]).exits(1).says("0 of 1 passed");

    workspace.run(&["grade", "class"]).exits(0);
    assert_eq!(scores(&workspace), ["broken build_failed 0", "right graded 10", "sums graded 0"]);
    let rule = &student(&workspace, "sums")["cases"][2];
    assert_eq!((&rule["name"], &rule["kind"]), (&"own/must_not_use".into(), &"rule".into()));
    assert_eq!((&rule["points"], &rule["max_points"]), (&0.into(), &2.into()));
    assert_eq!(rule["hint"]["location"]["line"], 2);
    assert!(workspace.read("graded/feedback/sums.txt").contains("sums.py:2 uses `sum`"));
}

#[test]
fn only_the_students_own_program_is_read() {
    let workspace = with_rules(
        "overlay = 'given'\n[groups.own]\nmust_not_use = ['abs', 'scanf']\nmust_use = 'recursion'\n",
    );
    let driver = "#include <stdio.h>\nint add(int, int);\nint main(void) { int a, b; scanf(\"%d %d\", &a, &b); printf(\"%d\\n\", add(a, b)); }\n";
    workspace
        .write("given/main.c", driver)
        .write("good/add.c", "int add(int a, int b) { return b ? add(a + 1, b - 1) : a; }\n")
        .write("good/add_old.c", "#include <stdlib.h>\nint add(int a, int b) { return abs(a + b); }\n")
        .write("bad/add.c", "#include \"own.h\"\nint idle(int n) { return n ? idle(n - 1) : 0; }\nint add(int a, int b) { return SIZE(a + b); }\n")
        .write("bad/own.h", "#include <stdlib.h>\n#define SIZE(n) abs(n)\n");
    assert_eq!(verdicts(&workspace.check(&["good"])), ["passed"; 4]);
    workspace
        .run(&["check", "bad"])
        .says("uses `abs` at own.h:2")
        .says("add.c:2 uses recursion")
        .says("never calls");
}

#[test]
fn a_rule_is_about_its_own_part_or_about_every_part_that_builds() {
    if !have("python3") {
        return;
    }
    let workspace = Workspace::new();
    let tables = "[groups.a]\nprogram = 'a.*'\n[groups.b]\nprogram = 'b.*'\n\
                  [groups.of-a]\nprogram = 'a.*'\nmust_not_use = ['sum']\n[groups.of-all]\nmust_not_use = ['sum']\n";
    workspace
        .write("casemark.toml", tables)
        .case("a/1", "1 2\n", "3\n")
        .case("b/1", "1 2\n", "3\n");
    workspace.write("lab/a.py", PYTHON).write("lab/b.py", WITH_SUM);
    assert_eq!(
        verdicts(&workspace.check(&["lab"])),
        ["passed", "passed", "passed", "wrong_answer"]
    );
    workspace.write("lab/a.py", "print(\n").write("lab/b.py", PYTHON);
    assert_eq!(verdicts(&workspace.check(&["lab"])), ["skipped", "passed", "skipped", "passed"]);
}

#[test]
fn called_functions_are_read_and_the_students_own_trials_are_not() {
    if !have("python3") {
        return;
    }
    let workspace = Workspace::new();
    workspace.write("casemark.toml", "[groups.own]\nmust_not_use = ['max']\n");
    workspace.write("cases/1.call", "largest([1, 3])\n").write("cases/1.out", "3\n");
    workspace.write(
        "good.py",
        "def largest(xs): return sorted(xs)[-1]\nif __name__ == '__main__':\n    print(max([1]))\n",
    );
    workspace
        .write("bad.py", "def largest(xs): return helper(xs)\ndef helper(xs): return max(xs)\n");
    workspace.run(&["check", "good.py"]).exits(0);
    workspace.run(&["check", "bad.py"]).exits(1).says("uses `max` at bad.py:2");
    workspace.write("cases/1.call", "main()\n").write("main.py", "def main(): return max(1, 3)\n");
    workspace.run(&["check", "main.py"]).exits(1).says("uses `max` at main.py:1");
}

#[test]
fn what_cannot_be_read_neither_passes_nor_costs_a_point() {
    if !(have("node") && have("python3")) {
        return;
    }
    let workspace = with_rules("[groups.own]\nmust_not_use = ['sum']\n");
    workspace.write("a.js", "console.log(3)\n").write("a.py", PYTHON);
    workspace.run(&["check", "a.js"]).exits(3).says("only from C, C++, Python and Java");
    workspace.run(&["check", "--", "python3", "a.py"]).exits(3).says("needs the source");
}

#[test]
fn a_mistake_in_the_settings_names_its_line() {
    for (table, words) in [
        ("[groups.a]\nmust_use = []", "casemark.toml:2: the list is empty"),
        (
            "[groups.a]\nmust_not_use = ['loops']",
            "casemark.toml:2: `loops` would be read as a name; write `loop`",
        ),
        ("[groups.a]\nmust_not_use = ['qsort, bsearch']", "is no name"),
        ("[groups.'a*']\nmust_use = 'loop'", "casemark.toml:1: a group with rules"),
        ("[groups.a]\nleak_free = 'large'", "casemark.toml:2: `large` matches no case"),
        ("[groups.a]\nrubric = { names = 0 }", "casemark.toml:2: a criterion needs"),
        ("[groups.a]\nrubric = { names = 1, Names = 1 }", "two items are called"),
        (
            "[groups.a]\npoints = 5\nrubric = { names = 3 }",
            "has 5 points, but its rubric adds up to 3",
        ),
    ] {
        with_rules(table).write("a.c", "").run(&["check", "a.c"]).exits(2).says(words);
    }
}

#[test]
fn a_kit_has_the_open_rules_and_other_commands_pass_over_them() {
    if !have("python3") {
        return;
    }
    let workspace = with_rules(
        "reference = 'reference.py'\n[groups.own]\nmust_not_use = ['sum']\n[groups.'secret/hidden']\nmust_not_use = ['divmod']\n\
         [groups.memory]\nleak_free = 'secret/big'\n[groups.style]\nrubric = { names = 5 }\n\
         [submissions]\n'sums.py' = 'wrong_answer'\n",
    );
    workspace
        .case("secret/big/1", "5 5\n", "10\n")
        .write("reference.py", WITH_SUM)
        .write("sums.py", WITH_SUM);
    workspace.run(&["expect", "--check"]).exits(0).never_says("own");
    workspace.run(&["audit"]).exits(0).says("own/must_not_use").says("also earns 2 from");
    workspace.run(&["export", "student", "--out", "kit"]).exits(0);
    let settings = workspace.read("kit/casemark.toml");
    assert!(!settings.contains("divmod") && !settings.contains("secret"), "{settings}");
    workspace
        .run(&["check", "-a", "kit", "sums.py"])
        .says("Score 2/3")
        .says("5 more points are marked by hand");
}
