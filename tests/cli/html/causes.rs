//! Who is shown with whom, and what is claimed of them.

use super::{NAMES, SHEET, assert_shows, cell, printing, report};
use crate::support::Workspace;

#[test]
fn each_exception_and_compiler_error_is_a_cause_of_its_own() {
    let workspace = Workspace::with_sums();
    for (name, program) in [
        ("name-1.py", "print(total)\n"),
        ("name-2.py", "\nprint(totl)\n"),
        ("eof-1.py", "input()\ninput()\n"),
        ("eof-2.py", "input()\n\ninput()\n"),
        ("import.py", "import absent_module\n"),
        ("semicolon-1.c", "int main(void) { return 0 }\n"),
        ("semicolon-2.c", "\nint main(void) { return 1 }\n"),
        ("undeclared.c", "int main(void) { return x; }\n"),
    ] {
        workspace.write(&format!("class/{name}"), program);
    }
    let Some(mut page) = report(&workspace) else { return };
    let causes = page.texts("#alike b");
    assert!(causes[0].starts_with("2 students with the compiler error: expected"), "{causes:?}");
    assert_eq!(causes[1..], ["2 students with EOFError", "2 students with NameError"]);
    page.click("#alike li:last-child .show");
    assert_eq!(page.texts(NAMES), ["name-1", "name-2"]);
    page.click("#rates .link");
    let ways = ["2 students with EOFError: ", "2 students with NameError: ", "1 student: "];
    assert_eq!(page.texts(".way > p:first-of-type > b"), ways);
    page.assert_quiet();
}

#[test]
fn only_whole_outputs_agree_and_the_grid_shows_the_case_that_they_fail() {
    let workspace = Workspace::with_sums();
    let lines = |last: &str| format!("wrong\n{}{last}\n", "same\n".repeat(100));
    workspace.case("long", "0 0\n", lines("end").replace("wrong", "right"));
    let write = |name: &str, last: &str| {
        workspace
            .write(&format!("class/{name}.py"), printing(&format!("a + b or {:?}", lines(last))));
    };
    ["a", "b", "c"].into_iter().for_each(|name| write(name, name));
    workspace.write(
        "class/right.py",
        printing(&format!("a + b or {:?}", lines("end").replace("wrong", "right"))),
    );
    let Some(mut page) = report(&workspace) else { return };
    assert_eq!(page.texts("#alike"), ["No two students fail for the same cause."]);
    assert!(page.texts(".doubt").is_empty());
    page.click(&cell(2, 5));
    assert!(!page.texts(SHEET)[0].contains("other"));

    ["b", "c"].into_iter().for_each(|name| write(name, "a"));
    let Some(mut page) = report(&workspace) else { return };
    assert_shows(&mut page, ".doubt", "3 agree on another answer");
    page.click("#alike .show");
    assert_eq!(page.texts("#grid-head .upright"), ["long"]);
    assert_eq!(page.texts(NAMES), ["a", "b", "c"]);
    page.assert_quiet();
}

#[test]
fn partial_credit_is_neither_a_pass_nor_a_wrong_answer() {
    let workspace = Workspace::with_sums();
    workspace
        .write("casemark.toml", "checker = 'sh half.sh'\n")
        .write("half.sh", "cmp -s - \"$2\" || echo 0.5 > \"$3/score.txt\"; exit 42\n")
        .write("class/half.py", printing("3"));
    let Some(mut page) = report(&workspace) else { return };
    assert_eq!(page.texts("#grid-body > div"), ["half1.5✓◐"]);
    assert_shows(&mut page, "#kind-filter", "Some case: partial credit (1)");
    page.click(&cell(2, 1));
    assert_shows(&mut page, SHEET, "1 of 2 passed, 1 with partial credit");
    page.assert_quiet();
}
