//! The grading folder does not grow with wrong output.

use crate::support::{Workspace, verdicts};

/// A megabyte that differs for each case and `version`, and then the right sum.
fn debugging(version: u8) -> String {
    format!(
        "a, b = map(int, input().split())\n\
         for i in range(50_000): print('debug', {version}, a, i * 7919)\nprint(a + b)\n"
    )
}

fn size_of_the_record(workspace: &Workspace) -> u64 {
    let files = walkdir::WalkDir::new(workspace.path("graded/.casemark")).into_iter().flatten();
    files.map(|it| it.path().metadata().unwrap().len()).sum()
}

#[test]
fn new_versions_of_a_noisy_program_take_no_more_room() {
    let workspace = Workspace::with_sums();
    for version in 0..5 {
        workspace.write("class/noisy.py", debugging(version));
        workspace.run(&["grade", "class"]).exits(0).says("2 new runs");
        // The report shows 64 kB of each of the two outputs.
        assert!(size_of_the_record(&workspace) < 250_000, "{}", size_of_the_record(&workspace));
    }
}

#[test]
fn an_unchanged_regrade_runs_nothing_and_writes_the_same() {
    let workspace = Workspace::with_sums();
    workspace.write("class/noisy.py", debugging(0));
    workspace
        .write("class/on-stderr.py", "import sys\nprint('ÿ' * 9000, file=sys.stderr)\nprint(7)\n");
    workspace.write("class/binary.py", "import os\nos.write(1, bytes(range(256)) * 99)\n1 / 0\n");
    let written =
        || ["report.html", "feedback"].map(|it| workspace.text_under(&format!("graded/{it}")));
    workspace.run(&["grade", "class"]).says("6 new runs");
    let (first, results) = (written(), workspace.json("graded/results.json"));
    assert!(first[0].contains("debug 0 20 7919000"));
    workspace.run(&["grade", "class"]).says(" 0 new runs, 6 recorded earlier");
    assert!(written() == first);
    assert_eq!(workspace.json("graded/results.json"), results);
}

#[test]
fn a_long_failure_is_judged_anew_by_a_new_answer_or_comparison() {
    let workspace = Workspace::with_sums();
    workspace.write("class/noisy.py", "print('x' * 9000)\nprint(sum(map(int, input().split())))\n");
    let grade = |more: &[&str]| {
        workspace.run(&[&["grade", "class"], more].concat()).exits(0);
        verdicts(&workspace.json("graded/results.json")["submissions"][0]).join(" ")
    };
    assert_eq!(grade(&[]), "wrong_answer wrong_answer");
    workspace.write("cases/1.out", "X".repeat(9000) + "\n3\n");
    assert_eq!(grade(&[]), "wrong_answer wrong_answer");
    assert_eq!(grade(&["--ignore-case"]), "passed wrong_answer");
    workspace.write("accepts.py", "import sys\nsys.exit(42 if '42' in sys.stdin.read() else 43)\n");
    assert_eq!(grade(&["--checker", "accepts.py"]), "wrong_answer passed");
    workspace.write("accepts.py", "import sys\nsys.exit(42 if '3' in sys.stdin.read() else 43)\n");
    assert_eq!(grade(&["--checker", "accepts.py"]), "passed wrong_answer");
}
