"""Runs the wanted tests with pytest."""

from __future__ import annotations

import gc
import os
import unittest
from collections import Counter
from collections.abc import Generator
from typing import Any

import pytest
from casemark_reporting import ROOT, Reporter, Test

UNUSED_PLUGINS = ["cacheprovider", "doctest", "faulthandler", "junitxml", "pastebin", "stepwise"]


class Plugin:
    def __init__(self, reporter: Reporter) -> None:
        self.reporter = reporter
        self.tests: dict[object, Test] = {}
        self.event = "pass"
        self.error: BaseException | None = None

    def pytest_exception_interact(self, node: Any, call: Any) -> None:
        if call.when == "collect":
            error = call.excinfo.value
            is_wrapped = isinstance(error, pytest.Collector.CollectError)
            self.reporter.broken(file_of(node), "", error.__cause__ if is_wrapped else error)

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items: list[Any]) -> None:
        counts: Counter[tuple[str, str, str]] = Counter()
        for item in items:
            owner = ".".join(it.name for it in item.listchain() if isinstance(it, pytest.Class))
            function = (file_of(item), owner, item.name.partition("[")[0])
            counts[function] += 1
            self.tests[item] = Test(*function, counts[function], item.name)
        items[:] = [it for it in items if self.reporter.wants(self.tests[it])]
        self.reporter.end_collecting()

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_protocol(self, item: Any) -> Generator[None, Any, None]:
        self.event, self.error = "unfinished", None
        self.reporter.start(self.tests[item])
        outcome = yield
        if not outcome.excinfo and self.event != "unfinished":
            function = getattr(item, "function", None)
            self.reporter.finish(self.tests[item], function, self.event, self.error)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, item: Any, call: Any) -> Generator[None, Any, None]:
        report = (yield).get_result()
        error = call.excinfo.value if call.excinfo else None
        if self.event not in ("unfinished", "pass"):
            return
        if self.reporter.only_lists:
            skips = report.skipped or is_marked_to_skip(item)
            self.event = "skip" if skips else "pass"
        elif report.failed:
            is_check = error is None or isinstance(error, (AssertionError, pytest.fail.Exception))
            self.event, self.error = ("fail" if is_check else "error"), error
        elif report.skipped or hasattr(report, "wasxfail"):
            self.event, self.error = "skip", error
        elif call.when == "call":
            self.event = "pass"

    def pytest_report_teststatus(self) -> tuple[str, str, str]:
        return "", "", ""


def is_marked_to_skip(item: Any) -> bool:
    holders = (getattr(item, "cls", None), getattr(item, "function", None))
    marks = ("__unittest_skip__", "__unittest_expecting_failure__")
    is_marked = any(getattr(it, mark, False) for it in holders for mark in marks)
    return is_marked or item.get_closest_marker("xfail") is not None


def file_of(node: Any) -> str:
    return os.path.relpath(getattr(node, "path", None) or node.fspath, ROOT)


def main(own: list[str]) -> None:
    gc.freeze()
    gc.enable()
    reporter = Reporter(own, [unittest.TestCase, pytest])
    # With an empty file of settings, none of the student's is read.
    options = ["-c", os.devnull, "--rootdir", ROOT, "--confcutdir", ROOT, "--capture=no"]
    options += ["-qq", "--tb=no", "--no-summary", "--continue-on-collection-errors"]
    options += [f"-pno:{it}" for it in UNUSED_PLUGINS]
    options += ["--setup-plan"] if reporter.only_lists else []
    code = pytest.main(options + [f"./{it}" for it in reporter.files], plugins=[Plugin(reporter)])
    reporter.end(code in (0, 1, pytest.ExitCode.NO_TESTS_COLLECTED))
