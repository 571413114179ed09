"""The sentences of a test: our own sets, or a list that was pasted or uploaded."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, ConfigDict, StringConstraints, ValidationError

from core.errors import InvalidInput, TooLarge, explain_invalid
from listening.limits import MAX_SENTENCE_CHARS, MAX_TEXT_FILE_MB, MB
from studio.lines.tables import Table, find_table, read_text

SETS = ("everyday", "hard", "expressive", "chinese")
_ID_COLUMNS = ("id", "item", "file", "file_name", "filename", "name")
_TEXT_COLUMNS = ("text", "sentence", "sentences", "transcript")
# A bar between angle brackets is pronunciation markup, not a separator.
_ID_THEN_TEXT = re.compile(r"([^|\t<]+)[|\t]+((?:<[^<>]*>|[^|\t])++).*")
AUDIO_SUFFIXES = (
    ".wav",
    ".flac",
    ".mp3",
    ".ogg",
    ".opus",
    ".m4a",
    ".aac",
    ".aif",
    ".aiff",
    ".webm",
)


class Item(BaseModel):
    """`text` is empty only where every clip comes from a folder and no sentences were given."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    id: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=255)]
    text: Annotated[str, StringConstraints(strip_whitespace=True, max_length=MAX_SENTENCE_CHARS)]


def item_key(name: str) -> str:
    """What an item's id and its file's name must share: `7`, `007` and `07.WAV` all match."""
    key = unicodedata.normalize("NFKC", name).casefold().strip()
    if key.endswith(AUDIO_SUFFIXES):
        key = key.rpartition(".")[0]
    return (key.lstrip("0") or "0") if key.isdecimal() else key


def sentence_set(name: str) -> list[Item]:
    path = Path(__file__).with_name("sentences") / f"{name}.txt"
    return numbered(path.read_text(encoding="utf-8").splitlines())


def numbered(sentences: Iterable[str]) -> list[Item]:
    return named((f"{number:02}", text) for number, text in enumerate(sentences, 1))


def named(sentences: Iterable[tuple[str, str]]) -> list[Item]:
    items = []
    for name, text in sentences:
        if not text.strip():
            raise InvalidInput(f"Sentence {name} has no text. Fill it in or remove it.")
        try:
            items.append(Item(id=name, text=text))
        except ValidationError as error:
            raise explain_invalid(error, f"Sentence {name[:40] or text[:40]}") from error
    return items


def read_sentences(data: bytes) -> list[Item]:
    if len(data) > MAX_TEXT_FILE_MB * MB:
        raise TooLarge(f"A file of sentences may be up to {MAX_TEXT_FILE_MB} MB.")
    if items := parse_sentences(read_text(data, "The file of sentences")):
        return items
    raise InvalidInput("The file of sentences has none in it. Put one on each line.")


def parse_sentences(text: str) -> list[Item]:
    """One sentence a line; or `id|sentence` on every line; or a table with a `text` column."""
    table = find_table(text, {*_ID_COLUMNS, *_TEXT_COLUMNS})
    if table and _is_header(table):
        return _from_table(table)
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    matches = [match for line in lines if (match := _ID_THEN_TEXT.fullmatch(line))]
    if not matches:
        return numbered(lines)
    if odd := next((line for line in lines if not _ID_THEN_TEXT.fullmatch(line)), None):
        raise InvalidInput(
            f"Some lines have the form id|sentence, but “{odd[:60]}” does not. "
            "Give every line an id, or none."
        )
    return named((match[1], match[2]) for match in matches)


def _is_header(table: Table) -> bool:
    """A sentence may hold the word “text” between commas; a header has no more, or has an id."""
    columns = set(table.columns) - {""}
    if columns.isdisjoint(_TEXT_COLUMNS):
        return False
    return len(columns) == 1 or not columns.isdisjoint(_ID_COLUMNS)


def _from_table(table: Table) -> list[Item]:
    text_at = next(table.columns.index(name) for name in _TEXT_COLUMNS if name in table.columns)
    id_at = next((table.columns.index(name) for name in _ID_COLUMNS if name in table.columns), None)
    if id_at is None:
        # In a single column, a comma or a semicolon is part of the sentence.
        only_column = replace(table, separator="\t") if len(table.columns) == 1 else table
        return numbered(cells[text_at] for _, cells in only_column.rows())
    return named((cells[id_at], cells[text_at]) for _, cells in table.rows())
