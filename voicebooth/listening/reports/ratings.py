"""Ratings, and reading them from a file in our format or webMUSHRA's."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

import pandas as pd

from voicebooth.core.errors import InvalidInput, TooLarge
from voicebooth.listening.limits import (
    MAX_RATED_ANSWERS,
    MAX_RATED_SYSTEMS,
    MAX_RATINGS,
    MAX_RATINGS_FILE_MB,
)
from voicebooth.listening.methods import (
    EXCLUDED,
    NAMED,
    ONLY_NOISE,
    PAIRED,
    SINGLE,
    Method,
    counted,
    listed,
    role_of,
)
from voicebooth.listening.reports import webmushra
from voicebooth.listening.reports.webmushra import LIKERT, MUSHRA
from voicebooth.studio.lines.tables import MB, Table, find_table, folded, read_source

_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?", re.IGNORECASE)
# How people, spreadsheets, R and pandas write "no" or nothing.
_NOT_EXCLUDED = re.compile(
    r"[#<.–—-]*(0([.,]0+)?|n|no|nein|non|否|f|false|falsch|faux|falso|n[./]?a|nan|none|null|nil|ok"
    r"|included?|not excluded)?[.>]?",
    re.IGNORECASE,
)
# If no score is higher, the scale was not one of 100.
_LONGEST_SHORT_SCALE = 20
_FORMATS = (
    f"A ratings file has the columns {', '.join(SINGLE)}; for cmos, {', '.join(PAIRED)}; "
    f"for emotion, {', '.join(NAMED)}; "
    f"or webMUSHRA's {', '.join(MUSHRA)}; for its Likert files, {', '.join(LIKERT)}."
)
_NAMED_ITEMS = tuple("item" if name == "sentence" else name for name in NAMED)
_IF_NOT_A_NUMBER: dict[tuple[str, ...], str] = {
    MUSHRA: "Correct it. If the questionnaire changed midway, later rows do not fit the header.",
    LIKERT: "If this Likert scale's values are words, replace them with the numbers 1 to 5.",
}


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
    known = {*SINGLE, *PAIRED, *NAMED, *webmushra.COLUMNS}
    table = find_table(read_source(data, "The ratings file", known, MAX_RATINGS), known)
    if table is None:
        raise InvalidInput(f"No header row was found in the ratings file. {_FORMATS}")
    layout = _layout(table, method)
    listeners: dict[int, str] = {}
    notes: list[str] = []
    if layout in (MUSHRA, LIKERT):
        listeners, notes = webmushra.find_listeners(table.columns, layout, _limited(table))
    frame, excluded = _read_rows(table, layout, listeners)
    method = method or _guess_method(layout, frame)
    if listeners and method is Method.MOS:
        notes += _as_mos(frame, unanswered=len(listeners) - len(frame))
    if layout == _NAMED_ITEMS:
        notes.append(
            "The file has no `sentence` column, so each item counts as one. If some items have the "
            "same words, add it, or the intervals may be too narrow."
        )
    notes += [*_merge_spellings(frame), *_oddities(frame, table)]
    _check(frame, method)
    return Ratings(method, frame, excluded, tuple(notes))


def _layout(table: Table, method: Method | None) -> tuple[str, ...]:
    present = set(table.columns)
    layout = min(
        (webmushra.layout_of(table.columns), SINGLE, PAIRED)
        if "system_a" not in present
        else (PAIRED, SINGLE),
        key=lambda names: (
            len(set(names) - present) / len(names),
            "system_b" in present and names != PAIRED,
        ),
    )
    if method is Method.EMOTION or (present & {"asked", "heard"} and not present >= set(layout)):
        if method not in (None, Method.EMOTION):
            raise InvalidInput(f"This file has answers and no scores: it is emotion, not {method}.")
        layout = NAMED if "sentence" in present else _NAMED_ITEMS
    elif method is Method.CMOS:
        layout = PAIRED
    elif method and layout == PAIRED:
        raise InvalidInput(f"This file compares system_a with system_b: it is cmos, not {method}.")
    for name in layout:
        if name not in present:
            raise InvalidInput(f"The ratings file has no `{name}` column. {_FORMATS}")
        if table.columns.count(name) > 1:
            raise InvalidInput(f"The ratings file has two `{name}` columns. Rename one of them.")
    return layout


def _limited(table: Table) -> Iterator[tuple[int, list[str]]]:
    for count, row in enumerate(table.rows(), 1):
        if count > MAX_RATINGS:
            raise TooLarge(f"A report can cover up to {MAX_RATINGS:,} ratings. Split this file.")
        yield row


def _read_rows(
    table: Table, layout: tuple[str, ...], listeners: Mapping[int, str]
) -> tuple[pd.DataFrame, dict[str, str]]:
    """`listeners` gives each row's listener, where the layout has no column for that."""
    places = [table.columns.index(name) for name in layout]
    reason_at = table.columns.index(EXCLUDED) if EXCLUDED in table.columns else None
    rows: dict[int, tuple[str | float, ...]] = {}
    excluded = {}
    for number, cells in _limited(table):
        values = [cells[place] for place in places]
        if "" in values:
            raise InvalidInput(
                f"Row {number} has nothing under `{layout[values.index('')]}`. "
                "Fill it in or delete the row."
            )
        if layout == LIKERT and values[-1] == webmushra.UNANSWERED:
            continue
        if listeners:
            values.insert(0, listeners[number])
        if "heard" in layout:
            rows[number] = (*values[:-2], *map(folded, values[-2:]))
        else:
            rows[number] = (*values[:-1], _score(values[-1], number, layout))
        if reason_at is not None and not _NOT_EXCLUDED.fullmatch(cells[reason_at][:40]):
            excluded[values[0]] = cells[reason_at]
    if not rows:
        raise InvalidInput("The ratings file has a header but no ratings under it.")
    marks = [reason for reason in excluded.values() if " " not in reason]
    if marks and all(row[0] in excluded for row in rows.values()):
        raise InvalidInput(
            f"“{marks[0][:40]}” under `{EXCLUDED}` is read as a reason, and so every listener "
            "would be left out. Leave that cell empty for those who count."
        )
    columns = NAMED if "heard" in layout else PAIRED if layout == PAIRED else SINGLE
    return pd.DataFrame(list(rows.values()), index=list(rows), columns=columns), excluded


