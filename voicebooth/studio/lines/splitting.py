"""The lines of a list with no header, split into cells by whichever separator they have."""

import re
from collections.abc import Sequence
from itertools import pairwise, takewhile

from voicebooth.core.errors import InvalidInput, TooLarge
from voicebooth.studio.lines.line import is_audio_name
from voicebooth.studio.lines.sheets import MOST_COLUMNS

Cells = list[str]

ADD_A_HEADER = (
    "Put a header above the columns, with `text` over the words to speak and `id` over the ids."
)
_QUOTED = r' *+"(?P<quoted>(?:[^"]|"")*+)" *+'
# Web pages and word processors leave no-break spaces, and Chinese keyboards wide ones.
_SPACE = "[ \xa0\u2007\u202f\u3000]"
_CELLS = {
    # A bar between angle brackets is pronunciation markup.
    "|": r"(?:<[^<>]{1,170}>|[^|])*+",
    "\t": r"[^\t]*+",
    # Prose has a space after its commas, or digits on both sides.
    ",": rf"(?:[^,]|,(?={_SPACE})|(?<=\d),(?=\d{{3}}\b))*+",
    ";": rf"(?:[^;]|;(?={_SPACE}))*+",
}
_PATTERNS = {
    mark: re.compile(rf"(?:{_QUOTED}(?=[{mark}]|$)|(?P<bare>{bare}))(?P<more>[{mark}])?")
    for mark, bare in _CELLS.items()
}
_ID_FIRST = re.compile(
    rf'("?)(?P<id>[\w./\\:-]{{1,255}})\1 *(?P<mark>[,;])(?P<space>{_SPACE}?)'
    r"(?=(?P<words>.*\w)|[\s,;\"]*$)"
)
_ID_LAST = re.compile(r'\D(?P<mark>[,;])"?[\w./-]{1,255}"?$', re.ASCII)
# A row whose text is not filled in yet.
_ID_ALONE = re.compile(r"[\w./\\-]{0,255}\d(?:\.\w+)?[|,;\t]+", re.ASCII)
# As in Kaldi's lists: p225_001, 1089-134686-0000.
_ID_THEN_SPACE = re.compile(
    rf"((?=[\w-]*[A-Za-z_]|\d+-\d+-\d{{4}})[\w-]+\d){_SPACE}+(.+)", re.ASCII
)
_MOST_TITLES = 10


def split_lines(text: str) -> tuple[list[str], list[Cells], bool]:
    """Any titles, the rows under them, and whether each of those ends with a separator."""
    lines = [line.strip(" \ufeff\x1a") for line in text.splitlines()]
    lines = [line for line in lines if line.strip().strip('|,;\t "')]
    titles = [*takewhile(_is_title, lines[:_MOST_TITLES])]
    if not (titles and (rows := _with_ids(lines[len(titles) :]))):
        titles, rows = [], _with_ids(lines) or [_split(line.strip(), "|") for line in lines]
    _refuse_broken_cells(rows)
    return titles, rows, all(line[-1] in "|,;\t" for line in lines[len(titles) :])


def _refuse_broken_cells(rows: list[Cells]) -> None:
    """The rest of a quoted cell would pass for the next row's id."""
    for (*before, opened), (closed, *after) in pairwise(rows):
        is_split = opened.count('"') % 2 and closed.count('"') % 2
        if before and after and is_split and opened.startswith('"') and closed.endswith('"'):
            raise InvalidInput(
                f"The list's line “{before[0][:60]}” has a line break inside its quotes. Take the "
                "break out, or put a header above the columns."
            )


def _is_title(line: str) -> bool:
    """A spreadsheet pads it with separators."""
    if _ID_ALONE.fullmatch(line):
        return False
    words = line.rstrip(line[-1]) if line[-1] in "|,;\t" else line
    return not (re.search(r"[|,;\t]|[.!?。！？]\W*$", words) or _ID_THEN_SPACE.fullmatch(words))


