"""Does the one ordinary thing that its input names. It ends with an error if that does not work."""

import ctypes
import getpass
import grp
import multiprocessing
import os
import pwd
import shutil
import socket
import threading


def square(number):
    return number * number


def pool():
    with multiprocessing.get_context("forkserver").Pool(2) as workers:
        assert workers.map(square, [2, 3]) == [4, 9]


def manager():
    with multiprocessing.get_context("fork").Manager() as shared:
        assert shared.list([7])[0] == 7


def sockets():
    for address in ["own.sock", "/tmp/homely.sock", "\0homely"]:
        server = socket.socket(socket.AF_UNIX)
        server.bind(address)
        server.listen(0)

        def call(address=address):
            with socket.socket(socket.AF_UNIX) as client:
                client.connect(address)
                client.send(b"x")

        # More callers than the listener has room for, so that some must wait.
        for _ in range(4):
            threading.Thread(target=call).start()
        assert [server.accept()[0].recv(1) for _ in range(4)] == [b"x"] * 4


def account():
    assert getpass.getuser() == pwd.getpwuid(os.getuid()).pw_name == "casemark"
    assert grp.getgrgid(os.getgid()).gr_name == "casemark"


def modes():
    open("closed", "w").close()
    os.chmod("closed", 0o444)
    assert not os.access("closed", os.W_OK)
    try:
        open("closed", "w").close()
    except PermissionError:
        return
    raise AssertionError("a read-only file was written")


def moves():
    os.makedirs("one/two")
    open("one/file", "w").close()
    os.rename("one/file", "one/two/file")
    os.link("one/two/file", "again")
    assert os.listdir("one/two") == ["file"]


def tmp():
    os.makedirs("/tmp/homely/inner")
    with open("/tmp/homely/a", "w") as file:
        file.write("123")
    here = -100
    assert ctypes.CDLL(None).renameat(here, b"/tmp/homely/a", here, b"/tmp/homely/inner/b") == 0
    os.chmod("/tmp/homely/inner/b", 0o600)
    os.symlink("inner/b", "/tmp/homely/link")
    os.mkfifo("/tmp/homely/pipe")
    assert os.path.getsize("/tmp/homely/link") == 3 and os.access("/tmp/homely/link", os.R_OK)
    assert sorted(os.listdir("/tmp/homely")) == ["inner", "link", "pipe"]
    shutil.move("/tmp/homely/inner/b", "moved")
    shutil.rmtree("/tmp/homely")
    assert os.path.exists("moved") and not os.path.exists("/tmp/homely")


if __name__ == "__main__":
    globals()[input()]()
    print("works")
