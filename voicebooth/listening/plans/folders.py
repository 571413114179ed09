"""Clips made elsewhere, in a folder or a zip, matched to items by file name."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

from voicebooth.core.errors import InvalidInput
from voicebooth.studio.lines.archive import (
    MOST_FILES,
    Archive,
    Files,
    check_count,
    is_hidden,
    posix,
)
from voicebooth.studio.lines.line import AUDIO_SUFFIXES, is_audio_name, item_key, stem_of


class Folder:
    def __init__(self, path: Path) -> None:
        self._path = path
        if not path.exists():
            raise InvalidInput(f"There is no folder or zip at {path}. Check the path.")
        self._archive = None if path.is_dir() else Archive(path)
        self._files = _by_item(self._archive.names if self._archive else self._listing())

    def stems(self) -> dict[str, str]:
        """Each file's name without its ending, under the key that matches it to an item."""
        return {key: posix(names[0]).stem for key, names in self._files.items()}

    def has(self, item_id: str) -> bool:
        return item_key(item_id) in self._files

    def require_any(self, item_ids: list[str]) -> None:
        if not any(map(self.has, item_ids)):
            raise InvalidInput(
                f"No file is named after a sentence, like {stem_of(item_ids[0])}.wav. Rename the "
                "files, or give the sentences the files' names as ids."
            )

    def read(self, item_id: str) -> bytes:
        names = self._files.get(item_key(item_id))
        if not names:
            raise InvalidInput(
                f"No audio file is named after this sentence, like {stem_of(item_id)}.wav."
            )
        if len(names) > 1:
            raise InvalidInput(f"Both {names[0]} and {names[1]} match this sentence. Keep one.")
        if self._archive:
            return self._archive.read(names[0])
        return Files().read(str(self._path / names[0]))

    def _listing(self) -> list[str]:
        found = list(islice(self._path.rglob("*"), MOST_FILES + 1))
        check_count(len(found))
        return sorted(path.relative_to(self._path).as_posix() for path in found if path.is_file())


def _by_item(names: Iterable[str]) -> dict[str, list[str]]:
    files = defaultdict(list)
    for name in names:
        if is_audio_name(name) and not is_hidden(name):
            files[item_key(posix(name).name)].append(name)
    if not files:
        raise InvalidInput(
            f"That folder or zip holds no audio files ({', '.join(AUDIO_SUFFIXES)}). "
            "Name each clip after its sentence, like 01.wav."
        )
    return dict(files)