def _score(cell: str, row: int, layout: tuple[str, ...]) -> float:
    """No scale reaches 1,000, so a comma can only be a decimal one."""
    plain = unicodedata.normalize("NFKC", cell).replace("−", "-")
    if not _NUMBER.fullmatch(plain):
        advice = _IF_NOT_A_NUMBER.get(layout, "Correct it.")
        raise InvalidInput(f"Row {row}: the score “{cell[:40]}” is not a number. {advice}")
    return float(plain.replace(",", "."))


def _guess_method(layout: tuple[str, ...], frame: pd.DataFrame) -> Method:
    if layout == PAIRED:
        return Method.CMOS
    if "heard" in layout:
        return Method.EMOTION
    scores, mos = frame["score"], Method.MOS.facts
    # Some people cut webMUSHRA's sliders down to five steps.
    if layout == LIKERT or scores.between(mos.low, mos.high).all():
        return Method.MOS
    if layout == SINGLE and scores.median() <= mos.high:
        return Method.MOS
    if scores.max() <= _LONGEST_SHORT_SCALE:
        raise InvalidInput(
            f"These scores run from {scores.min():g} to {scores.max():g}, which fits neither mos "
            "(1 to 5) nor mushra (0 to 100). Convert them to one of those scales. If theirs was 0 "
            "to 100, name the method mushra."
        )
    return Method.MUSHRA


def _as_mos(frame: pd.DataFrame, unanswered: int) -> Iterator[str]:
    """A webMUSHRA file does not say how long its scale was."""
    low, high, mos = frame["score"].min(), frame["score"].max(), Method.MOS.facts
    if low < mos.low or high > mos.high:
        row = frame.index[~frame["score"].between(mos.low, mos.high)][0]
        raise InvalidInput(
            f"These scores run from {low:g} to {high:g}, and leave the mos scale of {mos.low} to "
            f"{mos.high} first in row {row}. A scale of another length cannot be read as mos; "
            "for one of 0 to 100, name the method mushra."
        )
    yield (
        f"The scores run from {low:g} to {high:g}, and were read as mos, on a scale of {mos.low} "
        f"to {mos.high} where higher is better. The file does not say what its scale was."
    )
    if unanswered:
        yield f"Left out as unanswered (“{webmushra.UNANSWERED}”): {counted(unanswered, 'row')}."


def _merge_spellings(frame: pd.DataFrame) -> tuple[str, ...]:
    """Give names that differ only in letter case or spacing their commonest spelling."""
    notes = []
    systems = [name for name in frame.columns if name.startswith("system")]
    for columns in (["listener"], ["item"], *[["sentence"]] * ("sentence" in frame), systems):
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
    repeats = frame.index[frame.iloc[:, :-1].duplicated()]
    if len(repeats):
        yield (
            f"Some listeners rated the same thing more than once, first in row {repeats[0]} "
            f"({len(repeats)} in all). Every rating is counted."
        )
    for name in sorted(_systems(frame)):
        if re.search(r"(?i)(?<![a-z])anchor(?![a-z])", name) and role_of(name) == "system":
            yield f"“{name}” is read as a system. If it is an anchor, name it like `anchor35`."
    if "system_a" in frame and len(same := frame.index[frame["system_a"] == frame["system_b"]]):
        yield f"Rows that compare a system with itself, such as row {same[0]}, are left out."
    if "heard" in frame and (foreign := {*frame["heard"]} - {*frame["asked"], ONLY_NOISE}):
        names = listed([f"“{name[:40]}”" for name in sorted(foreign)], 5)
        yield f"Answers that no row asks for are counted as wrong: {names}."
    if webmushra.TEST in table.columns:
        place = table.columns.index(webmushra.TEST)
        if (tests := len({cells[place] for _, cells in table.rows()})) > 1:
            yield f"This file holds {tests} webMUSHRA tests, which are reported as one."


def _systems(frame: pd.DataFrame) -> set[str]:
    return set(frame.filter(like="system").to_numpy().ravel())


def _check(frame: pd.DataFrame, method: Method) -> None:
    low, high = method.facts.low, method.facts.high
    if method is Method.EMOTION:
        if (answers := len({*frame["asked"], *frame["heard"]})) > MAX_RATED_ANSWERS:
            raise TooLarge(
                f"This file names {answers} emotions; a report can cover {MAX_RATED_ANSWERS}. "
                "Check that `asked` and `heard` hold their names, each spelt in one way."
            )
    elif len(off_scale := frame["score"][~frame["score"].between(low, high)]):
        raise InvalidInput(
            f"Row {off_scale.index[0]}: the score {off_scale.iloc[0]:g} is off the {method} scale "
            f"of {low} to {high}. Correct it, name the method that was used, or convert the "
            "scores if their scale was no method's."
        )
    if (systems := len(_systems(frame))) > MAX_RATED_SYSTEMS:
        raise TooLarge(
            f"This file names {systems} systems; a report can cover {MAX_RATED_SYSTEMS}. "
            "Check that the system column holds systems, not file names."
        )
