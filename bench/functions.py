"""The parts of the benchmark that grade calls and unit tests."""

import json
from collections.abc import Callable
from pathlib import Path

from harness import JOBS, Bench, medians

COUNT = 30
JARS = "/usr/share/java"


def calls(bench: Bench) -> None:
    for name, header, call in [
        ("c", "#include <stdio.h>", 'printf("%d\\n", f{n}(2));'),
        ("cpp", "#include <iostream>", "std::cout << f{n}(2) << std::endl;"),
    ]:
        time_calls(bench, name, header, [call.format(n=n) for n in range(COUNT)])


def time_calls(bench: Bench, name: str, header: str, lines: list[str]) -> None:
    """The same statements as X.call cases, and in a driver that X.in chooses among."""
    student = f"{name}/work.{name}"
    bench.write(student, "".join(f"int f{n}(int x) {{ return x + {n}; }}\n" for n in range(COUNT)))
    driver = f"{header}\n#include <stdio.h>\n"
    driver += "".join(f"int f{n}(int);\n" for n in range(COUNT))
    driver += 'int main(void) {\nint n;\nif (scanf("%d", &n) != 1) return 1;\n'
    for n, line in enumerate(lines):
        driver += f"if (n == {n}) {line}\n"
        bench.write(f"{name}/called/cases/{n}.call", f"{line}\n")
        bench.write(f"{name}/driven/cases/{n}.in", f"{n}\n")
        for kind in ["called", "driven"]:
            bench.write(f"{name}/{kind}/cases/{n}.out", f"{n + 2}\n")
    bench.write(f"{name}/driven/overlay/driver.{name}", driver + "}\n")
    bench.write(f"{name}/driven/casemark.toml", 'overlay = "overlay"\n')
    bench.write(f"{name}/called/casemark.toml", "")
    called, driven = medians(
        7,
        lambda: bench.run_cold("check", "-a", f"{name}/called", student),
        lambda: bench.run_cold("check", "-a", f"{name}/driven", student),
    )
    work = f"cold `check`, {COUNT} calls in {'C' if name == 'c' else 'C++'} ({called:.2f} s)"
    bench.report(work, f"{called / driven:.2f}× a driver", "≤ 2×", called <= 2 * driven)


def time_class(
    bench: Bench,
    tests: str,
    students: int,
    work_of: Callable[[int], dict[str, str]],
    command: str,
    target: int,
) -> None:
    """`command` tests the student whose folder is `$1`, in a folder of its own, `$out`.

    `work_of` gives a student's files. Every other student fails one test.
    """
    bench.write("casemark.toml", 'reference = "reference"\n[groups.unit]\ntests = "tests"\n')
    for student in range(-1, students):
        folder = "reference" if student < 0 else f"class/{student}"
        for name, text in work_of(student).items():
            bench.write(f"{folder}/{name}", text)
    lines = f'out=built/$1\nmkdir -p "$out"\n{command}\necho $? > "$out/code"\n'
    one = bench.write("one.sh", lines)
    script = f"rm -rf built; ls -d class/* | xargs -P{JOBS} -n1 sh {one}"
    ours, shell = medians(
        3, lambda: bench.run_cold("grade", "class"), lambda: bench.run(["sh", "-c", script])
    )
    results = json.loads((bench.folder / "graded/results.json").read_text())["submissions"]
    for result in results:
        code = int((bench.folder / "built/class" / result["id"] / "code").read_text())
        failed = sum(case["verdict"] != "passed" for case in result["cases"])
        if (code, failed, len(result["cases"])) != (int(result["id"]) % 2, code, COUNT):
            raise SystemExit(f"casemark and the script disagree on student {result['id']}")
    work = f"cold `grade`, {students} students × {COUNT} {tests} ({ours:.1f} s)"
    figure = f"{shell / ours:.2f}× as fast as a script"
    bench.report(work, figure, f"≥ {target}×", shell >= target * ours)


