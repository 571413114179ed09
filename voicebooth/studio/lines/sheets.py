"""Workbooks and JSON, as the rows of text that a CSV file of them would hold."""

import json
import re
import unicodedata
import warnings
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from typing import Any

from voicebooth.core.errors import InvalidInput, TooLarge
from voicebooth.studio.script.text_files.saved import office_file

Sheet = list[list[str]]

MOST_COLUMNS = 100
_LARGEST_XML_MB = 200
# Cells may share one long string, and JSON's keys need not repeat, so size alone bounds neither.
_MOST_CHARS = 50_000_000
_JSON = re.compile(
    r"""(?:\s*+(?://|/\*|#).*+)*+\s*+"""
    r"""(?:[\[\s]*+\{\s*+(?:"[^"\n]*+"|'[^'\n]*+')\s*+:|\[[\[\s]*+["'](?s:.*)\]\s*+$)"""
)


class Records(list[list[str]]):
    """A sheet whose first row is surely its header."""


def workbook_sheet(
    data: bytes, what: str, most_rows: int, has_header: Callable[[Sheet], bool]
) -> Sheet:
    """Its one visible sheet that holds anything or, of several, that has a header."""
    from openpyxl import load_workbook

    with office_file(data, what, _LARGEST_XML_MB) as file, warnings.catch_warnings(action="ignore"):
        sheets, room = {}, _Room(what, most_rows)
        for tab in load_workbook(file, read_only=True, data_only=True).worksheets:
            if tab.sheet_state == "visible":
                tab.reset_dimensions()
                sheets[tab.title] = room.filled(map(_shown_row, tab.iter_rows()))
    filled = {name: rows for name, rows in sheets.items() if any(rows)}
    chosen = [rows for rows in filled.values() if len(filled) == 1 or has_header(rows)]
    if len(filled) > 1 and len(chosen) != 1:
        raise InvalidInput(
            f"{what} has several sheets ({', '.join(filled)[:120]}), and it is not clear which to "
            "read. Hide the others, or save that one as a file of its own."
        )
    return chosen[0] if chosen else []


def is_json(text: str) -> bool:
    """Also with comments or Python's quotes, so that those are refused and not spoken."""
    return bool(_JSON.match(text))


def json_sheet(text: str, what: str, most_rows: int, known: Callable[[str], bool]) -> Sheet:
    """From one value, or one on each line: objects, texts, rows, or a mapping of id to text."""
    room = _Room(what, most_rows)
    if sum(map(text.count, "{[")) > 4 * most_rows:
        raise room.too_long()
    items: list[Any] = list(_values(text, what))
    if len(items) == 1 and not (isinstance(items[0], dict) and _is_record(items[0], known)):
        items = _listed(items[0])
    if all(isinstance(item, list) for item in items):
        return room.filled([*map(_written, item)] for item in items)
    records = [_flat(item) if isinstance(item, dict) else {"text": item} for item in items]
    header = [*{name: None for record in records for name in record}][: MOST_COLUMNS + 1]
    rows = ([_written(record.get(name)) for name in header] for record in records)
    return Records(room.filled([header]) + room.filled(rows))


class _Room:
    def __init__(self, what: str, most_rows: int) -> None:
        self._what, self._most_rows = what, most_rows
        self._rows = self._chars = 0

    def filled(self, rows: Iterable[list[str]]) -> Sheet:
        sheet = []
        for cells in rows:
            self._chars += sum(map(len, cells)) + len(cells)
            while cells and not cells[-1].strip():
                cells.pop()
            self._rows += bool(cells)
            if len(cells) > MOST_COLUMNS:
                raise TooLarge(f"{self._what} may have {MOST_COLUMNS} columns. Remove some.")
            if self._rows > self._most_rows + MOST_COLUMNS or self._chars > _MOST_CHARS:
                raise self.too_long()
            sheet.append([unicodedata.normalize("NFC", cell) for cell in cells])
        return sheet

    def too_long(self) -> TooLarge:
        return TooLarge(
            f"{self._what} may have {self._most_rows:,} rows and {_MOST_CHARS:,} characters. "
            "Split it up."
        )


def _shown_row(cells: Iterable[Any]) -> list[str]:
    from openpyxl.utils.escape import unescape

    return [unescape(_shown(cell.value, cell.number_format or "")) for cell in cells]


def _shown(value: object, form: str) -> str:
    """A workbook holds 007 as 7, 50% as 0.5 and $5 as 5, with a format that says so."""
    if isinstance(value, datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(value, bool) or not isinstance(value, int | float):
        return _written(value)
    if "%" in form:
        is_fraction = "%" in re.sub(r'"[^"]*"|\\.', "", form)
        return f"{(100 if is_fraction else 1) * value:.12g}%"
    digits = str(value) if isinstance(value, int) else f"{value:.15g}"
    currency = re.search(r"[€£¥₹]|\$(?![^\[\]]*\])|(?<=\[\$)\$", form)
    return currency[0] + digits if currency else digits.zfill(len(form) * (set(form) == {"0"}))


def _values(text: str, what: str) -> Iterator[Any]:
    def unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for name, value in pairs:
            if found.setdefault(name, value) != value:
                raise InvalidInput(f"{what} gives `{name[:60]}` twice in one object. Keep one.")
        return found

    decoder = json.JSONDecoder(object_pairs_hook=unique, parse_float=str, parse_int=str)
    end, value_start = 0, re.compile(r"[^\s\ufeff]")
    try:
        while start := value_start.search(text, end):
            value, end = decoder.raw_decode(text, start.start())
            yield value
    except json.JSONDecodeError as error:
        raise InvalidInput(
            f"{what} is not valid JSON at line {error.lineno}: {error.msg}. Mend it there."
        ) from error
    except RecursionError as error:
        raise TooLarge(f"{what} is nested too deeply. Give one object for each row.") from error


def _is_record(item: dict[str, Any], known: Callable[[str], bool]) -> bool:
    """As against an object around the rows, which may have a `name` too."""
    has_rows = any(isinstance(values[0], dict) for values in _lists_in(item))
    has_column = any(known(name) and isinstance(value, str) for name, value in item.items())
    return has_column and (not has_rows or "text" in item)


def _lists_in(item: dict[str, Any]) -> list[list[Any]]:
    return [value for value in item.values() if value and isinstance(value, list)]


def _listed(whole: list[Any] | dict[str, Any]) -> list[Any]:
    if isinstance(whole, list):
        return whole
    if len(lists := _lists_in(whole)) == 1:
        return lists[0]
    if lists:
        raise InvalidInput("This JSON holds several lists. Give one, with an object for each row.")
    return [
        {"id": name} | (value if isinstance(value, dict) else {"text": value})
        for name, value in whole.items()
    ]


def _flat(record: dict[str, Any]) -> dict[str, Any]:
    settings = record.pop("settings", None) if isinstance(record.get("settings"), dict) else None
    return (settings or {}) | record


def _written(value: object) -> str:
    if isinstance(value, list) and all(isinstance(part, str) for part in value):
        value = ",".join(value)
    if isinstance(value, bool | list | dict):
        value = json.dumps(value)
    # JSON can spell half of a surrogate pair.
    return "" if value is None else str(value).encode(errors="replace").decode()
