"""Heavy work, done in processes of low priority in which people take turns.

A job is a function that can be imported, with arguments and a result that can be pickled. They are
copied, so a job is told where long audio is and is not handed it.
"""

import asyncio
import os
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from functools import partial
from typing import ParamSpec, Protocol, TypeVar

from voicebooth.core.errors import EngineError, EngineUnavailable
from voicebooth.core.people import Person
from voicebooth.core.tasks import in_thread
from voicebooth.studio.workers.child import WithImports
from voicebooth.studio.workers.place import Bounds, Place
from voicebooth.studio.workers.turns import Turns

__all__ = ["Bounds", "WithImports", "Workers", "usable_cores", "workers_for_files"]

P = ParamSpec("P")
T = TypeVar("T")

# Somebody waits for these jobs too. Any lower, and on a busy machine an upload would crawl.
_OWNERS = Bounds(cpu_s=1800, memory_mb=4000, idle_s=300, kept_mb=300, niceness=3)
_VISITORS = Bounds(cpu_s=120, memory_mb=1000, idle_s=120, kept_mb=300, niceness=6)
_PLACES_EACH = 2
_TRY_AGAIN_S = 5


class Run(Protocol):
    def __call__(self, work: Callable[[], T], /) -> Awaitable[T]: ...


class Workers:
    """A place for each of the bounds. Those in `owners` are kept for the owner.

    No process starts before its first job. With `in_threads` none ever does, and no bound holds.
    """

    def __init__(
        self,
        name: str,
        shared: Sequence[Bounds],
        owners: Sequence[Bounds] = (),
        *,
        in_threads: bool = False,
    ) -> None:
        self._name = name
        self._turns = Turns(len(shared), len(owners))
        self._places = [Place(name, bounds) for bounds in (*owners, *shared)]
        self._in_threads = in_threads
        self._is_closed = False
        self._tried_at = 0.0

    async def run(
        self, person: Person, work: Callable[P, T], /, *given: P.args, **named: P.kwargs
    ) -> T:
        """Cancelling gives up the turn, or ends the job."""
        async with self.turn(person) as run:
            return await run(partial(work, *given, **named))

    @asynccontextmanager
    async def turn(self, person: Person) -> AsyncIterator[Run]:
        """For a job whose preparation should wait for its turn too."""
        async with self._turns.of(person) as place:
            if self._is_closed:
                raise EngineUnavailable("Voicebooth is shutting down.")
            yield in_thread if self._in_threads else self._places[place].run

    async def can_start(self) -> bool:
        """False from a start that failed until one succeeds. Only then does asking try one."""
        failed = [place for place in self._places if place.cannot_start]
        if failed and time.monotonic() > self._tried_at + _TRY_AGAIN_S:
            self._tried_at = time.monotonic()
            trial = Place(self._name, failed[0].bounds)
            try:
                with suppress(EngineError, TimeoutError):
                    await asyncio.wait_for(trial.run(os.getpid), _TRY_AGAIN_S)
                    for place in failed:
                        place.cannot_start = False
            finally:
                trial.empty()
        return not any(place.cannot_start for place in self._places)

    def close(self) -> None:
        self._is_closed = True
        for place in self._places:
            place.empty()


def usable_cores() -> int:
    """In a container, this is its share and not the machine's."""
    from loky import cpu_count

    return int(cpu_count())


def workers_for_files(*, serving: bool) -> Workers:
    """For decoding, encoding, parsing and pictures. A command keeps nobody else waiting."""
    places = [_VISITORS] * _PLACES_EACH, [_OWNERS] * _PLACES_EACH
    return Workers("The worker process", *places, in_threads=not serving)
