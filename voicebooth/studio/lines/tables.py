"""Text tables as spreadsheets save them, and as spreadsheets can safely open them."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from voicebooth.core.errors import InvalidInput, TooLarge
from voicebooth.studio.script.text_files import decode_text

MB = 1_000_000

_SEPARATORS = ",;\t|"
_LINES_ABOVE_HEADER = 50
_FORMULA = re.compile(r"'*[=+\-@\t\r]")


@dataclass(frozen=True)
class Table:
    """`columns` are the header's cells in lower case, with spaces and hyphens as underscores."""

    text: str
    separator: str
    header_row: int
    columns: list[str]

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        """Each row under the header, numbered as a spreadsheet shows it, as wide as the header."""
        width = len(self.columns)
        for number, raw in islice(_split(self.text, self.separator), self.header_row, None):
            cells = [_unguarded(cell.strip()) for cell in raw]
            if any(cells[width:]):
                raise InvalidInput(
                    f"Row {number} has more cells than the header's {width}. Put quotes round "
                    f"any value that contains “{self.separator}”."
                )
            if any(cells) and not self._repeats_header(cells):
                yield number, cells + [""] * (width - len(cells))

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
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise InvalidInput(f"{what} is a workbook, document or zip. Save it as CSV or plain text.")
    if (text := decode_text(data)) is None:
        raise InvalidInput(f"{what} is not text. Save it as CSV or plain text, in UTF-8.")
    return unicodedata.normalize("NFC", text)


def find_table(text: str, known: set[str]) -> Table | None:
    """The header is the early row that, split by some separator, has most `known` columns."""
    best, most = None, 0
    for separator in _SEPARATORS:
        try:
            for number, cells in islice(_split(text, separator), _LINES_ABOVE_HEADER):
                columns = [_column(cell) for cell in cells]
                if len(known.intersection(columns)) > most:
                    most = len(known.intersection(columns))
                    best = Table(text, separator, number, columns)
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


def _split(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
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
