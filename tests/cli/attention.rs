//! Every zero is put before the staff, by its cause, and every guess before whoever lost points.

use crate::class::{HALF, RIGHT, WRONG, student, submissions, zip};
use crate::languages::SUM_PY;
use crate::support::{Outcome, Workspace, have};
use serde_json::Value;

/// Each concern as `TEXT: IDS`.
pub fn concerns(workspace: &Workspace) -> Vec<String> {
    let all = workspace.json("graded/results.json")["attention"].take();
    let line = |concern: &Value| {
        let ids =
            concern["students"].as_array().unwrap().iter().map(|it| it["id"].as_str().unwrap());
        format!("{}: {}", concern["text"].as_str().unwrap(), ids.collect::<Vec<_>>().join(" "))
    };
    all.as_array().into_iter().flatten().map(line).collect()
}

fn list(page: &Outcome) -> &str {
    page.stdout.split_once("Needs your eye\n").unwrap().1.split_once("\n\n").unwrap().0
}

fn printing(expression: &str) -> String {
    format!("a, b = map(int, input().split())\nprint({expression})\n")
}

/// Whether the machine lacks it is all that matters, and no machine has this one by chance.
const LIBRARY: &str = "pyfiglet";

#[test]
fn each_zero_is_listed_under_its_cause_with_a_remedy() {
    if !have("python3") {
        return;
    }
    let workspace = Workspace::with_sums();
    let prompts = |words: &str| format!("print(sum(map(int, input('{words}').split())))\n");
    workspace
        .write("casemark.toml", "languages = ['c', 'python']\n")
        .write("class/art1.py", format!("import {LIBRARY}\n{SUM_PY}"))
        .write("class/art2.py", format!("from {LIBRARY}.fonts import big\n{SUM_PY}"))
        .write("class/asks1.py", prompts("Enter two numbers: "))
        .write("class/asks2.py", prompts("Numbers? "))
        .write("class/broken.c", "int main() { return undeclared; }\n")
        .write("class/divides.py", printing("a // 0"))
        .write("class/exits.c", RIGHT.replace(";}", "; return 1;}"))
        .write("class/forgot.py", "import helpers\n")
        .write("class/half.c", HALF)
        .write("class/node.js", "console.log(3)\n")
        .write("class/right.c", RIGHT)
        .write("class/two/a.py", SUM_PY)
        .write("class/two/b.py", printing("a * b"))
        .write("class/wrong.c", WRONG);
    let page = workspace.run(&["grade", "class"]);
    page.exits(0).says("ignore_exit_code = true").says("add it to `languages`");
    page.says("divides.py:2 divides by zero").never_says("is its expected output right");
    let wanted = [
        &format!("2 students import {LIBRARY}, which is not installed: art1 art2"),
        "2 students have the right answers and another prompt: asks1 asks2",
        "1 student fails to build: broken",
        "1 student crashes: divides",
        "1 student has the right answers and an exit code that is not 0: exits",
        "1 student imports helpers, which was neither handed in nor installed: forgot",
        "1 student uses a language that the assignment does not take: node",
        "1 student has several programs, of which none stands out: two",
        "1 student gives wrong answers: wrong",
    ];
    assert_eq!(concerns(&workspace), wanted);
    for it in submissions(&workspace) {
        let id = it["id"].as_str().unwrap();
        assert_eq!(it["attention"].is_array(), it["score"] == 0, "{it:#}");
        assert_eq!(list(&page).contains(&format!("  {id}  ")), it["score"] == 0, "{id}");
    }
    assert!(workspace.read("graded/report.html").contains("another prompt"));
    assert!(!workspace.read("graded/feedback/exits.txt").contains("ignore_exit_code"));
}

