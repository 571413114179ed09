"""Which files make up a library. Each has a stamp, which changes when its bytes do."""

import sqlite3
from contextlib import suppress
from pathlib import Path

from voicebooth.studio.storage.bucket.files import KEY_FILE

VERSION_FILE = "printf('takes/%s/%d-%d.pcm', take_id, position, number)"
CLIP_FILE = "printf('clips/%s.flac', id)"
LISTENING_FILE = (
    "printf('listening/%s/%s/%d.wav', test_id, iif(status = 'draft', 'draft', 'clips'), number)"
)
# Freezing leaves out an item on which any system failed, or which the owner left out.
LISTENING_CLIPS = """listening_clips JOIN listening_tests ON id = test_id
    WHERE duration_s IS NOT NULL AND (status = 'draft' OR (test_id, item) NOT IN
        (SELECT test_id, item FROM listening_clips WHERE error IS NOT NULL OR left_out))"""
_NAMED = f"""
    SELECT {VERSION_FILE}, samples || ' ' || working_s FROM versions
    UNION ALL SELECT {CLIP_FILE}, '' FROM clips
    UNION ALL SELECT {LISTENING_FILE}, duration_s || setbacks || ifnull(digest, '')
        FROM {LISTENING_CLIPS}
"""
UPLOADS = "listening/uploads"
# An evaluation's results are copied. Its clips can be thousands, and can be made again.
_RESULTS = [f"evaluations/*/*.{ending}" for ending in ("json", "html", "svg", "csv")]
_LOOSE = (KEY_FILE, "clips/recordings/*.flac", f"{UPLOADS}/*.zip", *_RESULTS)


def take_snapshot(db: sqlite3.Connection, path: Path) -> None:
    """SQLite's backup API would copy whole pages, whose unused parts can hold deleted words."""
    db.execute("VACUUM INTO ?", (str(path),))


def named_files(db: sqlite3.Connection) -> dict[str, str]:
    """Those that rows name. They are finished, and listing them costs no look at the disk."""
    return dict(db.execute(_NAMED))


def loose_files(folder: Path) -> dict[str, str]:
    """The few that come and go while the database stays as it is."""
    stamps = {}
    for path in (path for pattern in _LOOSE for path in folder.glob(pattern)):
        with suppress(FileNotFoundError):
            stat = path.stat()
            stamps[path.relative_to(folder).as_posix()] = f"{stat.st_size} {stat.st_mtime_ns}"
    return stamps


def is_loose(name: str) -> bool:
    return any(map(Path(name).match, _LOOSE))
