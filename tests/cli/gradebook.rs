//! Gradebooks, and the exceptions that change what goes into them.

use crate::class::{HALF, RIGHT, scores, student};
use crate::lms::uploads;
use crate::support::{Outcome, Workspace};
use std::fs;

const CANVAS: &str = "\
Student,ID,SIS User ID,SIS Login ID,Section,HW30 (7),HW3 (55123),Current Score
,,,,,,Manual Posting,
    Points Possible,,,,,5.00,25.00,(read only)
\"Right, Zoë\",101,00912345,right,Sec 01,4.00,<101>,80.00
\"Half, B\",102,00912346,half,Sec 01,,<102>,
\"Absent, C\",103,00912347,absent,Sec 01,,7.00,
\"Student, Test\",999,,,Sec 01,,,
";

fn canvas(first: &str, second: &str) -> String {
    CANVAS.replace("<101>", first).replace("<102>", second)
}

fn canvas_class() -> Workspace {
    let workspace = Workspace::with_sums();
    workspace.write("class/rightzoe_101_9001_main.c", RIGHT);
    workspace.write("class/halfb_LATE_102_9002_main.c", HALF).write("book.csv", canvas("", ""));
    workspace
}

pub fn grade(workspace: &Workspace, flags: &[&str]) -> Outcome {
    workspace.run(&[&["grade", "class", "--gradebook", "book.csv"], flags].concat())
}

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

#[test]
fn only_the_target_column_is_filled_and_the_unmatched_are_listed_both_ways() {
    let workspace = canvas_class();
    workspace.write("class/dropped_104_9003_main.c", RIGHT);
    let outcome = grade(&workspace, &["--column", "hw3"]);
    outcome.exits(0).says("Absent, C").says("is not in the gradebook").never_says("Student, Test");
    assert_eq!(workspace.read("graded/gradebook.csv"), canvas("25", "12.5"));
    assert_eq!(
        scores(&workspace),
        ["101 graded 2", "102 graded 1", "103 missing null", "104 graded 2"]
    );

    workspace.run(&["grade", "class"]).exits(0);
    assert!(!workspace.path("graded/gradebook.csv").exists());
}

#[test]
fn a_gradebook_comes_back_as_it_was_saved() {
    let savings: [fn(&str) -> Vec<u8>; 7] = [
        |text| format!("\u{FEFF}{}", text.replace('\n', "\r\n")).into(),
        |text| text.replace(',', ";").replace('.', ",").into(),
        |text| utf16(&text.replace(',', "\t")),
        |text| encoding_rs::WINDOWS_1252.encode(text).0.into(),
        |text| format!("sep=,\nGrades of week 3\n\n{text},,,\n").into(),
        |text| text.replace('\n', "\r").trim_end().into(),
        |text| text.replace(",101,", ", 0101 ,").replace("Student,ID", "STUDENT,id").into(),
    ];
    let workspace = canvas_class();
    for (number, save) in savings.iter().enumerate() {
        workspace.write("book.csv", save(&canvas("", "3")));
        grade(&workspace, &["--column", "HW3"]).exits(0).says("1 held another score");
        let filled = fs::read(workspace.path("graded/gradebook.csv")).unwrap();
        assert_eq!(filled, save(&canvas("25", "12.5")), "saving {number}");
    }
}

#[test]
fn a_gradebook_that_cannot_be_filled_stops_before_anything_is_graded() {
    let workspace = canvas_class();
    grade(&workspace, &["--column", "HW4"]).exits(2).says("book.csv:1").says("HW3 (55123)");
    grade(&workspace, &[]).exits(2).says("2 assignments");
    grade(&workspace, &["--column", "Current Score"]).exits(2).says("no column for scores");
    grade(&workspace, &["--column", "HW3", "--id-column", "Section"]).exits(2).says("matches no");
    for (book, cause) in [
        (
            canvas("", "").replace("\"Half, B\",102", "Half, B,102,,,,,,"),
            "book.csv:5: has more cells",
        ),
        (canvas("", "") + "\"Open,105", "book.csv:8: a quotation mark"),
        (canvas("", "").replace("25.00", "\"1,000\""), "decimals or thousands"),
        ("PK\u{3}\u{4}".into(), "save it as CSV"),
        (String::new(), "is empty"),
    ] {
        grade(workspace.write("book.csv", book), &["--column", "HW3"]).exits(2).says(cause);
    }
    assert!(!workspace.path("graded").exists());
}

