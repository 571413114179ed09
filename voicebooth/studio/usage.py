"""Visitors' takes, waits and refusals by model and day. Only counts are stored."""

import asyncio
import logging
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from voicebooth.core.errors import Busy, StorageFull, VoiceboothError
from voicebooth.core.people import SHOWCASE, Person
from voicebooth.core.tasks import in_thread
from voicebooth.runtime.pool import EnginePool
from voicebooth.studio.storage.database import Database
from voicebooth.studio.takes.job import Job

_log = logging.getLogger(__name__)

_DAYS_SHOWN = 30


@dataclass
class Counts:
    """A row of the table `usage`."""

    day: str
    model: str
    takes: int = 0
    visitors: int = 0
    wait_s: float = 0
    longest_wait_s: float = 0
    refused_busy: int = 0
    refused_limit: int = 0

    def add(self, other: "Counts") -> None:
        self.takes += other.takes
        self.visitors += other.visitors
        self.wait_s += other.wait_s
        self.longest_wait_s = max(self.longest_wait_s, other.longest_wait_s)
        self.refused_busy += other.refused_busy
        self.refused_limit += other.refused_limit


_Table = dict[tuple[str, str], Counts]


class Usage:
    """It counts in memory until `save`, since each write sends the database to the bucket."""

    def __init__(self, database: Database, pool: EnginePool) -> None:
        self._database = database
        self._pool = pool
        self._unsaved: _Table = {}
        self._saving = asyncio.Lock()
        # A hash of each model and visitor counted on `_day`. After a restart they count again.
        self._seen: set[int] = set()
        self._day = ""

    def watch(self, job: Job) -> None:
        """A resume or a remake is no new take, but it can be refused."""
        take, began = job.take, time.monotonic()
        is_new, had_bytes = not job.is_planned, take.audio_bytes

        def ended(_: object) -> None:
            if isinstance(job.error, Busy) and take.audio_bytes <= had_bytes:
                self._count(job.person, Counts(_day(), take.engine, refused_busy=1))
            elif is_new:
                # Whoever left before any sound waited until then.
                heard_ms = take.first_audio_ms
                wait_s = time.monotonic() - began if heard_ms is None else heard_ms / 1000
                counts = Counts(_day(), take.engine, 1, wait_s=wait_s, longest_wait_s=wait_s)
                self._count(job.person, counts)

        job.task.add_done_callback(ended)

    @contextmanager
    def counting_refusals(self, person: Person, model: str | None = None) -> Iterator[None]:
        """Around the check of a limit."""
        try:
            yield
        except (Busy, StorageFull):
            # A name that is no model's is somebody's text.
            name = (model or "").strip().lower()
            known = name if name in self._pool.names(person) else ""
            self._count(person, Counts(_day(), known, refused_limit=1))
            raise

    async def recent(self) -> list[Counts]:
        """The newest day first."""
        async with self._saving:
            table = await asyncio.to_thread(self._read)
            for counts in self._unsaved.values():
                _add(table, counts)
        by_model = sorted(table.values(), key=lambda row: (not row.model, row.model))
        return sorted(by_model, key=lambda row: row.day, reverse=True)

    async def save(self) -> None:
        """What cannot be written waits for the next time."""
        async with self._saving:
            if not self._unsaved:
                return
            taken, self._unsaved = self._unsaved, {}
            try:
                await in_thread(lambda: self._write(taken))
            except (VoiceboothError, OSError, sqlite3.Error) as error:
                _log.error("The counts of visitors' takes could not be saved. %s", error)
                for counts in taken.values():
                    _add(self._unsaved, counts)

    def _count(self, person: Person, counts: Counts) -> None:
        if person.is_owner or person.id == SHOWCASE.id:
            return
        if counts.day != self._day:
            self._day, self._seen = counts.day, set()
        # Keys are free to make up, so those that no rate has let through are not remembered.
        if counts.model and (who := hash((counts.model, person.counted_as))) not in self._seen:
            self._seen.add(who)
            counts.visitors = 1
        _add(self._unsaved, counts)

    def _read(self) -> _Table:
        with self._database.reading() as db:
            rows = db.execute("SELECT * FROM usage WHERE day > ?", (_day(_DAYS_SHOWN),))
            return {(row["day"], row["model"]): Counts(**row) for row in rows}

    def _write(self, table: _Table) -> None:
        with self._database.writing() as db:
            for key, counts in table.items():
                row = db.execute("SELECT * FROM usage WHERE day = ? AND model = ?", key).fetchone()
                total = Counts(**row) if row else Counts(*key)
                total.add(counts)
                db.execute(f"REPLACE INTO usage VALUES (:{', :'.join(vars(total))})", vars(total))


def _add(table: _Table, counts: Counts) -> None:
    key = counts.day, counts.model
    table.setdefault(key, Counts(*key)).add(counts)


def _day(days_ago: int = 0) -> str:
    return (datetime.now(UTC) - timedelta(days_ago)).date().isoformat()
