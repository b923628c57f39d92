//! Messages say what is really there, and can be read on a narrow terminal.

use crate::support::{CASEMARK, Outcome, Workspace, have, skip};
use std::process::Command;

fn hint(expected: &str, printed: &str) -> String {
    let workspace = Workspace::new();
    workspace.case("1", printed, expected);
    let case = workspace.check(&["--", "cat"])["cases"][0].take();
    assert_eq!(case["verdict"], "wrong_answer");
    case["hint"]["text"].as_str().unwrap_or("no hint").to_owned()
}

#[test]
fn a_tab_is_called_a_tab() {
    for printed in ["12\n", "1 2\n"] {
        assert!(hint("1\t2\n", printed).contains("put a tab"), "{printed}");
    }
    assert!(hint("1 2\n", "1\t2\n").contains("leave out the tabs"));
}

#[test]
fn another_picture_is_no_matter_of_whitespace() {
    assert_eq!(hint("** **\n", " ****\n"), "no hint");
    assert!(hint("* * * *\n", "****\n").contains("put a space"));
}

#[test]
fn a_no_break_space_is_to_be_replaced() {
    assert!(hint("a b\n", "a\u{a0}b\n").ends_with("(U+00A0). Replace it with a plain space."));
    assert!(hint("a\u{a0}b\n", "a b\n").starts_with("The expected output has a no-break space"));
    let space = "a no-break space (U+00A0); replace it with a plain space";
    for (line, cause) in [
        ("time_limit =\u{a0}2", space),
        ("time_limit\u{a0}= 2", space),
        ("\u{a0}", space),
        ("compare = “exact”", "a curly quote, “; replace it with a plain \""),
    ] {
        let workspace = Workspace::with_sums();
        workspace.write("casemark.toml", format!("name = \"a\u{a0}b\"\n{line}\n"));
        let outcome = workspace.run(&["check", "--", "cat"]);
        outcome.exits(2).says(&format!("casemark.toml:2: the line has {cause}"));
    }
}

#[test]
fn a_copy_of_an_expected_output_is_passed_over() {
    for copy in ["0000_out_win.txt", "0000_out - Copy.txt", "0000_out.crlf.txt"] {
        let workspace = Workspace::new();
        workspace.write("cases/0000_in.txt", "2\n").write("cases/0000_out.txt", "2\n");
        workspace.write(&format!("cases/{copy}"), "2\r\n");
        let outcome = workspace.run(&["check", "--", "cat"]);
        outcome.exits(0).says("Score 1/1").says(&format!("a copy of an expected output: {copy}"));
    }
    let workspace = Workspace::with_sums();
    workspace.write("cases/1_win.in", "").run(&["check", "--", "cat"]).exits(2).says("1_win.in");
}

#[test]
fn a_time_factor_has_one_range() {
    for factor in [5000, 500] {
        let workspace = Workspace::with_sums();
        workspace.write("casemark.toml", format!("[language.c]\ntime_factor = {factor}\n"));
        workspace.run(&["check", "--", "cat"]).exits(2).says("from 0.01 to 100, not");
    }
}

/// What `arguments` show on a terminal of this width.
fn on_terminal(workspace: &Workspace, columns: usize, arguments: &str) -> String {
    let typed = format!("stty cols {columns}; '{CASEMARK}' {arguments}");
    let mut script = workspace.prepared(Command::new("script"));
    script.env("TERM", "dumb").args(["-qc", &typed, "/dev/null"]);
    Outcome::of(&mut script).stdout.replace('\r', "")
}

#[test]
fn on_a_terminal_lines_break_between_words() {
    if !(cfg!(target_os = "linux") || skip("`script` takes other options here")) || !have("script")
    {
        return;
    }
    let workspace = Workspace::with_sums();
    let long = "word ".repeat(30);
    workspace.write("a.sh", format!("#!/bin/sh\necho {long} >&2\nexit 1\n"));
    workspace.write("wrong/casemark.toml", "nonsense = 1\n");
    for (arguments, last) in [
        ("doctor", "build cache"),
        ("check -a wrong a.sh", "submissions"),
        ("check --time-limit 2 --memory-limit 256 --output-limit 8 a.sh", "Score"),
    ] {
        let page = on_terminal(&workspace, 60, arguments);
        assert!(page.contains(last), "{page}");
        let fits = |line: &str| line.chars().count() <= 60 || !line.trim().contains(' ');
        assert!(page.lines().all(fits), "{page}");
    }
    let json = on_terminal(&workspace, 60, "check a.sh --json - 2>/dev/null");
    assert!(json.contains(long.trim()), "{json}");
}
