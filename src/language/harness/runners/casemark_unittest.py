"""Runs the wanted tests with unittest."""

from __future__ import annotations

import gc
import importlib
import os
import sys
import unittest
from collections import Counter
from collections.abc import Iterator
from typing import Any

from casemark_reporting import ROOT, Reporter, Test


class Result(unittest.TestResult):
    def __init__(self, reporter: Reporter, file: str, tests: dict[int, Test]) -> None:
        super().__init__()
        self.reporter, self.file, self.tests = reporter, file, tests
        self.event = "error"
        self.error: BaseException | None = None

    def startTest(self, test: Any) -> None:
        self.event, self.error = "error", None
        self.reporter.start(self.tests[id(test)])

    def stopTest(self, test: Any) -> None:
        self.reporter.finish(self.tests[id(test)], method_of(test), self.event, self.error)

    def addSuccess(self, test: Any) -> None:
        self.event = "pass"

    def addError(self, test: Any, err: Any) -> None:
        if id(test) not in self.tests:
            # It is a class's or the module's set-up, as in "setUpClass (test_a.ATest)".
            self.reporter.broken(self.file, str(test).rstrip(")").rpartition(".")[2], err[1])
        elif not self.error:
            self.event = "fail" if isinstance(err[1], AssertionError) else "error"
            self.error = err[1]

    def addFailure(self, test: Any, err: Any) -> None:
        self.addError(test, err)

    def addSubTest(self, test: Any, subtest: Any, err: Any) -> None:
        if err:
            self.addError(test, err)

    def addSkip(self, test: Any, reason: str) -> None:
        if not self.error:
            self.event, self.error = "skip", unittest.SkipTest(reason)

    def addExpectedFailure(self, test: Any, err: Any) -> None:
        self.event = "skip"

    def addUnexpectedSuccess(self, test: Any) -> None:
        self.event = "skip"


def method_of(test: Any) -> object:
    return getattr(test, test._testMethodName, None)


def flatten(suite: Any) -> Iterator[unittest.TestCase]:
    for it in suite:
        yield from flatten(it) if isinstance(it, unittest.TestSuite) else [it]


def collect(file: str) -> list[unittest.TestCase]:
    folder, name = os.path.split(os.path.splitext(os.path.join(ROOT, file))[0])
    while folder != ROOT and os.path.exists(os.path.join(folder, "__init__.py")):
        folder, package = os.path.split(folder)
        name = f"{package}.{name}"
    sys.path.insert(0, folder)
    return list(flatten(unittest.TestLoader().loadTestsFromModule(importlib.import_module(name))))


def is_marked_to_skip(test: unittest.TestCase) -> bool:
    marks = ("__unittest_skip__", "__unittest_expecting_failure__")
    return any(getattr(it, mark, False) for it in (test, method_of(test)) for mark in marks)


def run(reporter: Reporter, file: str, cases: list[unittest.TestCase]) -> None:
    tests: dict[int, Test] = {}
    counts: Counter[tuple[str, str]] = Counter()
    for case in cases:
        function = (type(case).__name__, case._testMethodName)
        counts[function] += 1
        tests[id(case)] = Test(file, *function, counts[function], function[1])
    wanted = [it for it in cases if reporter.wants(tests[id(it)])]
    if reporter.only_lists:
        for case in wanted:
            reporter.send("skip" if is_marked_to_skip(case) else "pass", tests[id(case)])
    else:
        unittest.TestSuite(wanted).run(Result(reporter, file, tests))


def main(own: list[str]) -> None:
    gc.enable()
    reporter = Reporter(own, [unittest.TestCase])
    collected = {}
    for file in reporter.files:
        try:
            collected[file] = collect(file)
        except (Exception, SystemExit) as error:
            reporter.broken(file, "", error)
    reporter.end_collecting()
    for file, cases in collected.items():
        run(reporter, file, cases)
    reporter.end(is_whole=True)
