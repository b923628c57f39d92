//! A warm start gives what a cold one gives, and hands nothing on.

use crate::machines::{CONFINING, SERVER, failures, possible};
use crate::support::{Outcome, Workspace, have, skip, verdicts};
use serde_json::Value;
use std::{collections::HashSet, process::Command};

/// Prints the name of its parent, which in a warm start is the interpreter.
const NAMES_ITS_PARENT: &str = "parent = open('/proc/self/stat').read().split()[3]\n\
                                print(open(f'/proc/{parent}/comm').read()[:6])\n";

fn with_cases(inputs: &[&str], expected: &str) -> Workspace {
    let workspace = Workspace::new();
    for (at, input) in inputs.iter().enumerate() {
        workspace.case(&format!("{at:02}"), format!("{input}\n"), expected);
    }
    workspace
}

fn cases(results: &Value) -> impl Iterator<Item = &Value> {
    results["submissions"][0]["cases"].as_array().unwrap().iter()
}

/// All of each case but what it used.
fn outcomes(results: &Value) -> Vec<[&Value; 3]> {
    cases(results).map(|it| [&it["verdict"], &it["hint"], &it["failure"]]).collect()
}

#[test]
fn python_starts_warm_unless_that_is_switched_off() {
    let workspace = with_cases(&["", "", ""], "python\n");
    workspace.write("main.py", NAMES_ITS_PARENT);
    for machine in possible(&[SERVER]) {
        assert_eq!(failures(&machine.check(&workspace, &["main.py"])), [""; 0]);
        assert_eq!(failures(&machine.check(&workspace, &["main.py", "--cold"])).len(), 3);
    }
}

#[test]
fn every_way_to_start_and_end_is_the_same_warm_and_cold() {
    // After one of the later ones, the program's other runs are cold.
    let warm_deeds = "plain atexit thread exit cleared words raise hook depth forgotten-import \
                      world again state state";
    for deeds in [warm_deeds, "unclosed", "generator", "replaced", "closed"] {
        let workspace = with_cases(&Vec::from_iter(deeds.split(' ')), "never printed\n");
        workspace.write("main.py", include_str!("../programs/endings.py"));
        for machine in possible(if deeds == warm_deeds { &CONFINING } else { &[SERVER] }) {
            let warm = machine.check(&workspace, &["main.py", "-j", "1"]);
            let cold = machine.check(&workspace, &["main.py", "--cold"]);
            let pairs = outcomes(&warm).into_iter().zip(outcomes(&cold));
            for (deed, (warm, cold)) in deeds.split(' ').zip(pairs) {
                assert_eq!(warm, cold, "{deed} on {machine:?}");
                assert!(!warm[2].is_null());
            }
        }
    }
}

/// Unlike the tests on machines, this one uses the Python on the PATH. Versions differ in how they end.
#[test]
fn exit_codes_survive_a_warm_start() {
    let workspace = with_cases(&["0", "", "3", "words", ""], "done\n");
    let program = "import sys\nprint('done')\nif code := input():\n    \
                   sys.exit(int(code) if code.isdigit() else code)\n";
    let submission = workspace.write("main.py", program).check(&["main.py", "-j1"]);
    assert_eq!(verdicts(&submission), ["passed", "passed", "crashed", "crashed", "passed"]);
}

#[test]
fn unseeded_random_numbers_differ_from_case_to_case() {
    let has_numpy = Command::new("/usr/bin/python3").args(["-c", "import numpy"]).status();
    let mut programs = vec!["import random\nprint(random.random())\n"];
    if has_numpy.is_ok_and(|it| it.success()) || skip("numpy is not installed") {
        programs.push("import numpy.random\nprint(numpy.random.random())\n");
    }
    for (program, machine) in programs.iter().zip(possible(&[SERVER]).iter().cycle()) {
        let workspace = with_cases(&[""; 4], "never printed\n");
        let results = machine.check(workspace.write("main.py", program), &["main.py", "-j", "1"]);
        let printed: HashSet<_> = cases(&results).map(|it| &it["failure"]["output_hash"]).collect();
        assert_eq!(printed.len(), 4, "{results}");
    }
}

