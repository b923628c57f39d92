"""Runs one X.call with the student's names in scope, and prints the value of its last line."""

from __future__ import annotations

import _ast
import os
import sys

from casemark_loading import Finder, Loader, import_roots, is_print

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import TracebackType
    from typing import Any

HARNESS = os.path.dirname(os.path.abspath(__file__))
ROOT = os.path.dirname(HARNESS)


def main(modules: list[str], own: list[str], call_file: str) -> None:
    """Of the `modules` that have a name, the first gives it. `own` are all the student's files."""
    returned = f"\n{sys.argv.pop(1)}\n".encode()
    with open(call_file, "rb") as file:
        source = file.read()
    os.remove(call_file)
    finder = Finder([os.path.join(ROOT, it) for it in own], forgives=True)
    sys.meta_path.insert(0, finder)
    first = [os.path.join(ROOT, os.path.dirname(it)) for it in modules if "/" in it]
    sys.path[:1] = first + import_roots(ROOT, own)
    try:
        tree: Any = compile(source, "<call>", "exec", _ast.PyCF_ONLY_AST, True)
        run(tree, load_quietly(modules, finder))
    except Exception as error:
        report(error, finder)
        sys.exit(1)
    os.write(2, returned)


def load_quietly(modules: list[str], finder: Finder) -> dict[str, Any]:
    saved = [os.dup(1), os.dup(2)]
    with open(os.devnull, "wb") as nowhere:
        os.dup2(nowhere.fileno(), 1)
        os.dup2(nowhere.fileno(), 2)
    streams = sys.stdout, sys.stderr
    try:
        # The call gets a scope of its own, so that its variables cannot change the student's.
        scope: dict[str, Any] = {}
        for name in reversed(modules):
            scope.update(load(name, finder))
        return scope
    finally:
        for stream in (sys.stdout, sys.stderr, *streams):
            stream.flush()
        for number, original in enumerate(saved, 1):
            os.dup2(original, number)


def load(file: str, finder: Finder) -> dict[str, Any]:
    path = os.path.join(ROOT, file)
    name = os.path.splitext(file)[0].replace(".", "_").replace("/", ".")
    known = sys.modules.get(name)
    if getattr(known, "__file__", None) == path:
        return vars(known)
    module = type(sys)(name)
    module.__file__, module.__package__ = path, name.rpartition(".")[0]
    sys.modules.setdefault(name, module)
    sys.modules.setdefault(name.rpartition(".")[2], module)
    Loader(name, path, finder).exec_module(module)
    return vars(module)


def run(tree: _ast.Module, scope: dict[str, Any]) -> None:
    last = tree.body[-1] if tree.body else None
    if not isinstance(last, _ast.Expr) or is_print(last.value):
        exec(compile(tree, "<call>", "exec", 0, True), scope)
        return
    exec(compile(_ast.Module(tree.body[:-1], []), "<call>", "exec", 0, True), scope)
    print(repr(eval(compile(_ast.Expression(last.value), "<call>", "eval", 0, True), scope)))


def report(error: BaseException, finder: Finder) -> None:
    if isinstance(error, NameError):
        # The cause is the top-level statement that failed to define it.
        error = finder.lost.get([*str(error).split("'"), ""][1], error)
    frames, trace = [], error.__traceback__
    while trace:
        if not trace.tb_frame.f_code.co_filename.startswith((HARNESS, "<frozen")):
            frames.append(trace)
        trace = trace.tb_next
    shown: TracebackType | None = None
    for it in reversed(frames):
        shown = type(it)(shown, it.tb_frame, it.tb_lasti, it.tb_lineno)
    sys.__excepthook__(type(error), error.with_traceback(shown), shown)
