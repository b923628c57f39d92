//! Submissions that time out again and again.

use crate::support::{Workspace, verdicts};
use serde_json::Value;

/// Computes for as many hundredths of a second as it reads, or sleeps if that is negative.
const TAKES_ITS_TIME: &str = r#"#include <stdio.h>
#include <time.h>
#include <unistd.h>
int main(void) {
    int hundredths;
    if (scanf("%d", &hundredths) != 1) return 1;
    if (hundredths < 0) sleep(20);
    while (clock() < hundredths * (CLOCKS_PER_SEC / 100)) {}
    puts("done");
}
"#;

fn with_times(hundredths: &[i32]) -> Workspace {
    let workspace = Workspace::new();
    for (at, time) in hundredths.iter().enumerate() {
        workspace.case(&at.to_string(), format!("{time}\n"), "done\n");
    }
    workspace.write("casemark.toml", "time_limit = 0.4\n").write("class/slow.c", TAKES_ITS_TIME);
    workspace.write("class/quick.c", "#include <stdio.h>\nint main(void) { puts(\"done\"); }\n");
    workspace
}

fn slow(workspace: &Workspace) -> Value {
    workspace.json("graded/results.json")["submissions"].as_array_mut().unwrap().pop().unwrap()
}

#[test]
fn by_default_every_case_has_its_full_time_and_is_stopped_there() {
    let submission = with_times(&[900, 900, 25, 900]).check(&["class/slow.c", "-j", "1"]);
    assert_eq!(verdicts(&submission), ["time_limit", "time_limit", "passed", "time_limit"]);
    let cpu_ms = |case: usize| submission["cases"][case]["cpu_ms"].as_f64().unwrap();
    assert!(cpu_ms(0) >= 600.0 && (400.0..590.0).contains(&cpu_ms(3)), "{submission}");
}

#[test]
fn a_log_is_told_what_the_other_cases_may_cost() {
    let workspace = with_times(&[&[900][..], &[0; 30]].concat());
    let note = "1 timing out: up to 12 s, less with --max-timeouts";
    workspace.run(&["grade", "class", "-j", "1"]).exits(0).says(note);
    workspace.run(&["grade", "class", "-j1", "--max-timeouts=2"]).never_says("timing out");
}

#[test]
fn after_the_last_time_out_only_quick_cases_count() {
    let workspace = with_times(&[900, 0, 900, 900, 0, 25, -1, 900]);
    let expected = [
        "time_limit",
        "passed",
        "time_limit",
        "skipped",
        "passed",
        "skipped",
        "skipped",
        "skipped",
    ];
    assert_eq!(
        verdicts(&workspace.check(&["class/slow.c", "--max-timeouts", "2", "-j1"])),
        expected
    );

    // Its cases are skipped too, for another reason.
    workspace.write("class/broken.c", "int main(void) { return }\n");
    let grade = ["grade", "class", "--max-timeouts", "2"];
    workspace.run(&grade).exits(0).says("! 1 student has cases skipped").says("--max-timeouts 0");
    assert_eq!(verdicts(&slow(&workspace)), expected);
    assert_eq!(slow(&workspace)["score"], 2);
    assert!(workspace.read("graded/feedback/slow.txt").contains("After 2 time-outs"));
    assert!(workspace.read("graded/report.html").contains(r#""reason":"skipped: not done within"#));
    workspace.run(&grade).says(" 0 new runs");
    assert_eq!(verdicts(&slow(&workspace)), expected);
}

#[test]
fn the_number_of_jobs_does_not_change_the_number_of_time_outs() {
    let workspace = with_times(&[900; 6]);
    let submission = workspace.check(&["class/slow.c", "--max-timeouts", "1", "-j", "4"]);
    assert_eq!(verdicts(&submission), [&["time_limit"][..], &["skipped"; 5]].concat());
}

#[test]
fn the_flag_beats_the_setting() {
    let workspace = with_times(&[900, 25]);
    workspace.write("casemark.toml", "time_limit = 0.4\nmax_timeouts = 1\n");
    workspace
        .run(&["check", "class/slow.c", "-j", "1"])
        .exits(1)
        .says("After 1 time-out the other");
    workspace.run(&["grade", "class"]).exits(0);
    assert_eq!(verdicts(&slow(&workspace)), ["time_limit", "skipped"]);
    workspace.run(&["grade", "class", "--max-timeouts", "0"]).says("the limits");
    assert_eq!(verdicts(&slow(&workspace)), ["time_limit", "passed"]);
    workspace.write("casemark.toml", "max_timeouts = -1\n");
    workspace.run(&["check", "class/slow.c"]).exits(2).says("casemark.toml:1").says("whole number");
}

#[test]
fn unit_tests_get_the_short_limit_too() {
    let workspace = Workspace::new();
    workspace.write("casemark.toml", "time_limit = 0.4\n[groups.unit]\ntests = \"test_it.py\"\n");
    let tests = ["5", "5", "0", "0.25"].iter().enumerate().map(|(at, seconds)| {
        format!("    def test_{at}(self):\n        self.assertTrue(work.compute({seconds}))\n")
    });
    let head = "import unittest, work\nclass Work(unittest.TestCase):\n";
    workspace.write("test_it.py", head.to_owned() + &tests.collect::<String>());
    let compute = "import time\ndef compute(seconds):\n    end = time.process_time() + seconds\n";
    workspace.write(
        "hw/work.py",
        format!("{compute}    while time.process_time() < end: pass\n    return True\n"),
    );
    workspace.write("reference/work.py", "def compute(seconds):\n    return True\n");
    let limited = workspace.check(&["hw", "--max-timeouts", "1"]);
    assert_eq!(verdicts(&limited), ["time_limit", "skipped", "passed", "skipped"]);
    assert_eq!(
        verdicts(&workspace.check(&["hw"])),
        ["time_limit", "time_limit", "passed", "passed"]
    );
}
