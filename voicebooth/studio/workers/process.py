"""The app's end of one worker process.

loky starts it, since the standard library would run the user's own script again. loky's pool is
not used: it can wait for ever for the rest of an answer from a worker that was killed.
"""

import asyncio
import pickle
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

import psutil

from voicebooth.core.limits import MEGABYTE
from voicebooth.studio.workers.child import serve

# Idle threads of numpy's would spin on cores that the app needs.
_ENVIRONMENT = {"OPENBLAS_NUM_THREADS": "1"}


class NotStarted(Exception):
    pass


class Died(Exception):
    pass


class WorkerProcess:
    """It starts with its first job. All that blocks is done by a thread of its own."""

    def __init__(self, niceness: int) -> None:
        self._niceness = niceness
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="worker")
        self._child: Any = None
        self._pipe: Any = None
        self._process: psutil.Process | None = None
        self._is_killed = False

    @property
    def has_ended(self) -> bool:
        with suppress(psutil.Error):
            is_dead = self._process and self._process.status() == psutil.STATUS_ZOMBIE
            return bool(self._is_killed or is_dead)
        return True

    def usage(self) -> tuple[float, float]:
        """Seconds of CPU since it began, and megabytes of memory now."""
        with suppress(psutil.Error):
            if self._process:
                times = self._process.cpu_times()
                return times.user + times.system, self._process.memory_info().rss / MEGABYTE
        return 0, 0

    def begin(self, work: Callable[[], Any]) -> asyncio.Future[Any]:
        return asyncio.wrap_future(self._thread.submit(self._ask, work))

    def kill(self) -> None:
        if not self._is_killed:
            self._is_killed = True
            self._signal()
            self._thread.submit(self._clear_up)
            self._thread.shutdown(wait=False)

    def _ask(self, work: Callable[[], Any]) -> Any:
        job = pickle.dumps(work)
        if not self._process:
            self._start()
        try:
            self._pipe.send_bytes(job)
            value, error = pickle.loads(self._pipe.recv_bytes())
        except (OSError, EOFError) as broken:
            raise Died from broken
        if error:
            raise error
        return value

    def _start(self) -> None:
        try:
            self._child = self._launch()
            self._process = psutil.Process(self._child.pid)
            if self._is_killed:
                self._signal()
            self._pipe.recv_bytes()
        except Exception as error:
            raise (Died if self._is_killed else NotStarted)(repr(error)) from error

    def _launch(self) -> Any:
        from loky.backend import get_context

        context = get_context("loky")
        self._pipe, theirs = context.Pipe()
        with theirs:
            given = (theirs, self._niceness)
            child = context.Process(target=serve, args=given, env=_ENVIRONMENT, daemon=True)
            child.start()
        return child

    def _signal(self) -> None:
        with suppress(psutil.Error):
            if self._process:
                self._process.kill()

    def _clear_up(self) -> None:
        if self._pipe:
            self._pipe.close()
        if self._child:
            self._child.join()
        # loky closes its pipe only when this is dropped, and an error's traceback may hold `self`.
        self._child = None
