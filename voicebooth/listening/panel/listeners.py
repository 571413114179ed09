"""Listeners taking a test. What this module returns is all that their browsers learn."""

import json
import secrets
import sqlite3
import time
from pathlib import Path
from urllib.parse import parse_qs

from pydantic import BaseModel

from voicebooth.core.errors import Busy, Conflict, Damaged, InvalidInput, NotFound
from voicebooth.listening.limits import MAX_JOINS_PER_MINUTE, MAX_LISTENERS
from voicebooth.listening.methods import HIDDEN_REFERENCE, Method
from voicebooth.listening.plans.plan import WEB_ADDRESS, Plan
from voicebooth.listening.store import Store, StoredTest
from voicebooth.studio.lines.tables import folded
from voicebooth.studio.script.preparing import as_heard
from voicebooth.studio.storage.sound_files import is_whole_wav

_TRIALS_AHEAD = 2
_UNKNOWN = "This test does not know you. Open its link again to start."


class TrialView(BaseModel):
    """`clips` and `reference` are tokens that mean something for this listener and trial only.

    `emotion` is the one that was asked for, in a test that tells it.
    """

    position: int
    practice: bool
    text: str
    emotion: str | None
    clips: list[str]
    reference: str | None
    must_hear_reference: bool


class Completion(BaseModel):
    """What proves to a paid panel that the listener has finished. Either part may be empty."""

    code: str
    address: str


class Progress(BaseModel):
    """`trials` holds the one to rate now and those to load ahead; it is empty at the end."""

    name: str
    preview: bool
    total: int
    trials: list[TrialView]
    completion: Completion | None = None


def join(
    store: Store, test: StoredTest, name: str, preview: bool = False, from_link: bool = False
) -> str:
    """Returns the token with which the listener rates and resumes.

    With `from_link`, the name is an id, and joining again gives the same token.
    """
    design = test.design(store.clips(test))
    token = secrets.token_hex(16)
    with store.database.writing() as db:
        if from_link and (known := _token_of(db, test, name)):
            return known
        number = None if preview else _admit(db, test)
        if from_link:
            _free_name(db, test, name)
        elif not preview:
            name = _unused_name(db, test, name)
        db.execute(
            "INSERT INTO listening_listeners VALUES (?, ?, ?, ?, ?, ?, ?)",
            (token, test.id, number, name, folded(name), time.time(), from_link),
        )
        # A preview gets an order of its own, so that the owner may still take part afterwards.
        trials = design.trials(
            MAX_LISTENERS + secrets.randbelow(1000) if number is None else number
        )
        db.executemany(
            "INSERT INTO listening_trials VALUES (?, ?, ?, ?, ?, ?, NULL, NULL)",
            [
                (token, position, t.kind, t.item, json.dumps(t.versions), _tokens(len(t.versions)))
                for position, t in enumerate(trials)
            ],
        )
    return token


def token_of(store: Store, test: StoredTest, listener_id: str) -> str | None:
    """For the listener who joined with this id in their link, if one has."""
    with store.database.reading() as db:
        return _token_of(db, test, listener_id)


def preview_link(store: Store, test: StoredTest) -> str:
    """A way through the test, relative to the app's root, whose ratings never count."""
    if test.status == "draft":
        raise Conflict("A test can be previewed once it is frozen.")
    return f"listen/{test.link}/#{join(store, test, 'Preview', preview=True)}"


def progress(store: Store, test: StoredTest, token: str) -> Progress:
    with store.database.reading() as db:
        listener = _listener(db, test, token)
        (total,) = db.execute(
            "SELECT count(*) FROM listening_trials WHERE listener = ?", (token,)
        ).fetchone()
        trials = [_view(test, row) for row in _unrated(db, token, 1 + _TRIALS_AHEAD)]
    return Progress(
        name=listener["name"],
        preview=listener["number"] is None,
        total=total,
        trials=trials,
        completion=None if trials else _completion(test.plan.completion),
    )


def rate(store: Store, test: StoredTest, token: str, position: int, scores: list[int]) -> None:
    """The first answer to a trial stands, so sending it again is harmless."""
    with store.database.writing() as db:
        listener = _listener(db, test, token)
        current = next(iter(_unrated(db, token, 1)), None)
        if current is None or position < current["position"]:
            return
        if test.status == "closed" and listener["number"] is not None:
            raise Conflict("This test has been closed. The ratings that you gave are kept.")
        if position > current["position"]:
            raise Conflict("An earlier clip has not been rated yet. Reload the page.")
        _check_scores(test.plan, len(json.loads(current["versions"])), scores)
        db.execute(
            "UPDATE listening_trials SET scores = ?, rated_at = ? "
            "WHERE listener = ? AND position = ?",
            (json.dumps(scores), time.time(), token, position),
        )


def clip_sound(store: Store, test: StoredTest, token: str, position: int, clip: str) -> bytes:
    if not is_whole_wav(path := clip_path(store, test, token, position, clip)):
        raise Damaged("A clip is damaged on the server. Tell whoever sent you the link.")
    return path.read_bytes()


