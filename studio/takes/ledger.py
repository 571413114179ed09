"""Keeping a running take's record in the store, without delaying its first sound."""

import asyncio
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from core.people import Person
from studio.script import Segment
from studio.takes.take import Part, Status, Take
from studio.takes.take_store import TakeStore

# Long enough for a quick engine's first audio to be on its way to the listener.
_HEAD_START_S = 0.3
_PLANNED_AT_A_TIME = 8


class Ledger:
    """`unplanned` is the text still to be split. Without it, the take is already stored."""

    def __init__(
        self,
        take: Take,
        store: TakeStore,
        unplanned: Iterator[Segment] | None = None,
        clip_ids: list[str] | None = None,
    ) -> None:
        self.take = take
        self.store = store
        self.is_planned = unplanned is None
        self._is_new = unplanned is not None
        self._unplanned = unplanned or iter(())
        self._clip_ids = clip_ids or []
        self._hurry = asyncio.Event()
        self._is_open = False
        self._changed: dict[int, Part] = {}
        self._writing = asyncio.Lock()

    def parts(self) -> Iterator[Part]:
        """Every part, splitting the text only as far as is asked for."""
        position = 0
        while position < len(self.take.parts) or self._plan_one():
            yield self.take.parts[position]
            position += 1

    def hurry(self) -> None:
        self._hurry.set()

    async def open(self) -> None:
        """After the head start, split the rest of the text and store the take as running."""
        if self._is_new:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._hurry.wait(), _HEAD_START_S)
            for part in self.parts():
                if part.position % _PLANNED_AT_A_TIME == _PLANNED_AT_A_TIME - 1:
                    await asyncio.sleep(0)
            self.is_planned = True
            await asyncio.to_thread(self.store.add, self.take, self._clip_ids)
        else:
            await asyncio.to_thread(self.store.save_status, self.take, "running")
        self._is_open = True
        await self.flush()

    def note(self, part: Part) -> None:
        self._changed[part.position] = part

    async def flush(self) -> None:
        async with self._writing:
            while self._is_open and self._changed:
                part = next(iter(self._changed.values()))
                # A copy, since the loop goes on while the thread writes.
                copy = replace(part, versions=[replace(version) for version in part.versions])
                await asyncio.to_thread(self.store.save_part, self.take, copy)
                del self._changed[part.position]

    async def close(self, status: Status) -> None:
        """Store how the take ended. A new one that never made a sound is not kept."""
        take = self.take
        if not self._is_open:
            if self._is_new:
                await asyncio.to_thread(self.store.delete_audio, take.id)
        elif self._is_new and not any(part.versions for part in take.parts):
            await asyncio.to_thread(self.store.delete, Person(take.person), take.id)
        else:
            await self.flush()
            await asyncio.to_thread(self.store.save_status, take, status)
        take.status = status

    def _plan_one(self) -> bool:
        if segment := next(self._unplanned, None):
            self.take.parts.append(Part(len(self.take.parts), segment))
        return segment is not None
