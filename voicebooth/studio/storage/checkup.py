"""Checking a whole library, which may be in use. It names things by id, and quotes nobody."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from voicebooth.core.errors import DatabaseDamaged, VoiceboothError
from voicebooth.core.people import OWNER
from voicebooth.studio.storage.bucket.contents import (
    CLIP_FILE,
    LISTENING_CLIPS,
    LISTENING_FILE,
    VERSION_FILE,
)
from voicebooth.studio.storage.database import DATABASE_FILE, Database
from voicebooth.studio.storage.scratch import noted_paths
from voicebooth.studio.storage.sound_files import is_as_written, is_whole_wav, read_whole, size_of

_MOST_NAMED = 10
_RESTORE = "Stop Voicebooth, move the data folder away, and put a backup in its place."
_VERSIONS = f"""SELECT {VERSION_FILE}, take_id, coalesce(place, position),
    number = chosen AND place IS NOT NULL, person,
    samples, checksum, instr(findings, '"silent"')
    FROM versions JOIN segments USING (take_id, position) JOIN takes ON id = take_id
    WHERE NOT instr(findings, '"incomplete"')"""


@dataclass(frozen=True)
class Checkup:
    """Each of `faults` says what is damaged and what to do. `notes` need nothing done."""

    summary: str
    faults: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def check_library(data_dir: Path) -> Checkup:
    """Blocks."""
    if not size_of(data_dir / DATABASE_FILE):
        if _audio_in(data_dir):
            return _unusable("is missing or empty, though there is audio beside it")
        return Checkup("There is no library yet.")
    try:
        with closing(Database(data_dir)) as database, database.reading() as db:
            if (verdict := db.execute("PRAGMA integrity_check(1)").fetchone()[0]) != "ok":
                return _unusable(f"is damaged ({' '.join(verdict.split())})")
            return _check_files(db, data_dir)
    except VoiceboothError as error:
        if isinstance(error, DatabaseDamaged) or isinstance(error.__cause__, sqlite3.DatabaseError):
            return _unusable(f"is damaged ({error.__cause__})")
        return Checkup("It could not be checked.", [error.message])


def _unusable(fault: str) -> Checkup:
    return Checkup("Its database cannot be used.", [f"{DATABASE_FILE} {fault}. {_RESTORE}"])


def _check_files(db: sqlite3.Connection, data_dir: Path) -> Checkup:
    if faults := _faults(db, data_dir):
        # What a server deleted or froze during the first look has no row by the second.
        faults = [fault for fault in _faults(db, data_dir) if fault in faults]
    takes, voices, tests = db.execute(
        "SELECT (SELECT count(*) FROM takes), (SELECT count(name) FROM clips),"
        " (SELECT count(*) FROM listening_tests)"
    ).fetchone()
    found = f"Damaged: {len(faults)}." if faults else "Nothing is damaged."
    summary = f"Takes: {takes:,}. Voices: {voices:,}. Listening tests: {tests:,}. {found}"
    return Checkup(summary, faults, list(_strays(db, data_dir)))


def _faults(db: sqlite3.Connection, data_dir: Path) -> list[str]:
    return [*_takes(db, data_dir), *_clips(db, data_dir), *_listening_tests(db, data_dir)]


def _takes(db: sqlite3.Connection, data_dir: Path) -> Iterator[str]:
    lost = defaultdict(list)
    for file, take_id, position, is_heard, person, *written in db.execute(_VERSIONS).fetchall():
        if not is_as_written(data_dir / file, *written):
            lost[take_id, is_heard, person].append(str(position + 1))
    for (take_id, is_heard, person), segments in lost.items():
        if not is_heard:
            what, cure = "a spare version of segment", "The take still plays."
        elif person == OWNER.id:
            what, cure = "segment", f"Run `voicebooth takes resume {take_id} -o take.wav`."
        else:
            what, cure = "segment", "It is a visitor's, who can resume it."
        yield f"Take {take_id}: the audio of {what} {_some(segments)} is missing or damaged. {cure}"


def _clips(db: sqlite3.Connection, data_dir: Path) -> Iterator[str]:
    for file, clip_id, name in db.execute(f"SELECT {CLIP_FILE}, id, name FROM clips").fetchall():
        if not read_whole(data_dir / file):
            cure = "delete the voice and add it again" if name else "upload the recording again"
            yield (
                f"{'Voice' if name else 'Clip'} {clip_id}: {file} is missing or damaged. "
                f"Copy it from a backup, or {cure}."
            )


def _listening_tests(db: sqlite3.Connection, data_dir: Path) -> Iterator[str]:
    lost = defaultdict(list)
    query = f"SELECT {LISTENING_FILE}, test_id, status FROM {LISTENING_CLIPS}"
    for file, test_id, status in db.execute(query).fetchall():
        if not is_whole_wav(data_dir / file):
            lost[test_id, status].append(file)
    for (test_id, status), files in lost.items():
        cure = "make those clips again" if status == "draft" else "close it. Its ratings are safe"
        yield (
            f"Listening test {test_id} has missing or damaged clips: {_some(files)}. "
            f"Copy them from a backup, or {cure}."
        )


def _strays(db: sqlite3.Connection, data_dir: Path) -> Iterator[str]:
    # In this order, since a file gets its note first, and loses it only once it has a row.
    unnamed = _audio_in(data_dir) - noted_paths(data_dir)
    rows = db.execute(f"SELECT 'takes/' || id FROM takes UNION ALL SELECT {CLIP_FILE} FROM clips")
    unnamed -= {name for (name,) in rows}
    if strays := sorted(name for name in unnamed if (data_dir / name).exists()):
        yield (
            f"The database does not name this audio: {_some(strays)}. If the database was lost or "
            "replaced, put the right one back. Otherwise you can delete these."
        )


def _audio_in(data_dir: Path) -> set[str]:
    found = (*data_dir.glob("takes/*/"), *data_dir.glob("clips/*.flac"))
    return {path.relative_to(data_dir).as_posix() for path in found}


def _some(names: list[str]) -> str:
    more = len(names) - _MOST_NAMED
    return ", ".join(names[:_MOST_NAMED]) + f" and {more:,} more" * (more > 0)
