//! GitHub Actions, and the examples for CI services.

use crate::support::{CASEMARK, Outcome, Workspace, have, repository};
use std::{fs, process::Command};
use yaml_rust2::{Yaml, YamlLoader};

const FORGER: &str = "import sys\nfor out in sys.stdout, sys.stderr:\n    \
    print(input() if out is sys.stdout else '', '\\n::notice::forged\\r::notice::forged\\n \
    ::notice::forged ##[error]forged', file=out)\n";

fn with_a_secret() -> Workspace {
    let workspace = Workspace::new();
    workspace.case("sample/1", "open\n", "x\n").case("secret/1", "HIDDEN-IN\n", "HIDDEN-OUT\n");
    workspace.write("src/forger.py", FORGER).write("summary.md", "earlier\n");
    workspace
}

fn on_actions(workspace: &Workspace, mut command: Command) -> Outcome {
    command.current_dir(workspace.path("")).env("XDG_CACHE_HOME", workspace.path("cache"));
    command.env("GITHUB_ACTIONS", "true").env("GITHUB_WORKSPACE", workspace.path(""));
    Outcome::of(command.env("GITHUB_STEP_SUMMARY", workspace.path("summary.md")))
}

/// The name of each command that the runner would see, even if it were never told to stop.
fn commands(outcome: &Outcome) -> Vec<String> {
    outcome.never_says("##[");
    let lines = [&outcome.stdout, &outcome.stderr].map(|log| log.split(['\n', '\r']));
    let commands = lines.into_iter().flatten().filter_map(|it| it.trim_start().strip_prefix("::"));
    commands.map(|rest| rest.split([' ', ':']).next().unwrap().to_owned()).collect()
}

fn example(name: &str) -> String {
    fs::read_to_string(repository().join("examples/ci").join(name)).unwrap()
}

fn yaml(name: &str) -> Yaml {
    YamlLoader::load_from_str(&example(name)).unwrap().remove(0)
}

#[test]
fn check_annotates_the_file_and_appends_a_summary() {
    let workspace = with_a_secret();
    let outcome = on_actions(&workspace, workspace.command(&["check", "src/forger.py"]));
    outcome.exits(1).says("::error file=src/forger.py,title=sample/1%3A wrong answer");
    let summary = workspace.read("summary.md");
    assert!(summary.starts_with("earlier\n## ") && summary.contains("Score 0/2"), "{summary}");
    workspace.run(&["check", "src/forger.py"]).never_says("::error").never_says("stop-commands");
}

#[test]
fn no_program_can_forge_a_command_in_any_format() {
    let workspace = with_a_secret();
    let mut words = Vec::new();
    for format in [&[][..], &["--json", "-"], &["--junit", "-"]] {
        let outcome =
            on_actions(&workspace, workspace.command(&[&["check", "src"], format].concat()));
        let found = commands(outcome.says("forged"));
        let word = found[1].clone();
        assert_eq!(found, ["stop-commands", &word, "error", "error", "notice"]);
        outcome.says(&format!("::stop-commands::{word}\n"));
        if format.contains(&"--json") {
            assert!(outcome.json().to_string().contains("##[error]forged"), "the value is kept");
        }
        assert!(!words.contains(&word));
        words.push(word);
    }
}

#[test]
fn hide_secret_holds_in_the_log_the_summary_and_the_reports() {
    let workspace = with_a_secret();
    for hides in [false, true] {
        workspace.write("summary.md", "");
        let mut command =
            workspace.command(&["check", "src", "--json", "r.json", "--junit", "r.xml"]);
        command.args(hides.then_some("--hide-secret"));
        let log = on_actions(&workspace, command).stdout;
        for text in
            ["summary.md", "r.json", "r.xml"].map(|it| workspace.read(it)).iter().chain([&log])
        {
            assert_eq!(text.contains("HIDDEN"), !hides, "{text}");
        }
    }
}

