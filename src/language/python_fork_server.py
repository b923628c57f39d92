"""Loaded as `sitecustomize`, this makes a starting Python the fork server of its program.

It forks inside Python's last step before the program. Each child returns from there, so Python
itself goes on to run the program, as it does on a cold start.

`sandbox/helper/fork_server.rs` describes the messages.
"""

import _socket
import atexit
import gc
import io
import os
import resource
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

PRELOADS = "CASEMARK_PRELOADS"
STREAMS = (sys.stdout, sys.stderr)
MAIN = vars(sys.modules["__main__"])
# Importing `signal`, `types` or `typing` would slow every start.
SIGKILL = 9
EVERY_KIND_OF_CHILD = 0x40000000
GENERATOR: "Any" = type(it for it in "")
# The instruction with which a program ends if it reaches its last line.
RETURN = compile("", "", "exec").co_code[-2]
MAIN_FRAME: "list[Any]" = []
PLAIN = {dict, list, set, tuple, type, type(len), type(sys), type(lambda: None)}


def leave_no_trace() -> None:
    """Takes this folder off the module path, and runs the installation's own `sitecustomize`."""
    here = os.path.dirname(__file__)
    sys.path.remove(here)
    sys.path_importer_cache.pop(here, None)
    rest = os.environ["PYTHONPATH"][len(here) + 1 :]
    if rest:
        os.environ["PYTHONPATH"] = rest
    else:
        del os.environ["PYTHONPATH"]
    this = sys.modules.pop(__name__)
    try:
        __import__(__name__)
    except ImportError as error:
        if error.name != __name__:
            raise
        sys.modules[__name__] = this


def finalizer_may_show(thing: "Any") -> bool:
    """An unclosed file is flushed when it is freed, and a generator runs its `finally`."""
    if type(thing) is GENERATOR:
        return thing.gi_frame is not None and thing.gi_code.co_name != "<genexpr>"
    if type(thing) in (io.TextIOWrapper, io.BufferedReader, io.BufferedWriter, io.FileIO):
        return bool(not thing.closed and thing.writable())
    return True


def catch_main_frame(frame: "Any", _event: str, _argument: object) -> None:
    """A profiler that stops at the program's first instruction."""
    if frame.f_globals is MAIN:
        sys.setprofile(None)
        MAIN_FRAME.append(frame)


def end_run() -> None:
    """Python calls this after the program's threads and its own `atexit` functions.

    What remains is to free every object. That takes most of a short run's time, and in a fork it
    goes in another order. So a run in which it could show is given up, and any other skips it.
    """
    try:
        # The server's objects are frozen, and so are not listed.
        things = gc.get_objects()
        kinds = set(map(type, things)) - PLAIN
        with_finalizers = {
            it for it in kinds if any("__del__" in vars(base) for base in it.__mro__)
        }
        if with_finalizers and any(
            finalizer_may_show(it) for it in things if type(it) in with_finalizers
        ):
            give_up()
        if sys.stdout is not STREAMS[0] or sys.stderr is not STREAMS[1]:
            give_up()
        sys.stdout.flush()
        sys.stderr.flush()
    except Exception:
        give_up()
    # After `exit` or an exception, only Python knows the exit code.
    if MAIN_FRAME and MAIN_FRAME[0].f_code.co_code[MAIN_FRAME[0].f_lasti] == RETURN:
        os._exit(0)


def give_up() -> None:
    """A run that ends by a signal is made again, cold."""
    os.kill(os.getpid(), SIGKILL)


def scheduling() -> "tuple[int, set[int]]":
    """What a child could change of its server, and so hand to the next child."""
    return os.getpriority(os.PRIO_PROCESS, 0), os.sched_getaffinity(0)


def has_children() -> bool:
    try:
        os.waitpid(-1, os.WNOHANG | EVERY_KIND_OF_CHILD)
    except ChildProcessError:
        return False
    return True


def serve() -> None:
    """Returns only in a child."""
    helper = _socket.socket(_socket.AF_UNIX, _socket.SOCK_STREAM, 0, 1)
    # The first run's input is not for later ones to find.
    os.dup2(1, 0)
    start, usual = resource.getrusage(resource.RUSAGE_SELF), scheduling()
    gc.freeze()
    while scheduling() == usual:
        _, [(_, _, packed)], _, _ = helper.recvmsg(1, _socket.CMSG_SPACE(12))
        streams = memoryview(packed).cast("i").tolist()
        child = os.fork()
        for place, stream in enumerate(streams):
            if child == 0:
                os.dup2(stream, place)
            os.close(stream)
        if child == 0:
            helper.detach()
            return
        _, status, used = os.wait4(child, 0)
        if has_children():
            break
        seconds = start.ru_utime + start.ru_stime + used.ru_utime + used.ru_stime
        peak = max(start.ru_maxrss, used.ru_maxrss)
        helper.send(b"ended %d %d %d\n" % (status, seconds * 1e6, peak))
    os._exit(1)


def accepts(hook: "Any", path: str) -> bool:
    try:
        hook(path)
    except ImportError:
        return False
    return True


def become_server(path: str) -> "Any":
    """A path hook. Python asks these whether its program is a zip, and `None` says no."""
    if path != sys.argv[0]:
        raise ImportError
    try:
        sys.path_hooks = [hook for hook in sys.path_hooks if hook is not become_server]
        if any(accepts(hook, path) for hook in sys.path_hooks):
            os._exit(1)
        # Python wanted a `sitecustomize` there while it loaded this one.
        if vars(sys.modules[__name__]) is globals():
            del sys.modules[__name__]
        for module in os.environ.pop(PRELOADS).split():
            __import__(module)
        # `random` takes a new seed after a fork by itself, but numpy does not.
        if "numpy.random" in sys.modules:
            os.register_at_fork(after_in_child=sys.modules["numpy.random"].seed)
        for printed in STREAMS:
            printed.flush()
        serve()
    except BaseException:
        # Python would go on to run the program in the server.
        os._exit(1)
    sys.setprofile(catch_main_frame)
    return None


try:
    # The start and the end of a run were checked against these versions.
    if sys.implementation.name != "cpython" or not (3, 8) <= sys.version_info < (3, 15):
        os._exit(1)
    atexit.register(end_run)
    leave_no_trace()
    # Python is still going through this list when the hook replaces it, so it must stay alive.
    FIRST_HOOKS = sys.path_hooks = [become_server, *sys.path_hooks]
except BaseException:
    os._exit(1)
