"""A small program that runs a command and never lets it outlive the app.

    python guard.py COMMAND...

It is started as the leader of a new session, with a pipe from the app as its input. The kernel
closes that pipe however the app ends, SIGKILL included. It imports nothing from the project.
"""

import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress

import psutil

STOP_GRACE_S = 40
# With the app gone there is nobody left to be polite for, and the next one wants the memory.
_ORPHAN_GRACE_S = 5
_KILL_WAIT_S = 10
_POLL_S = 0.05


def kill_session(session: int) -> None:
    """Kill every other process of a session, and wait until their memory is free."""
    deadline = time.monotonic() + _KILL_WAIT_S
    while (members := _members(session)) and time.monotonic() < deadline:
        for member in members:
            with suppress(psutil.Error):
                member.kill()
        time.sleep(_POLL_S)


def _members(session: int) -> list[psutil.Process]:
    members = []
    for pid in psutil.pids():
        with suppress(OSError, psutil.Error):
            if pid not in (0, os.getpid()) and os.getsid(pid) == session:
                process = psutil.Process(pid)
                if process.status() != psutil.STATUS_ZOMBIE:
                    members.append(process)
    return members


def _run(command: list[str]) -> int:
    if os.getsid(0) != os.getpid():
        sys.exit("The guard ends its whole session, so it must lead a new one.")
    deadlines: list[float] = []

    def notice_the_app_ending() -> None:
        os.read(0, 1)
        deadlines.append(time.monotonic() + _ORPHAN_GRACE_S)

    signal.signal(signal.SIGTERM, lambda *_: deadlines.append(time.monotonic() + STOP_GRACE_S))
    threading.Thread(target=notice_the_app_ending, daemon=True).start()
    child = subprocess.Popen(command, stdin=subprocess.DEVNULL)
    while child.poll() is None and not deadlines:
        time.sleep(_POLL_S)
    child.terminate()
    while child.poll() is None and time.monotonic() < min(deadlines):
        time.sleep(_POLL_S)
    kill_session(os.getpid())
    status = child.wait()
    return status if status >= 0 else 128 - status


if __name__ == "__main__":
    sys.exit(_run(sys.argv[1:]))
