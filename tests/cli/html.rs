//! `report.html`, as a TA uses it in a real browser.

mod browser;
mod causes;
mod finding;
mod reading;

use crate::support::{Workspace, have};
use browser::Browser;

const NAMES: &str = "#grid-body .student bdi";
const SHEET: &str = "dialog[open]";

fn printing(expression: &str) -> String {
    format!("a, b = map(int, input().split())\nprint({expression})\n")
}

/// Grades `class`, and opens its report.
fn report(workspace: &Workspace) -> Option<Browser> {
    (have("chromium") && have("python3")).then(|| {
        workspace.run(&["grade", "class"]).exits(0);
        Browser::open(&workspace.path("graded/report.html"))
    })
}

/// Rows and columns count from 1; the student and the score are the first two columns.
fn cell(row: usize, column: usize) -> String {
    format!("[aria-rowindex='{row}'] > :nth-child({column})")
}

#[track_caller]
fn assert_shows(page: &mut Browser, selector: &str, text: &str) {
    let shown = page.texts(selector).join("\n");
    assert!(shown.contains(text), "no {text:?} in {selector}: {shown}");
}

#[test]
fn the_grid_sorts_filters_and_opens_each_diff_by_mouse_or_key() {
    let workspace = Workspace::with_sums();
    workspace
        .write("class/crashes.py", printing("3 // (a == 1)"))
        .write("class/multiplies.py", printing("a * b"))
        .write("class/right.py", printing("a + b"));
    let Some(mut page) = report(&workspace) else { return };
    assert_eq!(page.texts("#grid-body > div"), ["crashes1✓C", "multiplies⚑0✗✗", "right2✓✓"]);
    assert_eq!(page.texts("#histogram b"), ["1", "1", "1"]);
    assert_eq!(page.texts("#rates b"), ["33%", "66%"]);

    page.click(&cell(3, 4));
    assert_eq!(page.texts("dialog[open] .expected .text"), ["42"]);
    assert_eq!(page.texts("dialog[open] .actual .text"), ["440"]);
    assert_shows(&mut page, SHEET, "20 22");
    page.press("ArrowUp");
    assert_shows(&mut page, SHEET, "ZeroDivisionError");
    page.press("Escape");
    assert!(page.texts(SHEET).is_empty());
    for key in ["ArrowDown", "ArrowLeft", "Enter"] {
        page.press(key);
    }
    assert_eq!(page.texts("dialog[open] h2"), ["multiplies · 1"]);
    page.click("#close");

    page.click(&cell(1, 2));
    assert_eq!(page.texts(NAMES), ["multiplies", "crashes", "right"]);
    page.click(&cell(1, 2));
    assert_eq!(page.texts(NAMES), ["right", "crashes", "multiplies"]);
    page.click(&cell(1, 4));
    assert_eq!(page.texts(NAMES), ["multiplies", "crashes", "right"]);

    page.click("#histogram button:last-child");
    assert_eq!(page.texts(NAMES), ["right"]);
    page.click("#selection");
    page.type_into("#student-filter", "CRASH");
    assert_eq!(page.texts("#grid-body > div"), ["crashes1✓C"]);
    page.click("#failed-filter");
    assert_eq!(page.texts("#grid-body > div"), ["crashes1C"]);
    page.assert_quiet();
}

#[test]
fn a_bad_case_and_what_needs_a_person_stand_out() {
    let workspace = Workspace::with_sums();
    workspace
        .case("typo", "2 2\n", "5\n")
        .write("class/broken.c", "int main(void) { return undeclared; }\n")
        .write("class/copy.py", printing("a + b"))
        .write("class/essay/answer.pdf", "%PDF-1.4\n")
        .write("class/original.py", printing("a + b"))
        .write("class/swapped.py", printing("b + a"));
    let Some(mut page) = report(&workspace) else { return };
    assert_shows(&mut page, "#rates li:first-child", "Nobody passed");
    assert_shows(&mut page, "#alike", "3 students with the same whole output");
    assert_shows(&mut page, "#attention", "1 student has handed in nothing that can be run");
    assert_shows(&mut page, "#attention", "broken.c:1: ");
    assert_shows(&mut page, "#attention", "identical sources: copy, original");

    page.click(&cell(2, 3));
    assert_shows(&mut page, "dialog[open] pre", "undeclared");
    page.press("Escape");
    page.click("#rates .link");
    assert_shows(
        &mut page,
        "dialog[open] .way",
        "3 students with the same whole output: copy, original, swapped",
    );
    page.click("dialog[open] .show");
    assert_eq!(page.texts(NAMES), ["copy", "original", "swapped"]);
    page.assert_quiet();
}

