"""Plain file operations, the only kind that a bucket is trusted with. Every function blocks."""

import hashlib
import os
import shutil
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from voicebooth.studio.storage.database import DATABASE_FILE

Item = TypeVar("Item")
Result = TypeVar("Result")

KEY_FILE = "api-key"
# In a data folder: the digest of the database that it was restored from.
ORIGIN_FILE = "restored-from"
# Each operation on a bucket is a request over the network.
_AT_ONCE = 16
_AUDIO_FOLDERS = ("takes", "clips", "listening")
_SQLITE = b"SQLite format 3\0"
_HEADER_BYTES = 100


@dataclass(frozen=True)
class Header:
    """What a database's first bytes say, read without SQLite."""

    library_id: int
    uses_wal: bool


def read_header(folder: Path) -> Header | None:
    """None if the folder has no database, or something else under its name."""
    try:
        with (folder / DATABASE_FILE).open("rb") as file:
            start = file.read(_HEADER_BYTES)
    except FileNotFoundError:
        return None
    if len(start) < _HEADER_BYTES or not start.startswith(_SQLITE):
        return None
    return Header(int.from_bytes(start[68:72]), uses_wal=start[18] == 2)


def digest(folder: Path) -> str:
    with (folder / DATABASE_FILE).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def each(work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """Several at once. The first failure is raised, and what has not begun is dropped."""
    with ThreadPoolExecutor(_AT_ONCE, "bucket") as pool:
        return list(pool.map(work, items))


def list_library(folder: Path) -> dict[str, os.stat_result]:
    """The folder's own files and its audio. Unlike `glob`, it takes no failure for emptiness."""

    def entries_of(prefix: str) -> list[tuple[str, os.stat_result | None]]:
        found = []
        with suppress(FileNotFoundError), os.scandir(folder / prefix) as entries:
            for entry in entries:
                with suppress(FileNotFoundError):
                    found.append((prefix + entry.name, None if entry.is_dir() else entry.stat()))
        return found

    files: dict[str, os.stat_result] = {}
    level = [""]
    while level:
        found = [entry for entries in each(entries_of, level) for entry in entries]
        files |= {name: stat for name, stat in found if stat}
        level = [f"{name}/" for name, stat in found if not stat and is_audio(name)]
    return files


def is_audio(name: str) -> bool:
    return name.partition("/")[0] in _AUDIO_FOLDERS


def copy(source: Path, target: Path) -> None:
    """The target is whole or as it was. Written in one pass, since a bucket may not seek."""
    with source.open("rb") as reader:
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            with _draft_of(target).open("wb") as writer:
                shutil.copyfileobj(reader, writer)
                writer.flush()
                os.fsync(writer.fileno())
            _draft_of(target).replace(target)
        except OSError:
            with suppress(OSError):
                _draft_of(target).unlink()
            raise


def remove(folder: Path, name: str) -> None:
    """With any half-written copy, and the folders that this leaves empty."""
    (folder / name).unlink(missing_ok=True)
    _draft_of(folder / name).unlink(missing_ok=True)
    with suppress(OSError):
        for parent in Path(name).parents[:-2]:
            (folder / parent).rmdir()


def _draft_of(path: Path) -> Path:
    return path.with_name(f"{path.name}.part")
