"""Bringing the bucket up to date with the data folder."""

import os
import secrets
import sqlite3
import time
from contextlib import closing
from pathlib import Path

from voicebooth.core.errors import VoiceboothError
from voicebooth.studio.storage.bucket.contents import loose_files, named_files, take_snapshot
from voicebooth.studio.storage.bucket.files import (
    KEY_FILE,
    ORIGIN_FILE,
    Header,
    copy,
    digest,
    each,
    is_audio,
    list_library,
    read_header,
    remove,
)
from voicebooth.studio.storage.database import DATABASE_FILE

# A mount holds a written file back for up to 30 s, and may carry out a deletion first.
_STORED_AFTER_S = 45
# What a library that ran in the bucket itself has left there.
_LEFTOVERS = (f"{DATABASE_FILE}-wal", f"{DATABASE_FILE}-shm", "migrate.lock", "server-engines.json")


class AnotherLibrary(VoiceboothError):
    """No later try will mend this."""


class Mirror:
    """A file leaves the bucket when its row has gone, never because the local disk lacks it."""

    def __init__(self, data_dir: Path, bucket: Path) -> None:
        self._data_dir = data_dir
        self._bucket = bucket
        # Held open, since `data_version` counts the changes that one connection has seen.
        self._db = sqlite3.connect(
            data_dir / DATABASE_FILE, timeout=30, isolation_level=None, check_same_thread=False
        )
        # The stamp of each file in the bucket: None if it may be old or half-written.
        self._kept: dict[str, str | None] | None = None
        self._synced: object = None
        self._ran_in_bucket = False
        self._leftovers: list[str] = []
        self._leftovers_due = 0.0

    def wait_for_a_change(self) -> None:
        """Leave the bucket to the folder that wrote it, until this restored copy is written to."""
        if not self._library_id() and (self._data_dir / ORIGIN_FILE).exists():
            self._synced = self._state()

    def require_ours(self) -> Header | None:
        header = read_header(self._bucket)
        is_ours = not header or 0 != header.library_id == self._library_id()
        if not (is_ours or self._holds_our_origin()):
            raise AnotherLibrary(
                "it holds another library, or a later state of this one, which is left alone. "
                "To use that one, start again with an empty data folder"
            )
        return header

    def sync(self, *, last: bool = False) -> None:
        """Blocks. While nothing changes, nothing is written to the bucket."""
        header, state = self.require_ours(), self._state()
        if state != self._synced:
            if not self._library_id():
                self._db.execute(f"PRAGMA application_id = {1 + secrets.randbelow(2**30)}")
            self._ran_in_bucket |= bool(header and header.uses_wal)
            self._send(header, state[1])
            self._synced = state
            if self._ran_in_bucket:
                # Until our copy is surely stored, the old log may hold the only one of some rows.
                self._leftovers_due = time.monotonic() + _STORED_AFTER_S
                self._ran_in_bucket = False
        if self._leftovers and (last or time.monotonic() >= self._leftovers_due):
            each(lambda name: remove(self._bucket, name), self._leftovers)
            self._leftovers = []

    def close(self) -> None:
        self._db.close()

    def _library_id(self) -> int:
        """Each data folder draws its own, so that none replaces what another has written."""
        return int(self._db.execute("PRAGMA application_id").fetchone()[0])

    def _state(self) -> tuple[int, dict[str, str]]:
        return self._db.execute("PRAGMA data_version").fetchone()[0], loose_files(self._data_dir)

    def _holds_our_origin(self) -> bool:
        origin = self._data_dir / ORIGIN_FILE
        return origin.exists() and origin.read_text() == digest(self._bucket)

    def _send(self, header: Header | None, loose: dict[str, str]) -> None:
        snapshot = self._data_dir / "snapshot.db"
        try:
            snapshot.unlink(missing_ok=True)
            take_snapshot(self._db, snapshot)
            with closing(sqlite3.connect(snapshot)) as db:
                wanted = named_files(db) | loose
            if self._kept is None or not header:
                self._kept = self._survey(wanted, is_ours=bool(header))
            self._transfer(self._kept, wanted, snapshot)
        finally:
            snapshot.unlink(missing_ok=True)

    def _survey(self, wanted: dict[str, str], *, is_ours: bool) -> dict[str, str | None]:
        found = list_library(self._bucket)
        self._leftovers = [name for name in _LEFTOVERS if name in found and is_ours]
        strays = dict.fromkeys(filter(is_audio, found)) if is_ours else {}
        return strays | {
            name: stamp
            for name, stamp in wanted.items()
            if name in found and _is_current(found[name], self._data_dir / name)
        }

    def _transfer(self, kept: dict[str, str | None], wanted: dict[str, str], db: Path) -> None:
        def put(name: str) -> None:
            kept[name] = None
            try:
                copy(self._data_dir / name, self._bucket / name)
            except FileNotFoundError:
                # Unless the bucket is at fault, it has been deleted since the snapshot.
                if (self._data_dir / name).exists():
                    raise
            else:
                kept[name] = wanted[name]

        def drop(name: str) -> None:
            remove(self._bucket, name)
            del kept[name]

        self._bucket.mkdir(parents=True, exist_ok=True, mode=0o700)
        try:
            each(put, [name for name, stamp in wanted.items() if kept.get(name) != stamp])
            copy(db, self._bucket / DATABASE_FILE)
        finally:
            # Even after a failure, since this is what makes room in a full bucket.
            each(drop, kept.keys() - wanted.keys() - {KEY_FILE})


def _is_current(theirs: os.stat_result, path: Path) -> bool:
    try:
        ours = path.stat()
    except FileNotFoundError:
        return True
    return theirs.st_size == ours.st_size and theirs.st_mtime_ns >= ours.st_mtime_ns