#[test]
fn so_is_a_whole_group_that_fails_in_one_way_and_a_zero_by_the_rules() {
    let workspace = Workspace::new();
    workspace.case("small/1", "1 2\n", "3\n").case("small/2", "2 2\n", "4\n");
    workspace.case("large/1", "100 1\n", "101\n").case("large/2", "200 1\n", "201\n");
    let rules = "[groups.small]\npoints = 2\nall_or_nothing = true\n[groups.large]\npoints = 2\n";
    let large =
        |does: &str| format!("read a b; if [ $a -gt 99 ]; then {does}; else echo $((a + b)); fi\n");
    workspace
        .write("casemark.toml", rules)
        .write("class/gives-up.sh", large("exit 1"))
        .write("class/half.c", HALF)
        .write("class/one-slip.sh", large("echo 101"))
        .write("class/two-ways.sh", large("[ $a = 100 ] && echo 7"));
    workspace.run(&["grade", "class"]).exits(0).says("relax `all_or_nothing`");
    let wanted = [
        "1 student crashes, in every case of large: gives-up",
        "1 student passes cases, but in groups whose rules give nothing for them: half",
    ];
    assert_eq!(concerns(&workspace), wanted);

    workspace.write(
        "graded/exceptions/overrides.csv",
        "id,score,adjust,reason\nhalf,1,,seen\none-slip,,-9,copied\n",
    );
    workspace.run(&["grade", "class"]).exits(0);
    let penalty = "1 student loses every point to lateness or an adjustment: one-slip";
    assert_eq!(concerns(&workspace), [wanted[0], penalty]);
}

#[test]
fn three_hundred_zeros_fit_on_one_screen_and_all_are_in_the_results() {
    let workspace = Workspace::new();
    workspace.case("1", "1 2\n", "Sum 3\n");
    let ways = [
        "echo SUM 3",
        "echo Sum 3; exit 1",
        "echo Sum 3 >&2",
        "echo Sum3",
        "echo 9",
        ":",
        "kill -SEGV $$",
    ];
    for index in 0..300 {
        let id = format!("class/student-with-a-long-name-{index}");
        match ways.get(index % 9) {
            Some(way) => workspace.write(&format!("{id}/sum.sh"), way),
            // Each of these has a remark of its own.
            None => workspace
                .write(&format!("{id}/sum.sh"), "echo Sum 3")
                .write(&format!("{id}/{index}.rar"), "Rar!"),
        };
    }
    let page = Outcome::of(workspace.command(&["grade", "class"]).env("COLUMNS", "80"));
    let list = list(page.exits(0));
    assert!(
        list.lines().count() <= 42 && list.lines().all(|it| it.chars().count() <= 100),
        "{list}"
    );
    for words in [
        "letter case",
        "exit code",
        "standard error",
        "spacing",
        "wrong answers",
        "print nothing",
        "crash",
    ] {
        assert!(list.contains(words), "no {words} in {list}");
    }
    assert!(list.contains("more causes"), "{list}");
    let row = page.stdout.lines().find(|it| it.contains("long-name-293 ")).unwrap();
    assert!(row.ends_with("prints nothing"), "{row}");
    assert!(submissions(&workspace).iter().all(|it| it["attention"].is_array()));
}

#[test]
fn a_hidden_case_is_not_quoted_in_a_cause() {
    if !have("python3") {
        return;
    }
    let workspace = Workspace::new();
    workspace.case("secret/1", "swordfish\n", "1\n").write("class/ann.py", "print(int(input()))\n");
    workspace.write("reference.py", "raise ValueError(input())\n");
    workspace.run(&["grade", "class"]).exits(0).says("swordfish");
    let page = workspace.run(&["grade", "class", "--hide-secret"]);
    page.exits(0).says("1 student crashes").says("The reference").never_says("swordfish");
    for file in ["results.json", "report.html"] {
        assert!(!workspace.read(&format!("graded/{file}")).contains("swordfish"), "{file}");
    }
}

