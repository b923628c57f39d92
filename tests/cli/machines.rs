//! The kinds of machine that casemark meets, made by switching layers off and changing user.

use crate::support::{CASEMARK, Outcome, Workspace, skip};
use serde_json::Value;
use std::{
    fs,
    os::unix::{fs::lchown, process::CommandExt},
    process::{Command, Stdio},
    time::{Duration, Instant},
};

const ORDINARY_USER: u32 = 54_321;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Machine {
    pub root: bool,
    pub layers_off: &'static str,
}

pub const DESKTOP: Machine = Machine { root: false, layers_off: "" };
pub const SERVER: Machine = Machine { root: true, layers_off: "" };
pub const UBUNTU: Machine = Machine { root: false, layers_off: "namespaces" };
pub const DOCKER: Machine = Machine { root: true, layers_off: "namespaces" };
pub const OLD_DESKTOP: Machine = Machine { root: false, layers_off: "landlock,seccomp" };
pub const OLD_SERVER: Machine = Machine { root: true, layers_off: "landlock" };
pub const HOSTED: Machine = Machine { root: true, layers_off: "namespaces,landlock" };
/// Linux 5.13 to 5.18.
pub const EARLY_DESKTOP: Machine = Machine { root: false, layers_off: "newer-landlock" };
pub const EARLY_DOCKER: Machine = Machine { root: true, layers_off: "namespaces,newer-landlock" };
pub const PORTABLE: Machine = Machine { root: false, layers_off: "all" };

pub const CONFINING: [Machine; 7] =
    [DESKTOP, SERVER, UBUNTU, DOCKER, OLD_DESKTOP, OLD_SERVER, EARLY_DOCKER];
pub const EVERY: [Machine; 8] =
    [DESKTOP, SERVER, UBUNTU, DOCKER, OLD_DESKTOP, OLD_SERVER, HOSTED, PORTABLE];

fn is_root() -> bool {
    rustix::process::geteuid().is_root()
}

/// Those of `machines` that can be made here.
pub fn possible(machines: &[Machine]) -> Vec<Machine> {
    let workspace = Workspace::with_sums();
    let is_possible = |machine: &Machine| {
        if machine.root && !is_root() {
            return skip(&format!("{machine:?} needs root"));
        }
        let layers = machine.check(&workspace, &["--", "cat"])["sandbox"].take();
        let has = |layer: &str| layers[layer] == true || machine.layers_off.contains(layer);
        machine.layers_off == "all"
            || ["namespaces", "landlock", "seccomp"].into_iter().all(has)
            || skip(&format!("{machine:?} needs a layer that this kernel lacks: {layers}"))
    };
    machines.iter().copied().filter(is_possible).collect()
}

impl Machine {
    /// A command run by this machine's user, who is given the workspace.
    pub fn as_user(&self, workspace: &Workspace, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(workspace.path("")).stdin(Stdio::null()).env_clear();
        command.env("PATH", "/usr/local/bin:/usr/bin:/bin").env("PRIVATE_TOKEN", "1");
        command.env("XDG_CACHE_HOME", workspace.path(".cache"));
        if is_root() {
            let id = if self.root { 0 } else { ORDINARY_USER };
            for entry in walkdir::WalkDir::new(workspace.path("")).into_iter().flatten() {
                if !entry.path().ends_with(".casemark-binary") {
                    lchown(entry.path(), Some(id), Some(id)).unwrap();
                }
            }
            command.uid(id).gid(id);
        }
        command
    }

    pub fn command(&self, workspace: &Workspace, args: &[&str]) -> Command {
        // The build folder may be closed to an ordinary user. `cp` keeps an open file from
        // leaking into another test's fork, which would make the copy busy.
        let binary = workspace.path(".casemark-binary");
        if !binary.exists() && fs::hard_link(CASEMARK, &binary).is_err() {
            assert!(Command::new("cp").arg(CASEMARK).arg(&binary).status().unwrap().success());
        }
        let mut command = self.as_user(workspace, binary);
        command.args(args).env("CASEMARK_LAYERS_OFF", self.layers_off);
        command
    }

    pub fn run(&self, workspace: &Workspace, args: &[&str]) -> Outcome {
        Outcome::of(&mut self.command(workspace, args))
    }

    /// The whole JSON of `check`.
    pub fn check(&self, workspace: &Workspace, args: &[&str]) -> Value {
        self.run(workspace, &[&["check", "--json", "-"], args].concat()).json()
    }
}

/// `name=verdict` for each case that did not pass.
pub fn failures(results: &Value) -> Vec<String> {
    let cases = results["submissions"][0]["cases"].as_array().unwrap();
    let failed = cases.iter().filter(|case| case["verdict"] != "passed");
    failed
        .map(|case| {
            format!("{}={}", case["name"].as_str().unwrap(), case["verdict"].as_str().unwrap())
        })
        .collect()
}

/// How many processes have exactly this command line.
pub fn running(command_line: &str) -> usize {
    process_ids(command_line).len()
}

pub fn process_ids(command_line: &str) -> Vec<i32> {
    let listing = Command::new("ps").args(["-A", "-o", "pid=", "-o", "args="]).output().unwrap();
    let listing = String::from_utf8_lossy(&listing.stdout);
    let processes = listing.lines().filter_map(|line| line.trim().split_once(' '));
    processes.filter(|it| it.1.trim() == command_line).map(|it| it.0.parse().unwrap()).collect()
}

#[track_caller]
pub fn eventually(what: &str, holds: impl Fn() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < Duration::from_secs(20), "never happened: {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}
