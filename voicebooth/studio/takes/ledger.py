"""Keeping a running take's record in the store, without delaying its first sound."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace

from voicebooth.core.errors import StorageFull
from voicebooth.core.people import Person
from voicebooth.studio.script.reading import Segment
from voicebooth.studio.takes.take import Part, Status, Take
from voicebooth.studio.takes.take_store import TakeStore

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
        self._is_ours = asyncio.Event()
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

    async def claimed(self) -> None:
        """Until this returns, a stored take's files may be another process's to write."""
        if not self._is_new:
            await self._is_ours.wait()

    async def open(self) -> None:
        """After the head start, split the rest of the text and store the take as running."""
        if self._is_new:
            if self.take.kept:
                self.store.scratch.note("take", self.take.id)
            with suppress(TimeoutError):
                await asyncio.wait_for(self._hurry.wait(), _HEAD_START_S)
            for part in self.parts():
                if part.position % _PLANNED_AT_A_TIME == _PLANNED_AT_A_TIME - 1:
                    await asyncio.sleep(0)
            self.is_planned = True
            await asyncio.to_thread(self.store.add, self.take, self._clip_ids)
        else:
            await asyncio.to_thread(self.store.claim, self.take)
            self._is_ours.set()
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
        if self._is_new and not any(part.versions for part in take.parts):
            await asyncio.to_thread(self._now_or_later, self._discard)
        elif self._is_open or self._is_new:
            async with self._writing:
                await asyncio.to_thread(self._now_or_later, lambda: self._save(status))
        take.status = "damaged" if take.damage else status

    def _discard(self) -> None:
        if self._is_open:
            self.store.delete(Person(self.take.person), self.take.id)
        else:
            self.store.delete_audio(self.take.id)

    def _now_or_later(self, write: Callable[[], None]) -> None:
        try:
            write()
        except StorageFull:
            self.store.save_later(self.take, write)
            raise

    def _save(self, status: Status) -> None:
        """Whatever is still not stored. Nothing changes the take any more."""
        if not self._is_open:
            self.store.add(self.take, self._clip_ids)
            self._is_open = True
        for part in list(self._changed.values()):
            self.store.save_part(self.take, part)
            del self._changed[part.position]
        self.store.save_status(self.take, status)

    def _plan_one(self) -> bool:
        if segment := next(self._unplanned, None):
            self.take.parts.append(Part(place := len(self.take.parts), segment, place))
        return segment is not None
