//! Finding a student: by the search, by an address, and on paper.

use super::{NAMES, SHEET, assert_shows, cell, printing, report};
use crate::support::{Workspace, have};

const TITLE: &str = "dialog[open] h2";

#[test]
fn the_address_holds_the_sheet_and_the_filters() {
    let workspace = Workspace::with_sums();
    for (name, expression) in [("a & b#1", "a * b"), ("other", "a - b"), ("right", "a + b")] {
        workspace.write(&format!("class/{name}.py"), printing(expression));
    }
    let Some(mut page) = report(&workspace) else { return };
    page.eval("{ const it = document.getElementById('kind-filter'); it.value = 'failed'; it.dispatchEvent(new Event('input')) }");
    page.type_into("#case-filter", "2");
    page.click(&cell(2, 3));
    page.press("j");
    assert_eq!(page.texts(TITLE), ["other · 2"]);
    page.press("j");
    assert_eq!(page.texts("#position"), ["2 of 2"]);

    page.travel(-1);
    assert_eq!(page.texts(TITLE), ["a & b#1 · 2"]);
    let address = page.eval("location.href");
    page.travel(-3);
    assert!(page.texts(SHEET).is_empty());
    assert_eq!(page.texts("#shown"), ["3 of 3 students, 2 of 2 cases"]);
    page.travel(4);
    assert_eq!(page.texts(TITLE), ["other · 2"]);
    page.press("Escape");
    page.travel(-1);
    assert_eq!(page.texts(TITLE), ["other · 2"]);

    page.reopen(address.as_str().unwrap());
    assert_eq!(page.texts(TITLE), ["a & b#1 · 2"]);
    assert_eq!(page.texts("#shown"), ["2 of 3 students, 1 of 2 cases"]);
    let stale = "#student=gone&case=%&group=cause:9&sort=case:x&show=y";
    page.reopen(&format!("file://{}{stale}", workspace.path("graded/report.html").display()));
    assert_eq!(page.texts(NAMES).len(), 3);
    page.assert_quiet();
}

#[test]
fn the_search_comes_first_and_forgives_accents_and_apostrophes() {
    let workspace = Workspace::with_sums();
    for (name, number) in [("Studént O’Øne", 1), ("Student Two", 2), ("Student Two", 3)] {
        workspace.write(
            &format!("class/{name}_{number}_assignsubmission_file/a.py"),
            printing(&"1".repeat(number)),
        );
    }
    let Some(mut page) = report(&workspace) else { return };
    assert_eq!(page.texts("main > :first-child h2"), ["Needs your eye: 3 of 3 students"]);
    assert_shows(&mut page, "#attention", "Student Two (3)");
    assert_shows(&mut page, "#grid-body", "Student Two (2)");
    page.press("Tab");
    assert_eq!(page.eval("document.activeElement.id"), "student-filter");
    page.type_into("#student-filter", "o'one student");
    assert_eq!(page.texts(NAMES), ["Studént O’Øne"]);
    page.press("Enter");
    assert_shows(&mut page, TITLE, "Studént O’Øne");
    page.assert_quiet();
}

#[test]
fn paper_has_every_student_and_every_case() {
    let workspace = Workspace::new();
    for number in 1..=70 {
        workspace.case(&format!("case-{number}-end"), "1 2\n", "3\n");
    }
    for number in 1..=120 {
        workspace.write(&format!("class/student-{number}-end/answer.pdf"), "%PDF-1.4\n");
    }
    workspace.write("class/right.c", crate::class::RIGHT);
    let Some(mut page) = report(&workspace).filter(|_| have("pdftotext")) else { return };
    page.type_into("#student-filter", "student-7-");
    let paper = page.print(&workspace.path(""));
    // Once among the concerns, and once in each of three tables.
    (1..=120)
        .for_each(|it| assert_eq!(paper.matches(&format!("student-{it}-end")).count(), 4, "{it}"));
    (1..=70).for_each(|it| assert_eq!(paper.matches(&format!("case-{it}-end")).count(), 2, "{it}"));
    let rows = paper.lines().filter(|it| it.contains("right"));
    assert_eq!(rows.map(|it| it.matches('✓').count()).sum::<usize>(), 70);
    page.assert_quiet();
}
