//! Starting an assignment, handing it out, and what an installer needs.

use crate::support::{Outcome, Workspace, have, repository, verdicts};
use std::{fs, process::Command};
use walkdir::WalkDir;

const SUM: &str = "print(sum(map(int, input().split())))\n";

/// Every name and all content under a folder.
fn everything_in(workspace: &Workspace, folder: &str) -> String {
    let entries = WalkDir::new(workspace.path(folder)).into_iter().map(Result::unwrap);
    let shown = |it: walkdir::DirEntry| {
        format!("{}\n{}\n", it.path().display(), fs::read_to_string(it.path()).unwrap_or_default())
    };
    entries.map(shown).collect()
}

fn export(workspace: &Workspace, args: &[&str]) -> Outcome {
    workspace.run(&[&["export", "student", "--out", "kit"], args].concat())
}

#[test]
fn a_new_assignment_passes_audit_and_its_generator_makes_legal_inputs() {
    let workspace = Workspace::new();
    workspace.run(&["init", "hw"]).exits(0);
    workspace.run(&["audit", "-a", "hw"]).exits(0).never_says("warning");
    workspace.run(&["expect", "--check", "-a", "hw"]).exits(0);
    assert_eq!(workspace.check(&["-a", "hw", "hw/solutions/right.py"])["score"], 100);
    for (seed, size) in [("0", "0"), ("18446744073709551615", "5"), ("3", "100000")] {
        let made = Outcome::of(
            Command::new("python3").arg(workspace.path("hw/generator.py")).args([seed, size]),
        );
        workspace.write(&format!("hw/cases/sample/made-{size}.in"), &made.exits(0).stdout);
    }
    workspace.run(&["expect", "-a", "hw"]).exits(0).says("3 written");
}

#[test]
fn the_commented_settings_of_a_new_assignment_are_real() {
    let workspace = Workspace::new();
    workspace.run(&["init", "."]).exits(0);
    let settings = workspace.read("casemark.toml");
    let is_setting =
        |rest: &&str| rest.starts_with('[') || rest.contains(" = ") && !rest.starts_with("checker");
    let lines =
        settings.lines().map(|line| line.strip_prefix("# ").filter(is_setting).unwrap_or(line));
    workspace
        .write("casemark.toml", lines.collect::<Vec<_>>().join("\n"))
        .write("driver/notes.txt", "");
    workspace.run(&["check", "solutions/right.py"]).exits(0).says("best-stretch");
}

#[test]
fn init_copies_a_bundled_assignment_and_never_overwrites() {
    let workspace = Workspace::new();
    workspace.run(&["init", "tree", "-a", "tictactoe-tree"]).exits(0);
    assert_eq!(workspace.check(&["-a", "tree", "tree/examples/class/right-c.c"])["score"], 100);
    workspace.run(&["init", "x", "-a", "tictactoe"]).exits(2).says("tictactoe-tree");
    workspace.write("mine/statement.md", "mine");
    workspace.run(&["init", "mine"]).exits(2).says("statement.md: already exists");
    assert_eq!(workspace.read("mine/statement.md"), "mine");
    assert!(!workspace.path("mine/cases").exists() && !workspace.path("x").exists());
    workspace.run(&["init", "mine/statement.md"]).exits(2).says("is not a folder");
}

#[test]
fn a_kit_holds_no_secret_and_scores_its_samples() {
    let workspace = Workspace::new();
    let settings = "# TOP-SECRET remark\ngenerator = 'make.py'\ncompare = 'tokens'\n\
        [language.c]\nflags = '-DANSWER=3'\n[groups.sample]\npoints = 0\n\
        [groups.'secret/TOP-SECRET']\npoints = 9\n[submissions]\n'TOP-SECRET.py' = 'passed'\n";
    workspace.write("casemark.toml", settings).write("README.md", "TOP-SECRET");
    for program in ["reference.py", "make.py", "TOP-SECRET.py"] {
        workspace.write(program, format!("{SUM}# TOP-SECRET"));
    }
    workspace.write("statement.md", "Add. ![](art/sum.png)").write("art/sum.png", "picture");
    workspace.write("cases/sample/1.in", "1 2\n").case("secret/TOP-SECRET/1", "7 770\n", "777\n");
    export(&workspace, &[]).exits(0).says("1 of 2 cases");
    let kit = everything_in(&workspace, "kit");
    assert!(!["TOP-SECRET", "777", "input()"].iter().any(|it| kit.contains(it)), "{kit}");
    assert_eq!(workspace.read("kit/cases/sample/1.out"), "3\n");
    assert_eq!(workspace.read("kit/art/sum.png"), "picture");
    workspace.write("a.c", "#include <stdio.h>\nint main(void) { printf(\"  %d\", ANSWER); }\n");
    workspace.run(&["check", "-a", "kit", "a.c"]).exits(0).says("Score 1/1");
    export(&workspace, &[]).exits(2).says("is not empty");
}

