//! Reading a student's work: the source, and the whole of each text.

use super::{SHEET, assert_shows, browser::Browser, cell, printing, report};
use crate::support::Workspace;

/// The text of the line that the source is open at, if that is in sight.
fn marked_line(page: &mut Browser) -> String {
    let line = page.eval(
        "{ const row = document.querySelector('#source .first-marked');
           const [own, box] = [row, row.parentElement].map(it => it.getBoundingClientRect());
           own.top >= box.top && own.bottom <= box.bottom ? row.textContent.trim() : 'out of sight' }",
    );
    line.as_str().unwrap().into()
}

#[test]
fn the_source_opens_at_the_line_that_a_hint_an_error_or_a_rule_names() {
    let (workspace, gap) = (Workspace::with_sums(), "\n".repeat(300));
    workspace
        .write(
            "casemark.toml",
            "[groups.own]\nmust_not_use = ['sum']\n[groups.style]\nrubric = { names = 5 }\n",
        )
        .write("graded/exceptions/marks/ta.csv", "id,style/names,comment\nc,2.5,<b>terse\n")
        .write("class/a/hw/src/main.py", "import helper\ninput()\nhelper.run()\n")
        .write("class/a/hw/src/helper.py", format!("def run():{gap}    return 1 // 0  # here\n"))
        .write(
            "class/b.c",
            format!("int main(void) {{\r\n{}    return oops;\r\n}}\r\n", gap.replace('\n', "\r\n")),
        )
        .write("class/c.py", gap + &printing("sum([a, b])"));
    let Some(mut page) = report(&workspace) else { return };
    page.click(&cell(2, 1));
    assert_eq!(marked_line(&mut page), "return 1 // 0  # here");
    assert_eq!(page.texts("#source .keyword"), ["def", "return"]);
    assert_eq!(page.texts("#source .comment"), ["# here"]);
    page.click("#source .tabs [aria-current=false]");
    assert_shows(&mut page, "#source pre", "import helper");
    page.press("j");
    assert_eq!(marked_line(&mut page), "return oops;");
    page.press("ArrowDown");
    assert_eq!(marked_line(&mut page), "print(sum([a, b]))");
    assert_shows(&mut page, SHEET, "style/names2.5/5<b>terse");
    page.press("k");
    assert_shows(&mut page, SHEET, "No score: awaiting marks");
    page.assert_quiet();
}

#[test]
fn input_and_outputs_are_whole_also_after_a_crash_or_a_time_out() {
    let workspace = Workspace::new();
    let numbers: String = (1..=1000).map(|it| format!("{it}\n")).collect();
    let echo =
        "import sys\nfor line in sys.stdin: print(line.replace('7', 'x'), end='', flush=True)\n";
    workspace
        .write("casemark.toml", "time_limit = 0.5\n")
        .case("secret/1", &numbers, &numbers)
        .write("class/crashes.py", format!("{echo}raise KeyError\n"))
        .write("class/differs.py", echo)
        .write("class/floods.py", "print('y' * 100_000)\n")
        .write("class/loops.py", format!("{echo}while True: pass\n"));
    let Some(mut page) = report(&workspace) else { return };
    page.click(&cell(2, 3));
    for student in ["crashes", "differs", "floods", "loops"] {
        assert!(page.texts("#details-body pre").iter().filter(|it| **it == numbers).count() == 2);
        match student {
            "floods" => assert_shows(&mut page, SHEET, "only 64 kB of 100 kB"),
            _ => assert_eq!(page.texts(".got"), [numbers.replace('7', "x")], "{student}"),
        }
        if student == "differs" {
            assert_eq!(page.texts(".got .marked").last().unwrap(), "99x\n");
        }
        page.press("j");
    }
    page.assert_quiet();

    workspace.run(&["grade", "class", "--hide-secret"]).exits(0);
    assert!(!workspace.read("graded/report.html").contains(r"998\n999"));
}
