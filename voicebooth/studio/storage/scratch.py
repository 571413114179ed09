"""What a process has on the disk that no row names. It goes when the process does, or soon after.

A library's file is swept only if a process noted it here. That no row names it is not enough,
since a lost or replaced database would then take all the audio with it.
"""

import shutil
import tempfile
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Literal

from filelock import FileLock, Timeout

from voicebooth.core.errors import StorageFull, writing_to_disk
from voicebooth.studio.storage.database import Database, new_id

Kind = Literal["take", "clip", "recording"]

# Where each kind of thing lies in the data folder, and the query for a row that names it.
KINDS = {
    "take": ("takes/{}", "SELECT 1 FROM takes WHERE id = ?"),
    "clip": ("clips/{}.flac", "SELECT 1 FROM clips WHERE id = ?"),
    "recording": ("clips/recordings/{}.flac", "SELECT 1 FROM clips WHERE recording_id = ?"),
}


class Scratch:
    """It is in the data folder, since the system's temporary one may be small, or be memory."""

    def __init__(self, data_dir: Path) -> None:
        self._root = data_dir / "scratch"
        self._lock = FileLock(self._root / f"{new_id()}.lock", thread_local=False)
        self._path = Path(self._lock.lock_file).with_suffix("")

    @cached_property
    def folder(self) -> Path:
        with writing_to_disk():
            self._root.mkdir(exist_ok=True)
            self._lock.acquire()
            self._path.mkdir(exist_ok=True)
        return self._path

    def temporary_folder(self) -> Path:
        """In the system's, which may have room when ours has none. The caller removes it."""
        with writing_to_disk():
            with suppress(StorageFull):
                _ = self.folder
            return Path(tempfile.mkdtemp(prefix=_prefix(self._path)))

    def note(self, kind: Kind, name: str) -> None:
        """From now until `clear`, these files may have no row. A note is worth no failure."""
        with suppress(OSError, StorageFull):
            (self.folder / f"{name}.{kind}").touch()

    def has_note(self, kind: Kind, name: str) -> bool:
        return (self._path / f"{name}.{kind}").exists()

    def clear(self, kind: Kind, name: str) -> None:
        with suppress(OSError):
            (self._path / f"{name}.{kind}").unlink()

    def sweep(self, database: Database) -> None:
        """Remove what processes that were killed have left. Blocks."""
        for folder in self._root.glob("*/"):
            lock = FileLock(folder.with_suffix(".lock"), blocking=False)
            with suppress(Timeout, OSError), lock:
                for note in _notes(folder):
                    self._remove_unnamed(note, database)
                _remove(folder)

    def close(self) -> None:
        if self._lock.is_locked:
            self._lock.release(force=True)
            if not _notes(self._path):
                _remove(self._path)

    def _remove_unnamed(self, note: Path, database: Database) -> None:
        place, query = KINDS[note.suffix[1:]]
        with database.reading() as db:
            if db.execute(query, (note.stem,)).fetchone():
                return
        path = self._root.parent / place.format(note.stem)
        shutil.rmtree(path, ignore_errors=True)
        path.unlink(missing_ok=True)


def noted_paths(data_dir: Path) -> set[str]:
    """Those that some process is working on, or that the next sweep will settle."""
    notes = (note for folder in data_dir.glob("scratch/*/") for note in _notes(folder))
    return {KINDS[note.suffix[1:]][0].format(note.stem) for note in notes}


def _notes(folder: Path) -> list[Path]:
    return [path for path in folder.glob("*") if path.suffix[1:] in KINDS and path.stem.isalnum()]


def _prefix(folder: Path) -> str:
    return f"voicebooth-{folder.name}-"


def _remove(folder: Path) -> None:
    for path in (*Path(tempfile.gettempdir()).glob(f"{_prefix(folder)}*"), folder):
        shutil.rmtree(path, ignore_errors=True)
    with suppress(OSError):
        folder.with_suffix(".lock").unlink()
