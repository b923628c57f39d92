//! Brightspace's download, which holds every attempt, and its export, which shares no id with it.

use crate::class::{HALF, RIGHT, WRONG, files, scores, student};
use crate::gradebook::grade;
use crate::lms::grade_every_way;
use crate::support::Workspace;

const HEADER: &str = "\u{FEFF}OrgDefinedId,Username,Last Name,First Name,\
    HW1 Points Grade <Numeric MaxPoints:10 Weight:5 Category:Max effort>,End-of-Line Indicator\r\n";

/// Takes the first four cells of each row, and its score.
fn export(rows: &[(&str, &str)], is_filled: bool) -> String {
    let row =
        |(who, score): &(&str, &str)| format!("{who},{},#\r\n", if is_filled { score } else { "" });
    format!("{HEADER}{}", rows.iter().map(row).collect::<String>())
}

/// Everyone hands in the right program at one time.
fn class_of(names: &[&str]) -> Workspace {
    let workspace = Workspace::with_sums();
    for (id, name) in (201..).zip(names) {
        workspace.write(&format!("class/{id}-34 - {name}- Mar 4, 2025 802 PM - main.c"), RIGHT);
    }
    workspace
}

#[track_caller]
fn assert_fills(workspace: &Workspace, rows: &[(&str, &str)], flags: &[&str]) {
    grade(workspace.write("book.csv", export(rows, false)), flags).exits(0);
    assert_eq!(workspace.read("graded/gradebook.csv"), export(rows, true));
}

fn attention(workspace: &Workspace, id: &str) -> String {
    student(workspace, id)["attention"].to_string()
}

#[test]
fn the_last_attempt_counts_in_folders_and_in_flat_names() {
    let workspace = grade_every_way(
        &[
            ("index.html", b"<html></html>"),
            ("201-34 - Student A - Dec 31, 2024 1130 PM/main.c", WRONG.as_bytes()),
            ("201-34 - Student A - Jan 1, 2025 1205 AM/main.c", WRONG.as_bytes()),
            ("201-34 - Student A - Jan 1, 2025 901 AM/main.c", WRONG.as_bytes()),
            ("201-34 - Student A - Jan 1, 2025 1205 PM/src/main.c", RIGHT.as_bytes()),
            ("202-34 - Student B - C - Mar 30, 2025 802 PM - old.c", WRONG.as_bytes()),
            ("202-34 - Student B - C - Apr 1, 2025 802 PM - HW - 1_200_300_a.c", HALF.as_bytes()),
            ("202-34 - Student B - C - Apr 1, 2025 802 PM - data.csv", b"1"),
            ("203-34 - Student D - 28 févr. 2025 2330/main.c", WRONG.as_bytes()),
            ("203-34 - Student D - 1 mars 2025 005/main.c", RIGHT.as_bytes()),
        ],
        &["201 graded 2", "202 graded 1", "203 graded 2"],
    );
    assert_eq!(student(&workspace, "201")["submitted"], "2025-01-01T12:05:00");
    assert_eq!(student(&workspace, "202")["name"], "Student B - C");
    assert_eq!(files(&workspace, "graded/submissions/202"), ["HW - 1_200_300_a.c", "data.csv"]);
    workspace.run(&["grade", "hw"]).says("a Brightspace download").never_says("index.html");
}

#[test]
fn a_last_attempt_that_may_be_only_a_part_is_listed() {
    let workspace = Workspace::with_sums();
    for (name, content) in [
        ("201-34 - A - Mar 3, 2025 901 AM/main.c", RIGHT),
        ("201-34 - A - Mar 3, 2025 902 AM/report.pdf", "%PDF"),
        ("202-34 - B - Mar 3, 2025 901 AM - main.c", HALF),
        ("202-34 - B - Mar 3, 2025 901 AM - add.h", ""),
        ("202-34 - B - Mar 3, 2025 902 AM - main.c", RIGHT),
        ("203-34 - C - Mar 3, 2025 901 AM/main.c", RIGHT),
        ("203-34 - C - Mar 3, 2025 902 AM/.DS_Store", ""),
    ] {
        workspace.write(&format!("class/{name}"), content);
    }
    workspace.run(&["grade", "class"]).exits(0);
    assert_eq!(scores(&workspace), ["201 no_program 0", "202 graded 2", "203 graded 2"]);
    assert!(attention(&workspace, "201").contains("an earlier attempt has source code"));
    assert!(attention(&workspace, "202").contains("more source files"));
    assert!(attention(&workspace, "203").contains("has no files"));
}

#[test]
fn attempts_whose_order_is_unknown_are_all_graded_and_fill_no_cell() {
    let workspace = Workspace::with_sums();
    workspace.write("class/201-34 - Student A - 3 marraskuuta 2025 901/main.c", HALF);
    workspace.write("class/201-34 - Student A - 4 lokakuuta 2025 901/main.c", RIGHT);
    workspace.write("class/202-34 - Student B - 4 lokakuuta 2025 901/main.c", RIGHT);
    workspace.write("graded/exceptions/late.toml", "deadline = '2025-03-04'");
    assert_fills(&workspace, &[("#1,#a,A,Student", ""), ("#2,#b,B,Student", "10")], &[]);
    assert!(attention(&workspace, "201 (4 lokakuuta 2025 901)").contains("dates cannot be read"));
    assert!(attention(&workspace, "202").contains("a time that cannot be read"));
}

