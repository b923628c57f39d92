//! `--never-lower` when the last grading's scores cannot be read.

use crate::class::{HALF, scores};
use crate::support::Workspace;
use std::fs;

const HISTORY: &str = "graded/.casemark/history.json";

#[test]
fn a_history_that_cannot_be_read_is_refused_with_the_cause() {
    let workspace = Workspace::with_sums();
    workspace.write("class/half.c", HALF).run(&["grade", "class"]).exits(0);
    let whole = workspace.read(HISTORY);
    workspace.write("cases/1.out", "4\n");
    let regrade = || workspace.run(&["grade", "class", "--never-lower"]);
    for (history, cause) in [
        (whole[..whole.len() / 2].to_owned(), "is damaged"),
        (String::new(), "is damaged"),
        (whole.replace("1/2", "1/x"), "is damaged"),
        (whole.replace("\"earned\"", "\"eorned\""), "is damaged"),
        (r#"{"format":2}"#.to_owned(), "was written by a newer casemark"),
    ] {
        workspace.write(HISTORY, history);
        regrade().exits(2).says(&format!("history.json: {cause}"));
    }
    fs::remove_file(workspace.path(HISTORY)).unwrap();
    regrade().exits(2).says("history.json: is missing");
    workspace.run(&["grade", "class", "--shard", "1/1", "--out", "part", "--never-lower"]).exits(0);
    workspace.run(&["merge", "part"]).exits(2).says("history.json: is missing");
    assert_eq!(scores(&workspace), ["half graded 1"]);

    workspace.write(HISTORY, whole);
    regrade().exits(0);
    assert_eq!(scores(&workspace), ["half graded 1"]);
}

#[test]
fn a_first_grading_says_that_it_had_nothing_to_keep() {
    let workspace = Workspace::with_sums();
    let grade = || workspace.write("class/half.c", HALF).run(&["grade", "class", "--never-lower"]);
    grade().exits(0).says("kept nothing");
    grade().exits(0).never_says("kept nothing");
}
