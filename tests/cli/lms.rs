//! Downloads as an LMS makes them, and archives as students do.

use crate::class::{HALF, RIGHT, WRONG, files, scores, student, zip};
use crate::support::Workspace;
use std::fs::File;

const USES_HEADER: &str = "#include <stdio.h>\n#include \"add.h\"\n\
    int main(){int a,b;scanf(\"%d %d\",&a,&b);printf(\"%d\\n\",add(a,b));}\n";
const HEADER: &str = "static int add(int a,int b){return a+b;}\n";

fn tar_gz(name: &str, kind: tar::EntryType, content: &str) -> Vec<u8> {
    let gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    let (mut tar, mut header) = (tar::Builder::new(gzip), tar::Header::new_gnu());
    header.set_entry_type(kind);
    header.set_mode(0o644);
    if kind.is_symlink() {
        header.set_size(0);
        tar.append_link(&mut header, name, content).unwrap();
    } else {
        header.set_size(content.len() as u64);
        tar.append_data(&mut header, name, content.as_bytes()).unwrap();
    }
    tar.into_inner().unwrap().finish().unwrap()
}

pub fn uploads(workspace: &Workspace) -> Vec<String> {
    let file = File::open(workspace.path("graded/feedback/upload.zip")).unwrap();
    zip::ZipArchive::new(file).unwrap().file_names().map(|name| name.unwrap().into()).collect()
}

/// Grades the entries zipped, unpacked, and zipped inside a folder, which must all agree.
pub fn grade_every_way(entries: &[(&str, &[u8])], expected: &[&str]) -> Workspace {
    let workspace = Workspace::with_sums();
    let wrapped: Vec<_> = entries.iter().map(|(name, it)| (format!("hw/{name}"), *it)).collect();
    let wrapped: Vec<_> = wrapped.iter().map(|(name, content)| (name.as_str(), *content)).collect();
    for (name, content) in &wrapped {
        workspace.write(name, content);
    }
    workspace.write("wrapped.zip", zip(&wrapped)).write("download.zip", zip(entries));
    for class in ["hw", "wrapped.zip", "download.zip"] {
        workspace.run(&["grade", class]).exits(0);
        assert_eq!(scores(&workspace), expected, "{class}");
    }
    workspace
}

#[test]
fn canvas_names_are_undone_and_the_late_mark_is_carried() {
    let inner = zip(&[("src/main.c", HALF.as_bytes()), ("__MACOSX/src/._main.c", b"\0")]);
    let keeps_suffix = USES_HEADER.replace("add.h", "add-1.h");
    let workspace = grade_every_way(
        &[
            ("renamed_101_9001_main-2.c", USES_HEADER.as_bytes()),
            ("renamed_101_9002_add-1.h", HEADER.as_bytes()),
            ("team_7_LATE_102_9003_src-1.zip", &inner),
            ("typed_103_text.html", b"<p>see my repository</p>"),
            ("meant_104_9004_main.c", keeps_suffix.as_bytes()),
            ("meant_104_9005_add-1.h", HEADER.as_bytes()),
        ],
        &["101 graded 2", "102 graded 1", "103 no_program 0", "104 graded 2"],
    );
    assert_eq!(files(&workspace, "graded/submissions/101"), ["add.h", "main.c"]);
    assert_eq!(student(&workspace, "102")["late"], true);
    assert_eq!(
        uploads(&workspace),
        [
            "meant_104_9005_feedback.txt",
            "renamed_101_9002_feedback.txt",
            "team7_102_9003_feedback.txt"
        ]
    );
}

#[test]
fn names_that_only_look_like_canvas_are_separate_students() {
    grade_every_way(
        &[("half_2025_01_hw.c", HALF.as_bytes()), ("right_2025_01_hw.c", RIGHT.as_bytes())],
        &["half_2025_01_hw graded 1", "right_2025_01_hw graded 2"],
    );
}

#[test]
fn moodle_is_read_with_folders_old_and_new_and_without() {
    let packed = tar_gz("hw/main.c", tar::EntryType::Regular, HALF);
    let workspace = grade_every_way(
        &[
            ("Student A_11_assignsubmission_file/src/main.c", RIGHT.as_bytes()),
            ("Student A_11_assignsubmission_onlinetext/onlinetext.html", b"hello"),
            ("Student B_12_assignsubmission_file_/hw.tar.gz", &packed),
            ("Student C_13_assignsubmission_file_main.c", USES_HEADER.as_bytes()),
            ("Student C_13_assignsubmission_file_add.h", HEADER.as_bytes()),
        ],
        &["11 graded 2", "12 graded 1", "13 graded 2"],
    );
    assert_eq!(uploads(&workspace)[0], "Student A_11_assignsubmission_file_/feedback.txt");
}