#[test]
fn the_export_is_matched_by_name_and_never_by_the_downloads_own_number() {
    let workspace = class_of(&["Zoë O'A ", "B, Student ", "Student C - D ", "Dropped Student "]);
    let rows = [
        ("#0202,#a,O’A,Zoë", "10"),
        ("#0201,#b,B,Student", "10"),
        ("#,#c,C-D,Student", "10"),
        ("#0204,#dropped,E,Student", ""),
    ];
    for flags in [&[][..], &["--column", "hw1"], &["--column", "HW1 Points Grade"]] {
        assert_fills(&workspace, &rows, flags);
    }
    assert_eq!(student(&workspace, "0204")["status"], "missing");
    assert!(attention(&workspace, "204").contains("is not in the gradebook"));
    assert_fills(&workspace, &[rows[0], rows[1], rows[3]], &["--id-column", "OrgDefinedId"]);

    workspace.write("book.csv", "Username,HW1 Points Grade,End-of-Line Indicator\n#a,,#\n");
    grade(&workspace, &[]).exits(2).says("with Last Name and First Name");
}

#[test]
fn namesakes_get_no_grade_unless_a_number_or_user_name_tells_them_apart() {
    let rows = |first, second| [("#1001,#a,Same,Name", first), ("#1002,#b,Same,Name", second)];
    let workspace = class_of(&["Name Same "]);
    assert_fills(&workspace, &rows("", ""), &[]);
    assert!(attention(&workspace, "201").contains("namesake"));
    assert!(student(&workspace, "1001")["reason"].as_str().unwrap().contains("namesake"));
    assert_fills(&class_of(&["Name Same ", "Name Same "]), &rows("", "")[..1], &[]);

    for name in ["1002 - Name Same", "Name Same - 1002 ", "b Name Same "] {
        assert_fills(&class_of(&[name]), &rows("", "10"), &[]);
    }
    assert_fills(&class_of(&["1003 - Name Same"]), &rows("", "")[..1], &[]);
}

#[test]
fn ids_with_a_hash_match_a_plain_class() {
    let workspace = Workspace::with_sums();
    workspace.write("class/a.c", RIGHT).write("class/b.c", HALF);
    assert_fills(&workspace, &[("#1,#a,A,Student", "10"), ("#2,#b,B,Student", "5")], &[]);
}

#[test]
fn an_export_comes_back_as_it_was_saved() {
    let savings: [fn(&str) -> String; 3] = [
        |text| text.replace(',', "\t").to_uppercase(),
        |text| text.replace("MaxPoints", "Max Points").replace("OrgDefinedId", "Org Defined ID"),
        |text| text.replace(',', ";").replace("#0", ""),
    ];
    let (workspace, rows) = (class_of(&["0012 - Student A"]), [("#0012,#a,A,Student", "10")]);
    for save in savings {
        grade(workspace.write("book.csv", save(&export(&rows, false))), &[]).exits(0);
        assert_eq!(workspace.read("graded/gradebook.csv"), save(&export(&rows, true)));
    }
}

#[test]
fn a_column_that_takes_no_points_is_refused() {
    let workspace = class_of(&["Student A "]);
    for heading in [
        "HW Points Grade <PassFail MaxPoints:10>",
        "HW Scheme Symbol",
        "HW Text Grade <Text>",
        "HW Weighted Grade <Numeric MaxPoints:10>",
    ] {
        let book = format!("OrgDefinedId,Last Name,First Name,{heading}\n#1,A,Student,\n");
        grade(workspace.write("book.csv", book), &["--column", heading]).exits(2).says("no points");
    }
}

#[test]
fn lateness_and_namesakes_come_out_of_shards_as_from_one_grading() {
    let workspace = class_of(&["1001 - Name Same", "1002 - Name Same", "Twin One ", "Twin One "]);
    workspace.write("class/202-34 - 1002 - Name Same- Mar 6, 2025 1201 AM - main.c", HALF);
    workspace.write("rules/late.toml", "deadline = '2025-03-04 20:01'\npercent_per_day = 10");
    workspace.write("rules/extensions.csv", "id,days\n#1001,1\n");
    let rows = [("#1001,#a,Same,Name", "10"), ("#1002,#b,Same,Name", "4"), ("#3,#c,One,Twin", "")];
    assert_fills(&workspace, &rows, &["--exceptions", "rules"]);
    for (shard, out) in [("1/2", "first"), ("2/2", "second")] {
        workspace.run(&["grade", "class", "--shard", shard, "--out", out]).exits(0);
    }
    let flags = ["--out", "merged", "--gradebook", "book.csv", "--exceptions", "rules"];
    workspace.run(&[&["merge", "first", "second"], &flags[..]].concat()).exits(0);
    assert_eq!(workspace.read("merged/gradebook.csv"), export(&rows, true));
}
