//! `hunt`: finding, shrinking and saving counterexamples.

use crate::support::{Outcome, Workspace, have, repository, verdicts};
use serde_json::{Value, json};
use std::{fs, process::Stdio, thread, time::Duration};

const TREE: [&str; 2] = ["-a", "tictactoe-tree"];

fn sample(name: &str) -> String {
    repository().join("examples/class").join(name).display().to_string()
}

fn hunt(workspace: &Workspace, args: &[&[&str]]) -> Outcome {
    workspace.run(&[&["hunt", "--json", "-"], &args.concat()[..]].concat())
}

fn found(outcome: &Outcome) -> Value {
    outcome.exits(1).json()["submissions"][0]["counterexample"].take()
}

/// An assignment of flags alone, in awk, which starts quickly.
struct Own(Workspace);

impl Own {
    const FLAGS: [&str; 4] =
        ["--reference", "awk -f right.awk", "--generator", "awk -f generate.awk"];
    const VALIDATOR: [&str; 2] = ["--validator", "awk -f valid.awk"];
    const WRONG: [&str; 4] = ["--", "awk", "-f", "wrong.awk"];

    /// `generate` may use the size `n` and `r(k)`, a number from 1 to k.
    fn new(generate: &str, valid: &str, right: &str, wrong: &str) -> Self {
        let workspace = Workspace::new();
        let random = "function r(k) { x = x * 48271 % 2147483647; return 1 + int(x / 7) % k }";
        let start = "x = ARGV[1]; n = ARGV[2]; r(1); r(1)";
        workspace.write("generate.awk", format!("{random}\nBEGIN {{ {start}; {generate} }}\n"));
        workspace.write("valid.awk", valid).write("right.awk", right).write("wrong.awk", wrong);
        Self(workspace)
    }

    /// The sum of a counted line of numbers; the wrong program leaves out those above 900.
    fn sums() -> Self {
        Self::new(
            r#"print n; for (i = 1; i <= n; i++) printf "%d%s", r(1000), i < n ? " " : "\n""#,
            "NR == 1 { n = $1; if (NF != 1 || n < 1) exit 1 } NR == 2 && NF != n { exit 1 }
             END { if (NR != 2) exit 1 }",
            "NR == 2 { for (i = 1; i <= NF; i++) s += $i; print s }",
            "NR == 2 { for (i = 1; i <= NF; i++) if ($i <= 900) s += $i; print s + 0 }",
        )
    }

    fn hunt(&self, more: &[&str]) -> Outcome {
        hunt(&self.0, &[&Self::FLAGS, more, &Self::WRONG])
    }

    fn smallest(&self) -> String {
        found(&self.hunt(&Self::VALIDATOR))["input"].as_str().unwrap().to_owned()
    }
}

#[test]
fn a_missed_line_shrinks_to_three_nodes_and_the_saved_case_reproduces_it() {
    if !have("gcc") {
        return;
    }
    let (workspace, wrong) = (Workspace::new(), sample("misses-a-row.c"));
    workspace.write("kept/hunt-1.in", "1\n0 -1 0 0 X\n").write("kept/hunt-1.out", "Tie\n0 0 X\n");
    for _ in 0..2 {
        let example = found(&hunt(&workspace, &[&TREE, &[&wrong, "--save", "kept"]]));
        assert!(example["input"].as_str().unwrap().starts_with("3\n"), "{example}");
        assert_eq!(example["saved"], "kept/hunt-2.in");
        assert_eq!(example["input"], workspace.read("kept/hunt-2.in"));
    }
    let graded = workspace.check(&["--cases", "kept", &wrong]);
    assert_eq!(verdicts(&graded), ["passed", "wrong_answer"]);
}

#[test]
fn a_win_on_the_ninth_move_is_found_in_python_within_the_usual_budget() {
    if have("python3") {
        let example = found(&hunt(&Workspace::new(), &[&TREE, &[&sample("skips-ninth-move.py")]]));
        assert!(example["input"].as_str().unwrap().starts_with("9\n"), "{example}");
    }
}

