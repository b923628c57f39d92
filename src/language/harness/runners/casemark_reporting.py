"""Tells casemark how each test ended. grade/test_reports.rs describes the lines."""

from __future__ import annotations

import ast
import os
import signal
import sys
import time
from importlib.machinery import ModuleSpec
from types import ModuleType

from casemark_loading import Finder, import_roots

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any, NoReturn

MOST_CHARACTERS = 2000
ROOT = os.getcwd()


class Test:
    def __init__(self, file: str, owner: str, function: str, number: int, name: str) -> None:
        self.file, self.owner, self.name = file, owner, name
        self.function = f"{owner}.{function}"
        # A parameter's own name may differ from run to run, so the id only counts it.
        self.id = f"{self.function}#{number}"


class Absent:
    """Stands for a name that a test file imports and the student has not written."""

    used: BaseException | None = None

    def __init__(self, name: str) -> None:
        self._name = name

    def _error(self) -> NameError:
        return NameError(f"name '{self._name}' is not defined")

    def __call__(self, *_: object, **__: object) -> NoReturn:
        # A test may catch it, and still must not pass.
        Absent.used = self._error()
        raise Absent.used

    def __getattr__(self, name: str) -> NoReturn:
        if name.startswith(("_", "pytest")):
            raise AttributeError(name)
        self()


class StandIn(ModuleType):
    """Stands for any of the student's modules or values, where tests are only listed."""

    __path__: list[str] = []  # noqa: RUF012

    def __call__(self, *_: object, **__: object) -> StandIn:
        return self

    def __getattr__(self, name: str) -> StandIn:
        if name.startswith(("__", "_pytest", "pytest")) or name == "load_tests":
            raise AttributeError(name)
        return self

    def __mro_entries__(self, _: object) -> tuple[type]:
        return (object,)


class StandInFinder:
    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        frame = sys._getframe(1)
        while frame.f_back and frame.f_code.co_filename.startswith("<frozen"):
            frame = frame.f_back
        importer: Any = self
        return ModuleSpec(name, importer) if frame.f_code.co_filename.startswith(ROOT) else None

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return StandIn(spec.name)

    def exec_module(self, _: ModuleType) -> None:
        pass


class Reporter:
    def __init__(self, own: Sequence[str], framework: Sequence[object]) -> None:
        """`framework` has the classes and modules whose checks no student may replace."""
        head, *lines = sys.stdin.read().rstrip("\n").split("\n")
        token, seconds, mode = head.split("\t")
        self.token: str = token
        self.seconds, self.only_lists = float(seconds), mode == "list"
        self.wanted = {tuple(line.split("\t")) for line in lines}
        self.files = list(dict.fromkeys(line.split("\t")[0] for line in lines))
        self.channel = os.fdopen(os.dup(1), "w", errors="backslashreplace")
        os.dup2(2, 1)
        with open(os.devnull) as nothing:
            os.dup2(nothing.fileno(), 0)
        self.checks = [(it, name, value) for it in framework for name, value in checks_of(it)]
        self.absent: list[tuple[ModuleType, str]] = []
        self.finder = Finder([os.path.join(ROOT, it) for it in own], False, self.fill_gaps)
        self.started = 0.0
        sys.path[:1] = import_roots(ROOT, own)
        sys.meta_path.insert(0, self.finder)
        if self.only_lists:
            sys.meta_path.append(StandInFinder())

    def fill_gaps(self, module: ModuleType) -> None:
        """Lets `from stats import mean, median` succeed, so that a missing name costs less."""
        if hasattr(module, "__path__"):
            return
        for file in self.files:
            with open(file, "rb") as source:
                statements = ast.parse(source.read()).body
            for it in statements:
                if isinstance(it, ast.ImportFrom) and it.module == module.__name__:
                    for name in {alias.name for alias in it.names} - {"*", *vars(module)}:
                        setattr(module, name, Absent(name))
                        self.absent.append((module, name))

    def end_collecting(self) -> None:
        """From here on a test imports a module as Python does, since it may test just that."""
        sys.meta_path.remove(self.finder)
        for module, name in self.absent:
            delattr(module, name)

    def wants(self, test: Test) -> bool:
        return any((test.file, escaped(it)) in self.wanted for it in ("*", test.function, test.id))

    def start(self, test: Test) -> None:
        Absent.used, self.started = None, time.process_time()
        self.send("start", test)
        signal.setitimer(signal.ITIMER_PROF, self.seconds)

    def finish(self, test: Test, function: object, event: str, error: BaseException | None) -> None:
        signal.setitimer(signal.ITIMER_PROF, 0)
        unearned = Absent.used or names_absent(function) or self.replaced_check()
        if unearned and not self.only_lists:
            event, error = "error", unearned
        self.send(event, test, error)

    def replaced_check(self) -> BaseException | None:
        for holder, name, value in self.checks:
            if vars(holder).get(name) is not value:
                return RuntimeError(f"the framework's {name} was replaced")
        return None

    def broken(self, file: str, owner: str, error: BaseException | None) -> None:
        self.send("broken", Test(file, owner, "", 0, ""), error)

    def send(self, event: str, test: Test, error: BaseException | None = None) -> None:
        spent = f"{(time.process_time() - self.started) * 1000:.3f}"
        fields = [event, test.file, test.function, test.id, test.owner, test.name, spent]
        fields += [describe(error), places(error)] if error else ["", ""]
        self.channel.write("\t".join([f"\n{self.token}", *map(escaped, fields)]) + "\n")
        self.channel.flush()

    def end(self, is_whole: bool) -> NoReturn:
        if is_whole:
            self.send("end", Test("", "", "", 0, ""))
        sys.stdout.flush()
        os._exit(0 if is_whole else 1)


def checks_of(holder: object) -> list[tuple[str, object]]:
    starts = ("assert", "fail", "raises", "approx", "warns")
    return [it for it in vars(holder).items() if it[0].startswith(starts)]


def names_absent(function: object) -> BaseException | None:
    names = getattr(getattr(function, "__code__", None), "co_names", ())
    values = (getattr(function, "__globals__", {}).get(name) for name in names)
    return next((it._error() for it in values if isinstance(it, Absent)), None)


def escaped(text: str) -> str:
    return text.replace("\\", "\\\\").replace("\t", "\\t").replace("\n", "\\n")


def describe(error: BaseException) -> str:
    try:
        text = str(error)[:MOST_CHARACTERS].replace(f"{ROOT}/", "")
    except Exception:
        text = ""
    if isinstance(error, AssertionError):
        return without_addresses(text)
    return f"{type(error).__name__}: {text}" if text else type(error).__name__


def without_addresses(text: str) -> str:
    """pytest explains `work.f(2)` in two lines, and by where `f` lies in memory."""
    if " at 0x" not in text:
        return text
    import re

    text = re.sub(r"\n \+ +(where|and) +<function \S+ at 0x\w+> = \S+", "", text)
    return re.sub(r"<function (\S+) at 0x\w+>", r"\1", text)


def places(error: BaseException) -> str:
    """Where it was raised, from the innermost call."""
    found, trace = [], error.__traceback__
    while trace:
        found.append((trace.tb_frame.f_code.co_filename, trace.tb_lineno))
        trace = trace.tb_next
    if isinstance(error, SyntaxError):
        found.append((error.filename or "", error.lineno or 0))
    inside = [it for it in dict.fromkeys(reversed(found)) if it[0].startswith(ROOT)]
    return "\n".join(f"{os.path.relpath(file, ROOT)}:{line}" for file, line in inside)
