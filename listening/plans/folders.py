"""Clips made elsewhere, matched to items by file name. A zip is read in place, never unpacked."""

import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterable
from itertools import islice
from pathlib import Path, PurePosixPath

from core.errors import InvalidInput, TooLarge
from listening.limits import MAX_CLIP_MB, MAX_FOLDER_FILES, MAX_UNPACKED_MB, MB
from listening.plans.items import AUDIO_SUFFIXES, item_key
from studio.lines.tables import read_file

_UNREADABLE_ZIP = (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError)
_ENCRYPTED = 0x1


class Folder:
    def __init__(self, path: Path) -> None:
        self._path = path
        if not path.exists():
            raise InvalidInput(f"There is no folder or zip at {path}. Check the path.")
        self._files = _by_item(self._listing() if path.is_dir() else self._zip_listing())

    def stems(self) -> dict[str, str]:
        """Each file's name without its ending, under the key that matches it to an item."""
        return {key: _posix(names[0]).stem for key, names in self._files.items()}

    def has(self, item_id: str) -> bool:
        return item_key(item_id) in self._files

    def read(self, item_id: str) -> bytes:
        names = self._files.get(item_key(item_id))
        if not names:
            raise InvalidInput(f"No audio file is named after this sentence, like {item_id}.wav.")
        if len(names) > 1:
            raise InvalidInput(f"Both {names[0]} and {names[1]} match this sentence. Keep one.")
        if self._path.is_dir():
            return read_file(self._path / names[0], MAX_CLIP_MB)
        try:
            with zipfile.ZipFile(self._path) as archive, archive.open(names[0]) as file:
                # The size that a zip declares is checked already; never expand past it.
                return file.read(archive.getinfo(names[0]).file_size)
        except _UNREADABLE_ZIP as error:
            raise InvalidInput(f"{names[0]} is damaged in the zip. Zip it again.") from error

    def _listing(self) -> list[str]:
        found = list(islice(self._path.rglob("*"), MAX_FOLDER_FILES + 1))
        _check_count(len(found))
        return sorted(path.relative_to(self._path).as_posix() for path in found if path.is_file())

    def _zip_listing(self) -> list[str]:
        try:
            with zipfile.ZipFile(self._path) as archive:
                members = archive.infolist()
        except (*_UNREADABLE_ZIP, NotImplementedError) as error:
            raise InvalidInput(
                "That file is not a zip, or is damaged. Put the clips in a folder and zip it."
            ) from error
        _check_count(len(members))
        _check_members(members)
        return sorted(member.filename for member in members if not member.is_dir())


def _check_count(count: int) -> None:
    if count > MAX_FOLDER_FILES:
        raise TooLarge(
            f"A folder or zip may hold {MAX_FOLDER_FILES:,} files. Keep only this test's clips."
        )


def _check_members(members: list[zipfile.ZipInfo]) -> None:
    unpacked_mb = sum(member.file_size for member in members) / MB
    if unpacked_mb > MAX_UNPACKED_MB:
        raise TooLarge(
            f"This zip would unpack to {unpacked_mb:,.0f} MB; the limit is {MAX_UNPACKED_MB} MB. "
            "Keep only this test's clips in it."
        )
    for member in members:
        if member.file_size > MAX_CLIP_MB * MB:
            raise TooLarge(f"{member.filename} is over {MAX_CLIP_MB} MB. Take it out of the zip.")
        if member.flag_bits & _ENCRYPTED:
            raise InvalidInput("This zip has a password. Zip the clips again without one.")
        # The other kinds cannot be expanded a bounded piece at a time.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise InvalidInput("This zip uses an unusual compression. Zip it again with Deflate.")


def _by_item(names: Iterable[str]) -> dict[str, list[str]]:
    files = defaultdict(list)
    for name in names:
        path = _posix(name)
        hidden = any(part.startswith(".") or part == "__MACOSX" for part in path.parts)
        if path.suffix.lower() in AUDIO_SUFFIXES and not hidden:
            files[item_key(path.name)].append(name)
    if not files:
        raise InvalidInput(
            f"That folder or zip holds no audio files ({', '.join(AUDIO_SUFFIXES)}). "
            "Name each clip after its sentence, like 01.wav."
        )
    return dict(files)


def _posix(name: str) -> PurePosixPath:
    return PurePosixPath(name.replace("\\", "/"))