#[test]
fn a_students_own_module_wins_over_the_librarys() {
    let workspace = with_cases(&["", ""], "4\n");
    workspace.write("work/main.py", "import random\nprint(random.randint(1, 1000))\n");
    workspace.write("work/random.py", "def randint(a, b):\n    return 4\n");
    for machine in possible(&[SERVER]) {
        assert_eq!(failures(&machine.check(&workspace, &["work"])), [""; 0]);
    }
}

#[test]
fn no_file_or_process_reaches_the_next_case() {
    let leaves = [
        "p = 'notes.txt'; print(open(p).read()); open(p, 'a').write('more')",
        "p = os.environ['TMPDIR'] + '/x'; print('more' if os.path.exists(p) else 'notes'); open(p, 'w')",
        "if os.fork() == 0: time.sleep(0.2); print('more')\nelif input(): time.sleep(0.4)",
    ];
    for machine in possible(&CONFINING) {
        for (at, program) in leaves.iter().enumerate() {
            // The child of the first case would print while the second waits beside its own.
            let workspace = with_cases(&["", "wait", ""], ["notes\n", "notes\n", "\n"][at]);
            workspace.write("work/main.py", format!("import os, time\n{program}\n"));
            workspace.write("work/notes.txt", "notes");
            if at == 2 {
                workspace.case("01", "wait\n", "more\n");
            }
            let results = machine.check(&workspace, &["work", "-j", "1"]);
            assert_eq!(failures(&results), [""; 0], "{program} on {machine:?}");
        }
    }
}

#[test]
fn limits_hold_for_each_run_and_a_run_near_one_is_cold() {
    const PROGRAM: &str = "import os, time\ndeed = input()\n\
        if deed == 'memory': kept = b'x' * (100 << 20)\n\
        if deed == 'half': kept = b'x' * (36 << 20)\n\
        if deed == 'flood': print('x' * 3_000_000)\n\
        if deed == 'signal': os.abort()\n\
        while deed == 'loop' and time.process_time() < 5: pass\n";
    let limits = ["main.py", "-j1", "--time-limit=0.5", "--memory-limit=64", "--output-limit=1"];
    for machine in possible(&[SERVER]) {
        for (deed, verdict) in [
            ("memory", "memory_limit"),
            ("flood", "output_limit"),
            ("signal", "crashed"),
            ("loop", "time_limit"),
            // It names another parent.
            ("half", "wrong_answer"),
        ] {
            let workspace = with_cases(&["", deed], "python\n");
            workspace.write("main.py", format!("{PROGRAM}{NAMES_ITS_PARENT}"));
            assert_eq!(failures(&machine.check(&workspace, &limits)), [format!("01={verdict}")]);
        }
    }
}

#[test]
fn only_a_short_and_clean_java_run_is_tuned() {
    if !have("javac") {
        return;
    }
    const PROGRAM: &str = r#"public class Main { public static void main(String[] a) throws Exception {
        int deed = System.in.read();
        if (deed == 'w') Thread.sleep(4000);
        String line = String.join(" ", ProcessHandle.current().info().arguments().get());
        System.out.println(line.contains("CompileThreshold") ? "tuned" : "cold");
        if (deed == 'e') System.exit(3);
    } }"#;
    for machine in possible(&[SERVER]) {
        let check = |deed: &str, expected: &str, more: &[&str]| {
            let workspace = with_cases(&[deed], expected);
            let args = [&["Main.java", "--time-limit=3"], more].concat();
            machine.check(workspace.write("Main.java", PROGRAM), &args)
        };
        assert_eq!(failures(&check("", "tuned\n", &[])), [""; 0]);
        assert_eq!(failures(&check("", "cold\n", &["--cold"])), [""; 0]);
        assert_eq!(failures(&check("waits", "cold\n", &[])), [""; 0]);
        let crashed = check("exits", "", &[]);
        assert_eq!(outcomes(&crashed)[0][2]["stdout"]["text"], "cold\n");
    }
}

