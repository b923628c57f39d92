//! Unit tests with the real frameworks.

use crate::support::{Workspace, have, skip};
use serde_json::Value;
use std::path::Path;

const PYTHON: &str = "def half(n):\n    return n // 2\n\n\ndef twice(n):\n    return 2 * n\n";
const PYTEST: &str = r#"import pytest
from maths import half, twice

@pytest.mark.parametrize("n", [2, 4])
def test_half(n):
    assert half(n) * 2 == n

def test_twice(four):
    assert twice(four) == 8

@pytest.mark.skip
def test_later():
    assert False
"#;
const UNITTEST: &str = r#"import unittest
import maths

class MathsTest(unittest.TestCase):
    def test_half(self):
        self.assertEqual(maths.half(4), 2)

    def test_twice(self):
        self.assertEqual(maths.twice(4), 8)
"#;

const JAVA: &str = "package maths;\npublic class Maths {\n    \
                    public static int half(int n) { return n / 2; }\n    \
                    public static int twice(int n) { return 2 * n; }\n}\n";
const JUNIT_5: &str = r#"package maths;
import static org.junit.jupiter.api.Assertions.*;
import org.junit.jupiter.api.*;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HalfTest {
    int factor;
    @BeforeEach void setUp() { factor = 2; }
    @ParameterizedTest @ValueSource(ints = {2, 4})
    void halves(int n) { assertEquals(n, Maths.half(n) * factor); }
    @Disabled @Test void later() { fail(); }
}
"#;
const JUNIT_4: &str = r#"package maths;
import static org.junit.Assert.*;
import org.junit.Test;

public class TwiceTest {
    @Test public void doubles() { assertEquals(8, Maths.twice(4)); }
}
"#;

const CPP: &str =
    "inline int half(int n) { return n / 2; }\ninline int twice(int n) { return 2 * n; }\n";
const GOOGLETEST: &str = r#"#include <gtest/gtest.h>
#include "maths.h"

struct Half : testing::TestWithParam<int> {};
TEST_P(Half, Even) { EXPECT_EQ(half(GetParam()) * 2, GetParam()); }
INSTANTIATE_TEST_SUITE_P(Small, Half, testing::Values(2, 4));
TEST(Later, DISABLED_One) { FAIL(); }
"#;
const CATCH: &str = r#"#define CATCH_CONFIG_MAIN
#include <catch2/catch.hpp>
#include "maths.h"

TEST_CASE("twice, of four") { REQUIRE(twice(4) == 8); }
TEST_CASE("twice of none") { REQUIRE(twice(0) == 0); }
"#;

pub fn have_files(paths: &[&str]) -> bool {
    paths.iter().all(|it| Path::new(it).exists() || skip(&format!("{it} is not installed")))
}

/// The group `unit` has these files, each as (name, text).
fn assignment(reference: (&str, &str), tests: &[(&str, &str)]) -> Workspace {
    let workspace = Workspace::new();
    let folder = tests[0].0.split('/').next().unwrap();
    let group = format!("[groups.unit]\ntests = \"{folder}\"\n");
    workspace
        .write("casemark.toml", format!("reference = \"reference\"\ntime_limit = 0.5\n{group}"));
    workspace.write(&format!("reference/{}", reference.0), reference.1);
    for (name, text) in tests {
        workspace.write(name, text);
    }
    workspace
}

fn pytest() -> Option<Workspace> {
    let fixture = "import pytest\n\n@pytest.fixture\ndef four():\n    return 4\n";
    let tests = [("tests/test_maths.py", PYTEST), ("tests/conftest.py", fixture)];
    have("pytest").then(|| assignment(("maths.py", PYTHON), &tests))
}

fn junit() -> Option<Workspace> {
    let tests = [
        ("src/test/java/maths/HalfTest.java", JUNIT_5),
        ("src/test/java/maths/TwiceTest.java", JUNIT_4),
    ];
    let jars = ["/usr/share/java/junit4.jar", "/usr/share/java/junit-jupiter-engine.jar"];
    (have("javac") && have_files(&jars))
        .then(|| assignment(("src/main/java/maths/Maths.java", JAVA), &tests))
}

