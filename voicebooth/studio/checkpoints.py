"""The checkpoints that the library lists. Each process that opens it follows that list."""

import asyncio
import logging
from contextlib import suppress

from voicebooth.core.errors import Conflict, Damaged, NotFound, VoiceboothError
from voicebooth.runtime.catalog import Entry
from voicebooth.runtime.pool import EnginePool
from voicebooth.studio.storage.database import Database

_log = logging.getLogger(__name__)


class Checkpoints:
    def __init__(self, database: Database, pool: EnginePool) -> None:
        self._database = database
        self._pool = pool
        self._followed: dict[str, str] = {}
        self._following = asyncio.Lock()

    def listed(self) -> dict[str, str]:
        return dict(self._database.glance("SELECT name, source FROM checkpoints ORDER BY name"))

    async def add(self, entry: Entry) -> None:
        await self._change("REPLACE INTO checkpoints VALUES (?, ?)", entry.name, entry.source)

    async def remove(self, name: str) -> None:
        if (name := name.strip().lower()) not in self.listed():
            raise NotFound(
                f"No checkpoint called {name[:80]!r} was added. One that was given with "
                "--checkpoint goes when Voicebooth starts without it."
            )
        self._pool.require_idle(name)
        await self._change("DELETE FROM checkpoints WHERE name = ?", name)

    async def follow(self) -> None:
        """One that another process has removed goes once its takes have ended."""
        with suppress(Damaged, Conflict):
            if self.listed() != self._followed:
                async with self._following:
                    await asyncio.shield(self._catch_up())

    async def _catch_up(self) -> None:
        listed = self.listed()
        for name, _ in self._followed.items() - listed.items():
            await self._pool.remove(name)
            del self._followed[name]
        for name, source in sorted(listed.items() - self._followed.items()):
            try:
                await self._pool.add(self._pool.checkpoint(name, source))
            except VoiceboothError as error:
                _log.warning("The checkpoint %s is left out. %s", name, error.message)
            self._followed[name] = source

    async def _change(self, statement: str, *values: str) -> None:
        def write() -> None:
            with self._database.writing() as db:
                db.execute(statement, values)

        await asyncio.to_thread(write)
        # One that was left out may be usable now.
        if values[0] not in self._pool.added:
            self._followed.pop(values[0], None)
        await self.follow()
