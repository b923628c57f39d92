#!/usr/bin/env python3
"""Draws docs/check.svg, the README's picture, from the real coloured output of `casemark check`."""

import html
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parent.parent
COMMAND = ["check", "-a", "tictactoe-tree", "hw4.c", "--case", "sample", "--case", "secret/lines"]
COLUMN, ROW, MARGIN = 8.4, 18, 16
STYLES = {
    "1": "font-weight:bold",
    "2": "opacity:.6",
    "4": "text-decoration:underline",
    "31": "fill:#ff7b72",
    "32": "fill:#56d364",
    "33": "fill:#e3b341",
}


def real_output() -> str:
    with tempfile.TemporaryDirectory() as folder:
        shutil.copy(REPOSITORY / "examples/class/misses-a-row.c", Path(folder) / "hw4.c")
        cargo = ["cargo", "run", "-q", "--release", "--manifest-path", f"{REPOSITORY}/Cargo.toml"]
        command = [*cargo, "--", *COMMAND, "--color", "always"]
        result = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, text=True, check=False)
    if result.returncode != 1:
        raise SystemExit(f"casemark exited with {result.returncode}")
    return result.stdout


def spans(line: str) -> tuple[str, int]:
    """The line as SVG, and its width in columns."""
    codes: list[str] = []
    drawn, width = "", 0
    for index, part in enumerate(re.split(r"\x1b\[([\d;]*)m", line)):
        if index % 2:
            codes = [] if part == "0" else codes + part.split(";")
        elif part:
            style = ";".join(STYLES[code] for code in codes)
            x = MARGIN + width * COLUMN
            drawn += f'<tspan x="{x:.1f}" style="{style}">{html.escape(part)}</tspan>'
            width += len(part)
    return drawn, width


def main() -> None:
    typed = f"\x1b[2m$\x1b[0m casemark {' '.join(COMMAND)}"
    lines = [spans(line) for line in [typed, *real_output().splitlines()]]
    width = round(max(width for _, width in lines) * COLUMN) + 2 * MARGIN
    rows = "".join(
        f'<text y="{MARGIN + 13 + ROW * number}" xml:space="preserve">{drawn}</text>\n'
        for number, (drawn, _) in enumerate(lines)
    )
    (REPOSITORY / "docs/check.svg").write_text(
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" '
        f'height="{ROW * len(lines) + 2 * MARGIN}" fill="#e6edf3" font-size="14" '
        'font-family="DejaVu Sans Mono,Menlo,Consolas,monospace">\n'
        f'<rect width="100%" height="100%" rx="8" fill="#0d1117"/>\n{rows}</svg>\n',
        encoding="utf-8",
    )


if __name__ == "__main__":
    main()