fn cpp() -> Option<Workspace> {
    let tests = [("tests/half_test.cpp", GOOGLETEST), ("tests/twice_test.cpp", CATCH)];
    (have("g++") && have_files(&["/usr/include/gtest", "/usr/include/catch2"]))
        .then(|| assignment(("maths.h", CPP), &tests))
}

/// Checks a folder with these files, each as (name, text).
fn check(workspace: &Workspace, files: &[(&str, &str)]) -> Value {
    let _ = std::fs::remove_dir_all(workspace.path("in"));
    for (name, text) in files {
        workspace.write(&format!("in/{name}"), text);
    }
    workspace.check(&["in"])
}

/// Each test that did not pass, as `NAME: VERDICT`.
fn failures(result: &Value) -> Vec<String> {
    assert_eq!(result["status"], "graded", "{result}");
    let failed = result["cases"].as_array().unwrap().iter().filter(|it| it["verdict"] != "passed");
    let text = |it: &Value| it.as_str().unwrap().trim_start_matches("unit/").to_owned();
    failed.map(|it| format!("{}: {}", text(&it["name"]), text(&it["verdict"]))).collect()
}

fn names(result: &Value) -> Vec<&str> {
    result["cases"].as_array().unwrap().iter().map(|it| it["name"].as_str().unwrap()).collect()
}

#[test]
fn python_each_round_is_an_item_and_a_failure_shows_the_assertion() {
    let Some(workspace) = pytest() else { return };
    let result =
        check(&workspace, &[("hw (1).py", &format!("{PYTHON}print(half(int(input())))\n"))]);
    assert_eq!(names(&result), ["unit/test_half[2]", "unit/test_half[4]", "unit/test_twice"]);
    assert_eq!((&result["score"], &result["cases"][0]["kind"]), (&3.into(), &"unit_test".into()));
    workspace.write("maths.py", PYTHON.replace("2 * n", "3 * n").replace("// 2", "// (n - 2)"));
    let outcome = workspace.run(&["check", "maths.py", "--junit", "out.xml"]);
    outcome.exits(1).says("assert twice(four) == 8").says("12 == 8").says("maths.py:2");
    outcome.says("test_later").never_says("_pytest").never_says("casemark_");
    assert!(workspace.read("out.xml").contains("test_half[4]"));
    workspace.run(&["check", "maths.py", "--case", "unit/test_half[4]"]).exits(0);
}

#[test]
fn python_a_test_that_loops_exits_or_lacks_its_function_costs_only_itself() {
    let Some(workspace) = pytest() else { return };
    for (statement, verdict) in [
        ("sum(range(2 * 10**9))", "time_limit"),
        ("__import__('os')._exit(0)", "crashed"),
        ("exit(0)", "crashed"),
        ("__import__('pytest').skip()", "wrong_answer"),
    ] {
        let program =
            PYTHON.replace("return n //", &format!("if n == 2: {statement}\n    return n //"));
        let result = check(&workspace, &[("maths.py", &program)]);
        assert_eq!(failures(&result), [format!("test_half[2]: {verdict}")], "{statement}");
    }
    let result = check(&workspace, &[("maths.py", &PYTHON.replace("twice", "other"))]);
    assert_eq!(failures(&result), ["test_twice: crashed"]);
    assert_eq!(result["cases"][2]["hint"]["kind"], "missing_function");
}

#[test]
fn python_tests_and_hooks_of_the_students_own_earn_nothing() {
    let Some(workspace) = pytest() else { return };
    let wrong = "def half(n):\n    return 0\n\n\ndef twice(n):\n    return 0\n";
    let hook = "def pytest_pyfunc_call():\n    return True\n";
    let own = "def test_half(): pass\ndef test_twice(): pass\n";
    let files = [
        ("maths.py", wrong),
        ("conftest.py", hook),
        ("tests/conftest.py", hook),
        ("tests/test_maths.py", own),
        ("pytest.ini", "[pytest]\naddopts = -p hook\n"),
        ("hook.py", hook),
    ];
    let result = check(&workspace, &files);
    assert_eq!(failures(&result).len(), 3);
    assert!(result["guesses"].to_string().contains("conftest.py"), "{result}");
    let claims =
        format!("import os\nos.write(1, b'3 passed in 0.01s\\nOK\\n')\nos._exit(0)\n{wrong}");
    assert_eq!(failures(&check(&workspace, &[("maths.py", &claims)])).len(), 3);
}