#[test]
fn an_excused_student_and_a_grader_fault_keep_their_cells() {
    let workspace = canvas_class();
    workspace.write(
        "casemark.toml",
        "[language.odd]\nextensions = [\"odd\"]\nrun = \"no-such-tool {entry}\"\n",
    );
    workspace.write("class/absentc_103_9003_main.odd", "text").write("book.csv", canvas("EX", ""));
    grade(&workspace, &["--column", "HW3"]).exits(3).says("is excused");
    assert_eq!(student(&workspace, "103")["status"], "grader_fault");
    assert_eq!(workspace.read("graded/gradebook.csv"), canvas("EX", "12.5"));
    assert_eq!(uploads(&workspace).len(), 2);
}

#[test]
fn scaling_starts_from_the_exact_score() {
    let workspace = Workspace::with_sums();
    workspace.case("3", "2 2\n", "4\n").write("casemark.toml", "[groups.\"\"]\npoints = 1\n");
    workspace.write("class/half.c", HALF).write("book.csv", "hw,id\n300,Points Possible\n,half\n");
    grade(&workspace, &["--column", "hw"]).exits(0);
    assert_eq!(scores(&workspace), ["half graded 0.33"]);
    assert!(workspace.read("graded/gradebook.csv").ends_with("\n100,half\n"));
}

#[test]
fn any_table_works_with_its_id_column() {
    let workspace = Workspace::with_sums();
    workspace.write("class/Right.c", RIGHT).write("class/00123.c", HALF);
    workspace.write("book.csv", "Who,Note,Mark\nright@example.org,\"a\nb\"\n123,x,\n1.23E+08,,\n");
    grade(&workspace, &["--column", "Mark"]).exits(2).says("--id-column");
    grade(&workspace, &["--column", "Mark", "--id-column", "who"])
        .exits(0)
        .says("spreadsheet rounded");
    let filled = "Who,Note,Mark\nright@example.org,\"a\nb\",2\n123,x,1\n1.23E+08,,\n";
    assert_eq!(workspace.read("graded/gradebook.csv"), filled);
}

#[test]
fn a_moodle_team_is_matched_by_its_name_and_never_by_its_number() {
    let workspace = Workspace::with_sums();
    let worksheet = |a: &str| {
        format!(
            "Identifier,Full name,Status,Group,Grade,Maximum grade,Last modified (grade)\n\
             Participant 11,Student A,Submitted for grading - 1 day 3 hours late,Team A,{a},10.00,-\n\
             Participant 12,Student B,Submitted for grading - 1 day 3 hours late,Team A,{a},10.00,-\n\
             Participant 52,Student C,No submission,Team B,,10.00,-\n"
        )
    };
    workspace.write("class/Team A_52_assignsubmission_file/main.c", RIGHT);
    workspace.write("graded/exceptions/late.toml", "percent_per_day = 10");
    grade(workspace.write("book.csv", worksheet("")), &[]).exits(0);
    assert_eq!(workspace.read("graded/gradebook.csv"), worksheet("8"));
    assert_eq!(scores(&workspace), ["52 graded 1.6", "52 (2) missing null"]);
    // 52 is also Student C, and Team B's own number may be 11 or 12.
    assert!(!workspace.path("graded/feedback/upload.zip").exists());
}

#[test]
fn a_moodle_worksheet_in_another_language_needs_only_its_column_named() {
    let workspace = Workspace::with_sums();
    let worksheet =
        "ID,Vollständiger Name,Bewertung,Bestwertung\nTeilnehmer/in11,Student A,<>,\"5,00\"\n";
    workspace.write("class/Student A_11_assignsubmission_file/main.c", HALF);
    grade(workspace.write("book.csv", worksheet.replace("<>", "")), &["--column", "Bewertung"])
        .exits(0);
    assert_eq!(workspace.read("graded/gradebook.csv"), worksheet.replace("<>", "\"2,5\""));
}