def clip_path(store: Store, test: StoredTest, token: str, position: int, clip: str) -> Path:
    with store.database.reading() as db:
        _listener(db, test, token)
        trial = db.execute(
            "SELECT * FROM listening_trials WHERE listener = ? AND position = ?", (token, position)
        ).fetchone()
    if trial:
        versions = json.loads(trial["versions"]) + [HIDDEN_REFERENCE] * bool(test.plan.reference)
        if system := dict(zip(json.loads(trial["tokens"]), versions, strict=False)).get(clip):
            return store.frozen_clip(test, trial["item"], system)
    raise NotFound("There is no such clip. Reload the page.")


def _admit(db: sqlite3.Connection, test: StoredTest) -> int:
    if test.status == "closed":
        raise Conflict("This test has been closed, and takes no more listeners.")
    count, recent = db.execute(
        "SELECT count(number), total(joined_at > ?) FROM listening_listeners WHERE test_id = ?",
        (time.time() - 60, test.id),
    ).fetchone()
    if count >= MAX_LISTENERS:
        raise Conflict(f"This test is full: it has {MAX_LISTENERS:,} listeners.")
    if recent >= MAX_JOINS_PER_MINUTE:
        raise Busy("Many people are joining at once. Try again in a minute.", retry_after_s=60)
    return int(count)


def _unused_name(db: sqlite3.Connection, test: StoredTest, name: str) -> str:
    """Two people may share a name, and neither may take over the other's ratings."""
    query = "SELECT name_key FROM listening_listeners WHERE test_id = ? AND number IS NOT NULL"
    taken = {key for (key,) in db.execute(query, (test.id,))}
    choices = (name if n == 1 else f"{name} ({n})" for n in range(1, len(taken) + 2))
    return next(choice for choice in choices if folded(choice) not in taken)


def _token_of(db: sqlite3.Connection, test: StoredTest, listener_id: str) -> str | None:
    query = "SELECT token FROM listening_listeners WHERE test_id = ? AND name_key = ? AND from_link"
    row = db.execute(query, (test.id, folded(listener_id))).fetchone()
    return str(row["token"]) if row else None


def _free_name(db: sqlite3.Connection, test: StoredTest, listener_id: str) -> None:
    """People are paid by their id, so someone who typed it as a name gets the numbered one."""
    other = _unused_name(db, test, listener_id)
    db.execute(
        "UPDATE listening_listeners SET name = ?, name_key = ? "
        "WHERE test_id = ? AND name_key = ? AND number IS NOT NULL",
        (other, folded(other), test.id, folded(listener_id)),
    )


def _completion(given: str) -> Completion | None:
    if not WEB_ADDRESS.fullmatch(given):
        return Completion(code=given, address="") if given else None
    # Prolific's address holds its code, which a listener can also paste in there.
    return Completion(code=parse_qs(given.partition("?")[2]).get("cc", [""])[0], address=given)


def _tokens(versions: int) -> str:
    return json.dumps([secrets.token_hex(8) for _ in range(versions + 1)])


def _listener(db: sqlite3.Connection, test: StoredTest, token: str) -> sqlite3.Row:
    query = "SELECT * FROM listening_listeners WHERE token = ? AND test_id = ?"
    row: sqlite3.Row | None = db.execute(query, (token, test.id)).fetchone()
    if row is None:
        raise NotFound(_UNKNOWN)
    return row


def _unrated(db: sqlite3.Connection, token: str, most: int) -> list[sqlite3.Row]:
    return db.execute(
        "SELECT * FROM listening_trials WHERE listener = ? AND scores IS NULL "
        "ORDER BY position LIMIT ?",
        (token, most),
    ).fetchall()


def _view(test: StoredTest, row: sqlite3.Row) -> TrialView:
    *clips, reference_token = json.loads(row["tokens"])
    plan, practice = test.plan, row["kind"] == "practice"
    reference = plan.reference
    return TrialView(
        position=row["position"],
        practice=practice,
        # A line's marks and capitals could hint at its emotion.
        text="" if plan.method is Method.EMOTION else as_heard(test.texts[row["item"]]),
        emotion=plan.emotions[row["item"]] if plan.tells_emotions else None,
        clips=clips,
        reference=reference_token if reference else None,
        # A saved voice is the same clip on every trial, so once is enough.
        must_hear_reference=bool(reference and (reference.per_line or practice)),
    )


def _check_scores(plan: Plan, versions: int, scores: list[int]) -> None:
    wanted = versions if plan.method is Method.MUSHRA else 1
    low, high = plan.method.facts.low, plan.method.facts.high
    if choices := plan.choices:
        high = len(choices) - 1
    if len(scores) != wanted or not all(low <= score <= high for score in scores):
        raise InvalidInput(f"Give {wanted} whole numbers from {low} to {high}.", param="scores")
