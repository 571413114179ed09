"""Takes that are made once and kept with the library, so that anyone hears a model at once.

They belong to `SHOWCASE`, who has a visitor's voices, and whose takes all may hear.
"""

import asyncio
import time
from collections.abc import Callable
from contextlib import aclosing, suppress

from voicebooth.core.errors import Busy, NotFound
from voicebooth.core.people import SHOWCASE, Person
from voicebooth.studio.retries import Retries
from voicebooth.studio.showcase.pieces import Piece, pieces_of
from voicebooth.studio.studio import Studio

# By then, a take that was never filed has been left by a process that was killed.
_ABANDONED_S = 3600


def holder_of(studio: Studio, take_id: str, person: Person) -> Person:
    """As whom `person` may hear the take."""
    is_shown = studio.database.glance("SELECT 1 FROM showcase WHERE take_id = ?", take_id)
    return SHOWCASE if is_shown else person


def stored(studio: Studio, engine: str) -> list[tuple[Piece, str | None]]:
    """Each of the engine's pieces, with the id of its take if that is made. Blocks.

    Until it is made in a shared voice, the one in the example voices stands in.
    """
    takes = dict(studio.database.glance("SELECT stamp, take_id FROM showcase"))
    pieces = pieces_of(studio, engine)
    if any(piece.stamp not in takes for piece in pieces):
        both = zip(pieces, pieces_of(studio, engine, shared=False), strict=True)
        pieces = [
            old if new.stamp not in takes and old.stamp in takes else new for new, old in both
        ]
    return [(piece, takes.get(piece.stamp)) for piece in pieces]


def to_make(studio: Studio, engine: str) -> list[Piece]:
    """Another server may have other weights, so it makes them all again. Blocks."""
    spoken_by = dict(studio.database.glance("SELECT stamp, engine FROM showcase"))
    entry = studio.pool.entry(engine)
    return [
        piece
        for piece in pieces_of(studio, engine)
        if piece.stamp not in spoken_by or (entry.url and spoken_by[piece.stamp] != entry.identity)
    ]


async def make(studio: Studio, piece: Piece, on_wait: Callable[[str], None]) -> None:
    """Its earlier take is heard until this one is whole. `Busy` if it was stopped."""
    job = studio.start(SHOWCASE, piece.order)
    unused: str | None = job.take.id
    try:
        async with aclosing(job.waits()) as waits:
            async for waiting in waits:
                on_wait(waiting.message)
        if (take := await job.wait()).status != "finished":
            raise Busy("The showcase gave way to somebody who wanted to speak.")
        retries = Retries(studio, SHOWCASE, take.id, proofread=False, on_note=on_wait)
        for part in take.parts:
            await retries.mend(part)
        unused = await asyncio.to_thread(_file, studio, piece, take.id)
    finally:
        with suppress(NotFound):
            await studio.delete(SHOWCASE, unused or "")


async def load(studio: Studio, engine: str) -> None:
    """By speaking, so that this too gives way to anyone."""
    piece, *_ = await asyncio.to_thread(pieces_of, studio, engine)
    job = studio.start(SHOWCASE, piece.order, keep=False)
    try:
        await job.wait()
    finally:
        with suppress(NotFound):
            await studio.delete(SHOWCASE, job.take.id)


def _file(studio: Studio, piece: Piece, take_id: str) -> str | None:
    """Returns the take that it replaces."""
    row = (piece.stamp, take_id, studio.pool.identity(piece.order.model))
    with studio.database.writing() as db:
        old = db.execute(
            "DELETE FROM showcase WHERE stamp = ? RETURNING take_id", row[:1]
        ).fetchone()
        db.execute("INSERT INTO showcase VALUES (?, ?, ?)", row)
    return str(old[0]) if old else None


def prune(studio: Studio) -> None:
    """Delete the takes that are outdated, damaged or abandoned. Blocks."""
    rows = studio.database.glance(
        "SELECT id, stamp FROM takes LEFT JOIN showcase ON take_id = id"
        " WHERE person = ? AND (stamp IS NOT NULL OR created_at < ?)",
        SHOWCASE.id,
        time.time() - _ABANDONED_S,
    )
    engines = studio.pool.names() if rows else []
    wanted = {
        piece.stamp
        for engine in engines
        for shared in (True, False)
        for piece in pieces_of(studio, engine, shared=shared)
    }
    for take_id, stamp in rows:
        with suppress(NotFound):
            status = studio.takes.get(SHOWCASE, take_id, verify=True).status
            if status != "running" and (status != "finished" or stamp not in wanted):
                studio.takes.delete(SHOWCASE, take_id)
