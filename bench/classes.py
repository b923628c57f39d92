"""The parts of the benchmark that grade whole classes: Python, Java, endless loops and failures."""

import itertools
import json

import workloads
from harness import JOBS, Bench, Usage, medians

PYTHON = "/usr/bin/python3"
# So that casemark finds the same interpreter as the script.
SYSTEM_PATH = ["env", "PATH=/usr/bin:/bin"]

JAVA = """import java.util.Scanner;
public class Main {{
    static int student = {n};
    public static void main(String[] args) {{
        Scanner in = new Scanner(System.in);
        System.out.println(in.nextLong() + in.nextLong());
    }}
}}
"""

LOOPS = "int main(void) { for (volatile long i = 0; i < 9000000000; i++) {} }\n"

NOISY = """#include <stdio.h>
int main(void) {{
    long a, b;
    if (scanf("%ld %ld", &a, &b) != 2) return 1;
    for (int i = 0; i < {lines}; i++) printf("debug %4d %3ld %5d\\n", {n}, a, i);
    printf("%ld\\n", a + b);
}}
"""


def against_a_script(bench: Bench, cases: str, build: str, run: str, *flags: str) -> list[float]:
    """The seconds of casemark and of a script for the folder `class`. `$1` is a submission."""
    student = bench.write(
        "student.sh",
        f"{build} || exit 0\nfor input in {cases}/*.in; do\n"
        f'  timeout 1 {run} < "$input" | diff -q - "${{input%.in}}.out"\ndone\nexit 0\n',
    )
    script = f"rm -rf built; mkdir -p built/class; ls -d class/* | xargs -P{JOBS} -n1 sh {student}"

    def ours() -> Usage:
        bench.forget()
        return bench.run(
            [*SYSTEM_PATH, *bench.casemark("grade", "class", "--cases", cases, *flags)]
        )

    rounds = 1 if flags else 3
    return medians(rounds, ours, lambda: bench.run([*SYSTEM_PATH, "sh", "-c", script]))


def report_speed(bench: Bench, work: str, seconds: list[float], target: float, right: int) -> None:
    results = json.loads((bench.folder / "graded/results.json").read_text())
    scores = [student["score"] for student in results["submissions"]]
    if scores.count(results["max_score"]) != right:
        raise SystemExit(f"{work}: {right} students should have full marks: {scores}")
    ours, theirs = seconds
    figure = f"{theirs / ours:.1f}× faster than a script"
    bench.report(f"{work} ({ours:.1f} s)", figure, f"≥ {target}×", theirs >= target * ours)


def time_python(bench: Bench, work: str, source: str, target: float) -> None:
    workloads.sums(bench, "forty", 40)
    for n in range(20):
        bench.write(f"class/student-{n}.py", f"{source}student = {n}\n")
    seconds = against_a_script(bench, "forty", "true", f'{PYTHON} "$1"')
    report_speed(bench, work, seconds, target, 20)


def python_class(bench: Bench) -> None:
    source = "a, b = map(int, input().split())\nprint(a + b)\n"
    time_python(bench, "cold `grade`, 20 Python students × 40 cases", source, 5)


def numpy_class(bench: Bench) -> None:
    source = "import numpy as np\nprint(np.array(input().split(), dtype=int).sum())\n"
    time_python(bench, "the same, importing numpy", source, 10)


def java_class(bench: Bench) -> None:
    workloads.sums(bench, "ten", 10)
    for n in range(24):
        bench.write(f"class/student-{n}/Main.java", JAVA.format(n=n))
    build = 'javac -d "built/$1" "$1/Main.java"'
    seconds = against_a_script(bench, "ten", build, 'java -cp "built/$1" Main')
    report_speed(bench, "cold `grade`, 24 Java students × 10 cases", seconds, 1.7, 24)


def endless_loops(bench: Bench) -> None:
    workloads.sums(bench, "hundred", 100)
    for n in range(20):
        source = LOOPS if n in (4, 13) else workloads.adds()
        bench.write(f"class/student-{n}.c", f"{source}int student_{n};\n")
    flags = ["--time-limit", "1", "--max-timeouts", "3"]
    seconds = against_a_script(bench, "hundred", 'gcc -O2 "$1" -o "built/$1"', '"built/$1"', *flags)
    report_speed(bench, "2 of 20 students loop on 100 cases, `--max-timeouts 3`", seconds, 4, 18)


def edited_cpp(bench: Bench) -> None:
    workloads.sums(bench, "ten", 10)
    edits = itertools.count()
    script = (
        "g++ -O2 edited.cpp -o edited && for input in ten/*.in; do"
        ' timeout 2 ./edited < "$input" | diff -q - "${input%.in}.out" || exit; done'
    )

    def check() -> Usage:
        source = "#include <bits/stdc++.h>\n" + workloads.SORTS.format(n=next(edits))
        bench.write("edited.cpp", source)
        return bench.run(bench.casemark("check", "edited.cpp", "--cases", "ten"))

    first = check().seconds
    ours, theirs = medians(7, check, lambda: bench.run(["sh", "-c", script]))
    work = f"`check` of an edited `<bits/stdc++.h>` program ({ours:.2f} s; the first {first:.1f} s)"
    bench.report(work, f"{theirs / ours:.1f}× faster than `g++ -O2`", "≥ 3×", theirs >= 3 * ours)


def failing_class(bench: Bench) -> None:
    workloads.sums(bench, "hundred", 100)
    for students, lines, size in [(300, 1000, "20 kB"), (20, 50_000, "1 MB")]:
        for n in range(students):
            bench.write(f"{students}/student-{n}.c", NOISY.format(n=n, lines=lines))
        grade = ["grade", str(students), "--cases", "hundred"]
        first = bench.run_cold(*grade)
        again = sorted(
            (bench.run(bench.casemark(*grade)) for _ in range(3)), key=lambda it: it.seconds
        )
        peak = max(usage.peak_mib for usage in [first, *again])
        kept = (bench.folder / "graded/.casemark/runs.sqlite").stat().st_size / 1e6
        work = (
            f"{students} × 100, all failing with {size} ({first.seconds:.1f} s, {kept:.0f} MB kept)"
        )
        bench.report(work, f"{peak:.0f} MiB", "≤ 150 MiB", peak <= 150)
        ratio = first.seconds / again[1].seconds
        bench.report("the same again, unchanged", f"{ratio:.1f}× faster", "≥ 15×", ratio >= 15)
