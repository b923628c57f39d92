//! `casemark.toml`: what it sets, what beats it, and how it is refused.

use crate::support::{Workspace, have, verdicts};
use serde_json::{Value, json};

/// Cases that `cat` passes, but for those named `bad`.
fn with_cases(names: &[&str], settings: &str) -> Workspace {
    let workspace = Workspace::new();
    for name in names {
        workspace.case(name, "a\n", if name.ends_with("bad") { "b\n" } else { "a\n" });
    }
    workspace.write("casemark.toml", settings);
    workspace
}

fn scores(workspace: &Workspace, flags: &[&str]) -> Value {
    let results =
        workspace.run(&[&["check", "--json", "-"], flags, &["--", "cat"]].concat()).json();
    json!([results["submissions"][0]["score"], results["max_score"]])
}

#[test]
fn a_mistake_is_refused_with_its_line_and_what_to_do() {
    for (settings, line, advice) in [
        ("\ntime_limt = 1", 2, "did you mean `time_limit`"),
        ("compare = \"token\"", 1, "did you mean `tokens`"),
        ("[groups.a]\npoint = 1", 2, "did you mean `points`"),
        ("[groups.a]\nbuild_time_limit = 1", 2, "above the first [table]"),
        ("[language.c]\nflag = \"-O0\"", 2, "did you mean `flags`"),
        ("[language.c]\ntime_factor = nan", 1, "time_factor"),
        ("time_limit = \"2s\"", 1, "number of seconds"),
        ("[groups.a]\ntime_limit = 0", 2, "not 0"),
        ("prompts = true", 1, "`exact` or `any`"),
        ("time_limit = -1", 1, "not -1"),
        ("time_limit = nan", 1, "not NaN"),
        ("memory_limit = 1e300", 1, "number of MiB"),
        ("float_tolerance = inf", 1, "not inf"),
        ("format = 2\nnovelty = true", 1, "upgrade casemark"),
        ("[groups.a]\npoints = -5", 2, "not -5"),
        ("\n[groups.smaple]", 2, "did you mean `sample`"),
        ("[groups.a]\nrequires = [\"nothing\"]", 2, "matches no case"),
        ("[groups.a]\nrequires = [\"sample\"]\n[groups.sample]\nrequires = [\"a\"]", 4, "cycle"),
        ("reference = \"solve.py\"", 1, "does not exist"),
        ("reference = \"builtin:nothing\"", 1, "no built-in"),
        ("overlay = \"nothing\"", 1, "no folder"),
        ("checker_full_score = 0", 1, "above 0"),
        ("[submissions]\n\"a.c\" = \"pased\"", 2, "did you mean `passed`"),
        ("name = \"a\"\nname = \"b\"", 2, "duplicate"),
    ] {
        let outcome = with_cases(&["a/1", "sample/1"], settings).run(&["check", "--", "cat"]);
        outcome.exits(2).says(&format!("casemark.toml:{line}: ")).says(advice);
    }
}

#[test]
fn settings_saved_on_windows_are_read_alike() {
    let text = "\u{feff}[groups.a]\r\npoints = 7\r\n";
    let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for saved in [text.as_bytes(), &utf16] {
        let workspace = with_cases(&["a/1"], "");
        workspace.write("casemark.toml", saved);
        assert_eq!(scores(&workspace, &[]), json!([7, 7]));
    }
}

#[test]
fn points_are_shared_exactly_and_rounded_once() {
    let settings = "[groups.a]\npoints = 10\n[groups.b]\npoints = 10";
    let workspace = with_cases(&["a/1", "a/2", "a/bad", "b/1", "b/2", "b/bad"], settings);
    assert_eq!(scores(&workspace, &[]), json!([13.33, 20]));
    assert_eq!(scores(&workspace, &["--case", "a/1"]), json!([3.33, 3.33]));
    assert_eq!(scores(&workspace, &["--cases", "cases"]), json!([4, 6]));
}

