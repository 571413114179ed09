"""What a client leaves with us between two of its requests."""

import asyncio
from collections.abc import Callable
from typing import Generic, TypeVar

LIFETIME_S = 600

T = TypeVar("T")


class ExpiringStore(Generic[T]):
    """A thing is found only by its holder. It goes when it is old, or when the store is full."""

    def __init__(self, most: int, discard: Callable[[T], object] = lambda _: None) -> None:
        self._most = most
        self._discard = discard
        self._things: dict[tuple[str, str], tuple[T, asyncio.TimerHandle]] = {}

    def put(self, holder: str, name: str, thing: T) -> None:
        self.take(holder, name)
        if len(self._things) >= self._most:
            self._drop(*next(iter(self._things)))
        timer = asyncio.get_running_loop().call_later(LIFETIME_S, self._drop, holder, name)
        self._things[holder, name] = (thing, timer)

    def get(self, holder: str, name: str) -> T | None:
        found = self._things.get((holder, name))
        return found[0] if found else None

    def take(self, holder: str, name: str) -> T | None:
        if found := self._things.pop((holder, name), None):
            found[1].cancel()
        return found[0] if found else None

    def clear(self, holder: str) -> None:
        for key in [key for key in self._things if key[0] == holder]:
            self._drop(*key)

    def _drop(self, holder: str, name: str) -> None:
        if (thing := self.take(holder, name)) is not None:
            self._discard(thing)
