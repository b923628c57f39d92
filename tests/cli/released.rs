//! What an earlier release stored opens whole. The files are in `tests/released`.

use crate::class::scores;
use crate::items::assert_items_add_up;
use crate::support::{Outcome, Workspace, repository};
use serde_json::Value;
use std::process::Command;

const PAPERWORK: &str =
    "--exceptions exceptions --gradebook gradebook.csv --column Sums --id-column id";

fn stored() -> Workspace {
    let workspace = Workspace::new();
    workspace.copy_from(&repository().join("tests/released/format-1"), &["."]);
    workspace
}

fn grade(workspace: &Workspace, more: &str) -> Outcome {
    let line = format!("grade class -a hw --no-sandbox {more}");
    let outcome = workspace.run(&line.split_whitespace().collect::<Vec<_>>());
    outcome.exits(0).never_says("damaged");
    outcome
}

/// Fields are only ever added, so every stored one must be there with its value.
#[track_caller]
fn assert_keeps(now: &Value, stored: &Value, place: &str) {
    match (now, stored) {
        (Value::Object(now), Value::Object(stored)) => {
            for (key, value) in stored {
                let place = format!("{place}.{key}");
                assert_keeps(now.get(key).expect(&place), value, &place);
            }
        }
        (Value::Array(now), Value::Array(stored)) => {
            assert_eq!(now.len(), stored.len(), "{place}");
            now.iter().zip(stored).for_each(|(now, stored)| assert_keeps(now, stored, place));
        }
        _ => assert_eq!(now, stored, "{place}"),
    }
}

#[test]
fn recorded_runs_rulings_and_dialogues_are_all_used_again() {
    let workspace = stored();
    for (out, judge, runs) in [
        ("graded", "", 15),
        ("checked", "--checker hw/checker.sh", 25),
        ("talked", "--interactor hw/interactor.sh", 15),
    ] {
        let files = ["results.json", ".casemark/history.json"].map(|it| format!("{out}/{it}"));
        let before = files.each_ref().map(|file| workspace.json(file));
        let regrade = grade(&workspace, &format!("--out {out} {judge}"));
        regrade.says(": 0 new runs, ").says("No score moved");
        // Two students may share a ruling, which then counts for each.
        let reused = regrade.stdout.split(" new runs, ").nth(1).unwrap().split(' ').next();
        assert!(reused.unwrap().parse::<usize>().unwrap() >= runs, "{}", regrade.stdout);
        for (file, before) in files.iter().zip(&before) {
            assert_keeps(&workspace.json(file), before, file);
        }
    }
}

#[test]
fn an_unchanged_regrade_writes_the_same_feedback_and_grades() {
    let workspace = stored();
    let files = ["grades.csv", "feedback/multiplies.txt", "feedback/forgets-extras.txt"];
    let read = || files.map(|file| workspace.read(&format!("graded/{file}")));
    let before = read();
    grade(&workspace, "");
    assert_eq!(read(), before);
}

#[test]
fn the_history_names_only_what_changed_since() {
    let workspace = stored();
    let regrade = grade(workspace.write("hw/cases/secret/more/1.out", "440\n"), "");
    regrade.says("13.5 → 10.17  now fails the edited case secret/more/1\n").never_says("changed");

    let workspace = stored();
    let settings = workspace.read("hw/casemark.toml").replace("points = 10", "points = 20");
    grade(workspace.write("hw/casemark.toml", settings), "")
        .says("13.5 → 23.5  the points changed\n");
}

#[test]
fn never_lower_finds_its_floor() {
    let workspace = stored();
    grade(workspace.write("hw/cases/secret/more/1.out", "440\n"), "--never-lower");
    let kept = ["forgets-extras graded 11", "multiplies graded 6.67", "nothing no_program 0"];
    assert_eq!(scores(&workspace), [&kept[..], &["right graded 13.5"]].concat());
}

#[test]
fn shards_merge_with_each_other_and_with_a_new_one() {
    let workspace = stored();
    workspace.run(&["merge", "--out", "old", "part-1", "part-2"]).exits(0);
    let merged = workspace.json("old/results.json");
    assert_keeps(&merged, &workspace.json("merged-results.json"), "results");

    // Those shards hold no points for their items, so they are worked out.
    for submission in merged["submissions"].as_array().unwrap() {
        assert_items_add_up(&merged, submission);
    }

    grade(&workspace, &format!("--out part-2 --shard 2/2 {PAPERWORK}"));
    workspace.run(&["merge", "--out", "mixed", "part-1", "part-2"]).exits(0);
    for out in ["old", "mixed"] {
        let gradebook = workspace.read(&format!("{out}/gradebook.csv"));
        assert_eq!(gradebook, workspace.read("merged-gradebook.csv"));
    }
}

#[test]
fn the_games_history_is_listed_and_replayed() {
    let workspace = stored();
    let game = |args: &[&str]| {
        let mut command = workspace.prepared(Command::new(env!("CARGO_BIN_EXE_four-by-four")));
        Outcome::of(command.args(args).env("XDG_DATA_HOME", workspace.path("data")))
    };
    game(&["history"]).exits(0).says("Left (X) 6 · Right (O) 4").never_says("damaged");
    game(&["replay", "1"]).exits(0).says("Left (X) wins, 6 to 4");
}
