"""What a worker process does: one job after another, until the app has gone."""

import os
import pickle
import queue
import signal
import sys
import threading
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from multiprocessing.connection import Connection
from typing import Any, Generic, TypeVar

import psutil

T = TypeVar("T")
Job = Callable[[], Any] | Exception


@dataclass(frozen=True)
class WithImports(Generic[T]):
    """A job, and the large modules that it would otherwise import as it runs."""

    imports: tuple[str, ...]
    work: Callable[[], T]

    def __call__(self) -> T:
        return self.work()


def serve(pipe: Connection, niceness: int) -> None:
    # Ctrl+C is the app's to handle, and standard output is for its results.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    jobs: queue.Queue[Job] = queue.Queue()
    pipe.send_bytes(b"ready")
    threading.Thread(target=_listen, args=(pipe, jobs), daemon=True).start()
    job = jobs.get()
    _step_back(niceness)
    while True:
        pipe.send_bytes(_outcome(job))
        del job
        job = jobs.get()


def _listen(pipe: Connection, jobs: queue.Queue[Job]) -> None:
    """The pipe ends with the app, even one that is killed in the middle of a job.

    A job's imports are done here, since on Linux this thread keeps its priority. At the job's
    own, a busy machine would make them take ten times as long.
    """
    try:
        while True:
            jobs.put(_imported(pipe.recv_bytes()))
    finally:
        os._exit(0)


def _imported(job: bytes) -> Job:
    try:
        work: Job = pickle.loads(job)
        for name in getattr(work, "imports", ()):
            import_module(name)
    except Exception as error:
        return error
    return work


def _outcome(job: Job) -> bytes:
    try:
        if isinstance(job, Exception):
            raise job
        return pickle.dumps((job(), None))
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
