//! Moodle's worksheet: teams' feedback, each student's due date, and scales.

use crate::class::{HALF, RIGHT, scores, student};
use crate::gradebook::grade;
use crate::lms::uploads;
use crate::support::Workspace;

const ON_TIME: &str = "Tuesday, 4 March 2025, 11:59 PM";

/// Takes each participant's number and team.
fn teams(header: &str, rows: &[(u32, &str)]) -> String {
    let row = |(number, team): &(u32, &str)| format!("P {number},Student {number},{team},,10\n");
    format!("{header}\n{}", rows.iter().map(row).collect::<String>())
}

/// The number in each entry of the zip, with the id of the team whose feedback it holds.
fn numbers_in_upload(workspace: &Workspace) -> Vec<String> {
    let file = std::fs::File::open(workspace.path("graded/feedback/upload.zip")).unwrap();
    let mut zip = zip::ZipArchive::new(file).unwrap();
    let entries = uploads(workspace).into_iter().map(|name| {
        let text = std::io::read_to_string(zip.by_name(&name).unwrap()).unwrap();
        let is_of = |id: &&str| text == workspace.read(&format!("graded/feedback/{id}.txt"));
        format!(
            "{}: {}",
            name.split('_').nth(1).unwrap(),
            ["7", "8"].into_iter().find(is_of).unwrap()
        )
    });
    let mut entries: Vec<_> = entries.collect();
    entries.sort();
    entries
}

#[test]
fn a_teams_feedback_reaches_no_other_team_by_group_number_or_by_participant() {
    let workspace = Workspace::with_sums();
    workspace.write("class/Owls_7_assignsubmission_file/main.c", HALF);
    workspace.write("class/Foxes_8_assignsubmission_file/main.c", RIGHT);
    for (header, column) in [
        ("Identifier,Full name,Group,Grade,Maximum grade", "Grade"),
        ("ID,Vollständiger Name,Gruppe,Bewertung,Bestwertung", "Bewertung"),
    ] {
        let grade = |rows: &[(u32, &str)]| {
            let outcome =
                grade(workspace.write("book.csv", teams(header, rows)), &["--column", column]);
            outcome.exits(0);
            outcome
        };
        let is_listed = |id| student(&workspace, id)["attention"].to_string().contains("by hand");

        grade(&[(7, "Owls"), (21, "Owls"), (22, "Foxes")]).never_says("by hand");
        assert_eq!(numbers_in_upload(&workspace), ["21: 7", "22: 8", "7: 7", "8: 8"]);

        // 8 is the Foxes in current Moodle, and one of the Owls in an older one.
        grade(&[(8, "Owls"), (21, "Owls"), (22, "Foxes")]).says("older Moodle");
        assert_eq!(numbers_in_upload(&workspace), ["21: 7", "22: 8", "7: 7"]);
        assert_eq!((is_listed("7"), is_listed("8")), (false, true));

        // The Hares handed in nothing, so their number may be 21 or 22.
        grade(&[(21, "Owls"), (22, "Foxes"), (23, "Hares")]).says("older Moodle");
        assert_eq!(numbers_in_upload(&workspace), ["7: 7", "8: 8"]);
    }
}

#[test]
fn an_older_download_with_a_folder_for_each_member_is_answered_by_participant() {
    let workspace = Workspace::with_sums();
    workspace.write("class/Team A-Given Student 7_7_assignsubmission_file_/main.c", HALF);
    workspace.write("class/Team B-Given Student 8_8_assignsubmission_file_/main.c", RIGHT);
    let rows = [(7, "Team A"), (8, "Team B"), (9, "Team C")];
    workspace.write(
        "book.csv",
        teams("Identifier,Full name,Group,Grade,Maximum grade", &rows)
            .replace("Student", "Given Student"),
    );
    grade(&workspace, &[]).exits(0).never_says("by hand");
    assert_eq!(numbers_in_upload(&workspace), ["7: 7", "8: 8"]);
}

#[test]
fn teams_whose_names_differ_only_in_punctuation_stay_apart() {
    let workspace = Workspace::with_sums();
    workspace.write("class/Team 1-1_7_assignsubmission_file/main.c", RIGHT);
    let book =
        teams("Identifier,Full name,Group,Grade,Maximum grade", &[(1, "Team 1-1"), (2, "Team 11")]);
    grade(workspace.write("book.csv", &book), &[]).exits(0);
    assert_eq!(workspace.read("graded/gradebook.csv"), book.replace("1-1,,", "1-1,10,"));
}