#[test]
fn grade_annotates_each_student_and_a_name_forges_nothing() {
    let workspace = with_a_secret();
    workspace.write("class/student-a.py", FORGER).write("class/::warning::forged.py", FORGER);
    let outcome = on_actions(&workspace, workspace.command(&["grade", "class", "--no-sandbox"]));
    outcome.exits(0).says("::error title=student-a%3A sample/1");
    assert!(!commands(&outcome).contains(&"warning".into()));
    assert!(workspace.read("summary.md").contains("2 submissions"));
}

#[test]
fn hide_secret_holds_for_a_class_too() {
    let workspace = with_a_secret();
    workspace.write("class/student-a.py", FORGER);
    for hides in [false, true] {
        workspace.write("summary.md", "");
        let mut command =
            workspace.command(&["grade", "class", "--no-sandbox", "--junit", "r.xml"]);
        command.args(hides.then_some("--hide-secret"));
        let log = on_actions(&workspace, command).exits(0).stdout.clone();
        let files = ["summary.md", "r.xml", "graded/results.json", "graded/report.html"];
        for text in files.map(|it| workspace.read(it)).iter().chain([&log]) {
            assert_eq!(text.contains("HIDDEN"), !hides, "{text}");
        }
    }
}

#[test]
fn the_composite_action_grades_and_sets_its_outputs() {
    if !have("jq") {
        return;
    }
    let (workspace, action) = (with_a_secret(), yaml("action/action.yml"));
    let step = &action["runs"]["steps"][0];
    let mut bash = Command::new("bash");
    bash.args(["-eo", "pipefail", "-c", step["run"].as_str().unwrap()]);
    for (name, expression) in step["env"].as_hash().unwrap() {
        let input = expression.as_str().unwrap().split(['.', ' ']).nth(2).unwrap();
        bash.env(name.as_str().unwrap(), action["inputs"][input]["default"].as_str().unwrap());
    }
    bash.env("BINARY", CASEMARK).env("SUBMISSION", "src").env("GITHUB_OUTPUT", "outputs");
    bash.env("TMPDIR", workspace.path(""));
    on_actions(&workspace, bash).exits(1).says("::error ").never_says("HIDDEN");
    assert_eq!(workspace.read("outputs"), "score=0\nmax-score=2\n");
}

#[test]
fn the_gitlab_job_writes_the_report_that_it_names() {
    let (workspace, job) = (with_a_secret(), &yaml("gitlab-ci.yml")["grade"]);
    fs::create_dir(workspace.path("tools")).unwrap();
    std::os::unix::fs::symlink(CASEMARK, workspace.path("tools/casemark")).unwrap();
    let lines: Vec<_> =
        job["script"].as_vec().unwrap().iter().map(|it| it.as_str().unwrap()).collect();
    let mut shell = Command::new("sh");
    shell.args(["-ec", &lines.join("\n")]).current_dir(workspace.path(""));
    Outcome::of(shell.env_remove("GITHUB_ACTIONS").env("XDG_CACHE_HOME", workspace.path("cache")))
        .exits(1);
    let report = workspace.read(job["artifacts"]["reports"]["junit"].as_str().unwrap());
    assert!(report.contains("<failure") && !report.contains("HIDDEN"));
}

#[test]
fn the_workflows_pass_actionlint() {
    if !have("actionlint") {
        return;
    }
    let workspace = Workspace::new();
    let own = fs::read(repository().join(".github/workflows/ci.yml")).unwrap();
    workspace.write(".git/HEAD", "").write(".github/workflows/ci.yml", own);
    workspace.write(".github/workflows/grade.yml", example("github-workflow.yml"));
    workspace.write(".github/actions/casemark/action.yml", example("action/action.yml"));
    let lint = || Outcome::of(Command::new("actionlint").current_dir(workspace.path("")));
    lint().exits(0);
    let mistyped = example("github-workflow.yml").replace("binary:", "binery:");
    workspace.write(".github/workflows/grade.yml", mistyped);
    lint().exits(1).says("binery");
}