def body(student: int, n: int) -> str:
    """What function `n` returns. No two students have the same text."""
    is_wrong = student > 0 and student % 2 == 1 and n == student % COUNT
    return f"x + {n + is_wrong} + 0 * {student}"


def each(line: Callable[[int], str]) -> str:
    return "".join(f"{line(n)}\n" for n in range(COUNT))


def pytest_class(bench: Bench) -> None:
    tests = each(lambda n: f"def test_{n}():\n    assert work.f{n}(2) == {n + 2}")
    bench.write("tests/test_work.py", f"import work\n{tests}")
    time_class(
        bench,
        "pytest tests",
        40,
        lambda student: {"work.py": each(lambda n: f"def f{n}(x): return {body(student, n)}")},
        'PYTHONPATH=$1 timeout 60 pytest -q --junitxml "$out/results.xml" tests',
        1,
    )


def junit_class(bench: Bench) -> None:
    tests = each(lambda n: f"@Test void t{n}() {{ assertEquals({n + 2}, Work.f{n}(2)); }}")
    imports = "import static org.junit.jupiter.api.Assertions.*;\nimport org.junit.jupiter.api.*;\n"
    bench.write("tests/WorkTest.java", f"{imports}class WorkTest {{\n{tests}}}\n")
    names = ["junit-jupiter-*[a-z].jar", "junit-platform-*[a-z].jar", "opentest4j*[a-z].jar"]
    names += ["apiguardian-api.jar", "picocli.jar"]
    jars = ":".join(str(jar) for name in names for jar in Path(JARS).glob(name))

    def work_of(student: int) -> dict[str, str]:
        methods = each(lambda n: f"static int f{n}(int x) {{ return {body(student, n)}; }}")
        return {"Work.java": f"class Work {{\n{methods}}}\n"}

    command = (
        f'javac -cp {jars} -d "$out" "$1"/*.java tests/*.java && timeout 60 java -cp "{jars}:$out" '
        "org.junit.platform.console.ConsoleLauncher -c WorkTest"
    )
    time_class(bench, "JUnit 5 tests", 24, work_of, command, 1)


def all_in_header(student: int) -> dict[str, str]:
    """The worst case: the tests must be compiled anew for each student."""
    return {"work.h": each(lambda n: f"inline int f{n}(int x) {{ return {body(student, n)}; }}")}


def behind_given_header(student: int) -> dict[str, str]:
    functions = each(lambda n: f"int f{n}(int x) {{ return {body(student, n)}; }}")
    header = each(lambda n: f"int f{n}(int x);")
    return {"work.h": header, "work.cpp": f'#include "work.h"\n{functions}'}


def cpp_command(flags: str) -> str:
    sources = 'tests/*.cpp $(find "$1" -name "*.cpp")'
    return f'g++ -I "$1" {sources} {flags} -o "$out/tests" && timeout 60 "$out/tests"'


def time_googletest(bench: Bench, work: str, work_of: Callable[[int], dict[str, str]]) -> None:
    tests = each(lambda n: f"TEST(Work, F{n}) {{ EXPECT_EQ(f{n}(2), {n + 2}); }}")
    bench.write("tests/work_test.cpp", f'#include <gtest/gtest.h>\n#include "work.h"\n{tests}')
    command = cpp_command("-lgtest_main -lgtest")
    time_class(bench, f"GoogleTest tests of {work}", 36, work_of, command, 2)


def googletest_class(bench: Bench) -> None:
    time_googletest(bench, "a source file", behind_given_header)


def googletest_headers(bench: Bench) -> None:
    time_googletest(bench, "a header", all_in_header)


def catch2_class(bench: Bench) -> None:
    tests = each(lambda n: f'TEST_CASE("f{n}") {{ REQUIRE(f{n}(2) == {n + 2}); }}')
    head = '#define CATCH_CONFIG_MAIN\n#include <catch2/catch.hpp>\n#include "work.h"\n'
    bench.write("tests/work_test.cpp", head + tests)
    time_class(bench, "Catch2 tests of a header", 12, all_in_header, cpp_command(""), 2)
