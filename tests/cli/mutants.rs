//! `audit --mutants`.

use crate::support::{Workspace, have};
use serde_json::{Value, json};

const IN_C: &str = r#"#include <stdio.h>
int main(void) {
    int mark;
    scanf("%d", &mark);
    if (mark >= 5) puts("pass");
    else puts("fail");
}
"#;
const IN_PYTHON: &str = "mark = int(input())\n\n\n\nprint('pass' if mark >= 5 else 'fail')\n";

/// Neither case lies near the pass mark.
fn weak_cases() -> Workspace {
    let workspace = Workspace::new();
    workspace.case("high", "9\n", "pass\n").case("low", "1\n", "fail\n");
    workspace.write("gen.py", "import sys\nprint(int(sys.argv[1]) % 11)\n");
    workspace
}

fn mutants(workspace: &Workspace, args: &[&str], code: i32) -> Value {
    let outcome = workspace.run(&[&["audit", "--mutants", "--json", "-"], args].concat());
    outcome.exits(code).json()["mutants"].take()
}

fn survivor<'a>(mutants: &'a Value, code: &str) -> Option<&'a Value> {
    let mut all = mutants["survivors"].as_array().unwrap().iter();
    all.find(|it| it["edit"]["after"][0].as_str().is_some_and(|it| it.contains(code)))
}

#[test]
fn a_weak_case_folder_is_exposed_and_repaired() {
    for (tool, name, right) in [("gcc", "right.c", IN_C), ("python3", "right.py", IN_PYTHON)] {
        if !(have(tool) && have("python3")) {
            continue;
        }
        let workspace = weak_cases();
        let wrong = name.replace("right", "wrong");
        workspace.write(name, right).write(&wrong, right.replace(">=", ">"));
        workspace.run(&["check", &wrong]).exits(0);

        let args = ["--reference", name, "--generator", "gen.py", "--save", "cases/more"];
        let weak = mutants(&workspace, &args, 1);
        let off_by_one = survivor(&weak, "mark > 5").unwrap();
        assert_eq!(off_by_one["edit"]["line"], 5);
        let case = &weak["proposed_cases"][off_by_one["told_apart_by"].as_u64().unwrap() as usize];
        assert_eq!((&case["input"], &case["expected"]), (&json!("5\n"), &json!("pass\n")));
        assert_eq!(workspace.read(case["saved"].as_str().unwrap()), "5\n");
        let survivors = weak["survivors"].as_array().unwrap().len() as u64;
        assert_eq!(weak["caught"].as_u64().unwrap() + survivors, weak["made"]);

        let repaired = mutants(&workspace, &args, 0);
        assert_eq!((&repaired["caught"], &repaired["survivors"]), (&weak["made"], &json!([])));
        workspace.run(&["check", &wrong]).exits(1);
        workspace.run(&["check", name]).exits(0);
    }
}

#[test]
fn survivors_that_nothing_tells_apart_fail_nothing() {
    if !have("python3") {
        return;
    }
    let workspace = weak_cases();
    workspace.write("right.py", IN_PYTHON);
    let outcome = workspace.run(&["audit", "--mutants", "--reference", "right.py"]);
    outcome.exits(0).says("Possibly equivalent").says("there is no generator");
    outcome.says("right.py:5  print('pass' if mark > 5 else 'fail')");
}

#[test]
fn a_known_right_solution_stands_in_for_a_built_in_reference() {
    if !have("gcc") {
        return;
    }
    let workspace = Workspace::new();
    workspace.write("casemark.toml", "format = 1\nreference = \"builtin:tictactoe-tree\"\n");
    workspace.write("cases/1.in", "1\n0 -1 0 0 O\n");
    workspace.run(&["audit", "--mutants"]).exits(2).says("nothing to make mutants of");

    let settings = workspace.read("casemark.toml") + "[submissions]\n\"a.c\" = \"passed\"\n";
    let program = "#include <stdio.h>\nint main(void) { printf(\"Tie\\n0 %d O\\n\", 0); }\n";
    workspace.write("casemark.toml", settings).write("a.c", program);
    let found = mutants(&workspace, &[], 0);
    assert_eq!(found["program"], "a.c");
    assert!(found["caught"].as_u64() >= Some(2) && found["caught"] == found["made"], "{found}");
}

#[test]
fn a_program_that_sleeps_or_says_much_has_its_survivors_too() {
    if !have("python3") {
        return;
    }
    for (start, compare) in
        [("__import__('time').sleep(.35)", "lines"), ("print('.' * int(1e5))", "contains")]
    {
        let workspace = weak_cases();
        workspace.write("right.py", format!("{start}\n{IN_PYTHON}"));
        let found = mutants(&workspace, &["--reference", "right.py", "--compare", compare], 0);
        assert!(survivor(&found, "mark > 5").is_some(), "{found}");
    }
}