/// Takes each participant's status, due date and time of handing in.
fn class_with_times(rows: &[(&str, &str, &str)]) -> Workspace {
    let workspace = Workspace::with_sums();
    let mut book = "Identifier,Full name,Status,Due date,Grade,Maximum grade,\
                    Last modified (submission)\n"
        .to_owned();
    for (id, (status, due, time)) in (1..).zip(rows) {
        book += &format!(
            "Participant {id},Student,\"Submitted - {status}\",\"{due}\",,10,\"{time}\"\n"
        );
        workspace.write(&format!("class/Student_{id}_assignsubmission_file/main.c"), RIGHT);
    }
    workspace.write("book.csv", book);
    workspace
}

fn grades(workspace: &Workspace, deadline: &str) -> Vec<String> {
    workspace.write("rules/late.toml", format!("percent_per_day = 10\n{deadline}"));
    grade(workspace, &["--exceptions", "rules"]).exits(0);
    scores(workspace).iter().map(|line| line.rsplit(' ').next().unwrap().to_owned()).collect()
}

#[test]
fn the_due_date_in_a_row_is_that_students_deadline() {
    let extended = "Extension granted until: Friday, 7 March 2025, 11:59 PM -  - ";
    let workspace = class_with_times(&[
        (" - ", "Friday, 7 March 2025, 11:59 PM", "Friday, 7 March 2025, 8:00 PM"),
        ("1 day late -  - ", ON_TIME, "Thursday, 6 March 2025, 12:44 AM"),
        (extended, ON_TIME, "Friday, 7 March 2025, 8:00 PM"),
        (" - ", ON_TIME, ON_TIME),
        ("9 hours late", "Monday, 3 March 2025, 11:59 PM", "Tuesday, 4 March 2025, 8:59 AM"),
    ]);
    assert_eq!(grades(&workspace, ""), ["2", "1.6", "2", "2", "1.8"]);
    assert_eq!(grades(&workspace, "deadline = '2025-03-04 23:59'"), ["2", "1.6", "2", "2", "1.8"]);
    assert!(workspace.read("graded/feedback/1.txt").contains("in the LMS is 2025-03-07 23:59"));

    // The staff gave the class one more day, but not in Moodle.
    assert_eq!(grades(&workspace, "deadline = '2025-03-05 23:59'"), ["2", "1.8", "2", "2", "1.8"]);
    grade(&workspace, &["--exceptions", "rules"]).says("2025-03-05 23:59 in late.toml");
    workspace.write("rules/extensions.csv", "id,days\n2,1\n5,1\n");
    assert_eq!(grades(&workspace, ""), ["2", "1.8", "2", "2", "2"]);
}

#[test]
fn lateness_that_the_worksheet_leaves_in_doubt_is_listed() {
    let time = "Thursday, 6 March 2025, 12:44 AM";
    let workspace = class_with_times(&[
        ("1 day late", "", time),
        ("1 day 2 hours late", "", time),
        ("", "7/3/2025", time),
    ]);
    assert_eq!(grades(&workspace, ""), ["1.8", "1.6", "2"]);
    let attention = |id| student(&workspace, id)["attention"].to_string();
    assert!(attention("1").contains("drops the minutes") && attention("2") == "null");
    assert_eq!(grades(&workspace, "deadline = '2025-03-04 23:59'"), ["1.6", "1.6", "2"]);
    assert!(attention("3").contains("a due date that cannot be read"));
}

#[test]
fn a_team_has_the_latest_of_its_members_deadlines() {
    let workspace = Workspace::with_sums();
    workspace.write("class/Owls_7_assignsubmission_file/main.c", RIGHT).write(
        "book.csv",
        "Identifier,Full name,Group,Due date,Grade,Maximum grade,Last modified (submission)\n\
         P 1,A,Owls,2025-03-04 23:59,,10,2025-03-06 10:00\n\
         P 2,B,Owls,2025-03-07 23:59,,10,2025-03-06 10:00\n",
    );
    assert_eq!(grades(&workspace, ""), ["2"]);
    assert!(student(&workspace, "7")["attention"].to_string().contains("different deadlines"));
}

#[test]
fn a_worksheet_with_a_scale_is_refused() {
    let workspace = Workspace::with_sums();
    workspace.write("class/Student_1_assignsubmission_file/main.c", RIGHT);
    for (header, column) in
        [("Identifier,Full name,Grade,Scale", "Grade"), ("ID,Name,Bewertung,Skala", "Bewertung")]
    {
        workspace.write("book.csv", format!("{header}\nParticipant 1,Student,,\"Fail\nPass\"\n"));
        grade(&workspace, &["--column", column]).exits(2).says("book.csv:1").says("on a scale");
    }
    assert!(!workspace.path("graded").exists());
}
