"""webMUSHRA's result files: which kind one is, and who gave each rating.

webMUSHRA appends all the rows of a session at once, each with the questionnaire's answers. Only
the MUSHRA files of its newer versions give the session an id.
"""

import re
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from math import gcd
from statistics import median_low

from voicebooth.core.errors import InvalidInput
from voicebooth.listening.methods import counted
from voicebooth.studio.lines.tables import folded

TEST, SESSION, TRIAL = "session_test_id", "session_uuid", "trial_id"
# The columns that hold the item, the system and the score.
MUSHRA = (TRIAL, "rating_stimulus", "rating_score")
LIKERT = (TRIAL, "stimuli", "stimuli_rating")
UNANSWERED = "NA"

_ONE_OF_SEVERAL = re.compile(r"stimuli_rating\d+")
_OTHER_KINDS = {
    "choice_answer": "paired_comparison, whose answers are choices and not scores",
    "rating_non_reference_score": "bs1116, which grades impairments against a hidden reference",
}
_NAMING = re.compile(
    r"(?=.)(participant|subject|listener|user|worker|prolific|mturk|your|first|last|full|nick|sur)?"
    r"_?(e?_?mail(_address)?|name|p?id|code|initials|alias|姓名|邮箱)?"
)
_TO_DECIDE = f"To say yourself who is who, fill in a `{SESSION}` column."
_RUNS_TO_SHOW_A_HABIT = 3

COLUMNS = {TEST, SESSION, *MUSHRA, *LIKERT, *_OTHER_KINDS}


@dataclass(frozen=True, slots=True)
class _Row:
    """`rated` is the trial and the stimulus. `name` is empty unless the questionnaire asks it."""

    number: int
    session: str
    name: str
    answers: str
    rated: tuple[str, str]
    score: str


def layout_of(columns: Sequence[str]) -> tuple[str, ...]:
    """Refuses the kinds of result that hold no single score for each stimulus."""
    for column, kind in _OTHER_KINDS.items():
        if column in columns:
            raise InvalidInput(
                f"This is webMUSHRA's {kind}. Its mushra.csv, lss.csv and lms.csv can be read."
            )
    scales = [column for column in columns if _ONE_OF_SEVERAL.fullmatch(column)]
    if scales and LIKERT[-1] not in columns:
        raise InvalidInput(
            f"This Likert file has several scales ({', '.join(scales)}), and a report covers one. "
            f"Rename the one that you want to `{LIKERT[-1]}`."
        )
    return max(MUSHRA, LIKERT, key=lambda layout: len(set(layout) & set(columns)))


def find_listeners(
    columns: Sequence[str], layout: Sequence[str], cells: Iterable[tuple[int, list[str]]]
) -> tuple[dict[int, str], list[str]]:
    """The listener of each row, by its number, and notes on how they were told apart."""
    naming = [column for column in columns if _NAMING.fullmatch(column)]
    rows = list(_rows(columns, layout, naming, cells))
    with_id = [row for row in rows if row.session]
    named = [row for row in rows if row.name and not row.session]
    nameless = [row for row in rows if not row.name and not row.session]
    listeners = {row.number: row.session or row.name for row in with_id + named}
    sessions, certain = _sessions(nameless)
    _refuse_if_sorted(nameless, len(sessions), layout)
    for session in sessions:
        listeners |= {row.number: f"session from row {session[0].number}" for row in session}

    by = " and ".join(f"`{column}`" for column in naming)
    notes = [*_about_ids(with_id, by), *_about_names(named, by)]
    if sessions:
        notes.append(_about_sessions(sessions, certain))
    return listeners, notes


def _rows(
    columns: Sequence[str],
    layout: Sequence[str],
    naming: Sequence[str],
    cells: Iterable[tuple[int, list[str]]],
) -> Iterator[_Row]:
    trial, stimulus, score = (columns.index(column) for column in layout)
    names = [columns.index(column) for column in naming]
    first = columns.index(TEST) if TEST in columns else 0
    asked = [place for place in range(first, trial) if columns[place] not in ("", *layout)]
    session = columns.index(SESSION) if SESSION in columns else None
    fold = cache(folded)
    for number, row in cells:
        yield _Row(
            number,
            "" if session is None else sys.intern(row[session]),
            sys.intern(" ".join(row[place] for place in names if row[place])),
            sys.intern("\t".join(fold(row[place]) for place in asked)),
            (fold(row[trial]), fold(row[stimulus])),
            sys.intern(row[score]),
        )


