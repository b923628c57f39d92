#!/usr/bin/env python3
"""Measures casemark against its targets, each as a ratio to a baseline in the same run."""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import classes
import functions
import report_page
import workloads
from harness import JOBS, REPOSITORY, Bench, Command, Usage, medians

SHELL_CASE = 'timeout 2 "$0" < "$1" | diff -q - "${1%.in}.out"'
TREE = ["-a", "tictactoe-tree"]


def many_cases(bench: Bench) -> None:
    workloads.sums(bench, "tiny", 2000)
    bench.write("adds.c", workloads.adds())
    bench.run(["gcc", "-O2", "adds.c", "-o", "adds"])
    bench.run(["gcc", "-O2", REPOSITORY / "bench/spawn_loop.c", "-o", "spawn_loop"])
    inputs = [f"tiny/{number}.in" for number in range(2000)]
    check = bench.casemark("check", "adds.c", "--cases", "tiny")
    script = f"ls tiny/*.in | xargs -P{JOBS} -n1 sh -c '{SHELL_CASE}' ./adds"
    bench.run(check)
    bench.run(["env", "CASEMARK_LAYERS_OFF=namespaces", *check])
    ours, in_the_open, bare, shell = medians(
        7,
        lambda: bench.run(check),
        lambda: bench.run(["env", "CASEMARK_LAYERS_OFF=namespaces", *check]),
        lambda: bench.run(["./spawn_loop", JOBS, "./adds", *inputs]),
        lambda: bench.run(["sh", "-c", script]),
    )
    work = f"`check`, 2,000 cases ({ours:.2f} s)"
    bench.report(work, f"{ours / bare:.2f}× a bare spawn loop", "≤ 1.2×", ours <= 1.2 * bare)
    ratio, without = in_the_open / bare, f"the same without namespaces ({in_the_open:.2f} s)"
    bench.report(without, f"{ratio:.2f}× a bare spawn loop", "≤ 1.5×", ratio <= 1.5)
    bench.report(work, f"{shell / ours:.1f}× faster than xargs", "≥ 3×", shell >= 3 * ours)
    oj = shutil.which("oj") or install_oj(bench)
    [theirs] = medians(3, lambda: bench.run([oj, "test", "-j", JOBS, "-c", "./adds", "-d", "tiny"]))
    bench.report(work, f"{theirs / ours:.1f}× faster than `oj test`", "≥ 8×", theirs >= 8 * ours)


def install_oj(bench: Bench) -> Path:
    bench.run([sys.executable, "-m", "venv", "oj"])
    bench.run(["oj/bin/pip", "install", "online-judge-tools", "setuptools"])
    return bench.folder / "oj/bin/oj"


def cold_class(bench: Bench) -> None:
    workloads.sums(bench, "fifty", 50)
    workloads.cpp_class(bench, "cpp", 36)
    student = bench.write(
        "student.sh",
        'g++ -O2 "$1" -o "built/${1##*/}" || exit\n'
        'for input in fifty/*.in; do\n  timeout 2 "built/${1##*/}" < "$input" |'
        ' diff -q - "${input%.in}.out" || exit\ndone\n',
    )
    script = f"mkdir -p built; ls cpp/*.cpp | xargs -P{JOBS} -n1 sh {student}"
    ours, shell = medians(
        3, lambda: cold_grade(bench, "cpp", "fifty"), lambda: bench.run(["sh", "-c", script])
    )
    work = f"cold `grade`, 36 C++ submissions ({ours:.1f} s)"
    bench.report(work, f"{shell / ours:.1f}× faster than a script", "≥ 2×", shell >= 2 * ours)


def cold_grade(bench: Bench, students: str, cases: str) -> Usage:
    return bench.run_cold("grade", students, "--cases", cases)


