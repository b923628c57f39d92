//! Every command resolves a submission alike, and what was guessed is in the results.

use crate::class::{scores, student, zip};
use crate::languages::{ADD_C, ADD_H, ADD_PY, CALLS_ADD_C, CALLS_ADD_PY, SUM_C, SUM_PY, passes};
use crate::support::{Workspace, have};
use serde_json::{Value, json};

/// `grade` gives the `wanted` scores, and `check` agrees on each upload and on its copy.
#[track_caller]
fn grade_and_check_agree(workspace: &Workspace, wanted: &[&str]) {
    workspace.run(&["grade", "class"]).exits(0);
    assert_eq!(scores(workspace), wanted);
    for id in wanted.iter().flat_map(|line| line.split(' ').next()) {
        let graded = student(workspace, id);
        for folder in ["class", "graded/submissions"] {
            let checked = workspace.check(&[&format!("{folder}/{id}")]);
            for field in ["status", "score", "guesses"] {
                assert_eq!(checked[field], graded[field], "{field} of {folder}/{id}");
            }
        }
    }
}

/// The kind and the files of each guess.
fn guesses(submission: &Value) -> Value {
    let all = submission["guesses"].as_array().into_iter().flatten();
    all.map(|guess| json!([guess["kind"], guess["files"]])).collect()
}

#[test]
fn a_lone_file_takes_the_name_that_the_driver_imports_also_beside_a_readme() {
    if !have("python3") {
        return;
    }
    let workspace = Workspace::with_sums();
    workspace.write("casemark.toml", "overlay = 'given'\n").write("given/run.py", CALLS_ADD_PY);
    workspace.write("class/alone/hw_1.py", ADD_PY).write("class/polite/hw_1.py", ADD_PY);
    workspace.write("class/polite/README.txt", "My homework.\n");
    grade_and_check_agree(&workspace, &["alone graded 2", "polite graded 2"]);
    assert_eq!(guesses(&student(&workspace, "polite")), json!([["renamed", ["hw_1.py"]]]));
}

#[test]
fn a_lone_file_never_takes_the_name_of_a_standard_module() {
    if !have("python3") {
        return;
    }
    let workspace = Workspace::with_sums();
    let driver = "import runpy, sys\nrunpy.run_module(sys.argv.pop(1), run_name='__main__')\n";
    workspace.write("casemark.toml", "overlay = 'given'\n").write("given/run.py", driver);
    workspace.write("cases/1.args", "ex1").write("cases/2.args", "ex2");
    workspace.write("class/half/ex1.py", SUM_PY);
    grade_and_check_agree(&workspace, &["half graded 1"]);
}

#[test]
fn each_kind_of_guess_is_recorded_and_a_plain_program_has_none() {
    if !have("python3") {
        return;
    }
    let workspace = Workspace::with_sums();
    workspace.write("class/plain/sum.c", SUM_C);
    workspace.write("class/two/main.c", SUM_C).write("class/two/try.c", "int main() {}");
    workspace.write("class/mixed/sum.c", SUM_C).write("class/mixed/add.py", ADD_PY);
    workspace.write("class/latin/sum.py", [b"# caf\xe9 cr\xe8me\n", SUM_PY.as_bytes()].concat());
    workspace.write("class/strict/sum.c", format!("int typeof;\n{SUM_C}"));
    let ids = ["latin", "mixed", "plain", "strict", "two"];
    let wanted = ids.map(|id| format!("{id} graded 2"));
    grade_and_check_agree(&workspace, &wanted.each_ref().map(String::as_str));
    assert_eq!(
        Value::from_iter(ids.map(|id| guesses(&student(&workspace, id)))),
        json!([
            [["encoding", ["sum.py"]]],
            [["language", ["add.py"]]],
            [],
            [["standard", []]],
            [["entry_point", ["main.c"]], ["set_aside", ["try.c"]]],
        ])
    );
}

#[test]
fn a_program_is_found_beside_a_stub_and_under_the_name_of_a_test() {
    if !have("python3") {
        return;
    }
    let workspace = Workspace::with_sums();
    let tries_itself = format!("{ADD_PY}if __name__ == '__main__':\n    assert add(1, 1) == 2\n");
    workspace
        .write("class/ann/primality_test.py", CALLS_ADD_PY)
        .write("class/ann/add.py", tries_itself);
    workspace
        .write("class/bob/sum.c", SUM_C)
        .write("class/bob/main.c", "int main() { puts(\"Hello\"); }");
    grade_and_check_agree(&workspace, &["ann graded 2", "bob graded 2"]);
    assert_eq!(guesses(&student(&workspace, "bob"))[0], json!(["entry_point", ["sum.c"]]));
}

#[test]
fn a_students_own_main_gives_way_to_the_drivers() {
    // It has no `return`, which only `main` may leave out.
    const MAIN: &str = "#include \"add.h\"\nint main(void) { add(1, 1); }\n";
    let workspace = Workspace::with_sums();
    let settings = "overlay = 'given'\n[language.c]\nflags = '-Wall -Werror'\n";
    workspace.write("casemark.toml", settings).write("given/driver.c", CALLS_ADD_C);
    let uploads: [(&str, &[(&str, &str)]); 4] = [
        ("header", &[("add.h", ADD_C), ("main.c", MAIN)]),
        ("one-file", &[("add.h", ADD_H), ("add.c", &[ADD_C, MAIN].concat())]),
        ("test", &[("add.h", ADD_H), ("add.c", ADD_C), ("test_add.c", MAIN)]),
        ("two-mains", &[("add.h", ADD_H), ("add.c", &[ADD_C, MAIN].concat()), ("try.c", MAIN)]),
    ];
    for (id, files) in uploads {
        files
            .iter()
            .for_each(|(name, text)| _ = workspace.write(&format!("class/{id}/{name}"), text));
    }
    let wanted = uploads.map(|(id, _)| format!("{id} graded 2"));
    grade_and_check_agree(&workspace, &wanted.each_ref().map(String::as_str));
    assert_eq!(guesses(&student(&workspace, "one-file")), json!([["set_aside", ["add.c"]]]));

    workspace.write("casemark.toml", "overlay = 'given'\n");
    workspace.write("given/driver.c", CALLS_ADD_C.replace("add.h", "add.c"));
    passes(&workspace, &["class/one-file"]);
}

#[test]
fn a_named_file_finds_its_headers_in_any_letter_case() {
    let workspace = Workspace::with_sums();
    workspace.write("hw/main.c", CALLS_ADD_C.replace("add.h", "Lib/Add.h"));
    workspace.write("hw/lib/add.h", "#include \"MORE.H\"\n").write("hw/lib/more.h", ADD_C);
    passes(&workspace, &["hw/main.c"]);
}

#[test]
fn an_archive_beside_the_source_is_opened_unless_it_is_data_or_the_assignments() {
    if !have("python3") {
        return;
    }
    let workspace = Workspace::with_sums();
    let draft = zip(&[("draft.py", b"print(input())")]);
    let reads_it = format!("import zipfile\nzipfile.ZipFile('words.zip')\n{SUM_PY}");
    workspace.write("class/data/sum.py", reads_it).write("class/data/words.zip", &draft);
    workspace.write("class/old/sum.py", SUM_PY).write("class/old/backup.zip", &draft);
    grade_and_check_agree(&workspace, &["data graded 2", "old graded 2"]);

    let workspace = Workspace::with_sums();
    workspace.write("sum.py", SUM_PY).write("submissions.zip", draft);
    passes(&workspace, &["."]);
}
