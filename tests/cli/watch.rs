//! `check --watch`: a new grading for every save.

use crate::languages::{ADD_C, CALLS_ADD_C};
use crate::support::{Workspace, have};
use rustix::process::{Pid, Signal, kill_process};
use std::{
    fs,
    io::{BufRead, BufReader},
    process::Child,
    sync::mpsc::{self, Receiver},
    thread,
    time::Duration,
};

const RIGHT: &str = "a, b = map(int, input().split())\nprint(a + b)\n";

struct Watch {
    child: Child,
    lines: Receiver<String>,
}

impl Watch {
    fn start(workspace: &Workspace, args: &[&str]) -> Self {
        let (reader, writer) = std::io::pipe().unwrap();
        let mut command = workspace.command(&[&["check", "--watch"], args].concat());
        let child = command.stdout(writer.try_clone().unwrap()).stderr(writer).spawn().unwrap();
        let (sender, lines) = mpsc::channel();
        thread::spawn(move || {
            BufReader::new(reader).lines().map_while(Result::ok).try_for_each(|it| sender.send(it))
        });
        Self { child, lines }
    }

    /// Waits for the next round to end, and returns what it printed.
    #[track_caller]
    fn shows(&self, text: &str) -> String {
        let mut page = String::new();
        while !page.contains("watching") {
            page += &self.lines.recv_timeout(Duration::from_secs(120)).expect(&page);
            page.push('\n');
        }
        assert!(page.contains(text), "no {text:?} in:\n{page}");
        page
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        if self.child.try_wait().unwrap().is_none() {
            let _ = kill_process(Pid::from_child(&self.child), Signal::TERM);
            let _ = self.child.wait();
        }
    }
}

/// As many editors do: by putting a new file in the old one's place.
fn save(workspace: &Workspace, name: &str, text: &str) {
    workspace.write(".draft", text);
    fs::rename(workspace.path(".draft"), workspace.path(name)).unwrap();
}

#[test]
fn a_watch_outlives_broken_programs_and_cases_and_ends_on_an_interrupt() {
    if !have("python3") {
        return;
    }
    let workspace = Workspace::with_sums();
    workspace.write("sum.py", "print(3)\n");
    let mut watch = Watch::start(&workspace, &["sum.py", "--json", "report.json"]);
    watch.shows("Score 1/2");
    save(&workspace, "sum.py", "print(3\n");
    watch.shows("Score 0/2");
    save(&workspace, "sum.py", RIGHT);
    watch.shows("Score 2/2");
    save(&workspace, "cases/3.out", "9\n");
    watch.shows("no input of its own");
    save(&workspace, "cases/3.in", "4 5\n");
    watch.shows("Score 3/3");
    assert_eq!(workspace.json("report.json")["max_score"], 3);
    kill_process(Pid::from_child(&watch.child), Signal::INT).unwrap();
    assert_eq!(watch.child.wait().unwrap().code(), Some(130));
}

#[test]
fn the_last_failure_runs_first() {
    let workspace = Workspace::with_sums();
    workspace.write("sum.awk", "{ print 3 }");
    let watch = Watch::start(&workspace, &["--fail-fast", "--", "awk", "-f", "sum.awk"]);
    watch.shows("✗ 2 ");
    save(&workspace, "sum.awk", "{ print 0 }");
    assert!(!watch.shows("✗ 2 ").contains("✗ 1 "));
}

#[test]
fn a_folder_is_watched_whole() {
    if !have("python3") {
        return;
    }
    let workspace = Workspace::with_sums();
    workspace.write("work/main.py", "import lib.sums\n").write("work/lib/sums.py", "print(3)\n");
    let watch = Watch::start(&workspace, &["work"]);
    watch.shows("Score 1/2");
    save(&workspace, "work/lib/sums.py", RIGHT);
    watch.shows("Score 2/2");
}

#[test]
fn a_header_of_any_extension_is_watched() {
    let workspace = Workspace::with_sums();
    workspace.write("work/sum.c", CALLS_ADD_C.replace("add.h", "add.tpp"));
    workspace.write("work/add.tpp", ADD_C.replace("a + b", "3"));
    let watch = Watch::start(&workspace, &["work"]);
    watch.shows("Score 1/2");
    save(&workspace, "work/add.tpp", ADD_C);
    watch.shows("Score 2/2");
}

#[test]
fn a_wrong_command_line_ends_the_watch_at_once() {
    Workspace::with_sums().run(&["check", "--watch", "absent.py"]).exits(2).says("absent.py");
}