def _with_ids(lines: list[str]) -> list[Cells] | None:
    """The lines in cells, unless each is only a sentence."""
    if not lines:
        return None
    for mark in "|\t":
        rows = [_split(line, mark) for line in lines]
        have_ids = [len(row) > 1 or line[-1] == mark for line, row in zip(lines, rows, strict=True)]
        filled = sum(len(row) > 1 for row in rows)
        unfilled = sum(line[-1] == mark and bool(_ID_ALONE.fullmatch(line)) for line in lines)
        # One tab may have strayed into a list of another kind.
        if filled and filled + unfilled > (mark == "\t") * len(rows) / 2:
            _require_all(lines, have_ids, mark)
            return rows
    return _by_commas(lines) or _by_last_comma(lines) or _by_spaces(lines)


def _split(line: str, mark: str, start: int = 0) -> Cells:
    cells, more = [], True
    while more and (found := _PATTERNS[mark].match(line, start)):
        cells.append(
            found["bare"] if found["quoted"] is None else found["quoted"].replace('""', '"')
        )
        if len(cells) > MOST_COLUMNS and cells[-1].strip():
            raise TooLarge(f"A list may have {MOST_COLUMNS} columns. Put one sentence on a line.")
        start, more = found.end(), bool(found["more"])
    cells = [cell.strip() for cell in cells]
    # Tabs may line a list up, or indent it, and a spreadsheet pads its rows.
    if mark == "\t":
        return [cell for cell in cells if cell]
    while len(cells) > 1 and not cells[-1]:
        cells.pop()
    return cells


def _require_all(lines: Sequence[str], have_ids: Sequence[object], mark: str) -> None:
    for line, has_id in zip(lines, have_ids, strict=True):
        if not has_id:
            raise InvalidInput(
                f"Some lines have the form id{mark}sentence, but “{line[:60]}” does not. Give "
                "every line an id, or none, and remove any title. A sentence that holds a "
                f"“{mark}” of its own goes between double quotes."
            )


def _by_commas(lines: list[str]) -> list[Cells] | None:
    """Only where the lines begin with something that no sentence does."""
    starts = [
        begun if (begun := _ID_FIRST.match(line)) and _is_id(begun) else None for line in lines
    ]
    found = [start for start in starts if start]
    if 2 * len(found) <= len(lines) or not any(start["words"] for start in found):
        return None
    _require_all(lines, starts, found[0]["mark"])
    if all(start["id"].isdecimal() and start["space"] for start in found):
        first = int(found[0]["id"])
        if len(found) == 1 and first > 1:
            return None
        if first > 1 or [int(start["id"]) for start in found] != [
            *range(first, first + len(found))
        ]:
            raise InvalidInput(
                f"Every line begins with a number, as in “{lines[0][:60]}”, which may be its id or "
                f"its first word. {ADD_A_HEADER}"
            )
    rows = [[start["id"], *_split(start.string, start["mark"], start.end())] for start in found]
    if len({len(cells) for cells in rows}) > 1 and not any(map(is_audio_name, rows[0][1:])):
        return [
            [start["id"], _rest_of(start, cells)] for start, cells in zip(found, rows, strict=True)
        ]
    return rows


def _rest_of(start: re.Match[str], cells: Cells) -> str:
    return cells[1] if len(cells) == 2 else start.string[start.end() :].strip()


def _is_id(start: re.Match[str]) -> bool:
    name = start["id"]
    if start["mark"] == "," and re.match(r"\d{1,3},\d{3}\b(?!,\D)", start.string):
        return False
    is_coded = bool(re.search(r"[0-9_]", name)) or is_audio_name(name)
    if not name.isascii():
        return is_coded and bool(re.search(r"[0-9]$|_", name) or is_audio_name(name))
    return is_coded or bool(start["words"] and not start["space"])


def _by_last_comma(lines: list[str]) -> list[Cells] | None:
    ends = [end for line in lines if (end := _ID_LAST.search(line[-300:]))]
    if len(ends) < len(lines) or not all(re.search(r"[\d_]|\.\w", end[0][2:]) for end in ends):
        return None
    return [_split(line, end["mark"]) for line, end in zip(lines, ends, strict=True)]


def _by_spaces(lines: list[str]) -> list[Cells] | None:
    found = [match for line in lines if (match := _ID_THEN_SPACE.fullmatch(line))]
    shapes = {re.sub(r"\d+", "0", match[1]) for match in found}
    if len({match[1] for match in found}) == len(lines) > 1 and len(shapes) == 1:
        return [[match[1], match[2]] for match in found]
    return None
