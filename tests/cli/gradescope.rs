//! The exported zip, unpacked into Gradescope's layout and run where only file modes protect.

use crate::support::{Outcome, Workspace, have, repository, skip};
use serde_json::Value;
use std::{fs, os::unix::fs::PermissionsExt, process::Command};

const SUM: &str = "print(sum(map(int, input().split())))\n";

struct Container(Workspace);

impl Container {
    /// `None` where the test must be skipped.
    fn of(assignment: &Workspace, args: &[&str]) -> Option<Self> {
        let is_able = cfg!(target_os = "linux") && rustix::process::geteuid().is_root();
        if !(is_able || skip("Gradescope runs as root on Linux")) || !have("unzip") {
            return None;
        }
        assignment.run(&[&["export", "gradescope", "--out", "a.zip"], args].concat()).exits(0);
        let root = Workspace::new();
        fs::set_permissions(root.path(""), fs::Permissions::from_mode(0o755)).unwrap();
        let mut unzip = Command::new("unzip");
        Outcome::of(unzip.arg(assignment.path("a.zip")).arg("-d").arg(root.path("source")))
            .exits(0);
        fs::copy(root.path("source/run_autograder"), root.path("run_autograder")).unwrap();
        root.write("submission_metadata.json", "{}").write("results/stdout", "");
        Some(Self(root))
    }

    fn run(&self, name: &str, program: impl AsRef<[u8]>) -> Outcome {
        let _ = fs::remove_dir_all(self.0.path("submission"));
        self.0.write(&format!("submission/{name}"), program);
        let mut command = Command::new(self.0.path("run_autograder"));
        command.env("CASEMARK_LAYERS_OFF", "namespaces,landlock").current_dir("/");
        Outcome::of(command.env("XDG_CACHE_HOME", self.0.path("cache")))
    }

    /// The results, whose points are seen to add up.
    fn grade(&self, name: &str, program: impl AsRef<[u8]>) -> Value {
        self.run(name, program).exits(0);
        let results = self.0.json("results/results.json");
        assert_eq!(total(&results, "score"), cents(&results["score"]), "{results}");
        for test in tests(&results) {
            assert!((0..=cents(&test["max_score"])).contains(&cents(&test["score"])), "{test}");
            assert_eq!([&test["output_format"], &test["name_format"]], ["text"; 2]);
        }
        results
    }
}

fn tests(results: &Value) -> &[Value] {
    results["tests"].as_array().unwrap()
}

fn cents(points: &Value) -> i64 {
    (points.as_f64().unwrap() * 100.0).round() as i64
}

fn total(results: &Value, field: &str) -> i64 {
    tests(results).iter().map(|test| cents(&test[field])).sum()
}

fn says(holder: &Value, text: &str) -> bool {
    holder["output"].as_str().unwrap().contains(text)
}

#[test]
fn a_bundled_assignment_scores_as_check_does() {
    let workspace = Workspace::new();
    let Some(container) = Container::of(&workspace, &["-a", "tictactoe-tree"]) else { return };
    for name in ["right-c.c", "misses-a-row.c", "missing-semicolon.c"] {
        let path = repository().join("examples/class").join(name);
        let results = container.grade(name, fs::read(&path).unwrap());
        let checked = workspace.check(&["-a", "tictactoe-tree", path.to_str().unwrap()]);
        assert_eq!((&results["score"], total(&results, "max_score")), (&checked["score"], 10_000));
        assert_eq!(
            says(&results, "error: "),
            name == "missing-semicolon.c",
            "{}",
            results["output"]
        );
    }
}

#[test]
fn calls_and_unit_tests_score_as_check_does() {
    let workspace = Workspace::new();
    let Some(container) = Container::of(&workspace, &["-a", "first-functions"]) else { return };
    for name in ["right.py", "unfinished.py"] {
        let path = repository().join("examples/first-functions/solutions").join(name);
        let results = container.grade(name, fs::read(&path).unwrap());
        let checked = workspace.check(&["-a", "first-functions", path.to_str().unwrap()]);
        assert_eq!(results["score"], checked["score"]);
        assert_eq!(results["score"] == 10, name == "right.py");
    }
}

