"""How soon Chromium shows the report of a large class in which everything fails."""

import os
from functools import partial

from harness import Bench, Command, medians

STUDENTS, CASES = 300, 100
# Each line is wrong, and no two students or cases print the same.
PROGRAM = """#include <stdio.h>
int main(void) {
    long first, lines;
    if (scanf("%ld %ld", &first, &lines) != 2) return 1;
    for (long line = 0; line < lines; line++) printf("%ld\\n", first + line * STEP);
}
"""
HELPERS = "".join(
    f"/* Helper {n}. */\nint helper_{n}(int x) {{ return x + {n}; }}\n" for n in range(100)
)
CHROMIUM = (
    "chromium --headless --disable-gpu --no-first-run --disable-sync --disable-component-update"
    " --disable-background-networking --window-size=1400,900 --screenshot=page.png"
)


def shown(bench: Bench, address: str) -> Command:
    as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
    return [
        *CHROMIUM.split(),
        *as_root,
        "--user-data-dir=profile",
        f"file://{bench.folder}/{address}",
    ]


def report_page(bench: Bench) -> None:
    for student in range(STUDENTS):
        source = PROGRAM.replace("STEP", str(student + 2)) + HELPERS
        bench.write(f"class/student-{student}.c", source)
    bench.write("empty.html", "<!doctype html><title>empty</title>")
    for lines in [102, 3000]:
        for case in range(CASES):
            first = 100_000 + case * 1000
            bench.write(f"cases/{case}.in", f"{first} {lines}\n")
            bench.write(f"cases/{case}.out", "".join(f"{-first - n}\n" for n in range(lines)))
        bench.run(bench.casemark("grade", "class", "--fresh"))
        addresses = [
            "graded/report.html",
            "graded/report.html#student=student-7&case=0",
            "empty.html",
        ]
        page, cell, empty = medians(5, *(partial(bench.run, shown(bench, it)) for it in addresses))
        size = (bench.folder / "graded/report.html").stat().st_size / 1e6
        for what, seconds in [("opens", page), ("opens at one failure", cell)]:
            work = f"a report of {STUDENTS} × {CASES} failures of {lines:,} lines"
            work += f" ({size:.0f} MB) {what}"
            figure = f"{seconds:.2f} s, {seconds / empty:.1f}× an empty page"
            bench.report(work, figure, "≤ 2 s", seconds <= 2)