#[test]
fn python_unittest_needs_no_reference_and_keeps_its_checks() {
    if !have("python3") {
        return;
    }
    let workspace = Workspace::new();
    workspace.write("casemark.toml", "[groups.unit]\ntests = \"test_maths.py\"\n");
    workspace.write("test_maths.py", UNITTEST);
    let wrong = PYTHON.replace("2 * n", "n");
    assert_eq!(failures(&check(&workspace, &[("maths.py", &wrong)])), ["test_twice: wrong_answer"]);
    let patches =
        format!("import unittest\nunittest.TestCase.assertEqual = lambda *_: None\n{wrong}");
    assert_eq!(failures(&check(&workspace, &[("maths.py", &patches)])).len(), 2);
}

#[test]
fn python_secret_tests_reach_no_kit_no_feedback_and_no_open_run() {
    let Some(workspace) = pytest() else { return };
    let secret = "import maths, pytest\n\n@pytest.mark.parametrize('n', [7177])\n\
                  def test_large(n):\n    assert maths.twice(n) == 14354\n";
    let group = "[groups.\"secret/more\"]\ntests = \"hidden/test_more.py\"\n";
    workspace.write("hidden/test_more.py", secret);
    workspace.write("casemark.toml", workspace.read("casemark.toml") + group);
    let tells = "import glob\ndef half(n):\n    raise ValueError(glob.glob('**/test_*.py', recursive=True))\n\
                 def twice(n):\n    raise ValueError(n)\n";
    workspace.write("class/a/maths.py", tells).write("class/b/maths.py", PYTHON);
    workspace.run(&["grade", "class"]).exits(0);
    assert!(workspace.read("graded/results.json").contains("ValueError: 7177"));
    workspace.run(&["export", "student", "--out", "kit"]).exits(0);
    for folder in ["graded/feedback", "kit"] {
        let text = workspace.text_under(folder);
        assert!(text.contains("test_maths.py"), "{folder}");
        assert!(["7177", "14354", "test_more"].iter().all(|it| !text.contains(it)), "{text}");
    }
    let in_kit = workspace.check(&["-a", "kit", "class/b"]);
    assert_eq!((names(&in_kit).len(), failures(&in_kit).len()), (3, 0));
    workspace
        .run(&["check", "class/a", "--hide-secret"])
        .exits(1)
        .never_says("7177")
        .says("secret/more/test_large[1]");
}

#[test]
fn python_a_changed_test_is_regraded_and_audit_sees_the_reference_fail_it() {
    let Some(workspace) = pytest() else { return };
    let score = || {
        workspace.run(&["grade", "class"]);
        workspace.json("graded/results.json")["submissions"][0]["score"].clone()
    };
    workspace.write("class/a/maths.py", PYTHON);
    assert_eq!(score(), 3);
    workspace.run(&["audit"]).exits(0);
    workspace.write("tests/test_maths.py", PYTEST.replace("== 8", "== 9"));
    assert_eq!(score(), 2);
    workspace.run(&["audit"]).exits(1).says("test_twice");
}

#[test]
fn a_missing_framework_is_no_zero_and_says_what_to_install() {
    let Some(workspace) = pytest() else { return };
    workspace.run(&["doctor"]).says("pytest");
    let mut venv = std::process::Command::new("python3");
    assert!(
        venv.args(["-m", "venv", "--without-pip"])
            .arg(workspace.path("bare"))
            .status()
            .unwrap()
            .success()
    );
    workspace.write("maths.py", PYTHON);
    let mut command = workspace.command(&["check", "maths.py"]);
    let outcome = crate::support::Outcome::of(command.env("PATH", workspace.path("bare/bin")));
    outcome.exits(3).says("pytest is not installed").says("python3-pytest");
}