#[test]
fn a_right_program_gets_exactly_the_runs_asked_for_up_to_the_largest_size() {
    if have("gcc") {
        let outcome = hunt(&Workspace::new(), &[&TREE, &[&sample("right-c.c"), "--runs", "60"]]);
        let hunted = &outcome.exits(0).says("Nothing found").json()["submissions"][0];
        assert_eq!((&hunted["runs"], &hunted["largest_size"]), (&json!(60), &json!(100)));
    }
}

#[test]
fn the_seed_decides_the_result_and_the_job_count_does_not() {
    let own = Own::sums();
    let with =
        |seed, jobs| own.hunt(&["--seed", seed, "-j", jobs]).exits(1).json()["submissions"].take();
    assert_eq!(with("5", "1"), with("5", "4"));
    assert_ne!(with("5", "1"), with("6", "1"));
    let shrunk = |jobs| own.hunt(&[&Own::VALIDATOR[..], &["-j", jobs]].concat()).exits(1).json();
    assert_eq!(shrunk("1"), shrunk("4"));
}

#[test]
fn a_counted_line_of_numbers_shrinks_to_the_lowest_number_that_fails() {
    assert_eq!(Own::sums().smallest(), "1\n901\n");
}

#[test]
fn counted_lines_of_words_shrink_to_the_letters_that_matter() {
    let own = Own::new(
        r#"n += 5; print n; while (n--) { w = ""; for (k = 8; k--;) w = w substr("abcdefgz", r(8), 1); print w }"#,
        "NR == 1 { n = $1 } NR > 1 && !/^[a-z]+$/ { exit 1 } END { if (n < 1 || NR != n + 1) exit 1 }",
        "NR > 1 { print length($0) }",
        r#"NR > 1 { sub(/zz/, "z"); print length($0) }"#,
    );
    assert_eq!(own.smallest(), "1\nzz\n");
}

#[test]
fn a_graph_shrinks_in_both_its_counts() {
    let own = Own::new(
        "n += 9; print n, 2 * n; for (i = 0; i < 2 * n; i++) print r(n), r(n)",
        "NF != 2 { exit 1 } NR == 1 { n = $1; m = $2; next }
         $1 < 1 || $2 < 1 || $1 > n || $2 > n { exit 1 } END { if (NR != m + 1) exit 1 }",
        "NR > 1 && $1 != $2 { s++ } END { print s + 0 }",
        "NR > 1 { s++ } END { print s + 0 }",
    );
    assert_eq!(own.smallest(), "1 1\n1 1\n");
}

#[test]
fn a_grid_loses_rows_and_columns() {
    let own = Own::new(
        r##"n += 5; print n, n + 1; for (i = 0; i < n; i++) { w = ""; for (k = 0; k <= n; k++) w = w (r(4) == 1 ? "#" : "."); print w }"##,
        "NR == 1 { n = $1; m = $2; next } length($0) != m || !/^[.#]+$/ { exit 1 }
         END { if (n < 1 || NR != n + 1) exit 1 }",
        r#"NR > 1 { s += gsub(/#/, "") } END { print s }"#,
        r#"NR > 1 { s += gsub(/#+/, "") } END { print s }"#,
    );
    assert_eq!(own.smallest(), "1 2\n##\n");
}

#[test]
fn without_a_validator_only_the_generators_own_input_is_shown() {
    let own = Own::sums();
    own.0.write("generate.awk", "BEGIN { print 3; print 5, 950, ARGV[2] }");
    let example = found(&own.hunt(&[]));
    assert_eq!(example["input"], "3\n5 950 1\n");
    assert_eq!(example["shrinking"], "generator_only");
}

