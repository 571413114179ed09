"""A list that names its columns."""

import re
from collections.abc import Iterator
from dataclasses import replace

from voicebooth.core.errors import InvalidInput
from voicebooth.models import request_types
from voicebooth.studio.lines.line import REFERENCE
from voicebooth.studio.lines.sheets import Records
from voicebooth.studio.lines.tables import Source, Table, find_table

# A row, by what each cell is for: `id`, `text`, `transcript`, `truth`, `model` or a setting.
Row = dict[str, str]
# Before the name of any other column.
OTHER = "column "

# Of two columns for one thing, the one that is named first here is used.
_NAMES = {
    "id": (
        *("id", "item", "file", "file_name", "filename", "name"),
        *("utt", "utt_id", "path", "audio", "wav", "audio_filepath", "key"),
    ),
    "text": (
        *("text", "sentence", "sentences", "target_text", "gen_text", "dialogue", "script"),
        *("texto", "texte", "testo", "文本", "台词", "transcript"),
    ),
    "transcript": ("transcript", "ref_text", "prompt_text", "reference_text"),
    REFERENCE: ("reference", REFERENCE, "prompt_wav", "prompt_audio", "reference_audio"),
    "truth": ("recording", "true_wav"),
    "model": ("model",),
}
_NO_TEXT = "The list's header has no `text` column. Name the one to speak so."
_ENDS_A_SENTENCE = re.compile(r"[.!?。！？]\W*$")


def known_columns() -> set[str]:
    return _settings().union(*_NAMES.values())


def names_ids(cell: str) -> bool:
    return cell.strip().casefold().replace(" ", "_") in _NAMES["id"]


def header_in(source: Source) -> Table | None:
    known = known_columns()
    # The most telling first, or a sentence with two settings' names in it would win.
    for names in ({*_NAMES["id"], *_NAMES["text"]}, known):
        if (table := find_table(source, names)) and _is_header(table, known):
            return _without_padding(table)
    if isinstance(source, Records):
        raise InvalidInput(_NO_TEXT)
    return None


def headed_rows(table: Table) -> tuple[Iterator[Row], list[str]]:
    """The rows, and notes on the columns that are not used."""
    places: dict[str, int] = {}
    for use, names in (_NAMES | {name: (name,) for name in _settings() - _NAMES.keys()}).items():
        free = [name for name in names if name in table.columns]
        if use == "text" and free == ["transcript"] and {*_NAMES[REFERENCE]} & {*table.columns}:
            # Beside a reference, those are the reference's words.
            raise InvalidInput(_NO_TEXT)
        if free := [name for name in free if table.columns.index(name) not in places.values()]:
            if table.columns.count(free[0]) > 1:
                raise InvalidInput(f"The list has two `{free[0]}` columns. Rename one of them.")
            places[use] = table.columns.index(free[0])
    notes = []
    for at, name in enumerate(table.columns):
        if name and at not in places.values():
            places[OTHER + name + f" {at + 1}" * (OTHER + name in places)] = at
            notes.append(not_used(name))
    notes += [f"The list's line “{line[:60]}” is taken for a title." for line in _above(table)]
    return ({use: cells[at] for use, at in places.items()} for _, cells in table.rows()), notes


def not_used(column: str) -> str:
    return f"The list's column `{column[:60]}` is not used."


def _without_padding(table: Table) -> Table:
    """In a single column, a comma or a semicolon is part of the sentence."""
    if len(table.columns) == 1:
        return replace(table, separator="\t")
    last = max(at for at, name in enumerate(table.columns) if name)
    return replace(table, columns=table.columns[: last + 1])


def _above(table: Table) -> list[str]:
    lines = table.opening()[:-1]
    return [words for line in lines if (words := line.strip('|,;\t "\ufeff'))]


def _settings() -> set[str]:
    fields = {name for kind in request_types().values() for name in kind.model_fields}
    return fields - {"text", "ref_text"}


def _is_header(table: Table, known: set[str]) -> bool:
    """A sentence may hold the word “text” between commas, and a list the one word “Text”."""
    columns = set(table.columns) - {""}
    if columns.isdisjoint(_NAMES["text"]):
        if len(columns & known) > 1 and not columns.isdisjoint(_NAMES["id"]):
            raise InvalidInput(_NO_TEXT)
        return False
    if len(columns & known) > 1:
        return True
    above, header = _above(table), table.opening()[-1]
    if len(above) > 1 or any(
        _ENDS_A_SENTENCE.search(line) or table.separator in line for line in above
    ):
        return False
    return not (_ENDS_A_SENTENCE.search(header) or (len(columns) > 2 and ", " in header))
