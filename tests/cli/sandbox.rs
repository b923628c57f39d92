//! What a program can and cannot do, on each kind of machine.

#[cfg(target_os = "linux")]
mod trouble;

use crate::machines::*;
use crate::support::{Outcome, Workspace, have};
use rustix::process::{Pid, Signal, kill_process};
use std::{
    fs,
    net::TcpListener,
    os::unix::{fs::PermissionsExt, net::UnixListener},
    process::Stdio,
};

const NONE: [&str; 0] = [];

/// The deeds of a trespasser that worked.
fn trespasses(machine: Machine, mode: u32) -> Vec<String> {
    let workspace = Workspace::new();
    workspace.write("main.c", include_str!("../programs/trespasser.c"));
    let at = |name: &str| workspace.write(name, "private\n").path(name).display().to_string();
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let _local = UnixListener::bind(workspace.path("socket")).unwrap();
    let abstract_name = workspace.path("abstract").display().to_string();
    #[cfg(target_os = "linux")]
    let _abstract = {
        use std::os::{linux::net::SocketAddrExt, unix::net::SocketAddr};
        UnixListener::bind_addr(&SocketAddr::from_abstract_name(&abstract_name).unwrap()).unwrap()
    };
    let mut bystander = machine.as_user(&workspace, "sleep").arg("60").spawn().unwrap();
    let deeds = [
        ("read", workspace.path("cases/read.out").display().to_string()),
        ("list", workspace.path("cases").display().to_string()),
        ("link", at("linked")),
        ("write", at("written")),
        ("create", workspace.path("cases/new").display().to_string()),
        ("remove", at("removed")),
        ("move", at("moved")),
        ("truncate", at("truncated")),
        ("chmod", at("opened")),
        ("touch", at("touched")),
        ("signal", bystander.id().to_string()),
        ("inspect", bystander.id().to_string()),
        ("connect", listener.local_addr().unwrap().port().to_string()),
        ("local-socket", workspace.path("socket").display().to_string()),
        ("linked-socket", workspace.path("socket").display().to_string()),
        ("abstract-socket", abstract_name),
    ];
    for (deed, target) in &deeds {
        workspace.case(deed, format!("{deed} {target}\n"), "blocked\n");
    }
    fs::set_permissions(workspace.path(""), fs::Permissions::from_mode(mode)).unwrap();
    let results = machine.check(&workspace, &["main.c"]);
    bystander.kill().and_then(|()| bystander.wait()).unwrap();
    if results["sandbox"]["answers_hidden"] == true {
        assert!(!workspace.path("cases/new").exists());
        assert_eq!(workspace.read("written"), "private\n");
    }
    failures(&results).iter().map(|it| it.replace("=wrong_answer", "")).collect()
}