#[test]
fn a_cell_shows_the_dialogue_and_a_student_the_adjustments() {
    let workspace = Workspace::with_sums();
    workspace
        .write("casemark.toml", "interactor = 'sh judge.sh'\n")
        .write("judge.sh", "echo 6 7; read answer; exit 43\n")
        .write("class/multiplies.py", printing("a * b"));
    if !have("python3") {
        return;
    }
    workspace.run(&["grade", "class"]).exits(0);
    workspace.write("graded/exceptions/overrides.csv", "id,adjust,reason\nmultiplies,1,neat\n");
    let Some(mut page) = report(&workspace) else { return };
    page.click(&cell(2, 3));
    assert_eq!(page.texts("dialog[open] .diff td"), ["judge", "6 7", "student", "42"]);
    page.click("dialog[open] h2 .link");
    assert_shows(&mut page, SHEET, "Score 1/2");
    assert_shows(&mut page, "dialog[open] .plain .figure", "+1");
    assert_shows(&mut page, "dialog[open] .plain", "neat");
    page.assert_quiet();
}

#[test]
fn student_text_stays_text() {
    const MARKUP: &str = "<!--<script></script><img src=x>{{data}}&amp;";
    let workspace = Workspace::with_sums();
    let program = format!(
        "import sys\ntext = b'{MARKUP}\\xe2\\x80\\xae\\x1b\\0\\xff'\n\
         sys.stdout.buffer.write(text)\nsys.stderr.buffer.write(text)\n"
    );
    workspace.write("class/<img src=y>.py", program);
    let Some(mut page) = report(&workspace) else { return };
    assert_eq!(page.texts(NAMES), ["<img src=y>"]);
    page.click(&cell(2, 3));
    let spelled_out = format!(r"{MARKUP}\u{{202e}}\x1b\0\xff");
    assert_shows(&mut page, ".actual", &spelled_out);
    assert_shows(&mut page, "dialog pre", &spelled_out);
    assert_shows(&mut page, ".got", &spelled_out);
    assert_shows(&mut page, "#source .string", MARKUP);
    assert_shows(&mut page, "#source .tabs", "<img src=y>.py");
    assert_eq!(page.eval("[document.images.length, document.scripts.length].join()"), "0,3");
    page.assert_quiet();
}

#[test]
fn a_large_class_draws_only_the_rows_in_sight_and_reaches_the_last() {
    let workspace = Workspace::with_sums();
    for number in 1..=300 {
        workspace.write(&format!("class/student-{number}/answer.pdf"), "%PDF-1.4\n");
    }
    workspace.write("class/right.py", printing("a + b"));
    let Some(mut page) = report(&workspace) else { return };
    assert!(page.texts(NAMES).len() < 60);
    page.eval(
        "new Promise(done => { const grid = document.getElementById('grid');
            grid.addEventListener('scroll', () => done()); grid.scrollTop = 1e6 })",
    );
    page.click(&cell(302, 1));
    assert_eq!(page.texts("dialog[open] h2"), ["student-300"]);
    page.assert_quiet();
}

#[test]
fn the_same_verdicts_and_outputs_give_the_same_page() {
    if !have("python3") {
        return;
    }
    let workspace = Workspace::with_sums();
    workspace.write("class/multiplies.py", printing("a * b"));
    workspace.write("class/multiplies-too.py", printing("b * a"));
    let [first, second] = ["first", "second"].map(|out| {
        workspace.run(&["grade", "class", "--out", out]).exits(0);
        workspace.read(&format!("{out}/report.html"))
    });
    assert!(first == second);
    assert_eq!(first.matches(r#","40"]"#).count(), 1, "a shared diff is stored once");
}

#[test]
fn a_cell_shows_both_sessions_or_why_its_part_did_not_run() {
    let workspace = Workspace::new();
    workspace
        .write("casemark.toml", "[groups.a]\nprogram = 'a.*'\n[groups.b]\nprogram = 'b.*'\n")
        .write("cases/a/1.session", "Name: <<Ada>>\nHello, Ada\n")
        .write("cases/b/1.session", "<<1>>\n1\n")
        .write("class/one/a.py", "print('<b>Hi', input('Name: '))\n");
    let Some(mut page) = report(&workspace) else { return };
    page.click(&cell(2, 3));
    assert_eq!(page.texts("dialog[open] .session kbd"), ["Ada", "Ada"]);
    assert_eq!(page.texts("dialog[open] .session .expected"), ["Hello, Ada"]);
    assert_eq!(page.texts("dialog[open] .session .actual"), ["<b>Hi Ada"]);
    page.press("ArrowRight");
    assert_shows(&mut page, SHEET, "no program is named b.*");
    page.assert_quiet();
}