#[test]
fn visible_cases_keep_their_points_and_rules() {
    let workspace = Workspace::new();
    workspace.case("sample/1", "1 2\n", "3\n").case("secret/1", "1 1\n", "2\n");
    workspace.case("open/1", "1 2\n", "3\n").case("open/2", "2 2\n", "4\n");
    let settings = "[groups.sample]\npoints = 2\n[groups.secret]\npoints = 70\n\
        [groups.open]\npoints = 30\nall_or_nothing = true\nrequires = ['secret', 'sample']\n";
    workspace.write("casemark.toml", settings).write("three.py", "print(3)");
    export(&workspace, &[]).exits(0);
    workspace.run(&["check", "-a", "kit", "three.py"]).exits(1).says("Score 2/32");
    assert!(!workspace.read("kit/casemark.toml").contains("secret"));
}

#[test]
fn flags_sidecars_and_a_course_s_own_file_names_carry_over() {
    let workspace = Workspace::new();
    workspace.write("t/input/1.txt", "1\n").write("t/output/1.txt", "0.333 a b given\n");
    workspace.write("t/input/1.args", "'a b'").write("t/input/1.exit", "3");
    workspace.write("t/input/1.files/data.txt", "given");
    workspace
        .write("a.py", "import sys\nprint(1 / 3, sys.argv[1], open('data.txt').read())\nexit(3)");
    export(&workspace, &["--cases", "t", "--float-tolerance", "0.01", "--time-limit", "0.7"])
        .exits(0);
    assert_eq!(verdicts(&workspace.check(&["-a", "kit", "a.py"])), ["passed"]);
    assert!(workspace.read("kit/casemark.toml").contains("time_limit = 0.7"));
}

#[test]
fn a_checker_travels_with_its_imports_from_wherever_it_lies() {
    let checker = "import sys, rule\nsys.exit(42 if rule.is_even(int(input())) else 43)\n";
    for named in
        ["../tools/check.py", "python3 ../tools/check.py", "own/check.py", "python3 own/check.py"]
    {
        let workspace = Workspace::new();
        for folder in ["tools", "hw/own"] {
            workspace.write(&format!("{folder}/check.py"), checker);
            workspace.write(&format!("{folder}/rule.py"), "is_even = lambda n: n % 2 == 0\n");
            workspace.write(&format!("{folder}/other.py"), "TOP-SECRET");
        }
        workspace.write("hw/cases/1.in", "\n").write("hw/cases/1.out", "2\n");
        workspace.write("hw/casemark.toml", format!("checker = '{named}'\noverlay = 'lib'"));
        workspace.write("hw/lib/given.py", "EIGHT = 8");
        export(&workspace, &["-a", "hw"]).exits(0);
        ["hw", "tools"].iter().for_each(|it| fs::remove_dir_all(workspace.path(it)).unwrap());
        workspace.write("even.py", "import given\nprint(given.EIGHT)").write("odd.py", "print(7)");
        assert_eq!(verdicts(&workspace.check(&["-a", "kit", "even.py"])), ["passed"], "{named}");
        assert_eq!(verdicts(&workspace.check(&["-a", "kit", "odd.py"])), ["wrong_answer"]);
        assert!(!everything_in(&workspace, "kit").contains("TOP-SECRET"));
    }
}

#[test]
fn a_kit_that_would_hold_the_reference_or_no_case_is_refused() {
    let workspace = Workspace::with_sums();
    workspace.write("reference.py", SUM).write("check.py", "import reference\n");
    export(&workspace, &["--checker", "check.py"])
        .exits(2)
        .says("reference.py: belongs to the reference");
    workspace.write("hidden/secret/1.in", "1 2\n");
    export(&workspace, &["--cases", "hidden"]).exits(2).says("every case is secret");
    assert!(!workspace.path("kit").exists());
}

