"""Ratings, and reading them from a file in our format or webMUSHRA's."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field

import pandas as pd

from core.errors import InvalidInput, TooLarge
from listening.limits import MAX_RATED_SYSTEMS, MAX_RATINGS, MAX_RATINGS_FILE_MB, MB
from listening.methods import EXCLUDED, PAIRED, SINGLE, Method
from studio.lines.tables import Table, find_table, folded, read_text

_WEBMUSHRA = ("session_uuid", "trial_id", "rating_stimulus", "rating_score")
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?", re.IGNORECASE)
_FORMATS = (
    f"A ratings file has the columns {', '.join(SINGLE)}; for cmos, {', '.join(PAIRED)}; "
    f"or webMUSHRA's {', '.join(_WEBMUSHRA)}."
)


@dataclass(frozen=True)
class Ratings:
    """`frame` has one row a rating. `excluded` gives the reason for each listener ruled out."""

    method: Method
    frame: pd.DataFrame
    excluded: dict[str, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()


def read_ratings(data: bytes, method: Method | None = None) -> Ratings:
    """Without `method`, it is told from the columns and the size of the scores."""
    if len(data) > MAX_RATINGS_FILE_MB * MB:
        raise TooLarge(f"A ratings file may be up to {MAX_RATINGS_FILE_MB} MB. Split this one.")
    table = find_table(read_text(data, "The ratings file"), {*SINGLE, *PAIRED, *_WEBMUSHRA})
    if table is None:
        raise InvalidInput(f"No header row was found in the ratings file. {_FORMATS}")
    layout = _layout(table, method)
    frame, excluded = _read_rows(table, layout)
    method = method or _guess_method(layout, frame)
    notes = (*_merge_spellings(frame), *_oddities(frame, table))
    _check(frame, method)
    return Ratings(method, frame, excluded, notes)


def _layout(table: Table, method: Method | None) -> tuple[str, ...]:
    present = set(table.columns)
    layout = min(
        (_WEBMUSHRA, SINGLE, PAIRED) if "system_a" not in present else (PAIRED, SINGLE),
        key=lambda names: (len(set(names) - present), "system_b" in present and names != PAIRED),
    )
    if method is Method.CMOS:
        layout = PAIRED
    elif method and layout == PAIRED:
        raise InvalidInput(f"This file compares system_a with system_b: it is cmos, not {method}.")
    for name in layout:
        if name not in present:
            raise InvalidInput(f"The ratings file has no `{name}` column. {_FORMATS}")
        if table.columns.count(name) > 1:
            raise InvalidInput(f"The ratings file has two `{name}` columns. Rename one of them.")
    return layout


def _read_rows(table: Table, layout: tuple[str, ...]) -> tuple[pd.DataFrame, dict[str, str]]:
    places = [table.columns.index(name) for name in layout]
    reason_at = table.columns.index(EXCLUDED) if EXCLUDED in table.columns else None
    rows: dict[int, tuple[str | float, ...]] = {}
    excluded = {}
    for number, cells in table.rows():
        values = [cells[place] for place in places]
        if "" in values:
            raise InvalidInput(
                f"Row {number} has nothing under `{layout[values.index('')]}`. "
                "Fill it in or delete the row."
            )
        rows[number] = (*values[:-1], _score(values[-1], number))
        if reason_at is not None and cells[reason_at].casefold() not in ("", "0", "no", "false"):
            excluded[values[0]] = cells[reason_at]
        if len(rows) > MAX_RATINGS:
            raise TooLarge(f"A report can cover up to {MAX_RATINGS:,} ratings. Split this file.")
    if not rows:
        raise InvalidInput("The ratings file has a header but no ratings under it.")
    columns = PAIRED if layout == PAIRED else SINGLE
    return pd.DataFrame(list(rows.values()), index=list(rows), columns=columns), excluded


def _score(cell: str, row: int) -> float:
    """No scale reaches 1,000, so a comma can only be a decimal one."""
    plain = unicodedata.normalize("NFKC", cell).replace("−", "-")
    if not _NUMBER.fullmatch(plain):
        raise InvalidInput(f"Row {row}: the score “{cell[:40]}” is not a number. Correct it.")
    return float(plain.replace(",", "."))


def _guess_method(layout: tuple[str, ...], frame: pd.DataFrame) -> Method:
    if layout == PAIRED:
        return Method.CMOS
    fits_mos = layout == SINGLE and frame["score"].median() <= Method.MOS.facts.high
    return Method.MOS if fits_mos else Method.MUSHRA


def _merge_spellings(frame: pd.DataFrame) -> tuple[str, ...]:
    """Give names that differ only in letter case or spacing their commonest spelling."""
    notes = []
    systems = [name for name in frame.columns if name.startswith("system")]
    for columns in (["listener"], ["item"], systems):
        names = pd.concat([frame[column] for column in columns]).value_counts().index
        commonest: dict[str, str] = {}
        spelling = {name: commonest.setdefault(folded(name), name) for name in names}
        merged = [(name, kept) for name, kept in spelling.items() if name != kept]
        if merged:
            for column in columns:
                frame[column] = frame[column].map(spelling)
            notes.append(
                "Names that differ only in letter case or spacing were read as one, "
                "such as “{}” and “{}”.".format(*merged[0])
            )
    return tuple(notes)


def _oddities(frame: pd.DataFrame, table: Table) -> Iterator[str]:
    """What may well be meant, but would change the figures unseen if it was not."""
    repeats = frame.index[frame.drop(columns="score").duplicated()]
    if len(repeats):
        yield (
            f"Some listeners rated the same thing more than once, first in row {repeats[0]} "
            f"({len(repeats)} in all). Every rating is counted."
        )
    if "system_a" in frame and len(same := frame.index[frame["system_a"] == frame["system_b"]]):
        yield f"Rows that compare a system with itself, such as row {same[0]}, are left out."
    if "session_test_id" in table.columns:
        place = table.columns.index("session_test_id")
        if (tests := len({cells[place] for _, cells in table.rows()})) > 1:
            yield f"This file holds {tests} webMUSHRA tests, which are reported as one."


def _check(frame: pd.DataFrame, method: Method) -> None:
    low, high = method.facts.low, method.facts.high
    off_scale = frame["score"][~frame["score"].between(low, high)]
    if len(off_scale):
        raise InvalidInput(
            f"Row {off_scale.index[0]}: the score {off_scale.iloc[0]:g} is off the {method} scale "
            f"of {low} to {high}. Correct it, or name the method that was used."
        )
    systems = len(set(frame.filter(like="system").to_numpy().ravel()))
    if systems > MAX_RATED_SYSTEMS:
        raise TooLarge(
            f"This file names {systems} systems; a report can cover {MAX_RATED_SYSTEMS}. "
            "Check that the system column holds systems, not file names."
        )
