"""A pronunciation list as a table."""

from collections.abc import Iterable

from voicebooth.core.errors import InvalidInput
from voicebooth.reading.pronunciations import Pronunciation
from voicebooth.studio.lines.tables import find_table, read_source, write_csv
from voicebooth.studio.pronunciations import checked_entry

LARGEST_TABLE_MB = 5

# A JSON mapping of word to sound is read as ids and texts.
_WORD = ("word", "grapheme", "term", "written", "id")
_SAY = ("say", "say_it_as", "pronunciation", "alias", "replacement", "spoken", "text")


def table_of(entries: Iterable[Pronunciation]) -> bytes:
    return write_csv(("word", "say"), ((entry.word, entry.say) for entry in entries))


def entries_in(data: bytes, most: int) -> list[Pronunciation]:
    """It stops at one more than `most`."""
    known = {*_WORD, *_SAY}
    table = find_table(read_source(data, "The table", known, most), known)
    columns = table.columns if table else []
    places = [[columns.index(name) for name in names if name in columns] for names in (_WORD, _SAY)]
    if not (table and all(places)):
        raise InvalidInput("The table needs a header, with `word` and `say` over its two columns.")
    entries: dict[str, Pronunciation] = {}
    for number, cells in table.rows():
        try:
            entry = checked_entry(*(cells[at[0]] for at in places))
        except InvalidInput as error:
            raise InvalidInput(f"Row {number}: {error.message}") from error
        if entries.setdefault(entry.word, entry) != entry:
            raise InvalidInput(f"Row {number} says “{entry.word}” in a second way. Keep one.")
        if len(entries) > most:
            break
    return list(entries.values())
