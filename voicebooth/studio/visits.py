"""A visitor's requests in progress, so that none stores anything once they have deleted it all."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from weakref import WeakSet

from voicebooth.core.errors import Conflict
from voicebooth.core.people import Person


@dataclass(eq=False)
class _Visit:
    person_id: str
    is_ended: bool = False


_current: ContextVar[_Visit | None] = ContextVar("visit", default=None)


class Visits:
    """A visit lasts as long as its request, or any task that the request began."""

    def __init__(self) -> None:
        # Each is called with a visitor whose data is being deleted.
        self.watchers: list[Callable[[Person], None]] = []
        self._visits: WeakSet[_Visit] = WeakSet()
        self._writing: dict[asyncio.Event, str] = {}

    @contextmanager
    def visit(self, person: Person) -> Iterator[None]:
        visit = _Visit(person.id)
        self._visits.add(visit)
        token = _current.set(visit)
        try:
            yield
        finally:
            _current.reset(token)

    def check(self) -> None:
        if (visit := _current.get()) and visit.is_ended:
            raise Conflict(
                "Your data was deleted while this request was under way, so nothing of it was "
                "kept. Send it again."
            )

    @contextmanager
    def writing(self, person: Person) -> Iterator[None]:
        """Around work in a thread, which cannot be stopped and so has to be waited for."""
        self.check()
        done = asyncio.Event()
        self._writing[done] = person.id
        try:
            yield
        finally:
            del self._writing[done]
            done.set()
        self.check()

    async def end(self, person: Person) -> None:
        """When this returns, no request that began before it will store anything more."""
        for visit in self._visits:
            visit.is_ended |= visit.person_id == person.id
        for watcher in self.watchers:
            watcher(person)
        for done in [done for done, whose in self._writing.items() if whose == person.id]:
            await done.wait()