#[test]
fn a_built_in_interactor_runs_from_the_closed_folder() {
    let Some(container) = Container::of(&Workspace::new(), &["-a", "four-by-four-player"]) else {
        return;
    };
    let program = "examples/four-by-four-player/solutions/forgets-the-opponent.py";
    let results = container.grade("a.py", fs::read(repository().join(program)).unwrap());
    assert_eq!(results["extra_data"]["status"], "graded");
    assert!(says(&tests(&results)[0], "judge:"), "{results}");
}

#[test]
fn secret_cases_give_only_a_verdict_and_only_when_asked() {
    let workspace = Workspace::new();
    workspace.case("sample/1", "<b>open</b>\n", "x\n").case(
        "secret/1",
        "HIDDEN-IN\n",
        "HIDDEN-OUT\n",
    );
    let echo = "import sys\nline = input()\nprint(line)\nprint(line, file=sys.stderr)";
    for (args, when) in
        [(&[][..], "after_published"), (&["--secret-results", "visible"], "visible")]
    {
        let Some(container) = Container::of(&workspace, args) else { return };
        let results = container.grade("echo.py", echo);
        let [sample, secret] = tests(&results) else { panic!("{results}") };
        assert!(
            says(sample, "<b>open</b>") && !results.to_string().contains("HIDDEN"),
            "{results}"
        );
        assert_eq!([&sample["visibility"], &secret["visibility"]], ["visible", when]);
        assert_eq!([&secret["output"], &results["stdout_visibility"]], ["wrong answer", "hidden"]);
        assert_eq!(says(&results, "0 of 2"), when == "visible");
    }
}

#[test]
fn points_add_up_under_thirds_partial_credit_and_all_or_nothing() {
    let workspace = Workspace::new();
    for (name, share) in [
        ("thirds/1", "1"),
        ("thirds/2", "0.5"),
        ("thirds/3", "0"),
        ("whole/1", "1"),
        ("whole/2", "0"),
    ] {
        workspace.case(name, share, "");
    }
    let checker = "import sys\nshare = open(sys.argv[1]).read()\n\
        open(sys.argv[3] + '/score_multiplier.txt', 'w').write(share)\nexit(43 if share == '0' else 42)";
    let settings = "checker = 'check.py'\n[groups.thirds]\npoints = 10\n[groups.whole]\npoints = 5\nall_or_nothing = true";
    workspace.write("check.py", checker).write("casemark.toml", settings);
    let Some(container) = Container::of(&workspace, &[]) else { return };
    let results = container.grade("a.py", "print()");
    let points: Vec<_> =
        tests(&results).iter().map(|it| (cents(&it["score"]), cents(&it["max_score"]))).collect();
    assert_eq!(points, [(333, 333), (167, 334), (0, 333), (0, 250), (0, 250)]);
    assert!(says(&tests(&results)[3], "needs every one of its cases"));
}

#[test]
fn a_package_keeps_its_scoring_and_a_reference_its_outputs() {
    let workspace = Workspace::new();
    workspace.write(
        "p/problem.yaml",
        "problem_format_version: 2025-09\ntype: scoring\nlimits: {time_limit: 1}",
    );
    for (name, input, answer) in
        [("sample/1", "1 2", "3"), ("secret/1", "2 1", "3"), ("secret/2", "2 2", "4")]
    {
        workspace
            .write(&format!("p/data/{name}.in"), input)
            .write(&format!("p/data/{name}.ans"), answer);
    }
    let Some(container) = Container::of(&workspace, &["-a", "p"]) else { return };
    assert_eq!(container.grade("a.py", "print(3)")["score"], 50);

    workspace.write("inputs/1.in", "4 5\n").write("sum.py", SUM);
    let container =
        Container::of(&workspace, &["--cases", "inputs", "--reference", "sum.py"]).unwrap();
    assert_eq!(container.grade("a.py", "print(9)")["score"], 1);
}