#[test]
fn a_batch_of_java_builds_gives_what_single_builds_give() {
    if !have("javac") {
        return;
    }
    let workspace = with_cases(&[""], "3\n");
    let main = |body: &str| {
        format!("public class Main {{ public static void main(String[] a) {{\n{body}\n}} }}\n")
    };
    let helper = |n: u8| format!("class Helper {{ static int n() {{ return {n}; }} }}\n");
    let prints = main("System.out.println(Helper.n());");
    workspace.write("class/a/Main.java", &prints).write("class/a/Helper.java", helper(3));
    workspace.write("class/b/Main.java", &prints).write("class/b/Helper.java", helper(4));
    workspace.write("class/c-lacks-the-helper/Main.java", &prints);
    workspace.write("class/d/Main.java", main("new java.util.ArrayList().add(3);"));
    workspace.write("class/e/Main.java", main("int[] none = {}; none[0] = 3;"));
    assert_eq!(built_in_a_batch_as_alone(&workspace), [1, 0, 0, 0, 0]);
    // The members of a batch share its time evenly.
    let class = workspace.json("warm/results.json")["submissions"].take();
    let time = |student: usize| class[student]["build"]["wall_ms"].as_f64().unwrap();
    assert!(time(0) == time(4) && time(0) != time(3), "{class}");
}

#[test]
fn a_batch_of_python_checks_gives_what_single_checks_give() {
    let workspace = with_cases(&[""], "3\n");
    workspace.write("class/a.py", "print(3)\n").write("class/b.py", "print(3\n");
    workspace.write("class/c-warns.py", "x = 3\nif x is 3: print(x)\n");
    workspace.write("class/d/main.py", "import größe\n").write("class/d/größe.py", "print(3)\n");
    workspace.write("class/e/main.py", "import other\n").write("class/e/other.py", "return\n");
    workspace.write("class/f.py", "print(4)\n");
    assert_eq!(built_in_a_batch_as_alone(&workspace), [1, 0, 1, 1, 0, 0]);
}

/// Returns the scores.
fn built_in_a_batch_as_alone(workspace: &Workspace) -> Vec<Value> {
    let grade = |out: &str, more: &[&str]| {
        let mut command = workspace.command(&["grade", "class", "-j", "1", "--out", out]);
        let cache = workspace.path(&format!("cache-{out}"));
        Outcome::of(command.args(more).env("XDG_CACHE_HOME", cache)).exits(0);
        workspace.json(&format!("{out}/results.json"))["submissions"].take()
    };
    let (warm, cold) = (grade("warm", &[]), grade("cold", &["--cold"]));
    let each = |class: &Value, pointer: &str| -> Vec<Value> {
        let students = class.as_array().unwrap().iter();
        students.map(|it| it.pointer(pointer).cloned().unwrap_or_default()).collect()
    };
    let same = "/status /build/messages /build/cached /guesses /cases/0/failure /cases/0/hint";
    for pointer in same.split(' ') {
        assert_eq!(each(&warm, pointer), each(&cold, pointer), "{pointer}");
    }
    each(&warm, "/score")
}

#[test]
fn the_precompiled_library_is_kept_and_made_again_when_damaged() {
    let workspace = with_cases(&[""], "3\n");
    let check = |number: u8| {
        let source = format!("#include <bits/stdc++.h>\nint main() {{ std::cout << {number}; }}\n");
        let mut command = workspace.write("main.cpp", source).command(&["check", "main.cpp"]);
        Outcome::of(command.env("XDG_CACHE_HOME", workspace.path("cache")))
    };
    let kept = || {
        let mut entries = std::fs::read_dir(workspace.path("cache/casemark/builds")).unwrap();
        entries
            .find_map(|it| Some(it.unwrap().path()).filter(|it| it.extension().is_some()))
            .unwrap()
    };
    let inode = || std::os::unix::fs::MetadataExt::ino(&kept().metadata().unwrap());
    check(1).says("wrong answer");
    let first = inode();
    check(2).says("wrong answer");
    assert_eq!(inode(), first);
    let size = kept().metadata().unwrap().len();
    std::fs::File::options().write(true).open(kept()).unwrap().set_len(size / 2).unwrap();
    check(3).exits(0).never_says("guess");
    assert!(kept().metadata().unwrap().len() > size / 2);
}