#[test]
fn blackboard_times_meet_the_deadline_the_grace_the_cap_and_extensions() {
    let workspace = Workspace::with_sums();
    let class = [
        ("grace", "04-23-59-59", "100"),
        ("minute", "05-00-10-00", "90"),
        ("capped", "12-09-00-00", "75"),
        ("extended", "08-09-00-00", "100"),
        ("overran", "07-09-00-00", "90"),
    ];
    let book = |filled: bool| {
        let rows = class.map(|(id, _, points)| {
            format!("\"{id}\"\t\"{}\"\r\n", if filled { points } else { "" })
        });
        utf16(&format!(
            "\"Username\"\t\"HW 1 [Total Pts: 100 Score] |409578\"\r\n{}",
            rows.concat()
        ))
    };
    for (id, time, _) in class {
        workspace.write(&format!("class/HW 1_{id}_attempt_2025-03-{time}_main.c"), RIGHT);
    }
    let policy = "deadline = \"2025-03-04 23:49\"\ngrace_minutes = 10\npercent_per_day = 10\ncap_percent = 25";
    workspace.write("rules/late.toml", policy).write("book.csv", book(false));
    workspace.write(
        "rules/extensions.csv",
        "ID;Deadline;Days;Reason\nextended;08.03.2025;;ill\noverran;;2;\n",
    );
    grade(&workspace, &["--column", "HW 1", "--exceptions", "rules"]).exits(0);
    assert_eq!(fs::read(workspace.path("graded/gradebook.csv")).unwrap(), book(true));
    assert!(workspace.read("graded/feedback/capped.txt").contains("-0.5  Late by 8 days: 25%"));
    assert!(workspace.read("graded/feedback/extended.txt").contains("until 2025-03-08 23:59: ill"));
}

#[test]
fn overrides_and_repairs_survive_a_fresh_regrade_and_show_in_the_feedback() {
    let workspace = canvas_class();
    grade(&workspace, &["--column", "HW3"]).exits(0).says("1 late at no cost");
    workspace.write("graded/exceptions/repaired/102/main.c", RIGHT);
    workspace
        .write("graded/exceptions/late.toml", "percent_per_day = 10\npercent_of = \"max_score\"");
    let overrides = workspace.read("graded/exceptions/overrides.csv")
        + "half,,-0.5,2,mended the input\nabsent,0,,,nothing handed in\n101,hold,,,under review\n1001,1,,,typo\n";
    workspace.write("graded/exceptions/overrides.csv", overrides);
    let outcome = grade(&workspace, &["--column", "HW3", "--fresh"]);
    outcome.exits(0).says("is on hold").says("overrides.csv:5: not applied");
    assert_eq!(scores(&workspace), ["101 graded 2", "102 graded 1.1", "103 graded 0"]);
    assert_eq!(student(&workspace, "102")["raw_score"], 2);
    assert_eq!(workspace.read("graded/gradebook.csv"), canvas("", "13.75").replace("7.00", "0"));
    let feedback = workspace.read("graded/feedback/102.txt");
    assert!(
        feedback.contains("repaired copy") && feedback.contains("mended the input"),
        "{feedback}"
    );
    assert_eq!(workspace.read("graded/submissions/102/main.c"), HALF);
}

#[test]
fn a_mistake_in_the_exceptions_names_its_line() {
    for (file, content, cause) in [
        ("late.toml", "\npercent_per_dya = 5", "late.toml:2: `percent_per_dya` is no setting; did"),
        ("late.toml", "cap_percent = 130", "from 0 to 100"),
        (
            "extensions.csv",
            "id,deadline\n102,3/4/2025\n",
            "extensions.csv:2: deadline \"3/4/2025\"",
        ),
        ("extensions.csv", "id,due\n102,2025-03-04\n", "either a deadline or days"),
        (
            "overrides.csv",
            "id,score,reason\n102,1,\n",
            "overrides.csv:2: an override needs a reason",
        ),
        ("overrides.csv", "id,score,adjsut,reason\n", "did you mean `adjust`"),
        (
            "overrides.csv",
            "id,score,reason\n102,1,a\nhalfb,2,b\n",
            "overrides.csv:3: halfb has this",
        ),
    ] {
        let workspace = canvas_class();
        workspace.write(&format!("rules/{file}"), content);
        workspace.run(&["grade", "class", "--exceptions", "rules"]).exits(2).says(cause);
        assert!(!workspace.path("graded/results.json").exists());
    }
}

