"""A take's text, speakers and order of segments: changing them, and going back."""

import json
import sqlite3
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import count

from pydantic import TypeAdapter

from voicebooth.core.errors import Conflict
from voicebooth.studio.script.reading import Segment
from voicebooth.studio.takes.take import Part, Speaker, Take
from voicebooth.studio.takes.take_store import TakeStore

_MOST_UNDONE = 20


@dataclass(frozen=True)
class Layout:
    """Each of `lines` is a segment, and the key of the part whose versions it has, if any."""

    text: str
    lines: list[tuple[Segment, int | None]]
    speakers: dict[str, Speaker]
    warnings: list[str]


_LAYOUT = TypeAdapter(Layout)


def update(store: TakeStore, take: Take, was: Layout, layout: Layout, clips: Iterable[str]) -> None:
    """`was` is how the take stands, and is kept for `undo`. Blocks."""
    with store.rearranging(take) as db:
        kept = (take.id, take.revision, _LAYOUT.dump_json(was).decode())
        db.execute("INSERT INTO layouts VALUES (?, ?, ?)", kept)
        db.execute(
            "DELETE FROM layouts WHERE take_id = ?1 AND revision NOT IN"
            " (SELECT revision FROM layouts WHERE take_id = ?1 ORDER BY revision DESC LIMIT ?2)",
            (take.id, _MOST_UNDONE),
        )
        db.executemany(
            "INSERT OR IGNORE INTO take_clips VALUES (?, ?)", [(take.id, c) for c in clips]
        )
        _arrange(db, take, layout)


def undo(store: TakeStore, take: Take) -> None:
    """Blocks."""
    with store.rearranging(take) as db:
        rows = db.execute(
            "DELETE FROM layouts WHERE take_id = ?1 AND revision ="
            " (SELECT max(revision) FROM layouts WHERE take_id = ?1) RETURNING layout",
            (take.id,),
        ).fetchall()
        if not rows:
            raise Conflict("This take has no update to undo.")
        layout = _LAYOUT.validate_json(rows[0]["layout"])
        # A voice may have been renamed since.
        names = dict(
            db.execute(
                "SELECT id, name FROM clips WHERE person = ? AND name IS NOT NULL", (take.person,)
            )
        )
        speakers = {
            tag: replace(speaker, name=names.get(speaker.voice, speaker.name))
            for tag, speaker in layout.speakers.items()
        }
        _arrange(db, take, replace(layout, speakers=speakers))


def _arrange(db: sqlite3.Connection, take: Take, layout: Layout) -> None:
    """What leaves the take keeps its audio, for an undo and as a designed voice's reference."""
    old = {part.key: part for part in (*take.parts, *take.retired) if part.versions}
    keys, take.parts = count(max(old, default=-1) + 1), []
    for place, (segment, key) in enumerate(layout.lines):
        part = old.pop(key) if key in old else Part(place, segment, next(keys))
        for version in part.versions:
            words = version.text or part.segment.text
            version.text = None if words == segment.text else words
        take.parts.append(replace(part, position=place, segment=segment))
    take.retired = list(old.values())
    take.text, take.speakers, take.warnings = layout.text, layout.speakers, layout.warnings
    whose = (take.id,)
    db.execute("UPDATE segments SET place = NULL WHERE take_id = ?", whose)
    db.execute(
        "DELETE FROM segments WHERE take_id = ?1"
        " AND position NOT IN (SELECT position FROM versions WHERE take_id = ?1)",
        whose,
    )
    db.execute("DELETE FROM speakers WHERE take_id = ?", whose)
    TakeStore.write_script(db, take)
    db.executemany(
        "UPDATE versions SET text = ? WHERE take_id = ? AND position = ? AND number = ?",
        [
            (each.text, take.id, part.key, each.number)
            for part in take.parts
            for each in part.versions
        ],
    )
    db.execute(
        "UPDATE takes SET text = ?, warnings = ? WHERE id = ?",
        (take.text, json.dumps(take.warnings), take.id),
    )