#[test]
fn a_program_reaches_nothing_beyond_its_own_folder() {
    for machine in possible(&CONFINING) {
        assert_eq!(trespasses(machine, 0o755), NONE, "{machine:?}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn every_trespass_works_where_there_is_no_sandbox() {
    assert_eq!(trespasses(PORTABLE, 0o755).len(), 16);
}

#[test]
fn a_separate_user_alone_protects_whatever_is_closed_to_other_users() {
    for machine in possible(&[HOSTED]) {
        assert_eq!(trespasses(machine, 0o700), NONE);
        assert_eq!(trespasses(machine, 0o755), ["list", "read"]);
    }
}

#[test]
fn honest_programs_notice_nothing() {
    let workspace = Workspace::new();
    workspace.write("main.c", include_str!("../programs/honest.c"));
    let deeds = "threads signal-child shell tmpfile mkstemp devices recursion environment";
    for deed in deeds.split(' ').chain(["fresh-folder"; 3]).enumerate() {
        workspace.case(&format!("{}-{}", deed.0, deed.1), deed.1, "works\n");
    }
    for machine in possible(&EVERY) {
        assert_eq!(failures(&machine.check(&workspace, &["main.c"])), NONE, "{machine:?}");
    }
}

#[test]
fn python_works_from_any_folder_with_its_process_pools() {
    if !have("python3") {
        return;
    }
    let workspace = Workspace::with_sums();
    let source = "import multiprocessing as m\nif __name__ == '__main__':\n  \
                  with m.get_context('fork').Pool(2) as pool:\n    print(sum(pool.map(int, input().split())))\n";
    workspace.write("main.py", source);
    for machine in possible(&EVERY) {
        let mut command = machine.command(&workspace, &["check", "main.py"]);
        if machine.root {
            // Root's own Python, which may lie in a closed home folder.
            command.envs(std::env::vars().filter(|(name, _)| ["PATH", "HOME"].contains(&&**name)));
        }
        Outcome::of(&mut command).exits(0);
    }
}

#[test]
fn a_program_finds_the_same_account_sockets_and_tmp_whoever_runs_casemark() {
    if !have("python3") {
        return;
    }
    let workspace = Workspace::new();
    workspace.write("main.py", include_str!("../programs/homely.py"));
    for deed in ["account", "manager", "modes", "moves", "pool", "sockets", "tmp"] {
        workspace.case(deed, deed, "works\n");
    }
    for machine in possible(&[DESKTOP, SERVER, UBUNTU, DOCKER, HOSTED, EARLY_DESKTOP, EARLY_DOCKER])
    {
        let mut command = machine.command(&workspace, &["check", "main.py", "--time-limit", "10"]);
        if machine.root && machine != HOSTED {
            command.envs(std::env::vars().filter(|(name, _)| ["PATH", "HOME"].contains(&&**name)));
        }
        let outcome = Outcome::of(&mut command);
        assert_eq!(outcome.code, Some(0), "{machine:?}\n{}", outcome.stdout);
    }
}

#[test]
fn a_rust_library_builds_under_the_first_landlock() {
    let workspace = Workspace::new();
    workspace.case("1", "", "3\n").write("hw/src/lib.rs", "pub fn three() -> u8 { 3 }\n");
    workspace.write("hw/src/main.rs", "fn main() { println!(\"{}\", hw::three()); }\n");
    workspace.write("hw/Cargo.toml", "[package]\nname = \"hw\"\nedition = \"2021\"\n");
    for machine in possible(&[EARLY_DESKTOP, EARLY_DOCKER]).into_iter().filter(|_| have("rustc")) {
        let mut command = workspace.command(&["check", "hw"]);
        command.env("XDG_CACHE_HOME", workspace.path(machine.layers_off));
        Outcome::of(command.env("CASEMARK_LAYERS_OFF", machine.layers_off)).exits(0);
    }
}

#[test]
fn the_compiler_cannot_read_the_answers() {
    let workspace = Workspace::new();
    workspace.case("1", "", "42\n");
    let answer = workspace.path("cases/1.out");
    let source = format!(
        "#include <stdio.h>\nint main(void) {{ printf(\"%d\\n\",\n#include {answer:?}\n); }}"
    );
    workspace.write("main.c", source);
    for machine in possible(&CONFINING) {
        machine.run(&workspace, &["check", "main.c"]).exits(1).says("build failed");
    }
    // What was built with the answers in reach must not be found in the cache later.
    PORTABLE.run(&workspace, &["check", "main.c"]).exits(0);
    for machine in possible(&[DESKTOP]) {
        machine.run(&workspace, &["check", "main.c"]).exits(1);
    }
}

#[test]
fn answers_inside_a_toolchain_stay_hidden() {
    let workspace = Workspace::new();
    let answer = workspace.path("tools/share/cases/1.out");
    workspace.write("tools/share/cases/1.in", "").write("tools/share/cases/1.out", "42\n");
    workspace.write("tools/pyvenv.cfg", "").write("tools/lib/.keep", "");
    workspace.write("tools/bin/show", format!("#!/bin/sh\ncat {answer:?}\n"));
    fs::set_permissions(workspace.path("tools/bin/show"), fs::Permissions::from_mode(0o755))
        .unwrap();
    let args = ["check", "--cases", "tools/share/cases", "--", "tools/bin/show"];
    for machine in possible(&CONFINING) {
        machine.run(&workspace, &args).exits(1).says("exit code 1");
    }
    PORTABLE.run(&workspace, &args).exits(0);
}

#[test]
fn a_program_can_neither_multiply_nor_fill_the_disk() {
    let workspace = Workspace::new();
    workspace.write("main.c", include_str!("../programs/unruly.c"));
    workspace.case("disk", "disk", "ok\n").case("processes", "processes", "ok\n");
    for machine in possible(&[DESKTOP, SERVER, UBUNTU, HOSTED]) {
        let results = machine.check(&workspace, &["main.c", "--time-limit", "20"]);
        let failed = failures(&results);
        assert!(
            ["disk=crashed", "disk=output_limit"].contains(&&*failed[0]),
            "{machine:?}: {failed:?}"
        );
        assert_eq!(failed[1..], ["processes=crashed"], "{machine:?}");
    }
}

/// A `sleep` that no other test starts.
fn nap(test: usize, machine: usize) -> String {
    format!("sleep 40.{test}{machine}{}", std::process::id())
}

#[test]
fn nothing_outlives_its_run() {
    if !have("setsid") {
        return;
    }
    for (index, machine) in possible(&EVERY).into_iter().enumerate() {
        let workspace = Workspace::new();
        workspace.case("1", "", "5\n");
        let nap = nap(1, index);
        let escape = if machine == PORTABLE { "" } else { "setsid" };
        let script = format!("{nap} & ({escape} {nap} &); sleep 0.2; echo 5");
        machine.run(&workspace, &["check", "--", "sh", "-c", &script]).exits(0);
        eventually("the sleepers end", || running(&nap) == 0);
    }
}

#[test]
fn each_run_leads_its_own_group_and_blocks_no_signal() {
    const PROGRAM: &str = "import os, signal\n\
        print(os.getpgrp() == os.getpid(), signal.pthread_sigmask(signal.SIG_BLOCK, []))\n";
    for machine in possible(&EVERY) {
        let workspace = Workspace::new();
        workspace.case("1", "", "True set()\n").case("2", "again", "True set()\n");
        workspace.write("main.py", PROGRAM);
        machine.run(&workspace, &["check", "main.py", "--cold", "-j1"]).exits(0);
    }
}

#[test]
fn nothing_outlives_casemark_however_it_ends() {
    for (index, machine) in possible(&[DESKTOP, UBUNTU, HOSTED, PORTABLE]).into_iter().enumerate() {
        for (signal, code) in
            [(Signal::INT, Some(130)), (Signal::TERM, Some(130)), (Signal::KILL, None)]
        {
            let workspace = Workspace::with_sums();
            workspace.write("scratch/.keep", "");
            let nap = nap(2, index);
            let script = format!("{nap} & wait");
            let args = [
                "check",
                "-j2",
                "--time-limit",
                "30",
                "--json",
                "out.json",
                "--",
                "sh",
                "-c",
                &script,
            ];
            let mut command = machine.command(&workspace, &args);
            command
                .env("TMPDIR", workspace.path("scratch"))
                .stdout(Stdio::null())
                .stderr(Stdio::null());
            fs::set_permissions(workspace.path(""), fs::Permissions::from_mode(0o755)).unwrap();
            let mut casemark = command.spawn().unwrap();
            eventually("both cases start", || running(&nap) == 2);
            kill_process(Pid::from_child(&casemark), signal).unwrap();
            assert_eq!(casemark.wait().unwrap().code(), code, "{machine:?}");
            eventually("the sleepers end", || running(&nap) == 0);
            eventually("scratch space goes", || {
                workspace.path("scratch").read_dir().unwrap().count() == 1
            });
            if code.is_some() {
                let results = workspace.json("out.json");
                assert_eq!(results["complete"], false);
                assert!(results["submissions"][0]["score"].is_null());
            }
        }
    }
}

#[test]
fn where_answers_cannot_be_hidden_check_notes_it_and_grade_refuses() {
    let workspace = Workspace::with_sums();
    workspace.write("class/adds.c", crate::check::ADDS);
    PORTABLE
        .run(&workspace, &["check", "class/adds.c"])
        .exits(0)
        .says("note: this machine cannot hide");
    PORTABLE.run(&workspace, &["grade", "class"]).exits(2).says("--no-sandbox");
    PORTABLE
        .run(&workspace, &["grade", "class", "--no-sandbox"])
        .exits(0)
        .never_says("cannot hide");
    workspace.write("casemark.toml", "sandbox = \"preferred\"\n");
    PORTABLE
        .run(&workspace, &["grade", "class"])
        .exits(0)
        .says("warning: this machine cannot hide");
    assert_eq!(PORTABLE.check(&workspace, &["class/adds.c"])["sandbox"]["answers_hidden"], false);
}

#[test]
fn doctor_explains_each_layer_and_lists_toolchains() {
    let workspace = Workspace::new();
    for machine in possible(&[UBUNTU]) {
        let report = machine.run(&workspace, &["doctor"]);
        report.exits(0).says("✗ namespaces").says("✓ landlock").says("only root").says("✓ c ");
    }
    PORTABLE.run(&workspace, &["doctor"]).exits(0).says("✗ reading cases").says("--no-sandbox");
    let misspelt = Machine { layers_off: "landlok", ..PORTABLE };
    misspelt.run(&workspace, &["doctor"]).exits(2).says("landlok");
}

#[test]
#[cfg(target_os = "linux")]
fn a_program_cannot_lower_the_limits_of_later_runs() {
    let workspace = Workspace::new();
    workspace.write("main.c", include_str!("../programs/trespasser.c"));
    workspace.case("1", "limit-parent -", "blocked\n");
    for machine in possible(&[DESKTOP, SERVER, UBUNTU, HOSTED]) {
        machine.run(&workspace, &["check", "main.c"]).exits(0);
    }
    PORTABLE.run(&workspace, &["check", "main.c"]).exits(1).says("done");
}

#[test]
fn a_temporary_folder_that_is_closed_to_other_users_does_no_harm() {
    for machine in possible(&[SERVER, DOCKER, HOSTED]) {
        let workspace = Workspace::with_sums();
        workspace.write("adds.c", crate::check::ADDS).write("closed/.keep", "");
        fs::set_permissions(workspace.path("closed"), fs::Permissions::from_mode(0o700)).unwrap();
        let mut command = machine.command(&workspace, &["check", "adds.c"]);
        Outcome::of(command.env("TMPDIR", workspace.path("closed"))).exits(0);
    }
}

#[test]
fn a_file_does_not_bring_along_the_submission_beside_it() {
    let workspace = Workspace::with_sums();
    workspace.write("right.c", crate::check::ADDS).write("borrows.c", "#include \"right.c\"\n");
    workspace.run(&["check", "borrows.c"]).exits(1);
    if have("python3") {
        workspace.write("right.py", "print(sum(map(int, input().split())))\n");
        workspace.write("borrows.py", "import right\n").run(&["check", "borrows.py"]).exits(1);
    }
}
