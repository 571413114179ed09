"""Lets a process that is slow to start be started once, and fork for each command line.

    python forking.py SOCKET ARGUMENT...

That command stands for the fork. It lends the fork its output, folder and environment, and when
either of the two ends, so does the other. It does not pass on the exit status.
"""

import json
import os
import select
import signal
import socket
import sys
import threading


def wait_for_a_fork(listener):
    """Returns only in a fork, with its arguments. The parent exits when its input is closed."""
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while sys.stdin not in select.select([listener, sys.stdin], [], [])[0]:
        caller, _ = listener.accept()
        if os.fork() == 0:
            listener.close()
            return _take_the_place_of(caller)
        caller.close()
    sys.exit()


def _take_the_place_of(caller):
    os.setpgid(0, 0)
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    _, outputs, *_ = socket.recv_fds(caller, 1, 2)
    for number, output in enumerate(outputs, 1):
        os.dup2(output, number)
    job = json.loads(caller.makefile().readline())
    os.chdir(job["folder"])
    os.environ.update(job["environment"])

    def end_with_the_caller():
        caller.recv(1)
        os.killpg(0, signal.SIGKILL)

    threading.Thread(target=end_with_the_caller, daemon=True).start()
    return job["arguments"]


def _ask_for_a_fork(address, *arguments):
    job = {"arguments": arguments, "folder": os.path.realpath("."), "environment": dict(os.environ)}
    with socket.socket(socket.AF_UNIX) as fork:
        fork.connect(address)
        socket.send_fds(fork, [b"."], [1, 2])
        fork.sendall(json.dumps(job).encode() + b"\n")
        fork.recv(1)


if __name__ == "__main__":
    _ask_for_a_fork(*sys.argv[1:])