#[test]
fn a_program_can_neither_read_the_answers_nor_write_the_results() {
    let workspace = Workspace::new();
    workspace.case("1", "\n", "3\n");
    let Some(container) = Container::of(&workspace, &[]) else { return };
    let path = |name| container.0.path(name).display().to_string();
    container.0.write("open.txt", "3\n");
    let read =
        |name| container.grade("a.py", format!("print(open({:?}).read() and 3)", path(name)));
    let control = read("open.txt");
    assert_eq!(control["score"], 1, "nothing but modes should be in the way: {control}");
    assert_eq!(control["extra_data"]["sandbox"]["answers_hidden"], true);
    for name in
        ["source/assignment/cases/1.out", "submission_metadata.json", "results/results.json"]
    {
        assert!(says(&tests(&read(name))[0], "PermissionError"), "{name}");
    }
    let forger = format!("open({:?}, 'w').write('{{\"score\": 9}}')", path("results/results.json"));
    let results = container.grade("a.py", forger);
    assert!(results["score"] == 0 && says(&tests(&results)[0], "PermissionError"), "{results}");
    let includer = format!(
        "int main(void) {{ return\n#include {:?}\n; }}",
        path("source/assignment/cases/1.out")
    );
    assert!(says(&container.grade("a.c", includer), "Permission denied"));
}

#[test]
fn when_the_budget_ends_finished_cases_count_and_the_rest_are_named() {
    let workspace = Workspace::new();
    workspace.case("0", "quick\n", "ok\n");
    for number in 1..300 {
        workspace.case(&format!("slow/{number}"), "slow\n", "ok\n");
    }
    let Some(container) = Container::of(&workspace, &["--time-budget", "12", "--time-limit", "30"])
    else {
        return;
    };
    let results =
        container.grade("a.py", "import time\nif input() == 'slow': time.sleep(50)\nprint('ok')");
    assert_eq!((tests(&results).len(), &results["score"]), (300, &1.into()));
    assert_eq!(results["extra_data"]["status"], "out_of_time");
    assert!(says(&results, "299 cases not run") && says(&tests(&results)[299], "ran out"));
}

#[test]
fn a_fault_of_the_grader_is_never_shown_as_a_plain_zero() {
    let workspace = Workspace::with_sums();
    workspace.write("check.py", "raise KeyError");
    let Some(container) = Container::of(&workspace, &["--checker", "check.py"]) else { return };
    let is_fault = |results: Value| {
        says(&results, "not your grade") && results["extra_data"]["status"] == "grader_fault"
    };
    assert!(is_fault(container.grade("a.py", SUM)), "a crashed checker");
    container.0.write("source/assignment/casemark.toml", "broken");
    assert!(is_fault(container.grade("a.py", SUM)), "an assignment that does not open");
    fs::remove_file(container.0.path("results/results.json")).unwrap();
    container.0.write("source/casemark", "#!/bin/sh\nexit 9\n");
    container.run("a.py", SUM).exits(9);
    assert!(is_fault(container.0.json("results/results.json")), "a casemark that dies at once");
}

#[test]
fn the_results_stay_small_however_much_is_printed_on_however_many_cases() {
    let flood = "#include <stdio.h>\nint main(void) { for (int i = 0; i < 4000; i++) {\n\
        putchar(i % 100 ? 'x' : '\\n'); fputc(i % 100 ? 1 : '\\n', stderr); } }";
    for (cases, shown) in [(300, 300), (1001, 1)] {
        let workspace = Workspace::new();
        for number in 0..cases {
            workspace.case(&number.to_string(), "1\n", "1\n");
        }
        let Some(container) = Container::of(&workspace, &[]) else { return };
        let results = container.grade("a.c", flood);
        assert_eq!((tests(&results).len(), total(&results, "max_score")), (shown, cases * 100));
        assert!(results.to_string().len() < 700_000);
    }
}

