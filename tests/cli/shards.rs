//! `grade --shard` and `merge`.

use crate::class::{HALF, RIGHT, WRONG, files};
use crate::support::{Outcome, Workspace};
use serde_json::Value;
use std::fs;

const BOOK: [&str; 4] = ["--gradebook", "book.csv", "--column", "HW"];

/// Thirds of a point, lateness, an override, identical sources, and people unmatched both ways.
fn class() -> Workspace {
    let workspace = Workspace::with_sums();
    workspace.case("3", "2 2\n", "4\n").write("casemark.toml", "[groups.\"\"]\npoints = 1\n");
    let mut book = "Student,ID,Section,HW (1)\nPoints Possible,,,300\nAbsent,200,,\n".to_owned();
    for (id, source) in (101..).zip([RIGHT, HALF, WRONG, HALF, RIGHT, "int main(", HALF]) {
        let late = if id % 2 == 0 { "LATE_" } else { "" };
        workspace.write(&format!("class/s{id}_{late}{id}_9{id}_main.c"), source);
        book += &format!("Student {id},{id},,\n");
    }
    workspace.write("class/dropped_300_9300_a.rar", "Rar!").write("book.csv", book);
    workspace.write("rules/late.toml", "percent_per_day = 10");
    workspace.write("rules/overrides.csv", "id,adjust,reason\n103,0.5,appeal\n");
    workspace.write("rules/repaired/106.c", RIGHT);
    workspace
}

fn shard(workspace: &Workspace, share: &str, out: &str, flags: &[&str]) {
    workspace.run(&[&["grade", "class", "--shard", share, "--out", out], flags].concat()).exits(0);
}

fn merge(workspace: &Workspace, args: &[&str]) -> Outcome {
    workspace.run(&[&["merge", "--out", "merged"], args].concat())
}

fn without_measurements(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(without_measurements),
        Value::Object(fields) => {
            fields
                .retain(|key, _| !["cpu_ms", "wall_ms", "memory_kib", "cached"].contains(&&**key));
            fields.values_mut().for_each(without_measurements);
        }
        _ => {}
    }
}

fn assert_same_outputs(workspace: &Workspace) {
    let outputs = |folder| -> Vec<_> {
        files(workspace, folder).into_iter().filter(|name| !name.starts_with('.')).collect()
    };
    assert_eq!(outputs("merged"), outputs("graded"));
    let timed = ["results.json", "report.html"];
    for name in outputs("graded").iter().filter(|name| !timed.contains(&name.as_str())) {
        let read = |folder| fs::read(workspace.path(&format!("{folder}/{name}"))).unwrap();
        assert_eq!(read("merged"), read("graded"), "{name}");
    }
    let mut results = ["merged", "graded"].map(|it| workspace.json(&format!("{it}/results.json")));
    results.iter_mut().for_each(without_measurements);
    assert_eq!(results[0], results[1]);
}

#[test]
fn merged_shards_give_what_one_run_gives() {
    let workspace = class();
    let flags = [&BOOK[..], &["--exceptions", "rules"]].concat();
    workspace.run(&[&["grade", "class"], &flags[..]].concat()).exits(0);
    assert!(workspace.read("graded/gradebook.csv").contains("Student 102,102,,90\n"));
    for number in ["1", "2", "3"] {
        shard(&workspace, &format!("{number}/3"), number, &flags);
    }
    merge(&workspace, &["3", "1", "2"]).exits(0).says("Absent");
    assert_same_outputs(&workspace);

    for number in ["1", "2", "3"] {
        shard(&workspace, &format!("{number}/3"), number, &["--exceptions", "rules"]);
    }
    merge(&workspace, &[&["1", "2", "3"], &BOOK[..]].concat()).exits(0);
    assert_same_outputs(&workspace);
}

#[test]
fn a_shard_may_be_empty() {
    let workspace = Workspace::with_sums();
    workspace.write("class/right.c", RIGHT);
    shard(&workspace, "1/2", "a", &[]);
    shard(&workspace, "2/2", "b", &[]);
    merge(&workspace, &["a", "b"]).exits(0);
    assert_eq!(workspace.json("merged/results.json")["submissions"][0]["score"], 2);
}

#[test]
fn parts_that_do_not_make_one_grading_are_refused() {
    let workspace = class();
    shard(&workspace, "1/2", "a", &[]);
    merge(&workspace, &["a"]).exits(2).says("missing shard 2/2");
    merge(&workspace, &["a", "a"]).exits(2).says("1/2 is repeated");
    merge(&workspace, &["a", "class"]).exits(2).says("no finished shard");
    let refused = |share, flags: &[&str], cause| {
        shard(&workspace, share, "b", flags);
        merge(&workspace, &["a", "b"]).exits(2).says(cause);
    };
    refused("2/3", &[], "divided by 2");
    refused("2/2", &["--time-limit", "3"], "different settings (the limits)");
    refused("2/2", &BOOK, "different gradebooks");
    workspace.write("class/new_400_9400_main.c", RIGHT);
    refused("2/2", &[], "different students");
    workspace.write("cases/2.out", "41\n");
    refused("2/2", &[], "different cases (such as 2)");
    assert!(!workspace.path("merged").exists());
}

#[test]
fn a_repair_that_the_shards_did_not_grade_is_refused() {
    let workspace = class();
    shard(&workspace, "1/1", "a", &[]);
    merge(&workspace, &["a", "--exceptions", "rules"]).exits(2).says("repaired");
}

#[test]
fn a_shard_is_counted_from_one() {
    for share in ["0/2", "3/2", "1/0", "2", "a/b"] {
        Workspace::with_sums().run(&["grade", ".", "--shard", share]).exits(2).says("K/N");
    }
}

#[test]
fn shards_that_derived_different_time_limits_are_refused() {
    let workspace = Workspace::new();
    workspace.write("p/problem.yaml", "name: sums\n").write("p/submissions/accepted/a.c", RIGHT);
    workspace.write("p/data/secret/1.in", "1 2\n").write("p/data/secret/1.ans", "3\n");
    workspace.write("class/right.c", RIGHT);
    shard(&workspace, "1/2", "a", &["-a", "p"]);
    shard(&workspace, "2/2", "b", &["-a", "p"]);
    merge(&workspace, &["a", "b"]).exits(0);
    // As a slower machine would have left it.
    let mut part = workspace.json("b/shard.json");
    let limit = &mut part["graded"]["basis"]["settings"]["the derived time limit"];
    assert_eq!(std::mem::replace(limit, "2".into()), "1");
    workspace.write("b/shard.json", part.to_string());
    merge(&workspace, &["a", "b"]).exits(2).says("--time-limit");
}

#[test]
fn shards_of_different_downloads_are_refused_though_the_students_are_the_same() {
    let workspace = class();
    let flags = ["--exceptions", "rules"];
    for file in ["class/s103_103_9103_main.c", "rules/repaired/106.c"] {
        shard(&workspace, "1/2", "a", &flags);
        workspace.write(file, HALF);
        shard(&workspace, "2/2", "b", &flags);
        merge(&workspace, &["a", "b"]).exits(2).says("uploads or repairs");
    }
}

#[test]
fn a_part_that_lost_its_sources_is_merged_with_a_note() {
    let workspace = class();
    shard(&workspace, "1/1", "a", &[]);
    merge(&workspace, &["a"]).exits(0).never_says("came without");
    fs::remove_dir_all(workspace.path("a/submissions/101")).unwrap();
    merge(&workspace, &["a"]).exits(0).says("without the submissions/ of 101");
}
