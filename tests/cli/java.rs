//! Jars, javac's own flags, and the forms of `main` that Java 25 starts.

use crate::languages::{JAVA_MAIN, ends_as, passes, run_tool};
use crate::support::{Outcome, Workspace, have};
use std::{fs, process::Command};

const USES_ASK: &str = "import course.Ask;\npublic class Main { public static void main(String[] a) {\n\
    System.out.println(Ask.number() + Ask.number()); } }\n";

/// With `ask.jar`, a course's library.
fn with_library() -> Workspace {
    let workspace = Workspace::with_sums();
    workspace.write(
        "made/Ask.java",
        "package course; public class Ask { static java.util.Scanner in = new java.util.Scanner(System.in);\n\
         public static int number() { return in.nextInt(); } }",
    );
    run_tool(&workspace, &["javac", "-d", "made", "made/Ask.java"]);
    run_tool(&workspace, &["jar", "cf", "ask.jar", "-C", "made", "course"]);
    workspace
}

#[test]
fn a_jar_of_the_student_the_overlay_or_the_libraries_is_on_the_class_path() {
    if !have("javac") {
        return;
    }
    let workspace = with_library();
    let jar = fs::read(workspace.path("ask.jar")).unwrap();
    workspace.write("class/ann/src/Main.java", USES_ASK).write("class/ann/lib/My Ask.JAR", &jar);
    workspace
        .write("class/bob/src/Main.java", USES_ASK)
        .write("class/bob/out/artifacts/bob.jar", &jar);
    workspace.run(&["grade", "class"]).exits(0);
    let results = workspace.json("graded/results.json");
    let scores = [0, 1].map(|index| results["submissions"][index]["score"].as_f64());
    assert_eq!(scores, [Some(2.0), Some(0.0)], "what a student built is no library");

    workspace.write("Main.java", USES_ASK).write("given/lib/ask.jar", &jar);
    passes(workspace.write("casemark.toml", "overlay = 'given'\n"), &["Main.java"]);
    passes(workspace.write("casemark.toml", "libraries = ['given/lib/*.jar']\n"), &["Main.java"]);
    workspace.write("casemark.toml", "\nlibraries = ['lib/*.jar']\n");
    workspace.run(&["check", "Main.java"]).exits(2).says("casemark.toml:2").says("matches no jar");
}

#[test]
fn the_libraries_go_into_the_kit_and_the_gradescope_bundle() {
    if !have("javac") {
        return;
    }
    let workspace = with_library();
    workspace.write("casemark.toml", "libraries = ['ask.jar']\n").write("Main.java", USES_ASK);
    workspace.run(&["export", "student", "--out", "kit"]).exits(0);
    passes(&workspace, &["-a", "kit", "Main.java"]);
    workspace.run(&["export", "gradescope", "--out", "bundle.zip"]).exits(0);
    let bundle =
        zip::ZipArchive::new(fs::File::open(workspace.path("bundle.zip")).unwrap()).unwrap();
    assert!(bundle.file_names().flatten().any(|it| it.ends_with("libraries/ask.jar")));
}

#[test]
fn a_jar_that_cannot_be_started_is_graded_by_its_sources() {
    if !have("javac") {
        return;
    }
    let workspace = with_library();
    ends_as(&workspace, &["ask.jar"], "no_program", "no source file and names no Main-Class");
    workspace.write("made/Sum.java", format!("public class Sum {{ {JAVA_MAIN} }}"));
    run_tool(&workspace, &["javac", "made/Sum.java"]);
    fs::create_dir(workspace.path("upload")).unwrap();
    run_tool(&workspace, &["jar", "cf", "upload/sources.jar", "-C", "made", "."]);
    run_tool(&workspace, &["jar", "cfe", "runs.jar", "Sum", "-C", "made", "."]);
    for name in ["upload/sources.jar", "upload"] {
        assert_eq!(passes(&workspace, &[name])["build"]["language"], "java");
    }
    assert_ne!(passes(&workspace, &["runs.jar"])["build"]["language"], "java");
    workspace.write("casemark.toml", "languages = ['java']\n");
    assert_eq!(passes(&workspace, &["runs.jar"])["build"]["language"], "java");
}

#[test]
fn javacs_warnings_fail_a_build_only_where_the_course_says_so() {
    if !have("javac") {
        return;
    }
    let workspace = Workspace::with_sums();
    workspace.write("Clean.java", format!("class Clean {{ {JAVA_MAIN} }}"));
    workspace.write("Raw.java", format!("class Raw {{ java.util.List list; {JAVA_MAIN} }}"));
    passes(workspace.write("casemark.toml", "[language.java]\nflags = '-Werror'\n"), &["Raw.java"]);
    workspace.write("casemark.toml", "[language.java]\nflags = '-Xlint:all -Werror'\n");
    passes(&workspace, &["Clean.java"]);
    ends_as(&workspace, &["Raw.java"], "build_failed", "compile");
}

/// CI runs this with both an older JDK and a current one.
#[test]
fn the_new_forms_of_main_are_started_from_java_25_on() {
    if !have("javac") {
        return;
    }
    let version = Outcome::of(Command::new("javac").arg("-version")).stdout;
    let major =
        version.split(|it: char| !it.is_ascii_digit()).find_map(|it| it.parse::<u32>().ok());
    let workspace = Workspace::with_sums();
    let adder = "class Adder { int add(int a, int b) { return a + b; } }\n";
    let main = "void main() { var in = new java.util.Scanner(System.in);\n\
        IO.println(new Adder().add(in.nextInt(), in.nextInt())); }\n";
    let mut programs = vec![("Sum.java", format!("{adder}{main}"))];
    if major.unwrap() < 25 {
        ends_as(
            workspace.write("Sum.java", &programs[0].1),
            &["Sum.java"],
            "build_failed",
            "compile",
        );
        return;
    }
    programs.extend([
        ("Adder.java", format!("import module java.base;\nint count = 0;\npublic {adder}{main}")),
        ("lee_12_hw-1 (2).java", format!("{main}{adder}")),
        ("Instance.java", format!("{adder}class App {{ {main} }}")),
        ("Static.java", format!("{adder}class App {{ static {main} }}")),
    ]);
    for (name, source) in programs {
        passes(workspace.write(name, source), &[name]);
    }
    passes(workspace.write("hw/Adder.java", adder).write("hw/run.java", main), &["hw"]);
}
