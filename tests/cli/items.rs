//! Results say what each item earned, and what it could have.

use crate::class::{HALF, RIGHT, student};
use crate::support::Workspace;
use serde_json::{Value, json};

fn column(items: &Value, field: &str) -> Value {
    items.as_array().unwrap().iter().map(|item| item[field].clone()).collect()
}

fn sum(items: &Value, field: &str) -> f64 {
    items.as_array().unwrap().iter().map(|item| item[field].as_f64().unwrap()).sum()
}

/// To the score before any adjustment, which is rounded to two decimals.
#[track_caller]
pub fn assert_items_add_up(results: &Value, submission: &Value) {
    let is_near = |sum: f64, rounded: &Value| (sum - rounded.as_f64().unwrap()).abs() < 0.0051;
    assert!(is_near(sum(&results["cases"], "max_points"), &results["max_score"]), "{results:#}");
    let score = submission.get("raw_score").unwrap_or(&submission["score"]);
    if submission["status"] == "graded" {
        assert!(is_near(sum(&submission["cases"], "points"), score), "{submission:#}");
    }
}

fn with_groups() -> Workspace {
    let workspace = Workspace::new();
    for group in ["all", "each", "later", "secret"] {
        workspace.case(&format!("{group}/1"), "1 2\n", "3\n");
        workspace.case(&format!("{group}/2"), "20 22\n", "42\n");
    }
    workspace.write("class/half.c", HALF).write("class/right.c", RIGHT).write(
        "casemark.toml",
        "[groups.all]\npoints = 10\nall_or_nothing = true\n[groups.each]\npoints = 5\n\
         [groups.later]\npoints = 4\nrequires = ['each']\n",
    );
    workspace
}

#[test]
fn an_item_earns_only_what_its_group_lets_it() {
    let workspace = with_groups();
    workspace.run(&["grade", "class"]).exits(0);
    let results = workspace.json("graded/results.json");
    let (half, right) = (student(&workspace, "half"), student(&workspace, "right"));
    let possible = json!([5, 5, 2.5, 2.5, 2, 2, 1, 1]);
    assert_eq!(column(&results["cases"], "max_points"), possible);
    assert_eq!(column(&half["cases"], "max_points"), possible);
    assert_eq!(column(&right["cases"], "points"), possible);
    assert_eq!(column(&half["cases"], "points"), json!([0, 0, 2.5, 0, 0, 0, 1, 0]));
    assert_eq!(half["cases"][0]["kind"], "case");
    assert_items_add_up(&results, &half);
}

#[test]
fn a_student_sees_what_a_secret_item_is_worth_and_not_what_it_earned() {
    let result = with_groups().check(&["--hide-secret", "class/half.c"]);
    assert_eq!(column(&result["cases"], "points"), json!([0, 0, 2.5, 0, 0, 0, null, null]));
    assert_eq!(result["cases"][6]["max_points"], 1);
}

#[test]
fn partial_credit_and_thirds_add_up_to_the_score() {
    let workspace = Workspace::with_sums();
    workspace.case("3", "0 0\n", "0\n").write("right.c", RIGHT);
    workspace.write("half.sh", "#!/bin/sh\necho 0.5 > \"$3/score_multiplier.txt\"\nexit 42\n");
    workspace.write("casemark.toml", "checker = 'half.sh'\n[groups.\"\"]\npoints = 100\n");
    let results = workspace.run(&["check", "--json", "-", "right.c"]).json();
    let submission = &results["submissions"][0];
    assert_eq!(submission["score"], 50);
    assert!((submission["cases"][0]["points"].as_f64().unwrap() - 50.0 / 3.0).abs() < 1e-9);
    assert_items_add_up(&results, submission);
}
