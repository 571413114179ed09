"""Deleting visitors' data: when they ask, and when it is old. The owner's is never touched."""

import asyncio
import time
from contextlib import suppress

from voicebooth.core.errors import Forbidden, NotFound, StorageFull
from voicebooth.core.people import KEYLESS, OWNER, SHOWCASE, Person
from voicebooth.studio import showcase
from voicebooth.studio.studio import Studio

# A keyless visitor cannot come back for anything, except through a link that lasts this long.
KEYLESS_KEPT_S = 600


async def forget(studio: Studio, person: Person) -> None:
    """Stop and delete everything of one visitor's."""
    if person.is_owner:
        raise Forbidden("This deletes a visitor's data. Delete your own from the Library.")
    await studio.allowance.visits.end(person)
    jobs = [job for job in studio.jobs.values() if job.person.id == person.id]
    for job in jobs:
        job.stop()
    await asyncio.gather(*(asyncio.shield(job.task) for job in jobs))
    # First, or a take that has no rows could get them in the room that the others leave.
    await asyncio.to_thread(studio.takes.delete_unkept, person)
    await asyncio.to_thread(_delete, studio, "person = :id", {"id": person.id})
    await asyncio.to_thread(studio.voices.store.delete_held, person)
    await asyncio.to_thread(studio.scratch.sweep, studio.database)
    studio.allowance.settle(person)


async def expire(studio: Studio) -> None:
    """Delete what is past its time. A take that is being made is left for the next round."""
    now = time.time()
    old = (
        "person NOT IN (:owner, :showcase)"
        " AND (created_at < :old OR person GLOB :keyless AND created_at < :left)"
    )
    values = {
        "owner": OWNER.id,
        "showcase": SHOWCASE.id,
        "old": now - 3600 * studio.settings.visitor_expiry_h,
        "keyless": f"{KEYLESS}*",
        "left": now - KEYLESS_KEPT_S,
    }
    await asyncio.to_thread(studio.takes.catch_up)
    await asyncio.to_thread(studio.scratch.sweep, studio.database)
    await asyncio.to_thread(_delete, studio, old, values)
    await asyncio.to_thread(showcase.prune, studio)
    await asyncio.to_thread(studio.database.reserve.top_up)
    await asyncio.to_thread(studio.voices.store.sweep)
    disk = studio.allowance.disk
    disk.replace(await asyncio.to_thread(disk.read_all, [*studio.jobs]))


def _delete(studio: Studio, which: str, values: dict[str, object]) -> None:
    with studio.database.reading() as db:
        takes = db.execute(f"SELECT person, id FROM takes WHERE {which}", values).fetchall()
        clips = db.execute(f"SELECT person, id FROM clips WHERE {which}", values).fetchall()
        listed = db.execute(f"SELECT 1 FROM pronunciations WHERE {which}", values).fetchone()
    for person_id, take_id in takes:
        if take_id not in studio.jobs:
            with suppress(NotFound):
                studio.takes.delete(Person(person_id), take_id)
    for person_id, clip_id in clips:
        if clip := studio.voices.store.find(Person(person_id), clip_id):
            studio.voices.store.delete(clip)
    if listed:
        query = f"DELETE FROM pronunciations WHERE {which}"
        studio.database.change(lambda db: db.execute(query, values))
    if listed or any(not Person(person_id).is_keyless for person_id, _ in takes + clips):
        with suppress(StorageFull):
            studio.database.reserve.cover(lambda: _empty_log(studio))


def _empty_log(studio: Studio) -> None:
    """SQLite's log would keep the deleted words until it is next written over."""
    with studio.database.reading() as db:
        db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
