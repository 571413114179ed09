"""What a worker process does: one job after another, until the app has gone."""

import os
import pickle
import queue
import signal
import sys
import threading
import traceback
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import Any

import psutil


def serve(pipe: Connection, niceness: int) -> None:
    # Ctrl+C is the app's to handle, and standard output is for its results.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    jobs: queue.Queue[bytes] = queue.Queue()
    pipe.send_bytes(b"ready")
    threading.Thread(target=_listen, args=(pipe, jobs), daemon=True).start()
    while True:
        pipe.send_bytes(_outcome(jobs.get(), niceness))
        niceness = 0


def _listen(pipe: Connection, jobs: queue.Queue[bytes]) -> None:
    """The pipe ends with the app, even one that is killed in the middle of a job."""
    try:
        while True:
            jobs.put(pipe.recv_bytes())
    finally:
        os._exit(0)


def _outcome(job: bytes, niceness: int) -> bytes:
    try:
        try:
            work: Callable[[], Any] = pickle.loads(job)
        finally:
            # Only after the first imports, which on a busy machine would take ten times as long.
            _step_back(niceness)
        return pickle.dumps((work(), None))
    except Exception as error:
        error.add_note(f"In a worker:\n{traceback.format_exc()}")
        return _failure(error)


def _failure(error: Exception) -> bytes:
    try:
        pickle.loads(outcome := pickle.dumps((None, error)))
    except Exception:
        return pickle.dumps((None, RuntimeError(error.__notes__[-1])))
    return outcome


def _step_back(niceness: int) -> None:
    if sys.platform == "win32":
        psutil.Process().nice(psutil.BELOW_NORMAL_PRIORITY_CLASS)
    else:
        os.nice(niceness)
