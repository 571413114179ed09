"""Opening the library, and keeping the bucket in step for as long as it is open."""

import logging
import os
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from voicebooth.core.errors import DatabaseDamaged, StorageFull, VoiceboothError
from voicebooth.core.settings import Settings
from voicebooth.studio.storage.bucket.mirror import AnotherLibrary, Mirror
from voicebooth.studio.storage.bucket.mounts import is_on_a_volume
from voicebooth.studio.storage.bucket.repair import follow_uploads, former_folders
from voicebooth.studio.storage.bucket.restore import restore
from voicebooth.studio.storage.database import Database

_log = logging.getLogger(__name__)

_LONGEST_RETRY_S = 60


@contextmanager
def open_library(settings: Settings, *, serving: bool = False) -> Iterator[Database]:
    """With a bucket, an empty data folder is first filled from it."""
    data_dir, bucket = settings.data_dir, settings.bucket_dir
    if bucket:
        logging.getLogger(__package__).setLevel(logging.INFO)
        if "SPACE_ID" in os.environ and not is_on_a_volume(bucket):
            _log.warning(
                "No bucket seems to be mounted at %s, so voices, takes and ratings will be lost "
                "when this Space restarts. Attach one in the Space's settings.",
                bucket.parent,
            )
        restore(bucket, data_dir)
    with closing(Database(data_dir)) as database:
        _follow_move(database, data_dir)
        if not bucket:
            yield database
            return
        with closing(_Keeper(database, bucket, settings.bucket_sync_s, serving)):
            yield database


def _follow_move(database: Database, data_dir: Path) -> None:
    """A restored backup's plans name the backup. The library must open even if this fails."""
    with suppress(DatabaseDamaged, StorageFull):
        with database.reading() as db:
            folders = former_folders(db, data_dir)
        for folder in folders:
            with database.writing() as db:
                follow_uploads(db, folder, data_dir)


class _Keeper:
    """Of the processes that share a data folder, one at a time writes the bucket for them all."""

    def __init__(self, database: Database, bucket: Path, every_s: float, serving: bool) -> None:
        data_dir = database.path.parent
        self._database = database
        self._bucket = bucket
        self._every_s = self._wait_s = every_s
        self._is_behind = False
        self._mirror = Mirror(data_dir, bucket)
        if not serving:
            self._mirror.wait_for_a_change()
        self._turn = FileLock(data_dir / "bucket.lock", blocking=False, thread_local=False)
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._run, name="bucket", daemon=True)
        self._sync(send=False)
        self._thread.start()

    def close(self) -> None:
        self._closing.set()
        self._thread.join()
        with closing(self._mirror):
            self._sync(last=True)
        self._turn.release()

    def _run(self) -> None:
        self._sync()
        while not self._closing.wait(self._wait_s):
            self._sync()

    def _sync(self, *, send: bool = True, last: bool = False) -> None:
        try:
            if send and self._has_turn():
                self._mirror.sync(last=last)
            else:
                self._mirror.require_ours()
        except Exception as error:
            self._is_behind, is_taken = True, isinstance(error, AnotherLibrary)
            self._wait_s = max(self._every_s, min(2 * self._wait_s, _LONGEST_RETRY_S))
            problem = f"The library could not be saved to {self._bucket}: {error}."
            if not is_taken:
                problem += " Check that the bucket is mounted read-write and has room."
            if is_taken or self._wait_s >= _LONGEST_RETRY_S:
                self._database.unsaved = problem
            _log.error(
                "%s What is new is only on the local disk. %s",
                problem,
                "There will be no other try." if last else f"Trying again in {self._wait_s:g} s.",
                exc_info=not isinstance(error, OSError | sqlite3.Error | VoiceboothError),
            )
        else:
            self._database.unsaved = ""
            if self._is_behind:
                _log.info("The library is saved to %s again.", self._bucket)
            self._is_behind, self._wait_s = False, self._every_s

    def _has_turn(self) -> bool:
        if not self._turn.is_locked:
            with suppress(Timeout):
                self._turn.acquire()
        return self._turn.is_locked