def _sessions(rows: list[_Row]) -> tuple[list[list[_Row]], bool]:
    """Also whether the rows left no doubt about where each session ends."""
    runs = [list(run) for _, run in groupby(rows, lambda row: row.answers)]
    # If everybody rated everything twice, that is the test's design and not a pair of listeners.
    times = (count for run in runs for count in _tally(run).values())
    repeats = gcd(*times) if len(runs) >= _RUNS_TO_SHOW_A_HABIT else 1
    sessions, certain = [], True
    for run in runs:
        alike = _as_alike_sessions(run, repeats)
        sessions += alike or _cut_at_repeats(run, repeats)
        certain &= bool(alike)
    return sessions, certain


def _as_alike_sessions(run: list[_Row], repeats: int) -> list[list[_Row]]:
    """The run as sessions that each rate the same things, in which a trial's id may come twice."""
    times = _tally(run).values()
    size = len(run) * repeats // gcd(*times)
    if size == len(run):
        return [run] if median_low(times) == repeats else []
    sessions = [run[start : start + size] for start in range(0, len(run), size)]
    first = _tally(sessions[0])
    return sessions if all(_tally(session) == first for session in sessions) else []


def _cut_at_repeats(run: list[_Row], repeats: int) -> list[list[_Row]]:
    sessions: list[list[_Row]] = [[]]
    seen: Counter[tuple[str, str]] = Counter()
    for row in run:
        if seen[row.rated] == repeats:
            sessions.append([])
            seen.clear()
        sessions[-1].append(row)
        seen[row.rated] += 1
    return sessions


def _tally(rows: list[_Row]) -> Counter[tuple[str, str]]:
    return Counter(row.rated for row in rows)


def _refuse_if_sorted(rows: list[_Row], sessions: int, layout: Sequence[str]) -> None:
    """Sorting scatters each session, and its pieces would be counted as many listeners."""
    if sessions < _RUNS_TO_SHOW_A_HABIT or len(_tally(rows)) == len(rows):
        return
    by_column = zip(*((*row.rated, row.score) for row in rows), strict=True)
    for column, values in zip(layout, by_column, strict=True):
        blocks = [len(list(block)) for _, block in groupby(values)]
        if 1 < len(blocks) == len(set(values)) and median_low(blocks) > 1:
            raise InvalidInput(
                f"These rows seem sorted by `{column}`, and only their first order told the "
                f"listeners apart. Use the file as webMUSHRA wrote it, or fill in a `{SESSION}` "
                "column."
            )


def _about_ids(rows: list[_Row], by: str) -> Iterator[str]:
    if not rows:
        return
    yield f"{_count({row.session for row in rows})} told apart by `{SESSION}`."
    first: dict[str, _Row] = {}
    for row in rows:
        if row.name and (earlier := first.setdefault(folded(row.name), row)).session != row.session:
            yield (
                f"Some sessions have the same {by}, such as those from rows {earlier.number} and "
                f"{row.number}. If they are one person's, give them one `{SESSION}`."
            )
            return


def _about_names(rows: list[_Row], by: str) -> Iterator[str]:
    if rows:
        yield (
            f"{_count({folded(row.name) for row in rows})} told apart by the questionnaire's "
            f"{by}. Sessions with the same answer there count as one listener. {_TO_DECIDE}"
        )


def _about_sessions(sessions: list[list[_Row]], certain: bool) -> str:
    starts = [str(session[0].number) for session in sessions]
    doubt = "" if certain else " The sessions do not all rate the same things, so this is a guess."
    return (
        f"{_count(set(starts))} told apart by the order of the rows alone, starting at "
        f"row {', '.join(starts[:8])}{' and so on' * (len(starts) > 8)}. A session ends where the "
        f"questionnaire's answers change or the trials start again.{doubt} Someone who took the "
        f"test twice counts as two. {_TO_DECIDE}"
    )


def _count(listeners: set[str]) -> str:
    return f"{counted(len(listeners), 'listener')} {'was' if len(listeners) == 1 else 'were'}"
