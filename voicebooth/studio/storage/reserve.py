"""Room that is held back, since SQLite needs some even to delete a row."""

import os
import shutil
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from voicebooth.core.errors import StorageFull

T = TypeVar("T")

# Deleting the longest take writes about a megabyte to SQLite's log.
_BYTES = 4 * 2**20
_BLOCK_BYTES = 64 * 1024


class Reserve:
    """A file of no meaning in the data folder. Every method blocks."""

    def __init__(self, data_dir: Path) -> None:
        self._path = data_dir / "reserve"
        self._in_use = threading.RLock()

    def top_up(self) -> None:
        """Never with the last of the disk."""
        if shutil.disk_usage(self._path.parent).free >= 2 * _BYTES:
            self._fill()

    def cover(self, work: Callable[[], T]) -> T:
        """If `work` meets a full disk, run it once more, in the room that was held back."""
        with suppress(StorageFull):
            return work()
        with self._in_use:
            was_held = self._path.exists()
            self._path.unlink(missing_ok=True)
            try:
                return work()
            finally:
                # At once, or the next take would use up what is left.
                if was_held:
                    self._fill()

    def _fill(self) -> None:
        with self._in_use, suppress(OSError), self._path.open("ab", buffering=0) as file:
            while file.tell() < _BYTES:
                # Zeros would take no room on a disk that compresses.
                file.write(os.urandom(_BLOCK_BYTES))