#[test]
fn shrinking_keeps_the_kind_of_failure() {
    let own = Own::sums();
    own.0.write("generate.awk", "BEGIN { print 5; print 1, 2, 3, 4, 5 }");
    own.0.write("wrong.awk", r#"NR == 1 { if ($1 > 2) exit 7; print "no" }"#);
    let example = found(&own.hunt(&Own::VALIDATOR));
    assert_eq!((&example["verdict"], &example["input"]), (&json!("crashed"), &json!("3\n0 0 0\n")));
}

#[test]
fn a_generator_that_repeats_itself_ends_the_hunt() {
    let own = Own::sums();
    own.0.write("generate.awk", "BEGIN { print 1; print ARGV[1] % 3 }");
    assert_eq!(own.hunt(&["--runs", "1000"]).exits(0).json()["submissions"][0]["runs"], 3);
}

#[test]
fn a_bad_set_up_is_never_a_counterexample() {
    let own = Own::sums();
    hunt(&own.0, &[&Own::FLAGS[..2], &Own::WRONG]).exits(2).says("no generator");
    hunt(&own.0, &[&Own::FLAGS[2..], &Own::WRONG]).exits(2).says("no reference");
    own.hunt(&["--save", "right.awk"]).exits(2).says("is a file");
    own.0.write("valid.awk", r#"END { print "too long"; exit 1 }"#);
    own.hunt(&Own::VALIDATOR).exits(2).says("seed 1 and size 1").says("rejects it: too long");
    own.0.write("right.awk", "END { exit 4 }");
    own.hunt(&[]).exits(2).says("the reference").says("exit code 4");
    own.0.write("generate.awk", "BEGIN { exit 5 }");
    own.hunt(&[]).exits(2).says("the generator").says("exit code 5");
}

#[test]
fn a_checker_decides_and_its_faults_are_not_the_students() {
    let own = Own::sums();
    let with_checker = |script: &str| {
        own.0.write("checker.sh", script);
        own.hunt(&["--checker", "sh checker.sh", "--runs", "40"])
    };
    with_checker("exit 42").exits(0);
    with_checker(r#"[ "$(cat)" = "$(cat "$2")" ] && exit 42; exit 43"#).exits(1);
    with_checker("exit 43").exits(2).says("the reference's own answer is rejected");
    with_checker("exit 9").exits(3).says("the checker");
}

#[test]
fn an_interactive_failure_is_saved_and_reproduced() {
    if !have("python3") {
        return;
    }
    let wrong = repository().join("examples/four-by-four-player/solutions/forgets-the-opponent.py");
    let (workspace, wrong) = (Workspace::new(), wrong.to_str().unwrap());
    let player = ["-a", "four-by-four-player", wrong];
    let example = found(&hunt(&workspace, &[&player, &["--save", "kept"]]));
    assert!(example["failure"]["transcript"].is_array(), "{example}");
    let graded = workspace.check(&[&player[..], &["--cases", "kept"]].concat());
    assert_eq!(verdicts(&graded), ["wrong_answer"]);
}

#[test]
fn sanitizers_expose_a_program_that_passes_by_luck() {
    if !have("gcc") {
        return;
    }
    let own = Own::sums();
    own.0.write(
        "lucky.c",
        "#include <stdio.h>\n#include <stdlib.h>\nint main(void) {\n  int n, s = 0;\n  \
         if (scanf(\"%d\", &n) != 1) return 1;\n  char *seen = malloc(n);\n  \
         for (int i = 0, x; i < n && scanf(\"%d\", &x) == 1; i++) s += x;\n  \
         ((volatile char *)seen)[n] = 0;\n  printf(\"%d\\n\", s);\n}\n",
    );
    let args = ["lucky.c", "--runs", "3"];
    hunt(&own.0, &[&Own::FLAGS, &args]).exits(0);
    let example = found(&hunt(&own.0, &[&Own::FLAGS, &args, &["--sanitize"]]));
    assert!(example["hint"]["text"].as_str().unwrap().contains("lucky.c:8"), "{example}");
}

#[test]
fn an_interrupt_ends_a_hunt_even_while_the_sandbox_is_probed() {
    let own = Own::sums();
    let args = [&["hunt", "--time", "60", "--json", "out/hunt.json"], &Own::FLAGS[..]].concat();
    own.0.write("wrong.awk", own.0.read("right.awk"));
    fs::create_dir(own.0.path("scratch")).unwrap();
    let mut command = own.0.command(&[&args[..], &Own::WRONG].concat());
    command.env("TMPDIR", own.0.path("scratch")).stdout(Stdio::null()).stderr(Stdio::null());
    let mut child = command.spawn().unwrap();
    // Its scratch folder appears only once it listens for interrupts.
    while fs::read_dir(own.0.path("scratch")).unwrap().next().is_none() {
        assert!(child.try_wait().unwrap().is_none());
        thread::sleep(Duration::from_millis(1));
    }
    let pid = rustix::process::Pid::from_child(&child);
    rustix::process::kill_process(pid, rustix::process::Signal::INT).unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(130));
}

#[test]
fn a_weak_case_folder_is_repaired_by_hunting_in_the_class() {
    if !(have("gcc") && have("g++") && have("python3")) {
        return;
    }
    let workspace = Workspace::new();
    workspace.case("only", "1\n0 -1 0 0 X\n", "Tie\n0 0 X\n");
    let wrong = ["misses-a-row.c", "orders-children-by-id.cpp", "skips-ninth-move.py"];
    for name in wrong.iter().chain(&["right-c.c", "extra-prompt.py", "missing-semicolon.c"]) {
        workspace.write(&format!("class/{name}"), fs::read(sample(name)).unwrap());
    }
    let args = ["--cases", "cases", "--class", "class", "--runs", "150"];
    let first = hunt(&workspace, &[&TREE, &args, &["--save", "cases/new"]]);
    let report = first.exits(1).says("Really wrong: 3 of 4").json();
    // One failure needs a tie and two need a win, so no single case would do.
    assert_eq!(report["proposed_cases"].as_array().unwrap().len(), 2, "{report:#}");
    for name in wrong {
        workspace.run(&["check", "--cases", "cases", &format!("class/{name}")]).exits(1);
    }
    workspace.run(&["check", "--cases", "cases", "class/right-c.c"]).exits(0);
    hunt(&workspace, &[&TREE, &args]).exits(0).says("Nothing found in 1 submission");
}

#[test]
fn an_exit_code_that_the_settings_ignore_is_no_counterexample() {
    let own = Own::new("print n, r(9)", "", "{ print $2 }", "{ print $2; exit 1 }");
    let args = [&Own::FLAGS[..], &["--runs", "5"], &Own::WRONG];
    hunt(&own.0, &args).exits(1);
    hunt(own.0.write("casemark.toml", "ignore_exit_code = true"), &args).exits(0);
}

#[test]
fn shrinking_does_not_slide_from_one_exception_to_another() {
    let own = Own::new("print 500 + r(400)", "$1 < 0 { exit 1 }", "{ print 1 }", "");
    own.0.write("two.py", "n = int(input())\nassert n < 100\nprint(n // n)\n");
    let example = found(&hunt(&own.0, &[&Own::FLAGS, &Own::VALIDATOR, &["two.py"]]));
    assert_eq!(example["input"], "100\n", "{example:#}");
}

#[test]
fn a_counterexample_comes_with_the_warning_that_check_gives() {
    let Own(workspace) = Own::sums();
    let source = "#include <stdio.h>\nint main(void) { long n = 1L << 40; printf(\"%d\", n); }";
    workspace.write("wrong.c", source).case("1", "1\n5\n", "5\n");
    let hint = workspace.check(&["wrong.c"])["cases"][0]["hint"].take();
    assert_eq!(hint["location"], json!({ "file": "wrong.c", "line": 2 }), "{hint}");
    assert_eq!(found(&hunt(&workspace, &[&Own::FLAGS, &["wrong.c"]]))["hint"], hint);
}
