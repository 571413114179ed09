"""Those who follow a job: waking them when it changes, and noticing when all have gone."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager


class Audience:
    """`on_deserted` is called once nobody has attended for `patience_s`; with None, never."""

    def __init__(self, patience_s: float | None, on_deserted: Callable[[], None]) -> None:
        # Set at the next change. Take it before looking, so that no change is missed.
        self.changed = asyncio.Event()
        self._loop = asyncio.get_running_loop()
        self._patience_s = patience_s
        self._on_deserted = on_deserted
        self._present = 0
        self._countdown: asyncio.TimerHandle | None = None
        self._recount(0)

    def announce(self) -> None:
        self.changed.set()
        self.changed = asyncio.Event()

    async def until(self, condition: Callable[[], bool]) -> None:
        while not condition():
            await self.changed.wait()

    @contextmanager
    def attending(self) -> Iterator[None]:
        self._recount(+1)
        try:
            yield
        finally:
            self._recount(-1)

    def dismiss(self) -> None:
        self._patience_s = None
        self._recount(0)
        self.announce()

    def _recount(self, change: int) -> None:
        self._present += change
        if self._countdown:
            self._countdown.cancel()
        if not self._present and self._patience_s is not None:
            self._countdown = self._loop.call_later(self._patience_s, self._on_deserted)
