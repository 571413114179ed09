"""Who is next for one of a few places."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from itertools import count

from voicebooth.core.people import Person


class Turns:
    """Places are numbered from 0, and the first `owners` of them are kept for the owner.

    With none kept, the owner goes first. A visitor holds one place at a time, and the next turn
    goes to the address, and then to the visitor there, whose last turn is the longest ago.
    """

    def __init__(self, shared: int, owners: int = 0) -> None:
        self._shared = range(owners, owners + shared)
        self._owners = range(owners) or self._shared
        self._holders: dict[int, Person] = {}
        self._waiting: dict[asyncio.Future[int], Person] = {}
        self._last_turn: dict[str, int] = {}
        self._clock = count(1)

    @asynccontextmanager
    async def of(self, person: Person) -> AsyncIterator[int]:
        turn: asyncio.Future[int] = asyncio.get_running_loop().create_future()
        self._waiting[turn] = person
        try:
            self._call_next()
            yield await turn
        finally:
            self._waiting.pop(turn, None)
            if turn.done() and not turn.cancelled():
                del self._holders[turn.result()]
            self._call_next()

    def _call_next(self) -> None:
        for turn, person in sorted(self._waiting.items(), key=lambda each: self._rank(each[1])):
            if not turn.done() and (place := self._free_for(person)) is not None:
                self._holders[place] = self._waiting.pop(turn)
                now = next(self._clock)
                self._last_turn |= {person.address: now, person.counted_as: now}
                turn.set_result(place)
        if not (self._waiting or self._holders):
            self._last_turn.clear()

    def _rank(self, person: Person) -> tuple[bool, int, int]:
        last = self._last_turn.get
        return not person.is_owner, last(person.address, 0), last(person.counted_as, 0)

    def _free_for(self, person: Person) -> int | None:
        holding = (holder.counted_as for holder in self._holders.values())
        if not person.is_owner and person.counted_as in holding:
            return None
        places = self._owners if person.is_owner else self._shared
        return next((place for place in places if place not in self._holders), None)
