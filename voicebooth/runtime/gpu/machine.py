"""What the supervisor needs of a machine: its cards, downloads, and engines that start and stop."""

from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field
from typing import Protocol

from voicebooth.runtime.catalog import Entry
from voicebooth.runtime.gpu.cards import Card
from voicebooth.runtime.gpu.log import EngineLog


@dataclass(frozen=True)
class Address:
    url: str
    key: str = field(repr=False)


class Running(Protocol):
    """One engine. `listening` and `warm_up` raise `StartFailed`."""

    address: Address
    session: int

    async def listening(self) -> None: ...

    async def warm_up(self) -> None: ...

    async def is_alive(self) -> bool: ...

    async def died(self) -> None:
        """Return once it has exited, or has stopped passing its health check."""


class Machine(Protocol):
    async def cards(self) -> list[Card]: ...

    async def free_host_gib(self) -> float: ...

    async def download(self, entry: Entry, log: EngineLog) -> None: ...

    def run(
        self, entry: Entry, card: Card, budget_gib: float | None, log: EngineLog
    ) -> AbstractAsyncContextManager[Running]:
        """With no budget it takes the makers' memory settings. Leaving the block stops it."""