#[test]
fn setup_installs_what_the_languages_and_the_checker_need() {
    let workspace = Workspace::with_sums();
    workspace
        .write("casemark.toml", "languages = ['c']\nchecker = 'check.py'")
        .write("check.py", "exit(42)");
    let Some(container) = Container::of(&workspace, &["--package", "libgmp-dev"]) else { return };
    let root = &container.0;
    root.write("mock/apt-get", "#!/bin/sh\necho \"apt-get $*\"\n");
    fs::set_permissions(root.path("mock/apt-get"), fs::Permissions::from_mode(0o755)).unwrap();
    let mut setup = Command::new(root.path("source/setup.sh"));
    setup.env("XDG_CACHE_HOME", root.path("cache"));
    let done =
        Outcome::of(setup.env("PATH", format!("{}:/usr/bin:/bin", root.path("mock").display())));
    done.exits(0).says("recommends build-essential python3 libgmp-dev\n").says("casemark 0.");
    if have("shellcheck") {
        let scripts = ["source/setup.sh", "run_autograder"].map(|name| root.path(name));
        Outcome::of(Command::new("shellcheck").args(scripts)).exits(0);
    }
}

#[test]
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
fn an_ordinary_build_is_static_and_any_other_binary_is_questioned() {
    let workspace = Workspace::with_sums();
    let export = |binary| workspace.run(&["export", "gradescope", "--binary", binary]);
    export("cases/1.in").exits(2).says("is no 64-bit Linux program");
    export("/usr/bin/env").exits(0).says("may not start on Gradescope");
    let archive = Outcome::of(Command::new("cc").arg("-print-file-name=libc.a"));
    if archive.stdout.starts_with('/') || skip("the C library's archives are not installed") {
        export(crate::support::CASEMARK).exits(0).never_says("warning");
    }
}

#[test]
fn a_checker_judges_the_interactors_log_in_the_zip() {
    let assignment = crate::testlib::two_steps(crate::testlib::BOTH);
    let Some(container) = Container::of(&assignment, &[]) else { return };
    assert_eq!(container.grade("main.py", SUM)["score"], 2);
    assert_eq!(container.grade("main.py", "input()\nprint(0)\n")["score"], 0);
}

#[test]
fn a_guess_is_shown_where_points_were_lost() {
    let assignment = Workspace::with_sums();
    let Some(container) = Container::of(&assignment, &[]) else { return };
    for (body, is_shown) in [("print(3)\n", true), (SUM, false)] {
        let results =
            container.grade("sum.py", [b"# caf\xe9 cr\xe8me\n", body.as_bytes()].concat());
        let output = results["output"].as_str().unwrap();
        assert_eq!(output.contains("sum.py is not UTF-8"), is_shown, "{output}");
    }
}

#[test]
fn a_lab_of_sessions_earns_the_points_of_the_part_that_is_there() {
    let Some(container) = Container::of(&Workspace::new(), &["-a", "first-lab"]) else { return };
    let results = container.grade("ex1.c", crate::parts::right("ex1.c"));
    assert_eq!((cents(&results["score"]), total(&results, "max_score")), (400, 1000));
    assert!(says(&results, "no program is named ex2.*"), "{results}");
    let results = container.grade("ex1.py", "print('You said', input())\n");
    assert!(tests(&results).iter().any(|it| it["output"].to_string().contains("You said 3")));
}

#[test]
fn rules_are_scored_and_hand_marks_are_left_to_the_staff() {
    let workspace = Workspace::with_sums();
    let tables = "[groups.own]\nmust_not_use = ['sum']\n[groups.memory]\nleak_free = 'secret'\n\
                  [groups.style]\nrubric = { names = 5 }\n";
    workspace.write("casemark.toml", tables).case("secret/1", "1 1\n", "2\n");
    let Some(container) = Container::of(&workspace, &[]).filter(|_| have("python3")) else {
        return;
    };
    assert!(container.0.read("source/setup.sh").contains("valgrind"));
    let results = container.grade("sum.py", SUM);
    assert_eq!((cents(&results["score"]), total(&results, "max_score")), (400, 500));
    assert!(says(&results, "5 more points are marked by hand"));
    let [.., secret, memory, rule] = tests(&results) else { panic!("{results}") };
    assert!(says(rule, "sum.py:1") && rule["visibility"] == "visible");
    assert!(memory["visibility"] == secret["visibility"] && secret["visibility"] != "visible");
}
