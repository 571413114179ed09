"""The routes that say how the app and its engines are."""

import asyncio
import logging
import sqlite3
from contextlib import suppress
from functools import partial

from fastapi import APIRouter

from voicebooth.api.dependencies import Asker, TheStudio
from voicebooth.core.errors import StorageFull, VoiceboothError
from voicebooth.runtime.base import EngineStatus
from voicebooth.studio import showcase
from voicebooth.studio.expiry import forget
from voicebooth.studio.storage.database import Database

router = APIRouter()

_log = logging.getLogger(__name__)


class Unhealthy(VoiceboothError):
    status = 503
    code = "unhealthy"


@router.get("/health")
async def check_health(studio: TheStudio) -> dict[str, str]:
    """503 if the library cannot be read or saved to its bucket, or no worker can start.

    An engine that is down and a disk that is full leave it healthy, since a restart mends neither.
    """
    if not await asyncio.to_thread(_is_readable, studio.database):
        raise Unhealthy("The library cannot be read. The log has the cause.")
    if studio.database.unsaved:
        raise Unhealthy("The library is not being saved to its bucket. The log has the cause.")
    for workers in (studio.workers, studio.transcriber.workers):
        if not await workers.can_start():
            raise Unhealthy("Worker processes cannot be started. The log has the cause.")
    return {"status": "ok"}


def _is_readable(database: Database) -> bool:
    try:
        with suppress(StorageFull), database.reading() as db:
            db.execute("SELECT 1 FROM takes LIMIT 1").fetchone()
    except (OSError, sqlite3.Error, VoiceboothError) as error:
        _log.error("The library cannot be read: %s", error)
        return False
    return True


@router.get("/api/me", include_in_schema=False)
async def me(person: Asker, studio: TheStudio) -> dict[str, object]:
    transcriber, settings = studio.transcriber, studio.settings
    return {
        "owner": person.is_owner,
        "public": settings.is_public,
        "transcribes": transcriber.available,
        "how_to_transcribe": transcriber.absence.told_to(person).message,
        "uploads": studio.allowance.takes_recordings_from(person),
        "max_upload_mb": settings.upload_mb_for(person),
        "closed": settings.closed,
        "expiry_h": settings.visitor_expiry_h,
    }


@router.delete("/api/me", include_in_schema=False, status_code=204)
async def forget_me(person: Asker, studio: TheStudio) -> None:
    await forget(studio, person)


@router.get("/api/status/{name}", include_in_schema=False)
async def engine_status(name: str, person: Asker, studio: TheStudio) -> EngineStatus:
    return await studio.pool.status(name, person)


@router.get("/api/showcase/{name}", include_in_schema=False)
async def pieces(name: str, person: Asker, studio: TheStudio) -> list[dict[str, object]]:
    """What the model's examples and samples ask for, each with its stored `take` if it has one."""
    entry = studio.pool.entry(studio.pool.resolve(name, person))
    read = partial(showcase.stored, studio, entry.name)
    # A crowd's threads would fight over the interpreter, and only a checkpoint reads the disk.
    found = read() if entry.is_stock else await asyncio.to_thread(read)
    return [
        {"use": piece.use, "name": piece.name, "take": take_id, **piece.order.model_dump()}
        for piece, take_id in found
    ]
