"""Tables as spreadsheets save them, and as spreadsheets can safely open them."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from voicebooth.core.errors import InvalidInput, TooLarge
from voicebooth.studio.lines.sheets import Sheet, is_json, json_sheet, workbook_sheet
from voicebooth.studio.script.text_files.pages import is_page
from voicebooth.studio.script.text_files.saved import OLD_OFFICE, ZIP, decode_text, is_office_file

MB = 1_000_000

# A text that is still to be split, or the cells of a workbook or of JSON.
Source = str | Sheet

_SEPARATORS = ",;\t|"
_LINES_ABOVE_HEADER = 50
# A table that is copied from a chat brings its code fence, and one from a terminal its colours.
_WRAPPING = re.compile(r"^```\w*(?= *\r?$)|\x1b\[[\d;]*[mK]|\0", re.MULTILINE)
_FORMULA = re.compile(r"'*[=+\-@\t\r]")


@dataclass(frozen=True)
class Table:
    """`columns` are the header's cells in lower case, with spaces and hyphens as underscores."""

    source: Source
    separator: str
    header_row: int
    columns: list[str]

    def opening(self) -> list[str]:
        """The lines down to the header."""
        if isinstance(self.source, str):
            return self.source.splitlines()[: self.header_row]
        return ["\t".join(cells) for cells in self.source[: self.header_row]]

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        """Each row under the header, numbered as a spreadsheet shows it, as wide as the header."""
        width = len(self.columns)
        for number, raw in islice(_split(self.source, self.separator), self.header_row, None):
            cells = [_unguarded(cell.strip()) for cell in raw]
            if any(cells[width:]):
                quote = f"Put quotes round any value that contains “{self.separator}”."
                advice = (
                    quote if isinstance(self.source, str) else "Name every column that is used."
                )
                raise InvalidInput(
                    f"Row {number} has more cells than the header's {width}. {advice}"
                )
            if isinstance(self.source, str) and self._swallows_rows(cells):
                raise InvalidInput(
                    f"Row {number} opens a quotation mark that it does not close. Close it, or put "
                    "the whole cell in quotes and write its own quotes twice."
                )
            if any(cells) and not self._repeats_header(cells):
                yield number, cells + [""] * (width - len(cells))

    def _swallows_rows(self, cells: list[str]) -> bool:
        """A quote that is not closed in its own row takes the next rows for part of its cell."""
        mark = re.escape(self.separator)
        like_rows = rf"[\r\n][\w./-]+{mark}\S|{mark}[\w./-]*\w[\r\n](?<!\d{mark}\d{{3}}\s)"
        broken = [cell for cell in cells if "\n" in cell or "\r" in cell]
        return any(len(cells) == 1 or re.search(like_rows, cell) for cell in broken)

    def _repeats_header(self, cells: list[str]) -> bool:
        return all(_column(cell) == name for cell, name in zip(cells, self.columns, strict=False))


def read_file(path: Path, most_mb: int) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(most_mb * MB + 1)
    except OSError as error:
        raise InvalidInput(f"{path} cannot be read: {error.strerror}. Check the path.") from error
    if len(data) > most_mb * MB:
        raise TooLarge(f"{path} is over the limit of {most_mb} MB for a file of its kind.")
    return data


def read_text(data: bytes, what: str) -> str:
    if data.startswith((ZIP, OLD_OFFICE)):
        raise InvalidInput(
            f"{what} is a document, a zip or a workbook that cannot be read here. Save it as "
            "plain text or, if it is a table, as CSV or .xlsx without a password."
        )
    return unicodedata.normalize("NFC", decode_text(data, what))


def read_source(data: bytes, what: str, known: set[str], most_rows: int) -> Source:
    """A table in any of its formats. `known` are the columns that it may have."""
    if not is_office_file(data, b"xl/workbook.xml"):
        return as_source(read_text(data, what), what, known, most_rows)
    sheet = workbook_sheet(data, what, most_rows, lambda rows: bool(find_table(rows, known)))
    # A CSV file that was opened with the wrong separator has each row in one cell.
    lines = [cells[0] for cells in sheet if cells]
    is_unsplit = all(len(cells) < 2 for cells in sheet) and not any("\n" in line for line in lines)
    return "\n".join(lines) if is_unsplit and not find_table(sheet, known) else sheet


def as_source(text: str, what: str, known: set[str], most_rows: int) -> Source:
    text = _WRAPPING.sub("", text)
    if is_page(text):
        raise InvalidInput(f"{what} is a web page. Save it as CSV or .xlsx.")
    if is_json(text):
        return json_sheet(text, what, most_rows, lambda name: _column(name) in known)
    return text


def find_table(source: Source, known: set[str]) -> Table | None:
    """The header is the early row that, split by some separator, has most `known` columns."""
    best, most = None, 0
    for separator in _SEPARATORS if isinstance(source, str) else "\t":
        try:
            for number, cells in islice(_split(source, separator), _LINES_ABOVE_HEADER):
                columns = [_column(cell) for cell in cells]
                if len(known.intersection(columns)) > most:
                    most = len(known.intersection(columns))
                    best = Table(source, separator, number, columns)
        except InvalidInput:
            continue  # Under the wrong separator, quotes need not pair up.
    return best


def write_csv(header: Sequence[str], rows: Iterable[Sequence[str | float]]) -> bytes:
    """Text that a spreadsheet would run as a formula gets an apostrophe, which reading removes."""
    buffer = io.StringIO()
    csv.writer(buffer).writerow(header)
    writer = csv.writer(buffer, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerows([_guarded(cell) for cell in row] for row in rows)
    text = buffer.getvalue()
    # Excel reads UTF-8 only after a byte-order mark, which trips up some scripts.
    return text.encode("utf-8" if text.isascii() else "utf-8-sig")


def folded(name: str) -> str:
    """Equal for names that differ only in letter case, spacing or a closing full stop."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split()).removesuffix(".")


def _split(text: Source, separator: str) -> Iterator[tuple[int, list[str]]]:
    if not isinstance(text, str):
        yield from enumerate(text, 1)
        return
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    try:
        yield from enumerate(reader, 1)
    except csv.Error as error:
        raise InvalidInput(
            f"Line {reader.line_num} cannot be read as CSV ({error}). Look for an unclosed quote."
        ) from error


def _column(cell: str) -> str:
    return re.sub(r"[\s-]+", "_", cell.strip().lstrip("\ufeff").casefold())


def _guarded(cell: str | float) -> str | float:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def _unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
