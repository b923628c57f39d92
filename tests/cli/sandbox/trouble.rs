//! The machine's trouble is a grader fault and is never stored. A program's own doing stays its own.

use crate::check::ADDS;
use crate::machines::*;
use crate::support::{Outcome, Workspace, have, skip, verdicts};
use rustix::process::{Pid, Signal, kill_process};
use std::{
    process::{Command, Stdio},
    time::Duration,
};

const GRADE: [&str; 4] = ["grade", "class", "--time-limit", "10"];
const FAULT: &str = "grader_fault";
const TELLS_THE_DEED: &str = "cat \"$1\"; read said; [ \"$said\" = works ]\n";

/// A class of one, with a case for each deed.
fn needy(deeds: &[&str]) -> Workspace {
    let workspace = Workspace::new();
    workspace.write("class/ann/main.c", include_str!("../../programs/needy.c"));
    for (index, deed) in deeds.iter().enumerate() {
        workspace.case(&format!("{index}-{deed}"), format!("{deed}\n"), "works\n");
    }
    workspace
}

/// Runs casemark after a line of shell, in a mount namespace of its own if that line mounts.
fn after(line: &str, machine: Machine, workspace: &Workspace, args: &[&str]) -> Outcome {
    let casemark = machine.command(workspace, args);
    let mut shell = machine.as_user(workspace, "env");
    if line.starts_with("mount") {
        shell.args(["unshare", "--mount"]);
    }
    shell.args(["bash", "-c", &format!("{line} && exec \"$@\""), "bash"]);
    shell.arg(casemark.get_program()).args(args).env("CASEMARK_LAYERS_OFF", machine.layers_off);
    Outcome::of(&mut shell)
}

/// The line that makes TMPDIR a file system with these options.
fn small_disk(workspace: &Workspace, options: &str) -> Option<String> {
    let mount = format!("mount -t tmpfs -o {options} tmpfs small && export TMPDIR=$PWD/small");
    workspace.write("small/.keep", "");
    let mut trial = workspace.prepared(Command::new("unshare"));
    let works =
        trial.args(["--mount", "sh", "-c", &mount]).output().is_ok_and(|it| it.status.success());
    (works || skip("a tmpfs cannot be mounted here")).then_some(mount)
}

fn graded(workspace: &Workspace) -> Vec<String> {
    let results = workspace.json("graded/results.json");
    verdicts(&results["submissions"][0]).into_iter().map(Into::into).collect()
}

#[track_caller]
fn regrade_gives_full_marks(machine: Machine, workspace: &Workspace, args: &[&str]) {
    machine.run(workspace, args).exits(0);
    let results = workspace.json("graded/results.json");
    assert_eq!(results["submissions"][0]["score"], results["max_score"], "{machine:?}");
}

#[test]
fn a_disk_without_room_or_inodes_is_a_fault_for_the_runs_that_need_them() {
    for (options, deed) in [("size=256k", "disk"), ("nr_inodes=100", "files")] {
        for machine in possible(&[DOCKER]) {
            let workspace = needy(&[deed, "nothing", "own-words", "own-answer"]);
            let Some(mount) = small_disk(&workspace, options) else { return };
            after(&mount, machine, &workspace, &GRADE).exits(3).says("TMPDIR");
            assert_eq!(graded(&workspace), [FAULT, "passed", "crashed", "wrong_answer"]);
            machine.run(&workspace, &GRADE).exits(0);
            assert_eq!(graded(&workspace), ["passed", "passed", "crashed", "wrong_answer"]);
            after(&mount, machine, &workspace, &["doctor"]).says("has room for only");
        }
    }
}

#[test]
fn a_build_that_lacks_room_is_a_fault_and_a_compile_error_is_not() {
    for machine in possible(&[SERVER, DOCKER]) {
        let workspace = Workspace::with_sums();
        workspace.write("class/ann/main.c", format!("char table[600000] = {{1}};\n{ADDS}"));
        workspace.write("wrong.c", "#error No space left on device. Killed\nint main(void) {}\n");
        let Some(mount) = small_disk(&workspace, "size=256k") else { return };
        for line in [&mount, "ulimit -f 500"] {
            after(line, machine, &workspace, &["check", "class/ann"]).exits(3);
            after(line, machine, &workspace, &["check", "wrong.c"]).exits(1).says("build failed");
        }
        regrade_gives_full_marks(machine, &workspace, &GRADE);
    }
}