#[test]
fn guesses_are_shown_wherever_points_were_lost_and_nowhere_else() {
    const CHOICE: &str = "The program was started from main.c.";
    let workspace = Workspace::with_sums();
    for (id, program) in [("half", HALF), ("right", RIGHT)] {
        let files =
            [("main.c", program.as_bytes()), ("try.c", b"int main() {}"), ("old.rar", b"Rar!")];
        workspace.write(&format!("class/{id}.zip"), zip(&files));
    }
    workspace.run(&["grade", "class", "--junit", "class.xml"]).exits(0);
    let feedback = workspace.read("graded/feedback/half.txt");
    for words in [CHOICE, "Set aside try.c", "old.rar"] {
        assert!(feedback.contains(words), "no {words} in {feedback}");
        workspace.run(&["check", "class/half.zip"]).exits(1).says(words);
    }
    assert_eq!(student(&workspace, "right")["guesses"][0]["text"], CHOICE);
    assert!(!workspace.read("graded/feedback/right.txt").contains(CHOICE));
    workspace.run(&["check", "class/right.zip"]).exits(0).never_says(CHOICE);
    for file in ["class.xml", "graded/report.html"] {
        assert_eq!(workspace.read(file).matches(CHOICE).count(), 1, "{file}");
    }
    let mut on_actions = workspace.command(&["check", "class/half.zip"]);
    on_actions
        .env("GITHUB_ACTIONS", "true")
        .env("GITHUB_STEP_SUMMARY", workspace.path("summary.md"));
    let log = Outcome::of(&mut on_actions).stdout;
    assert!(log.lines().any(|it| it.starts_with("::error") && it.contains(CHOICE)), "{log}");
    assert!(workspace.read("summary.md").contains(CHOICE));
}

#[test]
fn a_library_that_the_machine_lacks_is_named_in_every_language() {
    let programs = [
        ("gcc", "a.c", "#include <cs50.h>\nint main() {}\n", "cs50.h"),
        ("g++", "b.cpp", "#include <SFML/Window.hpp>\nint main() {}\n", "SFML"),
        (
            "javac",
            "C.java",
            "import edu.princeton.cs.algs4.StdIn;\nclass C { public static void main(String[] a) {} }\n",
            "edu.princeton",
        ),
        ("node", "d.js", "require('prompt-sync')();\n", "prompt-sync"),
        ("rustc", "e.rs", "use text_io::read;\nfn main() {}\n", "text_io"),
        (
            "go",
            "f.go",
            "package main\nimport _ \"example.com/sums\"\nfunc main() {}\n",
            "example.com/sums",
        ),
    ];
    let workspace = Workspace::with_sums();
    let programs: Vec<_> = programs.into_iter().filter(|it| have(it.0)).collect();
    programs.iter().for_each(|it| _ = workspace.write(&format!("class/{}", it.1), it.2));
    workspace.run(&["grade", "class"]).exits(0);
    let concerns = concerns(&workspace).join("\n");
    for (.., library) in programs {
        assert!(concerns.contains(&format!("1 student imports {library}, which")), "{concerns}");
    }
}

#[test]
fn points_from_a_draft_are_listed_and_points_beside_an_untouched_stub_are_not() {
    let workspace = Workspace::with_sums();
    workspace.write("class/draft/attempt.c", RIGHT).write("class/draft/main.c", HALF);
    workspace.write("class/stub/sum.c", RIGHT);
    workspace.write("class/stub/main.c", WRONG.replace("none", "Hello, World!"));
    workspace.run(&["grade", "class"]).exits(0).says("attempt.c");
    let wanted = "1 student earns points with one of several programs, which casemark chose: draft";
    assert_eq!(concerns(&workspace), [wanted]);
}

#[test]
fn a_program_that_only_another_toolchain_takes_gets_its_cause() {
    let workspace = Workspace::with_sums();
    workspace.write("class/max.c", "#include <stdlib.h>\nint main() { return max(rand(), 1); }\n");
    workspace.run(&["grade", "class"]).exits(0).says("only Microsoft's <stdlib.h>");
}
