"""Bringing a restored database in line with the audio that reached the bucket.

A bucket stores files late and in any order, so after a sudden stop a row may have no file.
"""

import json
import os
import re
import sqlite3
from collections.abc import Mapping
from pathlib import Path

from voicebooth.core.audio import SAMPLE_BYTES
from voicebooth.studio.storage.bucket.contents import (
    CLIP_FILE,
    LISTENING_CLIPS,
    LISTENING_FILE,
    UPLOADS,
    VERSION_FILE,
)

_SEGMENT = "take_id = :take_id AND position = :position"
_CLIPS_LOST = "Some of its clips were lost. Make a new test to go on."
_WITH_PLANS = ("listening_tests", "evaluations")
# In a plan's JSON: a string that begins with a data folder, and goes on to an upload in it.
_UPLOAD = re.compile(rf'(?<!\\)("(?:[^"\\]|\\.)*)/{UPLOADS}/([0-9a-f]{{20}}\.zip)')


def repair(db: sqlite3.Connection, folder: Path, sizes: Mapping[str, int]) -> int:
    """`sizes` has the bytes of each file that is in `folder`. Returns how many are lacking."""
    return _takes(db, folder, sizes) + _voices(db, sizes) + _listening_tests(db, sizes)


def follow_uploads(db: sqlite3.Connection, old: Path, new: Path) -> None:
    """Plans know their uploaded zips by whole paths, which change when the library moves."""
    paths = [
        json.dumps(f"{folder / UPLOADS}{os.sep}", ensure_ascii=False)[:-1] for folder in (old, new)
    ]
    for table in _WITH_PLANS:
        db.execute(f"UPDATE {table} SET plan = replace(plan, ?, ?)", paths)


def former_folders(db: sqlite3.Connection, folder: Path) -> set[Path]:
    """The other data folders in which plans look for uploads that `folder` has."""
    if not (names := {path.name for path in (folder / UPLOADS).glob("*.zip")}):
        return set()
    found = {
        start
        for table in _WITH_PLANS
        for (plan,) in db.execute(f"SELECT plan FROM {table} WHERE instr(plan, ?)", (UPLOADS,))
        for start, name in _UPLOAD.findall(plan)
        if name in names
    }
    return {Path(json.loads(f'{start}"')) for start in found} - {folder, folder.absolute()}


def _takes(db: sqlite3.Connection, folder: Path, sizes: Mapping[str, int]) -> int:
    # Last first, so that no version is renumbered before its turn.
    rows = db.execute(f"SELECT {VERSION_FILE} AS file, * FROM versions ORDER BY number DESC")
    lost = [row for row in rows if sizes.get(row["file"], 0) < row["samples"] * SAMPLE_BYTES]
    for row in lost:
        _drop_version(db, folder, dict(row))
    return len(lost)


def _drop_version(db: sqlite3.Connection, folder: Path, lost: dict[str, object]) -> None:
    """Later versions close the gap. With none left, the take can be resumed."""
    db.execute(f"DELETE FROM versions WHERE {_SEGMENT} AND number = :number", lost)
    later = f"SELECT number, {VERSION_FILE} FROM versions WHERE {_SEGMENT} AND number > :number"
    gap = folder / str(lost["file"])
    for number, file in db.execute(f"{later} ORDER BY number", lost).fetchall():
        db.execute(
            f"UPDATE versions SET number = number - 1 WHERE {_SEGMENT} AND number = :number",
            lost | {"number": number},
        )
        # Touched, so that it is not taken for the file that the bucket has under that name.
        (folder / file).replace(gap).touch()
        gap = folder / file
    db.execute(
        f"UPDATE segments SET chosen = (SELECT max(number) FROM versions WHERE {_SEGMENT}"
        f" AND number <= max(0, chosen - (chosen >= :number))) WHERE {_SEGMENT}",
        lost,
    )
    db.execute(
        "UPDATE takes SET status = 'interrupted', duration_s = (SELECT total(samples) FROM versions"
        " WHERE take_id = id AND number = 0 AND position < :position) / rate_hz"
        f" WHERE id = :take_id AND NOT EXISTS (SELECT 1 FROM versions WHERE {_SEGMENT})",
        lost,
    )


def _voices(db: sqlite3.Connection, sizes: Mapping[str, int]) -> int:
    rows = db.execute(f"SELECT {CLIP_FILE}, id FROM clips")
    lost = [(clip_id,) for file, clip_id in rows if not sizes.get(file)]
    db.executemany("DELETE FROM clips WHERE id = ?", lost)
    return len(lost)


def _listening_tests(db: sqlite3.Connection, sizes: Mapping[str, int]) -> int:
    """A draft's clip can be made again. A frozen test is closed, and keeps its ratings."""
    rows = db.execute(f"SELECT {LISTENING_FILE}, test_id, number, status FROM {LISTENING_CLIPS}")
    lost = [clip for file, *clip in rows if not sizes.get(file)]
    for test_id, number, status in lost:
        if status == "draft":
            db.execute(
                "UPDATE listening_clips SET duration_s = NULL WHERE test_id = ? AND number = ?",
                (test_id, number),
            )
        else:
            db.execute(
                "UPDATE listening_tests SET status = 'closed', problem = ? WHERE id = ?",
                (_CLIPS_LOST, test_id),
            )
    return len(lost)
