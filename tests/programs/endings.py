"""Does what its input names, and so starts and ends in every way that a warm start must match."""

import sys


def depth(n=0):
    try:
        return depth(n + 1)
    except RecursionError:
        return n


def unfinished():
    try:
        yield
    finally:
        print("finally")


deed = input()
print("deed", deed, end=" ")
if deed == "atexit":
    import atexit

    atexit.register(print, "last")
elif deed == "thread":
    import threading
    import time

    threading.Thread(target=lambda: (time.sleep(0.05), print("late"))).start()
elif deed == "unclosed":
    out = open(1, "w", closefd=False)
    out.write("buffered")
elif deed == "generator":
    kept = unfinished()
    next(kept)
elif deed == "replaced":
    import io

    sys.stdout = io.StringIO()
    print("lost")
elif deed == "closed":
    sys.stdout.close()
elif deed == "exit":
    sys.exit(7)
elif deed == "cleared":
    globals().clear()
    raise SystemExit(7)
elif deed == "words":
    sys.exit("in words")
elif deed == "raise":
    print({}["key"])
elif deed == "hook":
    sys.excepthook = lambda *_: print("hooked")
    raise ValueError
elif deed == "depth":
    print(depth())
elif deed == "forgotten-import":
    import collections

    print(random.random(), collections.OrderedDict())
elif deed == "world":
    import os

    print(sorted(it for it in os.environ), sys.argv[1:], sys.path[1:], __name__, sorted(globals()))
    print(list({"a", "b", "c", "d"}), sys.stdin.seekable(), sys.stdout.isatty(), os.listdir())
elif deed == "again":
    print(repr(open("/dev/stdin").read()), repr(sys.stdin.read()))
elif deed == "state":
    print(hasattr(sys, "was_here"))
    sys.was_here = True
