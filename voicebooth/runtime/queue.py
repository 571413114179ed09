"""The line in front of one engine. `schedule` says who is served next."""

import asyncio
from collections.abc import AsyncGenerator, Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain, zip_longest

from voicebooth.core.people import Person
from voicebooth.runtime.base import Waiting
from voicebooth.runtime.playback import Need, Playback
from voicebooth.runtime.schedule import Schedule, Ticket, goes_first, has_begun

_NEWS_EVERY_S = 0.5


class FairQueue:
    """`places` requests run at once. The pool limits how many takes may wait."""

    def __init__(self, title: str, places: int) -> None:
        self._title = title
        self._places = places
        self._taken = 0
        self._schedule = Schedule(places)
        # In the order of their turns: whoever is served goes to the back.
        self._lines: dict[str, list[Ticket]] = {}
        # Each ticket's place, worked out once for all who ask between two changes.
        self._numbers: dict[Ticket, int] = {}
        self.waiting = 0
        self.speaking = 0

    @contextmanager
    def join(self, person: Person, weight: int, need: Need | None = None) -> Iterator[Ticket]:
        """Stand in line. The place is given up when the block ends."""
        if need:
            need.playback.on_end.add(self._take_ended)
        ticket = Ticket(person.counted_as, min(weight, self._places), need=need)
        self._lines.setdefault(person.counted_as, []).append(ticket)
        self.waiting += 1
        self._admit()
        try:
            yield ticket
        finally:
            self._leave(ticket)

    async def wait(
        self, ticket: Ticket, is_closed: Callable[[], bool] = lambda: False
    ) -> AsyncGenerator[Waiting]:
        """Tell the ticket's place whenever it changes, until it is admitted.

        A take that has yet to begin gives up once the engine `is_closed`. It is held back for the
        takes that are playing, and those cannot go on.
        """
        told = None
        while not ticket.admitted.is_set():
            if has_begun(ticket):
                # Its turn comes by the audio that it has in hand, and not by a place.
                yield Waiting(f"Waiting for {self._title} to go on")
                await ticket.admitted.wait()
                return
            if ticket.need and is_closed():
                return
            if (place := self.place(ticket)) != told:
                told = place
                yield Waiting(f"Waiting for {self._title}: number {place} in line")
            await wait_for(ticket.admitted, _NEWS_EVERY_S)

    def place(self, ticket: Ticket) -> int:
        """Where a waiting ticket stands, from 1, among the takes that have yet to begin."""
        if not self._numbers:
            lines = [{_take_of(t): t for t in line if not has_begun(t)} for line in self._in_turn]
            turns = chain.from_iterable(zip_longest(*(line.values() for line in lines)))
            order = sorted(filter(None, turns), key=lambda each: not goes_first(each))
            numbers = {_take_of(each): number for number, each in enumerate(order, 1)}
            self._numbers = {t: numbers.get(_take_of(t), 1) for t in chain(*self._in_turn)}
        return self._numbers[ticket]

    @property
    def _in_turn(self) -> list[list[Ticket]]:
        return list(self._lines.values())

    def _admit(self) -> None:
        self._numbers = {}
        while self._lines and self._taken < self._places:
            ticket = self._schedule.next_of(self._in_turn)
            # Nobody overtakes a heavy request, or light ones could keep it out for ever.
            if not ticket or self._taken + ticket.weight > self._places:
                return
            line = self._lines.pop(ticket.person_id)
            line.remove(ticket)
            if line:
                self._lines[ticket.person_id] = line
            self._taken += ticket.weight
            self.waiting -= 1
            self.speaking += 1
            self._schedule.started(ticket)
            ticket.admitted.set()

    def _leave(self, ticket: Ticket) -> None:
        if ticket.admitted.is_set():
            self._taken -= ticket.weight
            self.speaking -= 1
            self._schedule.ended(ticket)
        else:
            self._lines[ticket.person_id].remove(ticket)
            if not self._lines[ticket.person_id]:
                del self._lines[ticket.person_id]
            self.waiting -= 1
        self._admit()

    def _take_ended(self, take: Playback) -> None:
        self._schedule.forget(take)
        self._admit()


def _take_of(ticket: Ticket) -> Playback | Ticket:
    return ticket.need.playback if ticket.need else ticket


async def wait_for(event: asyncio.Event, longest_s: float) -> None:
    """Return when the event is set, or when the time is up."""
    with suppress(TimeoutError):
        async with asyncio.timeout(longest_s):
            await event.wait()
