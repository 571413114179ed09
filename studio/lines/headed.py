"""A list that names its columns."""

import re
from collections.abc import Iterator
from dataclasses import replace

from core.errors import InvalidInput
from engines.models import REQUEST_TYPES
from studio.lines.line import REFERENCE
from studio.lines.tables import Table, find_table

# A row, by what each cell is for: `id`, `text`, `transcript`, `truth`, `model` or a setting.
Row = dict[str, str]

# Of two columns for one thing, the one that is named first here is used.
_NAMES = {
    "id": (
        *("id", "item", "file", "file_name", "filename", "name"),
        *("utt", "utt_id", "path", "audio", "wav"),
    ),
    "text": ("text", "sentence", "sentences", "target_text", "transcript"),
    "transcript": ("transcript", "ref_text", "prompt_text", "reference_text"),
    REFERENCE: ("reference", REFERENCE, "prompt_wav", "prompt_audio", "reference_audio"),
    "truth": ("recording", "true_wav"),
    "model": ("model",),
}
_ENDS_A_SENTENCE = re.compile(r"[.!?。！？]\W*$")


def header_in(text: str) -> Table | None:
    known = _settings().union(*_NAMES.values())
    # The most telling first, or a sentence with two settings' names in it would win.
    for names in ({*_NAMES["id"], *_NAMES["text"]}, known):
        if (table := find_table(text, names)) and _is_header(table, known):
            # In a single column, a comma or a semicolon is part of the sentence.
            return replace(table, separator="\t") if len(table.columns) == 1 else table
    return None


def headed_rows(table: Table) -> tuple[Iterator[Row], list[str]]:
    """The rows, and notes on the columns that are not used."""
    places: dict[str, int] = {}
    for use, names in (_NAMES | {name: (name,) for name in _settings() - _NAMES.keys()}).items():
        free = [name for name in names if name in table.columns]
        if free := [name for name in free if table.columns.index(name) not in places.values()]:
            if table.columns.count(free[0]) > 1:
                raise InvalidInput(f"The list has two `{free[0]}` columns. Rename one of them.")
            places[use] = table.columns.index(free[0])
    unused = [name for at, name in enumerate(table.columns) if name and at not in places.values()]
    notes = [f"The list's column `{name[:60]}` is not used." for name in unused]
    return ({use: cells[at] for use, at in places.items()} for _, cells in table.rows()), notes


def _settings() -> set[str]:
    fields = {name for kind in REQUEST_TYPES.values() for name in kind.model_fields}
    return fields - {"text", "ref_text"}


def _is_header(table: Table, known: set[str]) -> bool:
    """A sentence may hold the word “text” between commas, and a list the one word “Text”."""
    columns = set(table.columns) - {""}
    if columns.isdisjoint(_NAMES["text"]):
        if len(columns & known) > 1 and not columns.isdisjoint(_NAMES["id"]):
            raise InvalidInput("The list's header has no `text` column. Name the one to speak so.")
        return False
    if len(columns) == 1:
        above = table.text.splitlines()[: table.header_row - 1]
        return not any(map(_ENDS_A_SENTENCE.search, above))
    return len(columns & known) > 1 or not any(map(_ENDS_A_SENTENCE.search, columns))