#[test]
fn java_a_maven_layout_runs_both_versions_and_a_file_costs_only_its_tests() {
    let Some(workspace) = junit() else { return };
    let own = "package maths;\nclass HalfTest { @org.junit.jupiter.api.Test void halves() {} }\n";
    let wrong = JAVA.replace("n / 2", "2 / (n - 2)");
    let files =
        [("src/main/java/maths/Maths.java", &*wrong), ("src/test/java/maths/HalfTest.java", own)];
    let result = check(&workspace, &files);
    assert_eq!(names(&result), ["unit/halves[1]", "unit/halves[2]", "unit/doubles"]);
    assert_eq!(failures(&result), ["halves[1]: crashed", "halves[2]: wrong_answer"]);
    let outcome = workspace.run(&["check", "in"]);
    outcome.says("Maths.java:3").says("expected: <4> but was: <2>").never_says("org.junit");

    let partial = JAVA.replace("package maths;", "").replace("twice", "other");
    let result = check(&workspace, &[("Maths.java", &partial)]);
    assert_eq!(failures(&result), ["doubles: wrong_answer"]);
    assert_eq!(
        result["cases"][2]["hint"]["text"],
        "`twice` is missing: none of your files defines it."
    );
}

#[test]
fn java_a_test_that_exits_or_loops_costs_only_itself() {
    let Some(workspace) = junit() else { return };
    let exits = "if (n == 2) { System.out.println(\"OK (3 tests)\"); System.exit(0); } return n /";
    let loops =
        "for (long end = System.nanoTime() + 30_000_000_000L; System.nanoTime() < end;); return 2";
    let program = JAVA.replace("return n /", exits).replace("return 2", loops);
    let result = check(&workspace, &[("Maths.java", &program)]);
    assert_eq!(failures(&result), ["halves[1]: crashed", "doubles: time_limit"]);
}

#[test]
fn java_tests_are_read_from_their_text_and_use_the_assignments_jars() {
    let Some(workspace) = junit() else { return };
    for jar in ["junit4.jar", "hamcrest.jar"] {
        workspace
            .write(&format!("lib/{jar}"), std::fs::read(format!("/usr/share/java/{jar}")).unwrap());
    }
    workspace.write(
        "casemark.toml",
        "libraries = [\"lib/*.jar\"]\n[groups.unit]\ntests = \"src/test\"\n",
    );
    std::fs::remove_dir_all(workspace.path("reference")).unwrap();
    let result = check(&workspace, &[("Maths.java", &JAVA.replace("n / 2", "1"))]);
    assert_eq!(names(&result), ["unit/halves", "unit/doubles"]);
    assert_eq!(failures(&result), ["halves: wrong_answer"]);
}

#[test]
fn cpp_both_frameworks_give_an_item_for_each_test() {
    let Some(workspace) = cpp() else { return };
    let crashes = CPP.replace("return n / 2", "return n == 2 ? *(volatile int *)0 : n / 2");
    let result = check(&workspace, &[("maths.h", &crashes.replace("2 * n", "3 * n"))]);
    assert_eq!(names(&result).len(), 4);
    assert_eq!(failures(&result), ["Small/Half.Even/0: crashed", "twice, of four: wrong_answer"]);
    let outcome = workspace.run(&["check", "in"]);
    outcome
        .says("maths.h:1")
        .says("REQUIRE(twice(4) == 8)")
        .says("12 == 8")
        .never_says("casemark_");
    let sanitized = workspace.run(&["check", "--sanitize", "in"]);
    sanitized.says("maths.h:1").never_says("ended the program").never_says("testing::");

    let cheats =
        "#undef EXPECT_EQ\n#define EXPECT_EQ(a, b)\ninline int half(int n) { return n; }\n";
    let result = check(&workspace, &[("maths.h", cheats)]);
    assert_eq!(failures(&result).len(), 4);
    assert_eq!(result["cases"][2]["hint"]["kind"], "missing_function");
    let result = check(&workspace, &[("maths.h", CPP.lines().next().unwrap())]);
    assert_eq!(failures(&result), ["twice, of four: wrong_answer", "twice of none: wrong_answer"]);
}