#[test]
fn a_moodle_number_alone_never_gives_a_teams_score_to_a_person() {
    let workspace = Workspace::with_sums();
    for folder in ["Team A_1", "The Owls_2", "Preferred Family_3", "Unlike_4"] {
        workspace.write(&format!("class/{folder}_assignsubmission_file/main.c"), RIGHT);
    }
    let book = |third: &str, fourth: &str| {
        format!(
            "Identifier,Full name,Status,Grade,Maximum grade\nParticipant 1,Student A,Submitted,,10\n\
             Participant 2,Student B,No submission,,10\nParticipant 3,Given Family,Submitted,{third},10\n\
             Participant 4,Student D,Submitted,{fourth},10\n"
        )
    };
    workspace.write("book.csv", book("", ""));
    let graded = workspace.run(&["grade", "class", "--gradebook", "book.csv"]);
    graded.exits(0);
    assert_eq!(student(&workspace, "1")["attention"][0], "is not in the gradebook");
    graded.says("is Unlike in the download").never_says("is Preferred Family in");
    assert_eq!(workspace.read("graded/gradebook.csv"), book("10", "10"));

    workspace.run(&["grade", "class"]).exits(0).says("no feedback for teams");
    assert!(!workspace.path("graded/feedback/upload.zip").exists());
}

#[test]
fn a_row_of_totals_is_no_missing_student() {
    let workspace = Workspace::with_sums();
    workspace.write("class/mean.c", RIGHT).write("book.csv", "login,HW\nmean,\nTotal,0\n---,\n");
    workspace.run(&["grade", "class", "--gradebook", "book.csv", "--column", "HW"]).exits(0);
    assert_eq!(crate::class::scores(&workspace), ["mean graded 2"]);
    assert_eq!(workspace.read("graded/gradebook.csv"), "login,HW\nmean,2\nTotal,0\n---,\n");
}

#[test]
fn github_classrooms_grades_are_scaled_to_the_points_available() {
    let workspace = Workspace::with_sums();
    workspace.write("class/hw-a/main.c", RIGHT).write("class/hw-a/.git/HEAD", "");
    let book = |points| format!("github_username,points_awarded,points_available\na,{points},30\n");
    workspace.write("book.csv", book(0));
    workspace
        .run(&["grade", "class", "--gradebook", "book.csv", "--column", "points_awarded"])
        .exits(0);
    assert_eq!(workspace.read("graded/gradebook.csv"), book(30));
}

#[test]
fn a_blind_worksheet_gives_no_names() {
    let workspace = Workspace::with_sums();
    workspace.write("class/Participant_1_assignsubmission_file/main.c", RIGHT);
    workspace
        .write("book.csv", "Identifier,Status,Grade,Maximum grade\nParticipant 1,Submitted,,10\n");
    workspace.run(&["grade", "class", "--gradebook", "book.csv"]).exits(0).never_says("Submitted");
    assert!(workspace.read("graded/gradebook.csv").ends_with("Submitted,10,10\n"));
}

#[test]
fn the_test_student_is_not_missing_where_canvas_splits_the_names() {
    let workspace = canvas_class();
    workspace.write(
        "book.csv",
        "LastName,FirstName,ID,Section,HW (1)\nA,Student,101,,\nStudent,Test,9,,\n",
    );
    workspace.run(&["grade", "class", "--gradebook", "book.csv"]).exits(0).never_says("Test");
}

