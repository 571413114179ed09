"""The line in front of one engine: bounded, and served in turns, one request from each person."""

import asyncio
from collections import deque
from collections.abc import AsyncGenerator, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

from core.errors import Busy
from core.people import Person
from engines.base import Waiting

_NEWS_EVERY_S = 0.5
_RETRY_AFTER_S = 5


@dataclass(eq=False)
class Ticket:
    person_id: str
    weight: int
    admitted: asyncio.Event = field(default_factory=asyncio.Event)


class FairQueue:
    """`places` requests run at once, and `limit` more may wait."""

    def __init__(self, title: str, places: int, limit: int) -> None:
        self._title = title
        self._places = places
        self._limit = limit
        self._taken = 0
        # In the order of their turns: whoever is served goes to the back.
        self._lines: dict[str, deque[Ticket]] = {}
        self.waiting = 0
        self.speaking = 0

    def check_room(self, person: Person, *, waiting: int, theirs: int) -> None:
        """Refuse one more request where `waiting` wait already, `theirs` of them this person's."""
        share = self._limit if person.is_owner else max(1, self._limit // 2)
        if waiting >= self._limit or theirs >= share:
            raise Busy(
                f"Too many requests are waiting for {self._title}. Try again in a few seconds.",
                retry_after_s=_RETRY_AFTER_S,
            )

    @contextmanager
    def join(self, person: Person, weight: int = 1) -> Iterator[Ticket]:
        """Stand in line, or raise `Busy`. The place is given up when the block ends."""
        theirs = len(self._lines.get(person.counted_as, ()))
        self.check_room(person, waiting=self.waiting, theirs=theirs)
        ticket = Ticket(person.counted_as, min(weight, self._places))
        self._lines.setdefault(person.counted_as, deque()).append(ticket)
        self.waiting += 1
        self._admit()
        try:
            yield ticket
        finally:
            self._leave(ticket)

    async def wait(self, ticket: Ticket) -> AsyncGenerator[Waiting]:
        """Tell the ticket's place whenever it changes, until it is admitted."""
        told = None
        while not ticket.admitted.is_set():
            if (place := self.place(ticket)) != told:
                told = place
                yield Waiting(f"Waiting for {self._title}: number {place} in line")
            await wait_for(ticket.admitted, _NEWS_EVERY_S)

    def place(self, ticket: Ticket) -> int:
        """Where a waiting ticket stands, from 1."""
        turns = self._lines[ticket.person_id].index(ticket) + 1
        place = 0
        for person_id, line in self._lines.items():
            place += min(len(line), turns)
            if person_id == ticket.person_id:
                turns -= 1
        return place

    def _admit(self) -> None:
        # Nobody overtakes a heavy request, or light ones could keep it out for ever.
        while self._lines:
            person_id, line = next(iter(self._lines.items()))
            if self._taken + line[0].weight > self._places:
                return
            ticket = line.popleft()
            del self._lines[person_id]
            if line:
                self._lines[person_id] = line
            self._taken += ticket.weight
            self.waiting -= 1
            self.speaking += 1
            ticket.admitted.set()

    def _leave(self, ticket: Ticket) -> None:
        if ticket.admitted.is_set():
            self._taken -= ticket.weight
            self.speaking -= 1
        else:
            self._lines[ticket.person_id].remove(ticket)
            if not self._lines[ticket.person_id]:
                del self._lines[ticket.person_id]
            self.waiting -= 1
        self._admit()


async def wait_for(event: asyncio.Event, longest_s: float) -> None:
    """Return when the event is set, or when the time is up."""
    with suppress(TimeoutError):
        async with asyncio.timeout(longest_s):
            await event.wait()
