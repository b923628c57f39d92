//! Every command that the docs show in a `sh` block is run.

use crate::support::{CASEMARK, Outcome, Workspace, have, repository};
use std::{fs, path::Path, process::Command};

/// These build or install the project, so the CI scripts run them instead.
const RUN_BY_CI: [&str; 3] = ["cargo ", "scripts/", "bench/"];

fn pages() -> Vec<(String, String)> {
    let docs = repository().join("docs").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let pages =
        docs.chain([repository().join("README.md")]).filter(|it| it.extension().unwrap() == "md");
    pages.map(|path| (path.display().to_string(), fs::read_to_string(path).unwrap())).collect()
}

fn scripts(page: &str) -> impl Iterator<Item = String> {
    page.split("```sh\n").skip(1).map(|rest| script(rest.split("```").next().unwrap()))
}

/// The commands that show a wrong program at work, and so must exit with 1. All others exit with 0.
const FALL_SHORT: [&str; 2] = [
    "casemark check -a tictactoe-tree examples/class/array-too-small.cpp",
    "casemark hunt -a tictactoe-tree examples/class/misses-a-row.c",
];

fn script(block: &str) -> String {
    let lines = block.replace("\\\n", " ").replace("cargo run --release --", "casemark");
    let is_ours =
        |line: &&str| !line.trim().is_empty() && !RUN_BY_CI.iter().any(|it| line.starts_with(it));
    let checked = |line: &str| {
        let code = u8::from(FALL_SHORT.contains(&line));
        format!("{line}\ntest $? -eq {code} || exit 9\n")
    };
    lines.lines().filter(is_ours).map(checked).collect()
}

#[test]
fn the_commands_in_the_docs_work() {
    if !(have("gcc") && have("g++") && have("python3")) {
        return;
    }
    let binaries = Path::new(CASEMARK).parent().unwrap().display().to_string();
    let path = format!("{binaries}:{}", std::env::var("PATH").unwrap());
    let mut commands = 0;
    for (name, script) in
        pages().iter().flat_map(|(name, page)| scripts(page).map(move |it| (name, it)))
    {
        let workspace = Workspace::new();
        workspace.copy_from(repository(), &["cases", "examples", "casemark.toml", "statement.md"]);
        let mut shell = workspace.prepared(Command::new("sh"));
        shell
            .args(["-xc", &script])
            .env("PATH", &path)
            .env("XDG_DATA_HOME", workspace.path("data"));
        let outcome = Outcome::of(&mut shell);
        assert_eq!(outcome.code, Some(0), "{name}:\n{}", outcome.stderr);
        commands += script.lines().count() / 2;
    }
    assert!(commands > 20, "only {commands} commands were found");
}

#[test]
fn every_link_in_the_docs_leads_to_a_file() {
    let link = regex_lite::Regex::new(r"\]\(([^):#]+)[)#]").unwrap();
    for (name, page) in pages() {
        for target in link.captures_iter(&page) {
            assert!(Path::new(&name).with_file_name(&target[1]).exists(), "{name}: {}", &target[1]);
        }
    }
}
