//! Labs of several programs, on the bundled `first-lab`.

use crate::support::{Workspace, repository, verdicts};
use serde_json::{Value, json};
use std::fs;

pub fn right(name: &str) -> String {
    fs::read_to_string(repository().join("examples/first-lab/solutions/right").join(name)).unwrap()
}

/// One student is right, one has one part that does not build, and one has only the first.
pub fn lab() -> Workspace {
    let workspace = Workspace::new();
    workspace
        .copy_from(
            &repository().join("examples/first-lab"),
            &["casemark.toml", "cases", "reference"],
        )
        .write("class/whole/Lab 1/src/EX1.c", right("ex1.c"))
        .write("class/whole/Lab 1/ex2 (1).py", right("ex2.py"))
        .write("class/broken/ex1.c", "int main(void) { return undeclared; }\n")
        .write("class/broken/ex2.py", right("ex2.py"))
        .write("class/half/ex1.c", right("ex1.c"))
        .write("class/half/ex20.py", right("ex2.py"));
    workspace
}

fn scores(results: &Value) -> Value {
    let all = results["submissions"].as_array().unwrap();
    all.iter().map(|it| json!([it["id"], it["score"]])).collect()
}

#[test]
fn a_part_that_is_absent_or_does_not_build_costs_only_its_own_points() {
    let workspace = lab();
    workspace.run(&["grade", "class", "--junit", "junit.xml"]).exits(0);
    let results = workspace.json("graded/results.json");
    assert_eq!(scores(&results), json!([["broken", 6], ["half", 4], ["whole", 10]]));
    assert_eq!(results["submissions"][1]["parts"][1]["obstacle"], "absent_part");
    assert!(workspace.read("graded/feedback/broken.txt").contains("undeclared"));
    assert!(workspace.read("graded/feedback/half.txt").contains("no program is named ex2.*"));
    assert!(workspace.read("junit.xml").contains("undeclared"));
    for submission in results["submissions"].as_array().unwrap() {
        let folder = format!("class/{}", submission["id"].as_str().unwrap());
        assert_eq!(workspace.check(&[&folder])["score"], submission["score"]);
    }
}

#[test]
fn a_regrade_runs_only_the_part_that_changed_and_shards_agree() {
    let workspace = lab();
    workspace.run(&["grade", "class"]).exits(0);
    workspace.write("class/half/ex2.py", right("ex2.py"));
    workspace.run(&["grade", "class"]).exits(0).says("3 new runs").says("4 → 10");
    for (share, out) in [("1/2", "a"), ("2/2", "b")] {
        workspace.run(&["grade", "class", "--shard", share, "--out", out]).exits(0);
    }
    workspace.run(&["merge", "--out", "merged", "a", "b"]).exits(0);
    for name in ["grades.csv", "feedback/broken.txt"] {
        assert_eq!(
            workspace.read(&format!("merged/{name}")),
            workspace.read(&format!("graded/{name}"))
        );
    }
}

#[test]
fn the_kit_keeps_the_parts_and_their_settings_and_no_secret_session() {
    let workspace = lab();
    workspace.run(&["export", "student", "--out", "kit"]).exits(0);
    assert!(!workspace.path("kit/cases/ex1/secret").exists());
    workspace.run(&["check", "-a", "kit", "class/whole"]).exits(0);
    workspace.run(&["check", "-a", "kit", "class/half"]).exits(1).says("no program is named ex2.*");
}

#[test]
fn feedback_shows_an_open_session_and_nothing_of_a_secret_one() {
    let workspace = lab();
    workspace
        .write("cases/ex1/secret/odd.session", "<<73519>>\n<<1>>\n")
        .write("class/echo/ex1.py", "print('You said', input())\n");
    workspace.run(&["grade", "class"]).exits(0);
    let feedback = workspace.read("graded/feedback/echo.txt");
    assert!(feedback.contains("You said 3") && !feedback.contains("73519"), "{feedback}");
}

