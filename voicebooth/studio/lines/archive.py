"""A zip that somebody brought. It is judged by its index and read in place, never unpacked."""

import os
import struct
import zipfile
import zlib
from pathlib import Path, PurePosixPath

from voicebooth.core.errors import InvalidInput, TooLarge
from voicebooth.studio.lines.tables import MB, read_file

MOST_FILES = 20_000
LARGEST_FILE_MB = 50
MOST_UNPACKED_MB = 500

_UNREADABLE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, NotImplementedError)
_ENCRYPTED = 0x1
# The record that ends a zip, with the length of its index. A comment may follow it.
_END, _END_MARK, _LONGEST_END = struct.Struct("<12xI"), b"PK\x05\x06", 22 + 65_535
_INDEX_BYTES_PER_FILE = 300


class Archive:
    """`names` are those of its files, as it spells them."""

    def __init__(self, path: Path) -> None:
        try:
            check_count(_index_bytes(path) // _INDEX_BYTES_PER_FILE)
            self._zip = zipfile.ZipFile(path)
        except _UNREADABLE as error:
            raise InvalidInput(
                "That file is not a zip, or is damaged. Put the clips in a folder and zip it."
            ) from error
        members = self._zip.infolist()
        check_count(len(members))
        _check_members(members)
        self.names = sorted(member.filename for member in members if not member.is_dir())
        self._spelt = {_loosely(name): name for name in self.names}

    def read(self, name: str) -> bytes:
        if name not in self._zip.NameToInfo:
            if _loosely(name) not in self._spelt:
                raise InvalidInput(f"The zip has no file {name}. Add it, or correct the list.")
            name = self._spelt[_loosely(name)]
        try:
            with self._zip.open(name) as file:
                # The size that a zip declares is checked already; never expand past it.
                return file.read(self._zip.getinfo(name).file_size)
        except _UNREADABLE as error:
            raise InvalidInput(f"{name} is damaged in the zip. Zip it again.") from error


class Files:
    """Reads a file by its path, in which a zip may stand for a folder. Calls block."""

    def __init__(self, most_mb: int = LARGEST_FILE_MB) -> None:
        self._most_mb = most_mb
        self._archives: dict[Path, Archive] = {}

    def read(self, location: str) -> bytes:
        path = Path(location)
        holder = next((folder for folder in path.parents if os.path.isfile(folder)), None)  # noqa: PTH113
        if holder is None:
            return read_file(path, self._most_mb)
        if holder not in self._archives:
            self._archives[holder] = Archive(holder)
        return self._archives[holder].read(path.relative_to(holder).as_posix())


def posix(name: str) -> PurePosixPath:
    return PurePosixPath(name.replace("\\", "/"))


def is_hidden(name: str) -> bool:
    return any(part.startswith(".") or part == "__MACOSX" for part in posix(name).parts)


def check_count(count: int) -> None:
    if count > MOST_FILES:
        raise TooLarge(f"A folder or zip may hold {MOST_FILES:,} files. Keep only those needed.")


def _loosely(name: str) -> str:
    """A list that was written on Windows may differ from its files in case and slashes."""
    return posix(name).as_posix().casefold()


def _index_bytes(path: Path) -> int:
    """Reading an index takes a kilobyte of memory for each entry, so its size is asked first."""
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - _LONGEST_END))
        tail = file.read()
    at = tail.rfind(_END_MARK)
    return int(_END.unpack_from(tail, at)[0]) if 0 <= at <= len(tail) - _END.size else 0


def _check_members(members: list[zipfile.ZipInfo]) -> None:
    unpacked_mb = sum(member.file_size for member in members) / MB
    if unpacked_mb > MOST_UNPACKED_MB:
        raise TooLarge(
            f"This zip would unpack to {unpacked_mb:,.0f} MB; the limit is {MOST_UNPACKED_MB} MB. "
            "Keep only what is needed in it."
        )
    for member in members:
        if member.file_size > LARGEST_FILE_MB * MB:
            raise TooLarge(
                f"{member.filename} is over {LARGEST_FILE_MB} MB. Take it out of the zip."
            )
        if member.flag_bits & _ENCRYPTED:
            raise InvalidInput("This zip has a password. Zip the clips again without one.")
        # The other kinds cannot be expanded a bounded piece at a time.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise InvalidInput("This zip uses an unusual compression. Zip it again with Deflate.")