#[test]
fn moodles_extensions_drafts_and_minutes_of_lateness_are_heeded() {
    let workspace = Workspace::with_sums();
    let rows = [
        (
            "Submitted for grading - Extension granted until: Saturday, 8 March 2025, 11:59 PM",
            "7 March 2025, 9:00 AM",
        ),
        ("Submitted for grading - 3 mins 10 secs late", "5 March 2025, 12:03 AM"),
        ("Submitted for grading - 1 hour 2 mins late", "5 March 2025, 1:02 AM"),
        ("Draft (not submitted)", "1 March 2025, 9:00 AM"),
    ];
    let mut book =
        "Identifier,Full name,Status,Grade,Maximum grade,Last modified (submission)\n".to_owned();
    for (id, (status, time)) in (1..).zip(rows) {
        book += &format!("Participant {id},Student,\"{status}\",,10,\"{time}\"\n");
        workspace.write(&format!("class/Student_{id}_assignsubmission_file/main.c"), RIGHT);
    }
    for deadline in ["", "deadline = '2025-03-04 23:59'"] {
        let late = format!("percent_per_day = 50\ngrace_minutes = 15\n{deadline}");
        workspace.write("book.csv", &book).write("rules/late.toml", late);
        grade(&workspace, &["--exceptions", "rules"]).exits(0).says("is a draft");
        assert_eq!(scores(&workspace), ["1 graded 2", "2 graded 2", "3 graded 1", "4 graded 2"]);
    }
}

#[test]
fn a_moodle_number_is_not_taken_for_somebody_elses_student_number() {
    let workspace = Workspace::with_sums();
    workspace.write("class/Student A_4705_assignsubmission_file/main.c", RIGHT);
    workspace.write("book.csv", "First name,Last name,ID number,HW\nOther,Person,4705,\n");
    grade(&workspace, &["--column", "HW"]).exits(2).says("offline grading worksheet");
}

#[test]
fn an_exception_for_one_member_of_a_team_names_the_team() {
    let workspace = Workspace::with_sums();
    let book = "Identifier,Full name,Group,Grade,Maximum grade\n\
        Participant 11,Student A,Team A,,10\nParticipant 12,Student B,Team A,,10\n";
    workspace.write("class/Team A_52_assignsubmission_file/main.c", RIGHT).write("book.csv", book);
    workspace.write("graded/exceptions/overrides.csv", "id,score,reason\n12,hold,appeal\n");
    grade(&workspace, &[]).exits(0).says("12 is in team 52");
}

#[test]
fn a_clone_that_was_never_submitted_is_listed() {
    let workspace = Workspace::with_sums();
    for login in ["early", "absent"] {
        workspace.write(&format!("class/hw-{login}/main.c"), HALF);
        workspace.write(&format!("class/hw-{login}/.git/HEAD"), "ref: refs/heads/main");
    }
    workspace.write(
        "book.csv",
        "github_username,submission_timestamp,HW\nearly,2025-03-01 10:00:00 UTC,\nabsent,,\n",
    );
    let results = grade(&workspace, &["--column", "HW", "--json", "-"]).exits(0).json();
    assert!(results["submissions"][0]["attention"][0].as_str().unwrap().contains("starter code"));
    assert!(results["submissions"][1]["attention"].is_null());
}

#[test]
fn blackboard_says_what_the_ta_would_miss() {
    let workspace = Workspace::with_sums();
    workspace.write("class/HW_a_attempt_2025-03-01-10-00-00_main.c", RIGHT);
    workspace.write("class/HW_a_attempt_2025-03-02-10-00-00_report.pdf", "%PDF");
    workspace.write("graded/exceptions/late.toml", "percent_per_day = 10");
    workspace
        .run(&["grade", "class"])
        .exits(0)
        .says("an earlier attempt has")
        .says("sets no deadline");
}

#[test]
fn blackboards_points_may_have_a_mark_between_thousands() {
    let workspace = Workspace::with_sums();
    workspace.write("class/HW_a_attempt_2025-03-01-10-00-00_main.c", HALF);
    let book = |points: &str, score: &str| format!("Username\tHW [{points}] |40\na\t{score}\n");
    for (points, score) in [
        ("Total Pts: 1,000 Score", "500"),
        ("Total Pts: up to 1,125 Score", "562.5"),
        ("Total Pts: 1,000.5 Score", "500.25"),
        ("Total Pts: 12.5 Score", "6.25"),
        ("Gesamtpunktzahl: 1.000 Punkte", "500"),
        ("Total des points : 1\u{A0}000 Score", "500"),
    ] {
        grade(workspace.write("book.csv", book(points, "")), &[]).exits(0);
        assert_eq!(workspace.read("graded/gradebook.csv"), book(points, score));
    }
    workspace.write("book.csv", book("Punkte: 1.125", ""));
    grade(&workspace, &[]).exits(2).says("decimals or thousands");
}