def large_output(bench: Bench) -> None:
    bench.write("counts.c", workloads.COUNTS)
    bench.run(["gcc", "-O2", "counts.c", "-o", "counts"])
    bench.write("right/1.in", "1000 1\n")
    bench.write("wrong/1.in", "1000 2\n")
    bench.run(["sh", "-c", "./counts < right/1.in > right/1.out && cp right/1.out wrong/"])
    check = bench.casemark("check", "counts.c", "--output-limit", "200")
    bench.run([*check, "--cases", "right"])
    right, wrong, cmp = medians(
        7,
        lambda: bench.run([*check, "--cases", "right"]),
        lambda: bench.run([*check, "--cases", "wrong"], 1),
        lambda: bench.run(["sh", "-c", "./counts < right/1.in > got; cmp got right/1.out; rm got"]),
    )
    work = f"100 MB of right output ({right:.2f} s)"
    bench.report(work, f"{right / cmp:.2f}× the run and `cmp`", "≤ 1×", right <= cmp)
    bench.report("100 MB, wrong in its last line", f"{wrong:.2f} s", "≤ 1 s", wrong <= 1)


def flood(bench: Bench) -> None:
    workloads.sums(bench, "twenty", 20)
    bench.write("floods.c", workloads.FLOODS)
    bench.run(["gcc", "-O2", "floods.c", "-o", "floods"])
    peak = bench.run(bench.casemark("check", "floods", "--cases", "twenty"), 1).peak_mib
    bench.report("a program that prints without end", f"{peak:.0f} MiB", "≤ 64 MiB", peak <= 64)


def regrade(bench: Bench) -> None:
    workloads.sums(bench, "hundred", 100)
    workloads.c_class(bench, "300", 300)
    first = cold_grade(bench, "300", "hundred")
    grade = bench.casemark("grade", "300", "--cases", "hundred")
    again = [bench.run(grade) for _ in range(5)]
    unchanged = sorted(usage.seconds for usage in again)[2]
    peak = max(usage.peak_mib for usage in [first, *again])
    work = f"`grade`, 300 students × 100 cases ({first.seconds:.1f} s)"
    bench.report(work, f"{peak:.0f} MiB", "≤ 150 MiB", peak <= 150)
    ratio = first.seconds / unchanged
    bench.report("the same again, unchanged", f"{ratio:.0f}× faster", "≥ 20×", ratio >= 20)
    workloads.sums(bench, "hundred", 1, start=100)
    share = (bench.run(grade).seconds - unchanged) / first.seconds
    bench.report("one case added", f"{share:.1%} of the first grading more", "≤ 3%", share <= 0.03)


def ten_times(bench: Bench) -> None:
    workloads.sums(bench, "scale", 100)
    workloads.c_class(bench, "300", 300)
    workloads.c_class(bench, "3000", 3000)
    small, large = (cold_grade(bench, students, "scale") for students in ["300", "3000"])
    time, memory = large.seconds / small.seconds, large.peak_mib / small.peak_mib
    figure = f"{time:.1f}× the time, {memory:.1f}× the memory"
    bench.report("3,000 students against 300", figure, "≤ 11× each", max(time, memory) <= 11)


def hunt(bench: Bench) -> None:
    right = REPOSITORY / "examples/class/right-c.c"
    bench.run(bench.casemark("generate", *TREE, "--cases", "trees", "--count", "2000"))
    check = bench.casemark("check", *TREE, right, "--cases", "trees")
    bench.run(check)
    hunting, checking = medians(
        5,
        lambda: bench.run(bench.casemark("hunt", *TREE, right, "--runs", "2000")),
        lambda: bench.run(check),
    )
    ratio = hunting / checking
    bench.report("`hunt`, 2,000 runs", f"{ratio:.2f}× `check`", "≤ 1.5×", ratio <= 1.5)


def perfect_player(bench: Bench) -> None:
    game: Command = [
        bench.binaries / "four-by-four",
        "self-play",
        "perfect",
        "perfect",
        "--games",
        "1",
    ]
    usage = max((bench.run(game) for _ in range(5)), key=lambda usage: usage.seconds)
    figure = f"{usage.seconds:.2f} s, {usage.peak_mib:.0f} MiB"
    met = usage.seconds <= 0.5 and usage.peak_mib <= 64
    bench.report("the perfect player, a whole game", figure, "≤ 0.5 s, 64 MiB", met)


