//! Time, memory and output limits, and crashes.

use crate::machines::{DESKTOP, Machine, PORTABLE, UBUNTU, failures, possible};
use crate::support::{Workspace, verdicts};
use serde_json::Value;

fn unruly(deeds: &[&str]) -> Workspace {
    let workspace = Workspace::new();
    workspace.write("main.c", include_str!("../programs/unruly.c"));
    deeds.iter().for_each(|deed| _ = workspace.case(deed, deed, "ok\n"));
    workspace
}

fn reason(submission: &Value, case: usize) -> &str {
    submission["cases"][case]["failure"]["reason"].as_str().unwrap()
}

fn back_ends() -> [Machine; 2] {
    [DESKTOP, PORTABLE]
}

#[test]
fn a_time_out_says_which_limit_fired() {
    let workspace = unruly(&["child-computes", "compute", "sleep"]);
    for machine in back_ends() {
        let submission =
            &machine.check(&workspace, &["main.c", "--time-limit", "0.2"])["submissions"][0];
        assert_eq!(verdicts(submission), ["time_limit"; 3], "{machine:?}");
        assert_eq!(reason(submission, 1), "still computing at the limit of 0.2 s of CPU time");
        assert_eq!(reason(submission, 2), "still waiting at the wall-clock limit of 1.4 s");
        assert_eq!(submission["cases"][2]["hint"]["kind"], "waiting");
    }
}

#[test]
fn too_much_memory_is_no_crash_and_the_peak_is_the_programs_own() {
    let workspace = unruly(&["memory", "nothing", "recursion", "some-memory"]);
    for machine in back_ends() {
        let submission =
            &machine.check(&workspace, &["main.c", "--memory-limit", "64"])["submissions"][0];
        assert_eq!(verdicts(submission), ["memory_limit", "passed", "memory_limit", "passed"]);
        let peak = |case: usize| submission["cases"][case]["memory_kib"].as_u64().unwrap() / 1024;
        // Unoptimised, the helper that starts a run takes about 12 MiB, and casemark itself 26.
        assert!(peak(1) < 20 && (30..40).contains(&peak(3)), "{submission}");
    }
}

#[test]
fn the_memory_of_all_processes_counts_and_shared_pages_count_once() {
    let workspace = unruly(&["children-hold-memory", "children-share-memory"]);
    for machine in possible(&[DESKTOP, UBUNTU]) {
        let results = machine.check(&workspace, &["main.c", "--memory-limit", "64"]);
        assert_eq!(failures(&results), ["children-hold-memory=memory_limit"]);
    }
}

#[test]
fn a_flood_on_either_stream_is_stopped_and_makes_a_short_report() {
    let workspace = unruly(&["stderr", "stdout"]);
    for machine in back_ends() {
        let outcome = machine.run(&workspace, &["check", "main.c", "--json", "-"]);
        assert_eq!(verdicts(&outcome.json()["submissions"][0]), ["output_limit"; 2]);
        assert!(outcome.stdout.len() + outcome.stderr.len() < 20_000);
    }
}

#[test]
fn a_crash_is_told_in_plain_words() {
    let workspace = unruly(&["abort", "exit", "null"]);
    let submission = workspace.check(&["main.c"]);
    assert_eq!(verdicts(&submission), ["crashed"; 3]);
    assert!(reason(&submission, 0).contains("aborted"));
    assert_eq!(reason(&submission, 1), "ended with an error (exit code 3)");
    assert_eq!(submission["cases"][1]["hint"]["kind"], "exit_code");
    assert!(reason(&submission, 2).contains("memory that is not its own"));
}

#[test]
fn a_large_right_output_passes_and_one_byte_less_or_other_does_not() {
    let workspace = Workspace::new();
    let numbers: String = (0..1_500_000).map(|number| format!("{number}\n")).collect();
    workspace.case("1-same", &numbers, &numbers);
    workspace.case("2-short", &numbers[..numbers.len() - 2], &numbers);
    workspace.case("3-other", numbers.replace("1499998", "1499990"), &numbers);
    workspace.case("4-long", numbers.clone() + "0", &numbers);
    workspace.case("5-forgiven", numbers.replace("\n700000\n", "\n700000 \n"), &numbers);
    let submission = workspace.check(&["--", "cat"]);
    assert_eq!(
        verdicts(&submission),
        ["passed", "wrong_answer", "wrong_answer", "wrong_answer", "passed"]
    );
    assert_eq!(reason(&submission, 2), "wrong answer at line 1499999");
    workspace
        .run(&["check", "--output-limit", "1", "--", "cat"])
        .exits(2)
        .says("no program could pass");
}

#[test]
fn echoing_a_large_input_to_both_streams_does_not_deadlock() {
    let workspace = Workspace::new();
    let text = "some words\n".repeat(200_000);
    workspace.case("1", &text, &text);
    assert_eq!(verdicts(&workspace.check(&["--", "tee", "/dev/stderr"])), ["passed"]);
}

/// With no sandbox a program can leave a mark, and so be slow only on its first try.
#[test]
fn a_time_out_counts_only_if_it_happens_again_alone() {
    let workspace = Workspace::new();
    workspace.case("1", "", "ok\n").case("2", "", "ok\n").case("3", "", "ok\n");
    let mark = workspace.path("tried");
    workspace.write("main.sh", format!("if mkdir {mark:?}; then sleep 20; fi; echo ok"));
    let args = ["--no-sandbox", "--fail-fast", "-j1", "--time-limit", "0.2", "--", "sh", "main.sh"];
    assert_eq!(verdicts(&workspace.check(&args)), ["passed"; 3]);
    assert!(mark.exists());
}
