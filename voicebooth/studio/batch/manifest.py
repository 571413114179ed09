"""What became of each line of a batch. It is kept beside the files, and says which are current."""

import hashlib
from pathlib import Path
from typing import Literal

import regex
from pydantic import BaseModel, JsonValue

from voicebooth.core.errors import Conflict, InvalidInput, writing_to_disk
from voicebooth.studio.checks import Finding
from voicebooth.studio.lines.line import stem_of
from voicebooth.studio.storage.files import Journal

MANIFEST = "manifest.jsonl"

# What some system would take for a folder, a hidden file or a device, or could not store.
_UNSAFE = regex.compile(
    r'[<>:"/\\|?*\p{Cc}\p{Cs}\p{Bidi_Control}]|^[. ]|^$|^(?i:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)'
)
_LONGEST_NAME_BYTES = 240
# Every format has our tags at its start.
_OUR_MARK, _MARK_WITHIN = b" in Voicebooth. ", 16_384


class Row(BaseModel):
    """`stamp` stands for everything that the sound depends on.

    A line that failed keeps, as `earlier`, the row of a file that an earlier run made for it.
    """

    id: str
    status: Literal["made", "doubtful", "failed"]
    file: str | None = None
    text: str
    model: str | None
    settings: dict[str, JsonValue] = {}
    seed: int | None = None
    duration_s: float | None = None
    first_audio_ms: float | None = None
    real_time_factor: float | None = None
    retries: int = 0
    findings: list[Finding] = []
    warnings: list[str] = []
    error: str | None = None
    sha256: str | None = None
    stamp: str | None = None
    earlier: "Row | None" = None


def file_name(line_id: str, audio_format: str) -> str:
    stem = stem_of(line_id)
    if _UNSAFE.search(stem) or len(stem.encode()) > _LONGEST_NAME_BYTES:
        raise InvalidInput(
            "Its id cannot be a file's name. Give it a short one of letters, digits and dashes."
        )
    return f"{stem}.{audio_format}"


def digest_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


class Manifest:
    """Calls block."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._journal = Journal(folder / MANIFEST, Row)
        self._rows = {row.id: row for row in self._journal.read()}
        self.tidy([])

    def current(self, line_id: str, name: str, stamps: set[str]) -> Row | None:
        """The line's row, if its file is whole and was made from just what is asked for now."""
        row, path = self._last_made(line_id), self._folder / name
        if not path.exists():
            return None
        if row and row.stamp in stamps and (row.file, row.sha256) == (name, digest_of(path)):
            self._rows[line_id] = row
            return row
        if not _is_ours(path):
            raise Conflict(
                f"Its file is there already, and Voicebooth did not make it. To keep recordings "
                f"safe, choose another folder than {self._folder}."
            )
        return None

    def add(self, row: Row, partial: Path) -> None:
        """The row goes first, so that no kill leaves a finished file that would be made again."""
        self._note(row)
        with writing_to_disk():
            partial.replace(self._folder / str(row.file))

    def add_failure(self, row: Row) -> Row:
        earlier = self._last_made(row.id)
        if earlier and (self._folder / str(earlier.file)).exists():
            error = f"{row.error} Its file is still the one from an earlier run."
            row = row.model_copy(update={"earlier": earlier, "error": error})
        self._note(row)
        return row

    def tidy(self, ids: list[str]) -> None:
        """One row for each line: those of `ids` in their order, then those of other lists."""
        listed = {line_id: self._rows[line_id] for line_id in ids if line_id in self._rows}
        self._journal.rewrite((listed | self._rows).values())

    def _note(self, row: Row) -> None:
        self._journal.append(row)
        self._rows[row.id] = row

    def _last_made(self, line_id: str) -> Row | None:
        row = self._rows.get(line_id)
        return row.earlier if row and row.status == "failed" else row


def _is_ours(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        head = file.read(_MARK_WITHIN)
    return not head or _OUR_MARK in head
