"""One line of a list: what to say, and whatever the list adds about who says it and how."""

import unicodedata
from dataclasses import dataclass, field
from typing import Any

from pydantic import BaseModel, JsonValue, SerializerFunctionWrapHandler, model_serializer

AUDIO_SUFFIXES = (
    *(".wav", ".flac", ".mp3", ".ogg", ".opus"),
    *(".m4a", ".aac", ".aif", ".aiff", ".webm"),
)
REFERENCE = "ref_audio"


class Line(BaseModel, frozen=True, extra="forbid"):
    """`recordings` has a file for each setting that takes one. `truth` is a true recording of it.

    `transcript` is what the reference says. A line with a `fault` cannot be spoken. `columns` are
    its other cells, by which an evaluation sorts its scores.
    """

    id: str
    text: str
    model: str | None = None
    seed: int | None = None
    settings: dict[str, JsonValue] = {}
    recordings: dict[str, str] = {}
    transcript: str = ""
    truth: str | None = None
    fault: str | None = None
    columns: dict[str, str] = {}

    @property
    def reference(self) -> str | None:
        return self.recordings.get(REFERENCE)

    @property
    def is_plain(self) -> bool:
        """Whether it has nothing to speak by but a text."""
        return self.model_dump().keys() - {"columns"} == {"id", "text"}

    @model_serializer(mode="wrap")
    def _only_what_is_given(self, dump: SerializerFunctionWrapHandler) -> dict[str, Any]:
        return {
            name: value
            for name, value in dump(self).items()
            if name in ("id", "text") or value not in (None, "", {})
        }


@dataclass(frozen=True)
class LineList:
    """`notes` say what in the file is not used."""

    lines: list[Line]
    notes: list[str] = field(default_factory=list)


def is_audio_name(name: str) -> bool:
    return name.lower().endswith(AUDIO_SUFFIXES)


def stem_of(line_id: str) -> str:
    return line_id.rpartition(".")[0] if is_audio_name(line_id) else line_id


def item_key(name: str) -> str:
    """What a line's id and its file's name must share: `7`, `007` and `07.WAV` all match."""
    key = stem_of(unicodedata.normalize("NFKC", name).casefold().strip())
    return (key.lstrip("0") or "0") if key.isdecimal() else key
