//! Rubric sheets, from the blank ones to the gradebook.

use crate::class::{HALF, RIGHT, scores, student};
use crate::support::{Outcome, Workspace, have, repository};

const HEAD: &str = "id,style/names,style/structure,comment\n";

/// 80 points for the cases, and 20 by hand.
fn class() -> Workspace {
    let workspace = Workspace::with_sums();
    workspace.write(
        "casemark.toml",
        "[groups.'?']\npoints = 80\n[groups.style]\nrubric = { names = 5, structure = 15 }\n",
    );
    workspace
        .write("class/a.c", RIGHT)
        .write("class/b.c", HALF)
        .write("class/c.c", "int main( {\n");
    workspace
}

fn grade(workspace: &Workspace, flags: &[&str]) -> Outcome {
    workspace.run(&[&["grade", "class"], flags].concat())
}

fn sheet(workspace: &Workspace, name: &str, rows: &str) {
    workspace.write(&format!("graded/exceptions/marks/{name}.csv"), format!("{HEAD}{rows}"));
}

#[test]
fn the_example_goes_through_two_sheets_to_the_gradebook() {
    if !have("valgrind") {
        return;
    }
    let workspace = Workspace::new();
    workspace.copy_from(&repository().join("examples/sorted-list"), &["."]);
    let grade = || {
        workspace.run(&["grade", "download", "--gradebook", "export.csv", "--markers", "ta1,ta2"])
    };
    grade().exits(0).says("2 students await marks in the sheet ta1").says("out of 50");
    assert_eq!(workspace.read("graded/gradebook.csv"), workspace.read("export.csv"));
    let blank = "id,style/names,style/comments,style/structure,comment\n103,,,,\n104,,,,\n";
    assert_eq!(workspace.read("graded/exceptions/marks/ta2.csv"), blank);

    for name in ["ta1.csv", "ta2.csv"] {
        workspace.write(
            &format!("graded/exceptions/marks/{name}"),
            workspace.read(&format!("marked/{name}")),
        );
    }
    workspace.write("graded/exceptions/late.toml", "percent_per_day = 10\n");
    grade().exits(0).says("awaiting marks → 85  the hand marks are in");
    // 80 + 20, 70 + 15, 70 + 7.5, and (40 + 19) less a tenth; each halved.
    let book = workspace.read("graded/gradebook.csv");
    let cells: Vec<_> = book.lines().skip(2).flat_map(|it| it.rsplit(',').next()).collect();
    assert_eq!(cells, ["50", "42.5", "38.75", "26.55", ""]);
    assert_eq!(workspace.read("graded/exceptions/marks/ta1.csv"), workspace.read("marked/ta1.csv"));
    let feedback = workspace.read("graded/feedback/102.txt");
    assert!(feedback.contains("style/comments   1 of 5\n"), "{feedback}");
    assert!(
        feedback.contains("  Free each node once it is printed.\n  Say in a comment"),
        "{feedback}"
    );
}

#[test]
fn nobody_has_a_score_until_all_their_marks_are_in() {
    let workspace = class();
    grade(&workspace, &[]).exits(0).says("1 student fails to build");
    assert_eq!(
        workspace.read("graded/exceptions/marks/marks.csv"),
        format!("{HEAD}a,,,\nb,,,\nc,,,\n")
    );
    sheet(&workspace, "marks", "a,5,10,\nb,0,,\nc,1,1,\n");
    workspace.write("class/late.c", RIGHT);
    grade(&workspace, &[]).exits(0).says("1 student awaits marks, with no row in any sheet: late");
    let expected =
        ["a graded 95", "b awaiting_marks null", "c build_failed 2", "late awaiting_marks null"];
    assert_eq!(scores(&workspace), expected);
    let mark = &student(&workspace, "a")["cases"][3];
    assert_eq!(
        [&mark["kind"], &mark["points"], &mark["max_points"]].map(ToString::to_string),
        ["\"mark\"", "10", "15"]
    );

    workspace.write("graded/exceptions/overrides.csv", "id,score,reason\nlate,50,by agreement\n");
    grade(&workspace, &[]).exits(0);
    assert_eq!(scores(&workspace)[3], "late graded 50");
    workspace
        .run(&["check", "class/a.c"])
        .exits(0)
        .says("Score 80/80")
        .says("20 more points are marked by hand");
    workspace.run(&["check", "class/a.c", "--case", "style"]).exits(2).says("is marked by hand");
}

#[test]
fn a_sheet_reads_the_same_however_it_was_saved() {
    let workspace = class();
    let utf16 =
        |text: &str| -> Vec<u8> { text.encode_utf16().flat_map(u16::to_le_bytes).collect() };
    let saved: [Vec<u8>; 5] = [
        format!("{HEAD}a,4.5,10,\"très\nbien\"\n").into(),
        "\u{feff}Marks of week 3;;;\r\n;;;\r\nID;Style/Names;Style/Structure;Comment\r\nA;4,5;10;\"très\r\nbien\"\r\n;;;\r\n".into(),
        utf16("\u{feff}id\tstyle/structure\tcomment\tstyle/names\r\na\t10.00\t\"très\nbien\"\t4.5\r\n"),
        b"id,Name,style/names,style/structure,Total,comment\ra,Student A, 4.5 ,10,14.5,\"tr\xe8s\rbien\"\r".into(),
        "id,style/names,style/structure,# minutes,comment\n'a,4.5,10,7,\"très\nbien\"\ngone,,,,\n".into(),
    ];
    for bytes in saved {
        workspace.write("graded/exceptions/marks/ta.csv", bytes);
        grade(&workspace, &[]).exits(0);
        let a = student(&workspace, "a");
        assert_eq!((&a["score"], &a["comment"]), (&94.5.into(), &"très\nbien".into()));
    }
}