#[test]
fn a_group_can_be_all_or_nothing_and_require_others_in_a_chain() {
    let settings = r#"
        groups.a = { points = 1, all_or_nothing = true }
        groups.b = { points = 2, requires = ["a"] }
        groups.c = { points = 4, requires = ["b"] }
        groups.d = { points = 8 }
    "#;
    let workspace = with_cases(&["a/1", "b/1", "c/1", "d/1"], settings);
    assert_eq!(scores(&workspace, &[]), json!([15, 15]));
    workspace.case("a/bad", "a", "b");
    assert_eq!(scores(&workspace, &[]), json!([8, 15]));
}

#[test]
fn the_narrowest_group_has_a_case_and_an_unlisted_one_is_a_point() {
    let settings = "groups.a.points = 10\ngroups.\"a/*bad\".points = 100";
    let workspace = with_cases(&["a/1", "a/bad", "other"], settings);
    assert_eq!(scores(&workspace, &[]), json!([11, 111]));
    workspace.run(&["check", "--", "cat"]).says("one point each: other");
}

#[test]
fn a_flag_beats_the_file_even_when_that_names_a_checker() {
    let workspace = with_cases(&["bad"], "checker = \"sh accept.sh\"");
    workspace.write("accept.sh", "exit 42\n");
    assert_eq!(scores(&workspace, &[]), json!([1, 1]));
    assert_eq!(scores(&workspace, &["--compare", "lines"]), json!([0, 1]));
    workspace.case("bad", "a b", "a\nb").write("casemark.toml", "compare = \"tokens\"");
    assert_eq!(scores(&workspace, &[]), json!([1, 1]));
    assert_eq!(scores(&workspace, &["--compare", "lines"]), json!([0, 1]));
}

#[test]
fn a_checkers_score_is_out_of_the_stated_full_score() {
    let settings = |full: &str| {
        format!(
            "checker = \"sh c.sh\"\nchecker_protocol = \"testlib\"\n{full}\ngroups.a.points = 8"
        )
    };
    let workspace = with_cases(&["a/1"], "");
    workspace.write("c.sh", "echo points 2 >&2; exit 7\n");
    workspace.write("casemark.toml", settings("checker_full_score = 4"));
    assert_eq!(scores(&workspace, &[]), json!([4, 8]));
    workspace.write("casemark.toml", settings("checker_full_score = \"points\""));
    assert_eq!(scores(&workspace, &[]), json!([2, 8]));
    workspace.write("casemark.toml", settings(""));
    workspace.run(&["check", "--", "cat"]).exits(3);
}

#[test]
fn the_exit_code_can_be_ignored() {
    let workspace = with_cases(&["1"], "");
    let failing = ["--", "sh", "-c", "cat; exit 5"];
    assert_eq!(verdicts(&workspace.check(&failing)), ["crashed"]);
    workspace.write("casemark.toml", "ignore_exit_code = true");
    assert_eq!(verdicts(&workspace.check(&failing)), ["passed"]);
}

#[test]
fn a_reference_is_found_by_its_name_and_a_setting_is_relative_to_the_assignment() {
    if !have("python3") {
        return;
    }
    for (file, settings) in [
        ("reference/solve.py", ""),
        ("reference.py", ""),
        ("staff/my solver.py", "reference = \"staff/my solver.py\""),
        ("staff/solve.py", "reference = \"python3 staff/solve.py\""),
    ] {
        let workspace = Workspace::new();
        workspace.write("hw/cases/1.in", "a\n").write("hw/casemark.toml", settings);
        workspace.write(&format!("hw/{file}"), "print(input() * 2)\n");
        workspace.run(&["expect", "-a", "hw"]).exits(0);
        assert_eq!(workspace.read("hw/cases/1.out"), "aa\n");
    }
}

#[test]
fn a_bundled_assignment_works_anywhere_and_an_unknown_name_lists_them() {
    let workspace = Workspace::new();
    workspace.write("tree.txt", "1\n0 -1 1 1 O\n");
    workspace.run(&["solve", "-a", "tictactoe-tree", "tree.txt"]).exits(0).says("Tie\n1 1 O\n");
    workspace.run(&["check", "-a", "nothing", "--", "cat"]).exits(2).says("tictactoe-tree");
}
