"""What the owner gets from a test: who took it, their ratings, and the report.

pandas and statsmodels are imported only when a report is asked for.
"""

import json
from collections import Counter
from collections.abc import Iterator

from pydantic import BaseModel

from voicebooth.core.errors import Conflict
from voicebooth.listening.findings import clip_notes
from voicebooth.listening.methods import EXCLUDED, Method, counted
from voicebooth.listening.plans.assignment import CHECKS, MOST_CHECKS_FAILED, passes_check
from voicebooth.listening.reports.report import Report
from voicebooth.listening.store import Status, Store, StoredTest
from voicebooth.studio.lines.tables import write_csv

Row = tuple[str | int, ...]


class ListenerStatus(BaseModel):
    name: str
    done: int
    total: int


class Summary(BaseModel):
    id: str
    title: str
    method: Method
    status: Status
    created_at: float
    listeners: int
    finished: int


def summaries(store: Store) -> list[Summary]:
    return [_summary(test, listener_statuses(store, test)) for test in store.all()]


def listener_statuses(store: Store, test: StoredTest) -> list[ListenerStatus]:
    """Counted as the listener's own page counts: attention checks, but not the practice."""
    with store.database.reading() as db:
        rows = db.execute(
            "SELECT name, count(scores) AS done, count(*) AS total "
            "FROM listening_listeners JOIN listening_trials ON listener = token "
            "WHERE test_id = ? AND number IS NOT NULL AND kind != 'practice' "
            "GROUP BY number ORDER BY number",
            (test.id,),
        )
        return [ListenerStatus(**row) for row in rows]


def export_csv(store: Store, test: StoredTest) -> bytes:
    """Every rating. If anyone failed the attention checks, a last column says so."""
    rows, inattentive = _collect(store, test)
    if not inattentive:
        return write_csv(test.plan.method.columns, rows)
    return write_csv(
        (*test.plan.method.columns, EXCLUDED),
        ((*row, inattentive.get(str(row[0]), "")) for row in rows),
    )


def report_of(store: Store, test: StoredTest) -> Report:
    import pandas as pd

    from voicebooth.listening.reports.analysis import analyse
    from voicebooth.listening.reports.ratings import Ratings

    rows, inattentive = _collect(store, test)
    if not rows:
        raise Conflict("Nobody has rated anything yet. Send listeners the test's link.")
    plan = test.plan
    frame = pd.DataFrame(rows, columns=plan.method.columns)
    ratings = Ratings(plan.method, frame, inattentive, tuple(_notes(store, test)))
    report = analyse(ratings, plan.title, plan.asked, test.texts)
    return report.model_copy(update={"scores": plan.scores})


def report_on_file(data: bytes, title: str, method: Method | None) -> Report:
    from voicebooth.listening.reports.analysis import analyse
    from voicebooth.listening.reports.ratings import read_ratings

    return analyse(read_ratings(data, method), title)


def _summary(test: StoredTest, statuses: list[ListenerStatus]) -> Summary:
    return Summary(
        id=test.id,
        title=test.plan.title,
        method=test.plan.method,
        status=test.status,
        created_at=test.created_at,
        listeners=len(statuses),
        finished=sum(status.done == status.total for status in statuses),
    )


def _collect(store: Store, test: StoredTest) -> tuple[list[Row], dict[str, str]]:
    """The ratings, and the reason for each listener who failed too many attention checks."""
    method, choices, emotions = test.plan.method, test.plan.choices, test.plan.emotions
    rows: list[Row] = []
    failed: Counter[str] = Counter()
    with store.database.reading() as db:
        for name, kind, item, shown, given in db.execute(
            "SELECT name, kind, item, versions, scores "
            "FROM listening_listeners JOIN listening_trials ON listener = token "
            "WHERE test_id = ? AND number IS NOT NULL AND scores IS NOT NULL "
            "ORDER BY number, position",
            (test.id,),
        ):
            versions, scores = json.loads(shown), json.loads(given)
            if kind == "check":
                failed[name] += not passes_check(method, versions, scores)
            elif kind == "rated" and method is Method.CMOS:
                rows.append((name, item, *versions, *scores))
            elif kind == "rated" and method is Method.EMOTION:
                answers = str(emotions[item]), choices[scores[0]]
                rows.append((name, item, test.sentences[item], *versions, *answers))
            elif kind == "rated":
                rows += [(name, item, *rating) for rating in zip(versions, scores, strict=True)]
    return rows, {
        name: f"failed {count} of {CHECKS} attention checks"
        for name, count in failed.items()
        if count > MOST_CHECKS_FAILED
    }


def _notes(store: Store, test: StoredTest) -> Iterator[str]:
    yield from clip_notes(test, store.clips(test))
    statuses = listener_statuses(store, test)
    if unfinished := sum(0 < status.done < status.total for status in statuses):
        yield f"Ratings from {counted(unfinished, 'listener')} who did not finish are included."