#[test]
fn blackboard_gives_the_last_attempt_under_the_names_in_its_receipt() {
    let receipt = "Name: Student A (s_a)\r\nAssignment: HW_1\r\n\r\nFiles:\r\n\
        \tOriginal filename: add.h\r\n\tFilename: HW_1_s_a_attempt_2025-03-04-23-58-01_add(1).h\r\n";
    let workspace = grade_every_way(
        &[
            ("HW_1_s_a_attempt_2025-03-01-10-00-00_old.c", WRONG.as_bytes()),
            ("HW_1_s_a_attempt_2025-03-04-23-58-01.txt", receipt.as_bytes()),
            ("HW_1_s_a_attempt_2025-03-04-23-58-01_main.c", USES_HEADER.as_bytes()),
            ("HW_1_s_a_attempt_2025-03-04-23-58-01_add(1).h", HEADER.as_bytes()),
            ("HW_1_s_b_attempt_2025-03-02-09-00-00_main.c", HALF.as_bytes()),
            ("HW_1_s_c_attempt_2025-03-02-09-00-00.txt", b"Name: Student C (s_c)\n"),
        ],
        &["s_a graded 2", "s_b graded 1", "s_c no_program 0"],
    );
    assert_eq!(student(&workspace, "s_a")["submitted"], "2025-03-04T23:58:01");
    assert_eq!(student(&workspace, "s_a")["name"], "Student A");
}

#[test]
fn clones_lose_the_assignments_prefix_and_keep_their_commit() {
    let workspace = Workspace::with_sums();
    let hash = "0123456789abcdef0123456789abcdef01234567";
    for (login, source) in [("student-a", RIGHT), ("student-b", HALF)] {
        let clone = format!("hw-1-submissions/hw-1-{login}");
        workspace.write(&format!("{clone}/main.c"), source);
        workspace.write(&format!("{clone}/.git/HEAD"), "ref: refs/heads/main\n");
        workspace.write(&format!("{clone}/.git/packed-refs"), format!("{hash} refs/heads/main\n"));
    }
    workspace.run(&["grade", "hw-1-submissions"]).exits(0);
    assert_eq!(scores(&workspace), ["student-a graded 2", "student-b graded 1"]);
    assert_eq!(student(&workspace, "student-a")["commit"], hash);
    assert_eq!(files(&workspace, "graded/submissions/student-a"), ["main.c"]);
}

#[test]
fn a_bad_archive_is_refused_for_its_student_alone_with_the_reason() {
    let right = zip(&[("main.c", RIGHT.as_bytes())]);
    let nest = |depth| (0..depth).fold(right.clone(), |inner, _| zip(&[("in.zip", &inner)]));
    let mut encrypted = right.clone();
    let directory = right.windows(4).position(|it| it == b"PK\x01\x02").unwrap();
    (encrypted[6], encrypted[directory + 8]) = (1, 1);
    let deep = format!("{}main.c", "d/".repeat(40));
    let bad = [
        ("climbs.zip", zip(&[("main.c", RIGHT.as_bytes()), ("..\\..\\out.c", b"")]), "climbs out"),
        ("cut.zip", right[..right.len() / 2].to_vec(), "corrupt"),
        ("deep.zip", zip(&[(&deep, RIGHT.as_bytes())]), "deeper than the limit"),
        ("empty.zip", Vec::new(), "empty"),
        ("encrypted.zip", encrypted, "encrypted"),
        ("link.tgz", tar_gz("main.c", tar::EntryType::Symlink, "../right/main.c"), "link"),
        ("long.zip", zip(&[(&"n".repeat(300), b"")]), "no file can have"),
        ("nested.zip", nest(4), "more archives than the limit"),
        ("rar.rar", b"Rar!\x1a\x07\0".to_vec(), "RAR"),
    ];
    let workspace = Workspace::with_sums();
    for (name, content, _) in &bad {
        workspace.write(&format!("class/{name}"), content);
    }
    workspace.write("class/right.zip", nest(3));
    workspace.write("class/beside/main.c", RIGHT).write("class/beside/old.rar", "Rar!");
    workspace.run(&["grade", "class"]).exits(0).says("old.rar");
    for (name, _, reason) in bad {
        let result = student(&workspace, name.split('.').next().unwrap());
        assert_eq!(result["status"], "no_program", "{name}");
        assert!(result["reason"].as_str().unwrap().contains(reason), "{name}: {result}");
    }
    assert_eq!(student(&workspace, "right")["score"], 2);
    assert_eq!(student(&workspace, "beside")["score"], 2);
    assert!(!files(&workspace, "").iter().any(|name| name.ends_with("out.c")));
}