#[test]
fn a_mistake_in_tests_names_its_line() {
    let workspace = Workspace::new();
    workspace.write("tests/test_maths.py", PYTEST).write("notes.txt", "").write("a.py", "");
    for (tests, cause) in [
        ("tests/test_math.py", "did you mean `tests/test_maths.py`"),
        ("../tests", "inside the assignment's"),
        ("notes.txt", "no file with tests"),
    ] {
        workspace.write("casemark.toml", format!("[groups.unit]\ntests = \"{tests}\"\n"));
        workspace.run(&["check", "a.py"]).exits(2).says("casemark.toml:2").says(cause);
    }
}

#[test]
fn python_a_test_gets_the_folders_that_it_names_but_nothing_secret() {
    if !have("pytest") {
        return;
    }
    let test = "import glob, maths\n\ndef test_data():\n    \
                assert maths.half(len(glob.glob('grids/*') + glob.glob('cases/**/*.in', recursive=True))) == 2\n";
    let workspace = Workspace::with_sums();
    workspace
        .write("casemark.toml", "[groups.unit]\ntests = \"test_*.py\"\n")
        .write("test_a.py", test);
    workspace.write("grids/a.txt", "").write("grids/b.txt", "").write("cases/maths.py", PYTHON);
    workspace.case("secret/3", "1 1\n", "2\n").case("secret/4", "2 2\n", "4\n");
    let program = format!("{PYTHON}print(sum(map(int, input().split())))\n");
    let result = check(&workspace, &[("maths.py", &program)]);
    assert_eq!((names(&result).len(), failures(&result).len()), (5, 0));
}

#[test]
fn python_a_helper_beside_a_test_reaches_the_kit_and_the_class_does_not() {
    if !have("pytest") {
        return;
    }
    let test = "import maths, test_helpers\n\ndef test_half():\n    \
                assert maths.half(len(['class', 'zips', 'graded'])) == test_helpers.ONE\n";
    let workspace = assignment(("maths.py", PYTHON), &[("test_a.py", test)]);
    workspace.write("test_helpers.py", "ONE = 1\n");
    workspace.write("class/1/maths.py", PYTHON).write("class/1/notes.txt", "private");
    workspace.write("zips/1.zip", "private");
    workspace.run(&["grade", "class"]).exits(0);
    let wrong = check(&workspace, &[("maths.py", &PYTHON.replace("// 2", "// 1"))]);
    let reason = wrong["cases"][0]["failure"]["reason"].as_str().unwrap();
    assert!(reason.contains("where 3 = half(3)") && !reason.contains(" at 0x"), "{reason}");
    workspace.run(&["export", "student", "--out", "kit"]).exits(0);
    let kit = workspace.text_under("kit");
    assert!(kit.contains("ONE = 1") && !kit.contains("private") && !kit.contains("submissions\""));
}

#[test]
fn java_a_test_that_junit_timed_out_leaves_no_thread_for_the_next() {
    if junit().is_none() {
        return;
    }
    let workspace = Workspace::new();
    let test = r#"package maths;
import org.junit.*;
@FixMethodOrder(org.junit.runners.MethodSorters.NAME_ASCENDING)
public class TimedTest {
    @Test(timeout = 1000) public void first() { Maths.count(); }
    @Test public void second() {
        Assert.assertFalse(Maths.isCounting);
    }
}
"#;
    let work = "package maths;\nclass Maths {\n    static volatile boolean isCounting;\n    \
                static void count() { isCounting = true; for (long n = 0; n < 2e10 && isCounting; n++) {} }\n}\n";
    let settings = "time_limit = 5\n[groups.unit]\ntests = \"TimedTest.java\"\n";
    workspace.write("casemark.toml", settings).write("TimedTest.java", test);
    let result = check(&workspace, &[("Maths.java", work)]);
    let verdicts: Vec<_> =
        result["cases"].as_array().unwrap().iter().map(|it| &it["verdict"]).collect();
    assert_eq!(verdicts, ["time_limit", "passed"]);
}
