"""Filling an empty data folder from the bucket, which is only read."""

import logging
import os
import shutil
import sqlite3
import time
from contextlib import closing
from pathlib import Path

from filelock import FileLock

from voicebooth.core.errors import VoiceboothError, writing_to_disk
from voicebooth.studio.storage.bucket.contents import is_loose, named_files
from voicebooth.studio.storage.bucket.files import (
    ORIGIN_FILE,
    copy,
    digest,
    each,
    is_audio,
    list_library,
    read_header,
)
from voicebooth.studio.storage.bucket.repair import follow_uploads, repair
from voicebooth.studio.storage.database import DATABASE_FILE, Database, require_known_format

_log = logging.getLogger(__name__)

_RETRY_AFTER_S = (1, 2, 4, 8, 15)
_WAL = f"{DATABASE_FILE}-wal"


def restore(bucket: Path, data_dir: Path) -> None:
    """The database is put in place last, so a folder that has one is whole, and is left alone."""
    data_dir.mkdir(parents=True, exist_ok=True, mode=0o700)
    with FileLock(data_dir / "restore.lock"):
        if not (data_dir / DATABASE_FILE).exists():
            _restore_patiently(bucket, data_dir)


def _restore_patiently(bucket: Path, data_dir: Path) -> None:
    staging = data_dir / "restoring"
    for wait_s in (*_RETRY_AFTER_S, None):
        try:
            shutil.rmtree(staging, ignore_errors=True)
            with writing_to_disk():
                _restore(bucket, data_dir, staging)
            break
        except OSError as error:
            problem = f"The library in {bucket} cannot be restored: {error}."
            if wait_s is None:
                raise VoiceboothError(
                    f"{problem} Check that the bucket is mounted and readable, then start again."
                ) from error
            _log.warning("%s Trying again in %g s.", problem, wait_s)
            time.sleep(wait_s)
        finally:
            shutil.rmtree(staging, ignore_errors=True)


def _restore(bucket: Path, data_dir: Path, staging: Path) -> None:
    began, found = time.monotonic(), list_library(bucket)

    def fetch(name: str) -> None:
        copy(bucket / name, data_dir / name)
        # Uploads expire by their age.
        os.utime(data_dir / name, ns=(found[name].st_mtime_ns,) * 2)

    if DATABASE_FILE not in found:
        if any(map(is_audio, found)):
            raise _refusal(bucket, "is missing, though there is audio beside it")
        each(fetch, filter(is_loose, found))
        return
    _stage_database(bucket, staging, has_wal=_WAL in found)
    with closing(Database(staging)) as database, database.writing() as db:
        named = named_files(db)
        sizes = {name: found[name].st_size for name in found if name in named or is_loose(name)}
        _log.info("Restoring %d MB of audio from %s", sum(sizes.values()) >> 20, bucket)
        each(fetch, sizes)
        if lost := repair(db, data_dir, sizes):
            _log.warning(
                "%d of the library's audio files never reached %s. Resume the takes that are "
                "marked as interrupted, and add any missing voice again.",
                *(lost, bucket),
            )
        # A draft made while the library ran in the bucket knows its zips by their paths there.
        follow_uploads(db, bucket, data_dir)
    (data_dir / _WAL).unlink(missing_ok=True)
    (staging / DATABASE_FILE).replace(data_dir / DATABASE_FILE)
    _log.info("Restored %d files in %.1f s", len(sizes), time.monotonic() - began)


def _stage_database(bucket: Path, staging: Path, *, has_wal: bool) -> None:
    """Copy the database, fold in its log, and check it."""
    if not (header := read_header(bucket)):
        raise _refusal(bucket, "is damaged (it is not a database)")
    copy(bucket / DATABASE_FILE, staging / DATABASE_FILE)
    (staging.parent / ORIGIN_FILE).write_text(digest(staging))
    # Our copies have no log. One that lies beside them is older, and would corrupt them.
    if has_wal and header.uses_wal:
        copy(bucket / _WAL, staging / _WAL)
    try:
        with writing_to_disk(), closing(sqlite3.connect(staging / DATABASE_FILE)) as db:
            if (verdict := db.execute("PRAGMA integrity_check(1)").fetchone()[0]) != "ok":
                raise sqlite3.DatabaseError(" ".join(verdict.split()))
            require_known_format(db, bucket / DATABASE_FILE)
            # A database that has lost its log may be sound, and have no tables.
            db.execute("SELECT count(*) FROM takes").fetchall()
            db.execute("PRAGMA application_id = 0")
    except sqlite3.DatabaseError as error:
        raise _refusal(bucket, f"is damaged ({error})") from error


def _refusal(bucket: Path, fault: str) -> VoiceboothError:
    return VoiceboothError(
        f"The library's database, {bucket / DATABASE_FILE}, {fault}. Nothing there was changed. "
        "Put a good copy in its place, or move that folder away to start an empty library."
    )