#[test]
fn a_flag_picks_one_of_several_programs_and_its_helpers() {
    let workspace = Workspace::with_sums();
    workspace
        .write("work/add.c", "int add(int a, int b) { return a + b; }\n")
        .write("work/other.c", "int main(void) { return broken; }\n")
        .write(
            "work/sum.c",
            "#include <stdio.h>\nint add(int, int);\n\
             int main(void) { int a, b; scanf(\"%d%d\", &a, &b); printf(\"%d\", add(a, b)); }\n",
        );
    workspace.run(&["check", "work", "--program", "SUM.*"]).exits(0);
    workspace.run(&["check", "work", "--program", "other.c"]).exits(1).says("broken");
}

#[test]
fn a_reference_without_a_part_stops_the_grading() {
    let workspace = lab();
    fs::remove_file(workspace.path("reference/ex2.py")).unwrap();
    workspace.run(&["expect"]).exits(2).says("ex2.*");
}

/// Parts `ex1` and `ex2`, each with one case that expects its number.
fn two_parts(settings: &str) -> Workspace {
    let workspace = Workspace::new();
    let groups = "[groups.ex1]\nprogram = 'ex1.*'\n[groups.ex2]\nprogram = 'ex2.*'\n";
    workspace.write("casemark.toml", format!("{settings}\n{groups}"));
    workspace.case("ex1/1", "", "1\n").case("ex2/1", "", "2\n");
    workspace
}

fn printing(function: &str) -> String {
    format!(
        "#include <stdio.h>\nint {function}(void);\nint main(void) {{ printf(\"%d\", {function}()); }}"
    )
}

#[test]
fn each_part_gets_its_own_driver() {
    let workspace = two_parts("overlay = 'given'");
    workspace
        .write("given/ex1_main.c", printing("one"))
        .write("given/ex2_main.c", printing("two"))
        .write("work/ex1.c", "int one(void) { return 1; }")
        .write("work/ex2.c", "int two(void) { return 2; }");
    assert_eq!(workspace.check(&["work"])["score"], 2);
    let submission = workspace.write("given/check.c", printing("two")).check(&["work"]);
    assert_eq!(submission["status"], "grader_fault");
}

#[test]
fn a_broken_helper_costs_only_the_part_that_calls_it() {
    let workspace = two_parts("");
    workspace
        .write("work/ex1.c", printing("one"))
        .write("work/ex2.c", printing("two"))
        .write("work/first.c", "int unit(void);\nint one(void) { return unit(); }")
        .write("work/unit.c", "int unit(void) { return 1; }")
        .write("work/second.c", "int two(void) { return 2 }");
    assert_eq!(verdicts(&workspace.check(&["work"])), ["passed", "skipped"]);
}

#[test]
fn an_old_draft_gives_way_and_a_rival_is_listed() {
    let workspace = two_parts("sandbox = 'preferred'");
    workspace
        .write("class/ada/old/ex1.py", "print(0)")
        .write("class/ada/ex1 (1).py", "print(1)")
        .write("class/ada/ex2.py", "print(2)")
        .write("class/ada/ex2_final.py", "print(0)");
    workspace.run(&["grade", "class"]).exits(0);
    let ada = &workspace.json("graded/results.json")["submissions"][0];
    assert!(ada["score"] == 2 && ada["attention"].to_string().contains("ex2_final.py"), "{ada}");
}

#[test]
fn generate_takes_the_part_of_its_group_and_no_other() {
    let workspace = two_parts("generator = 'echo'");
    workspace.write("reference/ex1.py", "print(1)").write("reference/ex2.py", "print(2)");
    let generate = |flags: &[&str]| workspace.run(&[&["generate", "-n", "1"], flags].concat());
    generate(&["--group", "ex2/more"]).exits(0);
    assert_eq!(workspace.read("cases/ex2/more/generated-1.out"), "2\n");
    generate(&["--group", "ex2", "--program", "ex1.*"]).exits(2).says("is ex2.*");
    generate(&["--program", "ex1.*"]).exits(2).says("--group");
    workspace.run(&["solve"]).exits(2).says("--program");
    workspace
        .case("stray", "", "")
        .run(&["check", "reference"])
        .says("no `program` is set for stray");
}
