"""What became of each line of a batch. It is kept beside the files, and says which are current."""

import hashlib
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Literal

import regex
from pydantic import BaseModel, Field, JsonValue

from voicebooth.core.errors import InvalidInput, writing_to_disk
from voicebooth.studio.checks import Finding
from voicebooth.studio.lines.line import stem_of
from voicebooth.studio.storage.files import Journal

MANIFEST = "manifest.jsonl"
# How the `source` of a list with no file begins.
UNNAMED = "#"

# What some system would take for a folder, a hidden file or a device, or could not store.
_UNSAFE = regex.compile(
    r'[<>:"/\\|?*\p{Cc}\p{Cs}\p{Bidi_Control}]|^[. ]|^$|^(?i:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)'
)
_LONGEST_NAME_BYTES = 240


class Row(BaseModel):
    """`stamp` stands for everything that the sound depends on, and `source` for its list.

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
    source: str = UNNAMED
    is_remote: bool = False
    earlier: "Row | None" = None
    reused: bool = Field(False, exclude=True)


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

    def adopt(self, source: str, texts: Mapping[str, str]) -> None:
        """A list that has no file's name to go by is `source` if that has most of its lines."""
        made = [row for row in map(self._last_made, self._rows) if row]
        votes: Counter[str] = Counter()
        for row in made:
            votes[row.source] += 1 if texts.get(row.id) == row.text else -1
        for row in made:
            if row.source.startswith(UNNAMED) and votes[row.source] > 0:
                row.source = source

    def intact(self, line_id: str, name: str) -> Row | None:
        """The row of the line's file, if that is still as a batch left it."""
        row, path = self._last_made(line_id), self._folder / name
        is_intact = row and row.file == name and path.is_file() and row.sha256 == digest_of(path)
        return row if is_intact else None

    def reuse(self, row: Row) -> None:
        row.reused = True
        self._rows[row.id] = row

    def expire_remote(self) -> None:
        """Have the next run ask again for whatever an attached or outside server spoke."""
        for row in map(self._last_made, self._rows):
            if row and row.is_remote:
                row.stamp = None
        self.tidy([])

    def add(self, row: Row, partial: Path) -> None:
        """In this order, no kill leaves a file that its row does not describe."""
        with writing_to_disk():
            (path := self._folder / str(row.file)).unlink(missing_ok=True)
            self._note(row)
            partial.replace(path)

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