#[test]
fn an_archive_of_too_many_files_is_refused() {
    let names: Vec<_> = (0..=10_000).map(|number| format!("{number}/")).collect();
    let entries: Vec<_> = names.iter().map(|name| (name.as_str(), &b""[..])).collect();
    let workspace = Workspace::with_sums();
    workspace.write("class/many.zip", zip(&entries)).write("class/right.c", RIGHT);
    workspace.run(&["grade", "class"]).exits(0).says("limit of 10000 files");
    assert_eq!(scores(&workspace), ["many no_program 0", "right graded 2"]);
}

#[test]
fn an_entry_of_the_download_that_climbs_out_costs_only_its_owner() {
    let workspace = Workspace::with_sums();
    let entries = ["a/main.c", "a/../b/main.c", "b/main.c", "../stray.c"];
    workspace.write("class.zip", zip(&entries.map(|name| (name, RIGHT.as_bytes()))));
    workspace.run(&["grade", "class.zip"]).exits(0).says("../stray.c");
    assert_eq!(scores(&workspace), ["a no_program 0", "b graded 2"]);
}

#[test]
fn names_in_a_legacy_encoding_are_cp437_unless_it_is_stated() {
    let workspace = Workspace::with_sums();
    let grade = |raw: &[u8], flags: &[&str]| {
        // The writer takes only UTF-8, so the bytes go in afterwards.
        let mask = "Q".repeat(raw.len());
        let mut bytes = zip(&[(&format!("{mask}.c"), RIGHT.as_bytes())]);
        while let Some(at) = bytes.windows(raw.len()).position(|it| it == mask.as_bytes()) {
            bytes[at..at + raw.len()].copy_from_slice(raw);
        }
        workspace.write("class.zip", bytes);
        let outcome = workspace.run(&[&["grade", "class.zip"], flags].concat());
        match flags {
            [] => outcome.exits(0).says("read as CP437").says("--zip-encoding"),
            _ => outcome.exits(0).never_says("CP437"),
        };
        scores(&workspace)
    };
    assert_eq!(grade(b"M\x81ller", &[]), ["Müller graded 2"]);
    assert_eq!(
        grade(b"\xb3\x5c\xa5\x5c\xbb\x5c", &["--zip-encoding", "big5"]),
        ["許功蓋 graded 2"]
    );
}

#[test]
fn canvas_flags_two_versions_and_keeps_a_suffix_that_a_module_is_loaded_by() {
    let loads = format!("{RIGHT}/* load(\"part-1\"); top-1 */");
    let workspace = grade_every_way(
        &[
            ("twice_101_9001_main.c", HALF.as_bytes()),
            ("twice_101_9002_main-1.c", RIGHT.as_bytes()),
            ("loads_102_9003_main.c", loads.as_bytes()),
            ("loads_102_9004_part-1.h", b""),
            ("loads_102_9005_top-1.h", b""),
        ],
        &["101 graded 2", "102 graded 2"],
    );
    assert_eq!(files(&workspace, "graded/submissions/102"), ["main.c", "part-1.h", "top.h"]);
    workspace.run(&["grade", "hw"]).says("main.c and main-1.c may be two versions");
    workspace.write("graded/exceptions/repaired/101.c", RIGHT);
    workspace.run(&["grade", "hw"]).exits(0).never_says("two versions");
}

#[test]
fn who_uploads_only_litter_has_still_handed_in() {
    let workspace = grade_every_way(
        &[
            ("right_101_9001_main.c", RIGHT.as_bytes()),
            ("._right_101_9001_main.c", b"\0"),
            ("compiled_102_9002_main.pyc", b"\0"),
        ],
        &["101 graded 2", "102 no_program 0"],
    );
    assert!(workspace.read("graded/feedback/102.txt").contains("main.pyc"));
}

#[test]
fn a_read_me_does_not_turn_a_lone_students_folder_into_the_class() {
    let workspace = Workspace::with_sums();
    workspace.write("hw.zip", zip(&[("a/main.c", RIGHT.as_bytes()), ("a/README.md", b"notes")]));
    workspace.run(&["grade", "hw.zip"]).exits(0);
    assert_eq!(scores(&workspace), ["a graded 2"]);
}
