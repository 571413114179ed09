"""The checkpoints that the library lists. Each process that opens it follows that list."""

import asyncio
import logging
import sqlite3
from collections.abc import Mapping
from contextlib import closing, suppress
from pathlib import Path

from voicebooth.core.errors import Conflict, Damaged, NotFound, VoiceboothError
from voicebooth.core.people import SHOWCASE
from voicebooth.runtime.catalog import Entry
from voicebooth.runtime.pool import EnginePool
from voicebooth.studio.storage.database import DATABASE_FILE, Database, connect_to
from voicebooth.studio.takes.job import Job

_LISTED = "SELECT name, source FROM checkpoints ORDER BY name"

_log = logging.getLogger(__name__)


def added_in(data_dir: Path) -> dict[str, str]:
    """Each one's source. It makes and upgrades no library, so a mere look can call it."""
    with suppress(sqlite3.Error), closing(connect_to(data_dir / DATABASE_FILE)) as db:
        return dict(db.execute(_LISTED))
    return {}


class Checkpoints:
    def __init__(self, database: Database, pool: EnginePool, jobs: Mapping[str, Job]) -> None:
        self._database = database
        self._pool = pool
        self._jobs = jobs
        self._followed = {name: entry.source for name, entry in pool.added.items()}
        self._following = asyncio.Lock()

    def listed(self) -> dict[str, str]:
        return dict(self._database.glance(_LISTED))

    async def add(self, entry: Entry) -> None:
        await self._change("REPLACE INTO checkpoints VALUES (?, ?)", entry.name, entry.source)

    async def remove(self, name: str) -> None:
        if (name := name.strip().lower()) not in self.listed():
            raise NotFound(
                f"No checkpoint called {name[:80]!r} was added. One that was given with "
                "--checkpoint goes when Voicebooth starts without it."
            )
        if any(job.person != SHOWCASE for job in self._jobs_of(name)):
            raise Conflict(f"Somebody is making a take with {name}. Try again once it has ended.")
        await self._change("DELETE FROM checkpoints WHERE name = ?", name)

    async def follow(self) -> None:
        with suppress(Damaged):
            if self.listed() != self._followed:
                async with self._following:
                    await self._catch_up()

    async def _catch_up(self) -> None:
        listed = self.listed()
        for name, _ in self._followed.items() - listed.items():
            # The name may now stand for other weights, so none of its takes can go on.
            while name in self._pool.added and (jobs := self._jobs_of(name)):
                for job in jobs:
                    job.stop()
                await asyncio.wait([job.task for job in jobs])
            del self._followed[name]
            await self._pool.remove(name)
        for name, source in sorted(listed.items() - self._followed.items()):
            try:
                await self._pool.add(self._pool.checkpoint(name, source))
            except VoiceboothError as error:
                _log.warning("The checkpoint %s is left out. %s", name, error.message)
            self._followed[name] = source

    def _jobs_of(self, name: str) -> list[Job]:
        return [j for j in self._jobs.values() if j.take.engine == name and not j.task.done()]

    async def _change(self, statement: str, *values: str) -> None:
        def write() -> None:
            with self._database.writing() as db:
                db.execute(statement, values)

        await asyncio.to_thread(write)
        # One that was left out may be usable now.
        if values[0] not in self._pool.added:
            self._followed.pop(values[0], None)
        await self.follow()