#[test]
fn a_bad_sheet_names_its_file_and_row_and_changes_nothing() {
    let workspace = class();
    sheet(&workspace, "ta1", "a,5,15,\"two\nlines\"\nb,1,2,\n");
    grade(&workspace, &[]).exits(0);
    let outputs = || {
        ["results.json", "grades.csv", "report.html"]
            .map(|it| workspace.read(&format!("graded/{it}")))
    };
    let before = outputs();
    for (text, words) in [
        (
            format!("{HEAD}a,5,15,\"x\ny\"\nc,6,1,\n"),
            "ta2.csv:4: row 3: for c, style/names is 6, which is out of range; give 0 to 5",
        ),
        (format!("{HEAD}c,-1,1,\n"), "out of range"),
        (
            format!("{HEAD}c,4/5,1,\n"),
            "ta2.csv:2: row 2: for c, style/names \"4/5\" is not a number",
        ),
        (format!("{HEAD}\nzed,99,1,\n"), "ta2.csv:3: row 3: nobody in the class is called zed"),
        (format!("{HEAD},1,1,\n"), "has marks but no id"),
        ("id,style/nmes\nc,1\n".into(), "ta2.csv:1: row 1: `style/nmes` is no criterion"),
        ("id,neatness\nc,1\n".into(), "`neatness` is no criterion"),
        ("id,comments\nc,good\n".into(), "did you mean `comment`?"),
        (
            format!("{HEAD}b,1,3,\n"),
            "ta2.csv:2: row 2: for b, style/structure is 3 here, but 2 in graded/exceptions/marks/ta1.csv:4: row 3",
        ),
    ] {
        workspace.write("graded/exceptions/marks/ta2.csv", text);
        grade(&workspace, &[]).exits(2).says(words);
        assert!(outputs() == before);
    }
}

#[test]
fn markers_may_share_the_criteria_and_each_adds_a_comment() {
    let workspace = class();
    workspace.write("graded/exceptions/marks/ta1.csv", "id,style/names,comment\na,3,short names\n");
    sheet(&workspace, "ta2", "a,3.0,15,\u{1b}[2J neat\u{a0}!\n");
    grade(&workspace, &[]).exits(0);
    assert_eq!(scores(&workspace)[0], "a graded 98");
    assert!(
        workspace
            .read("graded/feedback/a.txt")
            .contains("  short names\n\n  \\x1b[2J neat\u{a0}!\n")
    );
}

#[test]
fn a_resubmission_is_listed_until_its_row_changes() {
    const LISTED: &str = "has handed in again since being marked";
    let workspace = class();
    grade(&workspace, &[]).exits(0);
    // The marker saw the first version, though the sheet comes in with the second.
    sheet(&workspace, "marks", "a,5,15,\nb,1,2,\n");
    workspace.write("class/b.c", RIGHT);
    for _ in 0..2 {
        grade(&workspace, &[]).exits(0).says(&format!("b  {LISTED}"));
        assert_eq!(scores(&workspace)[..2], ["a graded 100", "b graded 83"]);
    }
    sheet(&workspace, "marks", "a,5,15,\nb,1,2,seen again\n");
    workspace.write("graded/exceptions/repaired/a.c", HALF);
    grade(&workspace, &[]).exits(0).never_says(LISTED);
}

#[test]
fn never_lower_keeps_what_the_cases_earned_and_lets_a_mark_be_corrected() {
    let workspace = class();
    sheet(&workspace, "marks", "a,5,15,\n");
    grade(&workspace, &[]).exits(0);
    sheet(&workspace, "marks", "a,5,5,\n");
    workspace.case("2", "20 22\n", "43\n");
    for _ in 0..2 {
        grade(&workspace, &["--never-lower"]).exits(0);
        assert_eq!(scores(&workspace)[0], "a graded 90");
    }
}

#[test]
fn marks_keep_to_their_groups_rules_and_survive_a_merge() {
    let workspace = class();
    let tables = "[groups.'?']\npoints = 80\n[groups.style]\nrequires = ['2']\nrubric = { names = 5, structure = 15 }\n";
    workspace.write("casemark.toml", tables);
    for shard in ["1/2", "2/2"] {
        grade(&workspace, &["--shard", shard, "--out", &shard[..1]]).exits(0);
    }
    let merge = || workspace.run(&["merge", "1", "2", "--markers", "ta1,ta2"]);
    merge().exits(0);
    assert_eq!(workspace.read("graded/exceptions/marks/ta2.csv"), format!("{HEAD}c,,,\n"));
    sheet(&workspace, "ta1", "a,5,10,good\nb,5,15,\n");
    merge().exits(0);
    assert_eq!(scores(&workspace), ["a graded 95", "b graded 40", "c awaiting_marks null"]);
    assert!(workspace.read("graded/feedback/b.txt").contains("but style needs every case of 2"));

    grade(&workspace, &["--out", "whole", "--exceptions", "graded/exceptions"]).exits(0);
    for name in ["grades.csv", "report.html", "feedback/a.txt"] {
        assert!(
            workspace.read(&format!("whole/{name}")) == workspace.read(&format!("graded/{name}")),
            "{name}"
        );
    }
}

#[test]
fn an_id_is_no_formula_in_a_blank_sheet() {
    let workspace = class();
    workspace.write("class/=1+1.c", RIGHT);
    grade(&workspace, &[]).exits(0);
    let blank = workspace.read("graded/exceptions/marks/marks.csv");
    workspace.write("graded/exceptions/marks/marks.csv", blank.replace("'=1+1,,,", "'=1+1,1,1,"));
    grade(&workspace, &[]).exits(0);
    assert_eq!(student(&workspace, "=1+1")["score"], 82);
}
