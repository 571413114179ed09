"""A place for one job at a time, and the bounds that hold there."""

import asyncio
import logging
import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from voicebooth.core.errors import EngineFailed, EngineUnavailable, TooLarge
from voicebooth.studio.workers.process import Died, NotStarted, WorkerProcess

T = TypeVar("T")

_log = logging.getLogger(__name__)

_LOOK_EVERY_S = 0.1
# Time is counted as CPU, since low priority can mean a long wait. This ends a job that uses none.
_LONGEST_WAIT_FACTOR = 10


@dataclass(frozen=True)
class Bounds:
    """`cpu_s` and `memory_mb` end a job. A worker leaves after `idle_s`, or with over `kept_mb`.

    A job whose client has left may go on for `grace_s`, where a new worker would cost more.
    """

    cpu_s: float
    memory_mb: float
    idle_s: float
    niceness: int = 10
    kept_mb: float = math.inf
    grace_s: float = 0


class Place:
    """`name` begins a sentence about its worker."""

    def __init__(self, name: str, bounds: Bounds) -> None:
        self.bounds = bounds
        self.cannot_start = False
        self._name = name
        self._worker: WorkerProcess | None = None
        self._job: asyncio.Task[object] | None = None
        self._leaving: asyncio.TimerHandle | None = None

    async def run(self, work: Callable[[], T]) -> T:
        if self._job and not self._job.done():
            await asyncio.wait([self._job])
        self._leave_in(math.inf)
        worker = self._ready()
        cpu_before_s = worker.usage()[0]
        job = asyncio.create_task(self._watched(worker, worker.begin(work), cpu_before_s))
        self._job = job
        try:
            value: T = await asyncio.shield(job)
            return value
        except asyncio.CancelledError:
            job.add_done_callback(lambda _: job.cancelled() or job.exception())
            if not self.bounds.grace_s:
                self.empty()
                # Its files may be deleted once it is known to have stopped writing them.
                await asyncio.wait([job])
            elif not job.done():
                self._leave_in(self.bounds.grace_s)
            raise

    def empty(self) -> None:
        self._leave_in(math.inf)
        if self._worker:
            self._worker.kill()
        self._worker = None

    def _ready(self) -> WorkerProcess:
        if self._worker and self._worker.has_ended:
            self.empty()
        self._worker = self._worker or WorkerProcess(self.bounds.niceness)
        return self._worker

    async def _watched(
        self, worker: WorkerProcess, answer: asyncio.Future[Any], cpu_before_s: float
    ) -> Any:
        began_s, excess = time.monotonic(), None
        try:
            while (await asyncio.wait([answer], timeout=_LOOK_EVERY_S))[1]:
                cpu_s, memory_mb = worker.usage()
                waited_s = (time.monotonic() - began_s) / _LONGEST_WAIT_FACTOR
                if excess := excess or self._excess(max(cpu_s - cpu_before_s, waited_s), memory_mb):
                    worker.kill()
            self.cannot_start = isinstance(answer.exception(), NotStarted)
            return answer.result()
        except NotStarted as error:
            self.empty()
            _log.error("%s could not be started: %s", self._name, error)
            raise EngineUnavailable(
                f"{self._name} could not be started.",
                advice="The machine may be short of memory or processes. The log has the cause.",
            ) from error
        except (Died, MemoryError) as error:
            self.empty()
            raise excess or EngineFailed(
                f"{self._name} stopped before it had finished, perhaps for lack of memory. "
                "Try again."
            ) from error
        finally:
            if not answer.done() or worker.usage()[1] > self.bounds.kept_mb:
                answer.cancel()
                self.empty()
            elif self._worker:
                self._leave_in(self.bounds.idle_s)

    def _excess(self, spent_s: float, memory_mb: float) -> TooLarge | None:
        if memory_mb > self.bounds.memory_mb:
            needed = f"{self.bounds.memory_mb:,.0f} MB of memory"
        elif spent_s > self.bounds.cpu_s:
            needed = f"{self.bounds.cpu_s:g} s of work"
        else:
            return None
        return TooLarge(f"This needs more than {needed}, so it was stopped. Try a smaller one.")

    def _leave_in(self, wait_s: float) -> None:
        if self._leaving:
            self._leaving.cancel()
        self._leaving = None
        if wait_s < math.inf:
            self._leaving = asyncio.get_running_loop().call_later(wait_s, self.empty)