#[test]
fn a_low_ulimit_is_named_and_costs_no_point() {
    let workspace = needy(&["need", "nothing", "own-null", "own-greed", "own-answer"]);
    let (as_root, as_user) = (possible(&[SERVER, DOCKER]), possible(&[DESKTOP, UBUNTU]));
    for (flag, value, deed) in [
        ("-n", 100, "files"),
        ("-f", 250, "disk"),
        ("-s", 8192, "recursion"),
        ("-s", 8192, "array"),
        ("-t", 1, "time"),
        ("-v", 4_000_000, "threads"),
        ("-d", 4_000_000, "threads"),
        ("-u", 64, "threads"),
    ] {
        workspace.write("cases/0-need.in", deed);
        let (line, name) = (format!("ulimit {flag} {value}"), format!("`ulimit {flag}`"));
        // Other tests run as the ordinary user too, and would count against its processes.
        for &machine in if flag == "-u" { &as_root } else { &as_user } {
            let args = ["check", "class/ann", "--time-limit", "10", "--json", "-"];
            let outcome = after(&line, machine, &workspace, &args);
            assert_eq!(
                verdicts(&outcome.exits(3).says(&name).json()["submissions"][0]),
                [FAULT, "passed", "crashed", "crashed", "wrong_answer"],
                "{line} {machine:?}"
            );
        }
    }
    let line = "ulimit -n 100 -f 250 -s 8192 -t 1 -v 40000000 -d 40000000 -u 250";
    for &machine in as_root.iter().take(1) {
        let doctor = after(line, machine, &workspace, &["doctor"]);
        for flag in "nfstvdu".chars() {
            doctor.exits(0).says(&format!("✗ `ulimit -{flag}`"));
        }
    }
}

#[test]
fn a_soft_ulimit_changes_nothing() {
    let workspace = needy(&["files", "disk", "recursion", "threads"]);
    let line = "ulimit -S -n 100 -f 250 -s 8192 -v 4000000 -d 4000000";
    for machine in possible(&[DESKTOP, PORTABLE]) {
        after(line, machine, &workspace, &["check", "class/ann"]).exits(0);
    }
}

#[test]
fn runs_that_share_too_few_processes_take_turns() {
    // The limit counts all of a user's processes, so this needs a user that no other test has.
    let line = "ulimit -u 256 && chown 54322 . && \
                set -- setpriv --reuid 54322 --regid 54322 --clear-groups \"$@\"";
    for machine in possible(&[SERVER, DOCKER]).into_iter().filter(|_| have("setpriv")) {
        let workspace = needy(&["threads"; 4]);
        after(line, machine, &workspace, &[&GRADE[..], &["-j4"]].concat()).exits(0);
        assert_eq!(workspace.json("graded/results.json")["sandbox"]["separate_user"], false);
        assert_eq!(graded(&workspace), ["passed"; 4]);
    }
}

#[test]
fn many_jobs_do_not_use_up_an_ordinary_users_processes() {
    for machine in possible(&[UBUNTU]) {
        machine.run(&needy(&["threads"; 16]), &["check", "class/ann", "-j16"]).exits(0);
    }
}

#[test]
fn a_runtime_that_hangs_for_lack_of_address_space_is_a_fault() {
    let workspace = Workspace::new();
    workspace.case("1", "", "3\n").write("main.js", "console.log(3)\n");
    for machine in possible(&[DESKTOP]).into_iter().filter(|_| have("node")) {
        let limited = after("ulimit -v 4000000", machine, &workspace, &["check", "main.js"]);
        limited.exits(3).says("`ulimit -v`");
        machine.run(&workspace, &["check", "main.js"]).exits(0);
    }
}

