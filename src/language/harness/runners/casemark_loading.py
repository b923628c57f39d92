"""Imports a student's modules, so that the program around their functions gets in nobody's way."""

from __future__ import annotations

import _ast
import os
import sys
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader

# `typing` would double the time that a call takes to start.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from types import FrameType, ModuleType
    from typing import Any, NoReturn

LAZY_ANNOTATIONS = annotations.compiler_flag


class AsksForInput(BaseException):
    """Ends a top-level statement that reads standard input."""


def give_up(_frame: FrameType, event: str, _value: object) -> Any:
    if event == "line":
        raise AsksForInput
    return give_up


class GuardedInput:
    """Standard input, which no module can read while it is being imported."""

    def __init__(self, stream: Any) -> None:
        self.stream = stream

    def __getattr__(self, name: str) -> Any:
        found = getattr(self.stream, name)
        if name == "buffer":
            return GuardedInput(found)
        if name == "fileno" and Loader.depth:
            # On a terminal, input() would read the descriptor itself.
            raise AttributeError(name)
        if not name.startswith("read") or name == "readable":
            return found
        return lambda *arguments: self.refuse() if Loader.depth else found(*arguments)

    def __iter__(self) -> GuardedInput:
        return self

    def __next__(self) -> Any:
        return self.refuse() if Loader.depth else next(self.stream)

    def refuse(self) -> NoReturn:
        # A loop with a bare `except:` would ask again for ever, so its next line raises too.
        sys.settrace(lambda *_: None)
        frame: FrameType | None = sys._getframe()
        while frame and frame.f_code is not Loader.run_statements.__code__:
            if frame.f_code.co_filename != __file__:
                frame.f_trace = give_up
            frame = frame.f_back
        raise AsksForInput


class Loader(SourceFileLoader):
    """Runs a module one top-level statement at a time."""

    # How many modules are being imported.
    depth = 0

    def __init__(self, name: str, path: str, finder: Finder) -> None:
        super().__init__(name, path)
        self.finder = finder

    def exec_module(self, module: ModuleType) -> None:
        stdin = sys.stdin
        # A test may have put its own input there, for the import to read.
        if stdin is self.finder.stdin:
            sys.stdin = GuardedInput(stdin)
        Loader.depth += 1
        try:
            self.run_statements(module)
        finally:
            Loader.depth -= 1
            sys.stdin = stdin
        self.finder.after_import(module)

    def run_statements(self, module: ModuleType) -> None:
        tree: Any = compile(self.get_data(self.path), self.path, "exec", _ast.PyCF_ONLY_AST, True)
        forgives, flags, tracer = self.finder.forgives, 0, sys.gettrace()
        for index, statement in enumerate(tree.body):
            if is_idle(statement, index, self.finder.forgives):
                continue
            code = compile(_ast.Module([statement], []), self.path, "exec", flags, True)
            flags |= code.co_flags & LAZY_ANNOTATIONS
            try:
                exec(code, vars(module))
            except AsksForInput:
                sys.settrace(tracer)
                # What follows may use the input that never came.
                forgives = True
            except (Exception, SystemExit) as error:
                if not forgives:
                    raise
                for name in code.co_names:
                    if name not in vars(module) and binds(statement):
                        self.finder.lost.setdefault(name, error)


def is_idle(statement: _ast.stmt, index: int, skips_trials: bool) -> bool:
    """Whether it is a comment in quotes, or a `print` or `assert` that only tries something out."""
    if not isinstance(statement, _ast.Expr):
        return skips_trials and isinstance(statement, _ast.Assert)
    is_comment = index > 0 and isinstance(statement.value, _ast.Constant)
    return is_comment or (skips_trials and is_print(statement.value))


def is_print(value: _ast.expr) -> bool:
    return isinstance(value, _ast.Call) and getattr(value.func, "id", None) == "print"


def binds(statement: _ast.stmt) -> bool:
    return not isinstance(statement, _ast.Expr)


class Finder:
    """Gives the student's own files to a Loader."""

    def __init__(
        self,
        own: Sequence[str],
        forgives: bool,
        after_import: Callable[[ModuleType], None] = lambda _: None,
    ) -> None:
        self.own = set(own)
        # Whether a top-level statement may fail, even in a module that reads no input.
        self.forgives = forgives
        self.after_import = after_import
        self.stdin = sys.stdin
        # By each name that a failed statement may have been meant to define, its error.
        self.lost: dict[str, BaseException] = {}

    def find_spec(
        self, name: str, path: Sequence[str] | None, _target: object = None
    ) -> ModuleSpec | None:
        spec = None if name in sys.builtin_module_names else PathFinder.find_spec(name, path)
        if not spec or not spec.origin or os.path.normpath(spec.origin) not in self.own:
            return None
        spec.loader = Loader(name, spec.origin, self)
        return spec


def import_roots(root: str, files: Sequence[str]) -> list[str]:
    """The folders in which the student's modules may be sought, from the top."""
    folders = {root}
    for name in files:
        while name := os.path.dirname(name):
            folders.add(os.path.join(root, name))
    is_package = {it: os.path.exists(os.path.join(it, "__init__.py")) for it in folders}
    tops = [it for it in folders if it == root or not is_package[it]]
    return sorted(tops, key=lambda it: (it.count("/"), it))
