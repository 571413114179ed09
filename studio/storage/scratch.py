"""A folder for audio that is not to be kept. It goes when its process does, or soon after."""

import shutil
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from filelock import FileLock, Timeout

from core.errors import writing_to_disk
from studio.storage.database import new_id


class Scratch:
    """It is in the data folder, since the system's temporary one may be small, or be memory."""

    def __init__(self, data_dir: Path) -> None:
        self._root = data_dir / "scratch"
        self._lock = FileLock(self._root / f"{new_id()}.lock", thread_local=False)

    @cached_property
    def folder(self) -> Path:
        with writing_to_disk():
            self._root.mkdir(exist_ok=True)
            self._lock.acquire()
        return Path(self._lock.lock_file).with_suffix("")

    def sweep(self) -> None:
        """Remove what processes that were killed have left."""
        for folder in self._root.glob("*/"):
            lock = FileLock(folder.with_suffix(".lock"), blocking=False)
            with suppress(Timeout, OSError), lock:
                _remove(folder)

    def close(self) -> None:
        if self._lock.is_locked:
            self._lock.release(force=True)
            _remove(self.folder)


def _remove(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    with suppress(OSError):
        folder.with_suffix(".lock").unlink()