@contextmanager
def busy_loops() -> Iterator[None]:
    busy = ["timeout", "1800", "sh", "-c", "while :; do :; done"]
    loops = [subprocess.Popen(busy) for _ in os.sched_getaffinity(0)]
    try:
        yield
    finally:
        for loop in loops:
            loop.terminate()
            loop.wait()


def sessions(bench: Bench) -> None:
    for name, count, target in [("asks.c", 1000, 3), ("asks.py", 100, 1.3), ("Asks.java", 40, 1.3)]:
        bench.write(name, workloads.ASKS[name])
        workloads.five_inputs(bench, count)
        # A session always starts cold, so this is the cost of the terminal alone.
        on_terminal, on_pipe = (
            partial(bench.run, bench.casemark("check", name, "--cold", f"--cases={kind}-{count}"))
            for kind in ["typed", "piped"]
        )
        on_pipe()
        typed, piped = medians(7, on_terminal, on_pipe)
        work = f"{count:,} sessions of five inputs, {name} ({typed:.2f} s)"
        ratio = typed / piped
        bench.report(work, f"{ratio:.2f}× the same on a pipe", f"≤ {target}×", ratio <= target)


def sessions_under_load(bench: Bench) -> None:
    # No program prints this, so each result holds the whole of the program's session.
    for case in range(200):
        bench.write(f"same/{case}.session", "<<7>>\n" * 5 + "never printed\n")
    for name, source in workloads.ASKS.items():
        bench.write(name, source)
        with busy_loops():
            bench.run(bench.casemark("check", name, "--cases", "same", "--json", "runs.json"), 1)
        cases = json.loads((bench.folder / "runs.json").read_text())["submissions"][0]["cases"]
        seen = {json.dumps(case["failure"]["session"]) for case in cases}
        work = f"{len(cases)} sessions of {name} beside a busy loop on every core"
        bench.report(work, f"{len(seen)} transcript", "1", len(seen) == 1)


def under_load(bench: Bench) -> None:
    outcomes = set()
    with busy_loops():
        for _ in range(20):
            bench.run(bench.casemark("grade", *TREE, REPOSITORY / "examples/class", "--fresh"))
            results = json.loads((bench.folder / "graded/results.json").read_text())
            cases = [case for student in results["submissions"] for case in student["cases"]]
            outcomes.add(tuple(case["verdict"] for case in cases))
    work = "20 gradings of the sample class beside a busy loop on every core"
    bench.report(work, f"{len(outcomes)} set of verdicts", "1", len(outcomes) == 1)


PARTS: dict[str, Callable[[Bench], None]] = {
    part.__name__.replace("_", "-"): part
    for part in [
        many_cases,
        cold_class,
        classes.python_class,
        classes.numpy_class,
        classes.java_class,
        classes.edited_cpp,
        classes.endless_loops,
        classes.failing_class,
        large_output,
        flood,
        regrade,
        ten_times,
        hunt,
        perfect_player,
        sessions,
        sessions_under_load,
        under_load,
        report_page.report_page,
        functions.calls,
        functions.pytest_class,
        functions.junit_class,
        functions.googletest_class,
        functions.googletest_headers,
        functions.catch2_class,
    ]
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"default: all of {', '.join(PARTS)}")
    parts: list[str] = parser.parse_args().parts or list(PARTS)
    if unknown := [part for part in parts if part not in PARTS]:
        parser.error(f"no such part: {unknown[0]}")
    subprocess.run(["cargo", "build", "--release", "--quiet"], cwd=REPOSITORY, check=True)
    target = REPOSITORY / os.environ.get("CARGO_TARGET_DIR", "target")
    print("| Work | Measured | Target | |\n|---|---|---|---|")
    missed = False
    for part in parts:
        with tempfile.TemporaryDirectory() as folder:
            bench = Bench(target / "release", Path(folder))
            PARTS[part](bench)
            missed |= bool(bench.missed)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