#[test]
fn trouble_is_a_fault_for_interactions_checkers_and_the_reference() {
    let limit = "ulimit -n 100";
    let opens_files = "for n in $(seq 200); do exec {file}</dev/null || exit 1; done";
    for machine in possible(&[DESKTOP]) {
        for (deed, setting, script) in [
            ("files", "interactor", TELLS_THE_DEED.to_owned()),
            ("nothing", "checker", format!("{opens_files}\n")),
            ("nothing", "interactor", format!("{opens_files}\n{TELLS_THE_DEED}")),
        ] {
            let workspace = needy(&[deed]);
            workspace.write("judge.sh", script);
            let flag = format!("--{setting}");
            let args =
                [&GRADE[..], &[&flag, "bash judge.sh", "--checker-protocol", "testlib"]].concat();
            after(limit, machine, &workspace, &args).exits(3).says("`ulimit -n`");
            assert_eq!(graded(&workspace), [FAULT], "{setting}");
            regrade_gives_full_marks(machine, &workspace, &args);
        }
        // The reference would print "fails", and that would be the expected output.
        let workspace = needy(&[]);
        workspace
            .write("cases/1.in", "files\n")
            .write("right.c", "#include <stdio.h>\nint main(void) { puts(\"works\"); }\n");
        let args = ["check", "right.c", "--reference", "class/ann/main.c"];
        after(limit, machine, &workspace, &args).exits(3).says("`ulimit -n`");
        machine.run(&workspace, &args).exits(0);
    }
}

#[test]
fn a_hunt_takes_no_trouble_for_a_counterexample() {
    let workspace = needy(&["files"]);
    workspace.write("generate.sh", "echo files\n");
    let args = [
        "hunt",
        "class/ann",
        "--runs",
        "3",
        "--reference",
        "echo works",
        "--generator",
        "sh generate.sh",
    ];
    for machine in possible(&[DESKTOP]) {
        after("ulimit -n 100", machine, &workspace, &args).exits(3).says("`ulimit -n`");
        machine.run(&workspace, &args).exits(0);
    }
}

/// Runs casemark, and signals the first `times` processes with the command line `nap`.
fn killing(nap: &str, signal: Signal, times: usize, command: &mut Command) -> Option<i32> {
    let mut casemark = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    let mut killed = Vec::new();
    while casemark.try_wait().unwrap().is_none() {
        for id in process_ids(nap) {
            if killed.len() < times && !killed.contains(&id) {
                kill_process(Pid::from_raw(id).unwrap(), signal).ok();
                killed.push(id);
            }
        }
        std::thread::sleep(Duration::from_millis(20));
    }
    assert!(!killed.is_empty());
    casemark.wait().unwrap().code()
}

#[test]
fn a_run_or_build_that_is_killed_from_outside_is_tried_again_and_then_a_fault() {
    let seconds = format!("1.0{}", std::process::id());
    let nap = format!("sleep {seconds}");
    let sleeps = format!(
        "#include <unistd.h>\nint main(void) {{ execlp(\"sleep\", \"sleep\", \"{seconds}\", NULL); }}\n"
    );
    let makefile = format!("main: main.c\n\t{nap}\n\tcc -o main main.c\n");
    for (machine, signal, in_build) in [
        (DESKTOP, Signal::KILL, false),
        (UBUNTU, Signal::TERM, false),
        (DESKTOP, Signal::KILL, true),
    ] {
        for machine in possible(&[machine]).into_iter().filter(|_| have("make")) {
            for (times, code) in [(1, 0), (usize::MAX, 3)] {
                let workspace = Workspace::new();
                workspace.case("1", "", "");
                match in_build {
                    true => workspace
                        .write("class/ann/Makefile", &makefile)
                        .write("class/ann/main.c", "int main(void) {}\n"),
                    false => workspace.write("class/ann/main.c", &sleeps),
                };
                let mut command = machine.command(&workspace, &GRADE);
                assert_eq!(killing(&nap, signal, times, &mut command), Some(code), "{machine:?}");
                regrade_gives_full_marks(machine, &workspace, &GRADE);
            }
        }
    }
}

#[test]
fn what_a_program_does_to_itself_stays_its_own_failure() {
    let deeds =
        ["own-kill", "own-term", "own-code", "own-words", "own-device", "own-forks", "own-disk"];
    let workspace = needy(&deeds);
    for machine in possible(&[DESKTOP, SERVER, UBUNTU, HOSTED]) {
        let results = machine.check(&workspace, &["class/ann", "--time-limit", "20"]);
        let verdicts = verdicts(&results["submissions"][0]);
        assert_eq!(verdicts[..6], ["crashed"; 6], "{machine:?}");
        assert!(["crashed", "output_limit", "wrong_answer"].contains(&verdicts[6]), "{machine:?}");
    }
    assert_eq!(
        failures(&PORTABLE.check(&needy(&["own-kill"]), &["class/ann"])),
        ["0-own-kill=crashed"]
    );
}