#[test]
fn bundled_assignments_make_kits_an_interactive_one_too() {
    for (name, solution) in [
        ("tictactoe-tree", "examples/class/right-c.c"),
        ("four-by-four-player", "examples/four-by-four-player/solutions/right.c"),
    ] {
        let workspace = Workspace::new();
        export(&workspace, &["-a", name]).exits(0);
        let graded = workspace.check(&["-a", "kit", repository().join(solution).to_str().unwrap()]);
        assert_eq!(verdicts(&graded), ["passed"; 2]);
        assert!(graded["score"].as_f64().unwrap() > 0.0);
        assert!(workspace.path("kit/statement.md").exists());
        assert!(!workspace.read("kit/casemark.toml").contains("secret"));
    }
}

#[test]
fn a_package_s_kit_compares_as_the_package_does() {
    let workspace = Workspace::new();
    workspace
        .write("p/problem.yaml", "type: scoring\nvalidator_flags: float_absolute_tolerance 0.1\n");
    workspace.write("p/data/sample/1.in", "\n").write("p/data/sample/1.ans", "YES 1.0\n");
    workspace
        .write("p/data/secret/TOP-SECRET.in", "\n")
        .write("p/data/secret/TOP-SECRET.ans", "yes 1\n");
    workspace.write("p/submissions/accepted/a.py", "print('yes 1.05') # TOP-SECRET");
    workspace.write("p/problem_statement/problem.en.tex", "Say yes.");
    workspace.write("p/problem_statement/solution.en.tex", "TOP-SECRET");
    export(&workspace, &["-a", "p"]).exits(0);
    let kit = everything_in(&workspace, "kit");
    assert!(
        kit.contains("Say yes.") && kit.contains("time_limit") && !kit.contains("TOP-SECRET"),
        "{kit}"
    );
    workspace
        .run(&["check", "-a", "kit", "p/submissions/accepted/a.py"])
        .exits(0)
        .says("Score 1/1");
    workspace.write("far.py", "print('yes 1.2')").run(&["check", "-a", "kit", "far.py"]).exits(1);
}

#[test]
fn bash_completes_commands_and_options() {
    let workspace = Workspace::new();
    for shell in ["zsh", "fish", "bash"] {
        let script = workspace.run(&["completions", shell]);
        workspace.write("script", &script.exits(0).says("hide-secret").stdout);
    }
    let typed = r#"source "$0"; COMP_WORDS=(casemark check --hide-s); COMP_CWORD=2
        _casemark casemark --hide-s check; echo "${COMPREPLY[@]}""#;
    let completed =
        Outcome::of(Command::new("bash").args(["-c", typed]).arg(workspace.path("script")));
    assert_eq!(completed.stdout, "--hide-secret\n");
}

#[test]
fn the_manual_has_every_command_with_its_options_and_examples() {
    if !have("groff") {
        return;
    }
    let workspace = Workspace::new();
    workspace.write("casemark.1", &workspace.run(&["manual"]).exits(0).stdout);
    let mut groff = Command::new("groff");
    let page = Outcome::of(
        groff.args(["-man", "-Tascii", "-P-cbou", "-ww"]).arg(workspace.path("casemark.1")),
    );
    assert_eq!(page.exits(0).stderr, "");
    page.says("CASEMARK EXPORT GRADESCOPE")
        .says("--time-budget")
        .says("casemark init hw1")
        .says("EXIT CODES");
}

#[test]
fn a_document_of_solutions_stays_out_of_the_kit() {
    let workspace = Workspace::with_sums();
    let documents =
        [("problem.en.md", true), ("problem.solution.md", false), ("statement/answers.pdf", false)];
    for (name, _) in documents {
        workspace.write(name, "text");
    }
    workspace.run(&["export", "student", "--out", "kit"]).exits(0);
    for (name, is_handed_out) in documents {
        assert_eq!(workspace.path("kit").join(name).exists(), is_handed_out, "{name}");
    }
    workspace.run(&["export", "gradescope", "--out", "problem.en.md"]).exits(2).says("is no zip");
}
