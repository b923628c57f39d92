//! The settings that say how a case is judged, at the top of the file and by group.

use crate::support::{Workspace, verdicts};

/// `cat` prints each input back, so a case is an output and what is expected of it.
fn judged(settings: &str, cases: &[(&str, &str, &str)]) -> Workspace {
    let workspace = Workspace::new();
    for (name, printed, expected) in cases {
        workspace.case(name, printed, expected);
    }
    workspace.write("casemark.toml", settings);
    workspace
}

#[test]
fn each_failure_shows_what_was_looked_for() {
    for (mode, right, expected, sentence) in [
        (
            "numbers",
            "You owe $12.50, for 3",
            "12.5 3",
            "number 1 of 2 should be 12.5, and is 112.5",
        ),
        ("contains", "It is 12.5 now", "12.5\n", r#"there is no "12.5""#),
        ("regex", "Took 31 ms\n", "Took \\d+ ms\r\n", r"Took \d+ ms"),
    ] {
        let cases = [("right", right, expected), ("wrong", "It is 112.5\n", expected)];
        let workspace = judged(&format!("compare = '{mode}'"), &cases);
        assert_eq!(verdicts(&workspace.check(&["--", "cat"])), ["passed", "wrong_answer"]);
        workspace.run(&["check", "--", "cat"]).exits(1).says(sentence).says("It is 112.5");
    }
}

#[test]
fn with_no_comparison_the_exit_code_still_counts() {
    let workspace = Workspace::new();
    workspace.write("casemark.toml", "compare = 'none'");
    workspace.write("cases/1.in", "echo anything").write("cases/2.in", "exit 3");
    assert_eq!(verdicts(&workspace.check(&["--", "sh"])), ["passed", "crashed"]);
}

#[test]
fn a_malformed_pattern_names_its_line() {
    let workspace = judged("compare = 'regex'", &[("1", "", "fine\nArea (cm: \\d+\n")]);
    workspace.run(&["check", "--", "cat"]).exits(2).says("1.out:2").says("put \\ before it");
    workspace.write("cases/1.out", "").write("cases/2.session", "a<<1>>\nb\nc<<2>>\n[d\n");
    workspace.run(&["check", "--", "cat"]).exits(2).says("2.session:4");
}

#[test]
fn expect_keeps_the_patterns_and_lines_that_an_author_wrote() {
    for (mode, own) in [("regex", "It is \\d\\.\n"), ("contains", "7\n")] {
        let settings = format!("compare = '{mode}'\nreference = 'cat'");
        let workspace = judged(&settings, &[("own", "It is 7.\n", own)]);
        workspace.write("cases/new.in", "(1 + 2) * 3\n").run(&["expect"]).exits(0);
        assert_eq!(workspace.read("cases/own.out"), own);
        assert_eq!(verdicts(&workspace.check(&["--", "cat"])), ["passed"; 2]);
        assert_eq!(verdicts(&workspace.check(&["--", "tr", "37", "xx"])), ["wrong_answer"; 2]);
    }
}

#[test]
fn the_narrowest_setting_wins_and_a_flag_beats_them_all() {
    let settings = "ignore_case = true\n\
        [groups.a]\npoints = 6\nabsolute_tolerance = 0.1\n\
        [groups.'a/strict']\nignore_case = false\n\
        [groups.b]\npoints = 4\ncompare = 'numbers'\n";
    let case = |name| (name, "COST $1.05\n", "cost $1.0\n");
    let cases = [case("a/loose"), case("a/strict"), ("b/1", "one: 1\n", "1.0\n"), case("b/2")];
    let workspace = judged(settings, &cases);
    let submission = workspace.check(&["--", "cat"]);
    assert_eq!(verdicts(&submission), ["passed", "wrong_answer", "passed", "wrong_answer"]);
    assert_eq!(submission["score"], 5);
    assert_eq!(workspace.check(&["--compare", "none", "--", "cat"])["score"], 10);
}

#[test]
fn a_group_has_its_own_limit_exit_rule_and_checker() {
    let settings = "[groups.checked]\nchecker = 'sh judge.sh'\n\
        [groups.lenient]\nignore_exit_code = true\n\
        [groups.small]\noutput_limit = 1\n";
    let (fails, floods) = ("exit 1", "head -c 2000000 /dev/zero");
    let workspace = judged(
        settings,
        &[
            ("checked/1", "echo other", "same"),
            ("lenient/1", fails, ""),
            ("small/1", floods, ""),
            ("usual/1", "echo other", "same"),
            ("usual/2", fails, ""),
            ("usual/3", floods, ""),
        ],
    );
    assert_eq!(
        verdicts(&workspace.write("judge.sh", "exit 42").check(&["--", "sh"])),
        ["passed", "passed", "output_limit", "wrong_answer", "crashed", "wrong_answer"]
    );
}
