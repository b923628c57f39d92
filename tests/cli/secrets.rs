//! What `--hide-secret` hides and what it leaves, and text that must not reach a reader raw.

use crate::class::{HALF, RIGHT, files, student};
use crate::support::{Outcome, Workspace};

fn with_a_secret() -> Workspace {
    let workspace = Workspace::new();
    workspace.case("sample/1", "1 2\n", "3\n").case("secret/1", "7001 7002\n", "14003\n");
    workspace.write("class/student-a.c", RIGHT);
    workspace
}

#[test]
fn a_reference_that_fails_on_a_secret_case_shows_only_its_name() {
    let workspace = with_a_secret();
    std::fs::remove_file(workspace.path("cases/secret/1.out")).unwrap();
    workspace.write("reference.sh", "cat >&2; exit 77");
    for command in [&["check", "class/student-a.c"], &["grade", "class"]] {
        let args = [&command[..], &["--reference", "sh reference.sh"]].concat();
        workspace.run(&args).exits(2).says("7001 7002");
        let hidden = workspace.run(&[&args[..], &["--hide-secret"]].concat());
        hidden.exits(2).says("secret/1").never_says("7001 7002").never_says("code 77");
    }
}

#[test]
fn a_checker_that_fails_on_a_secret_case_shows_only_its_name() {
    let workspace = with_a_secret();
    workspace.write(
        "judge.sh",
        "grep -q 7001 $1 || exit 42; cp $1 $3/score.txt; sed -i s/^/X/ $3/score.txt; exit 42",
    );
    let grade = ["grade", "class", "--checker", "sh judge.sh"];
    workspace.run(&grade).exits(3);
    assert!(workspace.read("graded/grades.csv").contains("X7001"));
    workspace.run(&[&grade[..], &["--hide-secret"]].concat()).exits(3).never_says("X7001");
    for file in ["grades.csv", "results.json", "report.html", "feedback/student-a.txt"] {
        assert!(!workspace.read(&format!("graded/{file}")).contains("X7001"), "{file}");
    }
    assert!(student(&workspace, "student-a")["reason"].as_str().unwrap().contains("secret/1"));
}

#[test]
fn hiding_secret_cases_leaves_the_staffs_list_and_feedback_has_none_of_it() {
    let workspace = with_a_secret();
    workspace.write("class/student-b.c", RIGHT).write("class/student-c.c", HALF);
    let overrides = "id,score,adjust,reason\nstudent-c,hold,,under review\nstudent-a,,5,bonus\n";
    workspace.write("exceptions/overrides.csv", overrides);
    workspace.write("book.csv", "id,Sums\nstudent-a,\nstudent-b,\nstudent-c,\n");
    let line = "grade class --hide-secret --exceptions exceptions --gradebook book.csv --column Sums --id-column id";
    let grading = workspace.run(&line.split(' ').collect::<Vec<_>>());
    grading.exits(0).says("= student-a, student-b").says("is on hold").says("above the maximum");
    assert_eq!(student(&workspace, "student-b")["identical_group"], 1);
    assert!(!workspace.read("graded/results.json").contains("14003"));
    for id in ["a", "b", "c"] {
        let feedback = workspace.read(&format!("graded/feedback/student-{id}.txt"));
        for word in ["on hold", "under review", "above the maximum", "dentical", "14003"] {
            assert!(!feedback.contains(word), "{feedback}");
        }
    }
}

#[test]
fn controls_in_names_are_escaped_in_every_output() {
    const CONTROLS: [char; 5] = ['\x1b', '\x7f', '\u{9b}', '\u{202e}', '\u{2066}'];
    let (odd, persian) = (String::from_iter(CONTROLS), "علی\u{200c}رضا");
    let workspace = Workspace::with_sums();
    workspace.case(&format!("g{odd}/c{odd}"), "1 1\n", "2\n");
    workspace.write(&format!("class/a{odd}.c"), HALF).write("class/b\u{202e}.c", HALF);
    workspace.write(&format!("class/c/m{odd}.c"), "int main( {");
    workspace.write(&format!("class/d/notes{odd}.pdf"), "%PDF");
    workspace.write(&format!("class/{persian}.c"), RIGHT);
    let mut command = workspace.command(&["grade", "class", "--junit", "graded.xml"]);
    command.env("GITHUB_ACTIONS", "true").env("GITHUB_STEP_SUMMARY", "summary.md");
    let grading = Outcome::of(&mut command);
    grading.exits(0);
    let is_output = |name: &String| !name.starts_with("submissions/") && !name.starts_with('.');
    let written = files(&workspace, "graded").into_iter().filter(is_output);
    let written = written.map(|name| format!("graded/{name}"));
    for name in written.chain(["graded.xml", "summary.md"].map(String::from)) {
        assert!(!name.contains(CONTROLS) && !workspace.read(&name).contains(CONTROLS), "{name:?}");
    }
    assert!(!(grading.stdout + &grading.stderr).contains(CONTROLS));
    let grades = workspace.read("graded/grades.csv");
    assert!(grades.contains(r"a\x1b\x7f\u{9b}\u{202e}\u{2066},graded,"), "{grades}");
    assert!(grades.contains(&format!("{persian},graded,3,")), "{grades}");
    assert_eq!(student(&workspace, &format!("a{odd}"))["score"], 1);
}

#[test]
fn a_long_annotation_is_cut_to_what_github_keeps() {
    let workspace = Workspace::new();
    let lines = |letter: &str| (letter.repeat(70) + "\n").repeat(40);
    workspace.case("1", lines("\x01"), lines("😀"));
    workspace.write("cases/1.hint", "😀".repeat(2500) + " Mind the last line.");
    let mut command = workspace.command(&["check", "--", "tee", "/dev/stderr"]);
    let log = Outcome::of(command.env("GITHUB_ACTIONS", "true")).stdout;
    let annotation = log.lines().find_map(|line| line.strip_prefix("::error ")).unwrap();
    let text = annotation.split_once("::").unwrap().1.replace("%0A", "\n");
    assert!((4000..=4096).contains(&text.encode_utf16().count()), "{text}");
    assert!(text.contains("cut here"), "{text}");
}

#[test]
fn a_budget_beyond_gradescopes_longest_timeout_gets_a_warning() {
    if !cfg!(target_os = "linux") {
        return;
    }
    let workspace = Workspace::with_sums();
    let export = |budget| {
        workspace.run(&["export", "gradescope", "--binary", "/bin/sh", "--time-budget", budget])
    };
    export("2400").exits(0).never_says("40 minutes");
    export("2401").exits(0).says("at most 40 minutes");
}
