"""Timing, memory and reporting for the benchmark."""

import os
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parent.parent
JOBS = "2"

Command = Sequence[str | Path]


@dataclass
class Usage:
    seconds: float
    peak_mib: float


@dataclass
class Bench:
    binaries: Path
    folder: Path
    missed: list[str] = field(default_factory=list)

    def casemark(self, *args: str | Path) -> Command:
        return [self.binaries / "casemark", *args, "-j", JOBS]

    def write(self, name: str, text: str) -> Path:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def run(self, command: Command, expected_code: int = 0) -> Usage:
        """Peak memory is that of the command's largest process."""
        environment = os.environ | {
            "XDG_CACHE_HOME": str(self.folder / "cache"),
            "XDG_DATA_HOME": str(self.folder / "data"),
        }
        log, peak = self.folder / "last.log", self.folder / "last.peak"
        # A child of this process would start from Python's own peak.
        measured = ["/usr/bin/time", "-q", "-f", "%M", "-o", peak, *command]
        with log.open("w") as out:
            started = time.perf_counter()
            code = subprocess.call(
                measured,
                cwd=self.folder,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=out,
                stderr=out,
            )
            seconds = time.perf_counter() - started
        if code != expected_code:
            sys.exit(f"{command[:4]} exited with {code}:\n{log.read_text()[-2000:]}")
        return Usage(seconds, int(peak.read_text()) / 1024)

    def forget(self) -> None:
        """Leaves casemark an empty cache and no earlier grading."""
        for folder in ["cache", "graded"]:
            shutil.rmtree(self.folder / folder, ignore_errors=True)

    def run_cold(self, *args: str) -> Usage:
        self.forget()
        return self.run(self.casemark(*args))

    def report(self, work: str, figure: str, target: str, met: bool) -> None:
        print(f"| {work} | {figure} | {target} | {'met' if met else 'MISSED'} |", flush=True)
        if not met:
            self.missed.append(work)


def medians(rounds: int, *contenders: Callable[[], Usage]) -> list[float]:
    """The contenders take turns, so that a slow moment falls on all alike."""
    times = [[contender().seconds for contender in contenders] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*times, strict=True)]
