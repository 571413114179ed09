"""Tests and their clips, in the database and the data folder. Every call blocks."""

import json
import secrets
import shutil
import sqlite3
import time
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

from filelock import FileLock, Timeout

from voicebooth.core.errors import Conflict, InvalidInput, NotFound
from voicebooth.listening.methods import Method
from voicebooth.listening.plans.assignment import Design
from voicebooth.listening.plans.emotions import sentences_said
from voicebooth.listening.plans.plan import Plan
from voicebooth.studio.lines.line import item_key
from voicebooth.studio.storage.database import Database

Status = Literal["draft", "open", "closed"]


@dataclass(frozen=True)
class Clip:
    """`left_out`: the owner took its sentence out of the test, for every system.

    `stamp` stands for what a model was to be sent for it, and for that model.
    """

    number: int
    item: str
    system: str
    duration_s: float | None
    error: str | None
    doubts: list[str]
    setbacks: list[str]
    digest: str | None = None
    left_out: bool = False
    stamp: str | None = None

    @property
    def fault(self) -> str:
        """Why it failed or is doubtful. A sound clip has none."""
        return self.error or " ".join(self.doubts)

    @property
    def is_waiting(self) -> bool:
        return self.duration_s is None and self.error is None


@dataclass(frozen=True)
class StoredTest:
    id: str
    link: str
    created_at: float
    status: Status
    seed: int
    problem: str | None
    plan: Plan
    folder: Path

    @cached_property
    def texts(self) -> dict[str, str]:
        return {item.id: item.text for item in self.plan.sentences}

    @cached_property
    def sentences(self) -> dict[str, str]:
        """What each item counts as. In the `emotion` method, those with the same words are one."""
        if self.plan.method is Method.EMOTION:
            return sentences_said(self.plan.sentences)
        return {item: item for item in self.texts}

    def design(self, clips: Iterable[Clip]) -> Design:
        """An item on which any system failed is left out for them all, as are the owner's."""
        gone = {clip.item for clip in clips if clip.error or clip.left_out}
        return Design(
            self.plan.method,
            [system.name for system in self.plan.systems],
            [item for item in self.texts if item not in gone],
            self.plan.trials or self.plan.method.facts.trials,
            self.seed,
        )

    def draft_path(self, number: int) -> Path:
        return self.folder / "draft" / f"{number}.wav"

    def frozen_path(self, number: int) -> Path:
        return self.folder / "clips" / f"{number}.wav"

    @contextmanager
    def held(self) -> Iterator[None]:
        """Only one thread or process at a time makes, freezes or deletes a test."""
        lock = FileLock(self.folder.with_suffix(".lock"), blocking=False, thread_local=False)
        try:
            lock.acquire()
        except Timeout:
            raise Conflict("This test's clips are being worked on. Wait, or stop that.") from None
        try:
            yield
        finally:
            lock.release()


class Store:
    def __init__(self, database: Database) -> None:
        self.database = database
        self.root = database.path.with_name("listening")

    def add(self, plan: Plan) -> StoredTest:
        test_id = secrets.token_hex(4)
        seed = secrets.randbelow(2**31) if plan.seed is None else plan.seed
        wanted = [(item.id, source) for source in plan.sources for item in plan.sentences]
        self.root.mkdir(exist_ok=True)
        with self.database.writing() as db:
            db.execute(
                "INSERT INTO listening_tests VALUES (?, ?, ?, 'draft', ?, NULL, ?)",
                (test_id, secrets.token_hex(12), time.time(), seed, plan.model_dump_json()),
            )
            db.executemany(
                "INSERT INTO listening_clips (test_id, number, item, system) VALUES (?, ?, ?, ?)",
                [(test_id, number, *clip) for number, clip in enumerate(wanted)],
            )
        return self.get(test_id)

    def all(self) -> list[StoredTest]:
        return self._select("ORDER BY created_at DESC")

    def get(self, test_id: str) -> StoredTest:
        for test in self._select("WHERE id = ?", test_id):
            return test
        raise NotFound(f"There is no test “{test_id}”. `voicebooth listening list` shows them.")

    def by_link(self, link: str) -> StoredTest:
        for test in self._select("WHERE link = ? AND status != 'draft'", link):
            return test
        raise NotFound("There is no test at this link. Ask whoever sent it to you for a new one.")

    def clips(self, test: StoredTest) -> list[Clip]:
        with self.database.reading() as db:
            query = "SELECT * FROM listening_clips WHERE test_id = ? ORDER BY number"
            return [_clip(row) for row in db.execute(query, (test.id,))]

    def frozen_clip(self, test: StoredTest, item: str, system: str) -> Path:
        with self.database.reading() as db:
            (number,) = db.execute(
                "SELECT number FROM listening_clips WHERE test_id = ? AND item = ? AND system = ?",
                (test.id, item, system),
            ).fetchone()
        return test.frozen_path(number)

    def save_clips(self, test: StoredTest, clips: Iterable[Clip], status: Status = "draft") -> None:
        with self.database.writing() as db:
            _save_clips(db, test, clips)
            db.execute("UPDATE listening_tests SET status = ? WHERE id = ?", (status, test.id))

    def replace_plan(self, test: StoredTest, plan: Plan, clips: Iterable[Clip]) -> None:
        with self.database.writing() as db:
            db.execute("DELETE FROM listening_clips WHERE test_id = ?", (test.id,))
            _save_clips(db, test, clips)
            db.execute(
                "UPDATE listening_tests SET plan = ?, problem = NULL WHERE id = ?",
                (plan.model_dump_json(), test.id),
            )

    def set_left_out(self, test: StoredTest, items: Collection[str], left_out: bool) -> None:
        """Take sentences out of a draft for every system, or put them back. `7` finds `07`."""
        with test.held():
            test = self.get(test.id)
            if test.status != "draft":
                raise Conflict("This test is frozen, so its sentences cannot change.")
            known = {item_key(item): item for item in test.texts}
            for item in items:
                if item_key(item) not in known:
                    raise InvalidInput(f"This test has no sentence with the id “{item[:60]}”.")
            with self.database.writing() as db:
                db.executemany(
                    "UPDATE listening_clips SET left_out = ? WHERE test_id = ? AND item = ?",
                    [(left_out, test.id, known[item_key(item)]) for item in items],
                )

    def set_problem(self, test: StoredTest, problem: str | None) -> None:
        with self.database.writing() as db:
            db.execute("UPDATE listening_tests SET problem = ? WHERE id = ?", (problem, test.id))

    def set_closed(self, test: StoredTest, closed: bool) -> None:
        if test.status == "draft":
            raise Conflict("This test is still a draft. Freeze and open it first.")
        with self.database.writing() as db:
            status = "closed" if closed else "open"
            db.execute("UPDATE listening_tests SET status = ? WHERE id = ?", (status, test.id))

    def delete(self, test: StoredTest) -> None:
        with test.held():
            # The clips go first, to make room on a full disk.
            shutil.rmtree(test.folder, ignore_errors=True)
            query = "DELETE FROM listening_tests WHERE id = ?"
            self.database.change(lambda db: db.execute(query, (test.id,)))
        test.folder.with_suffix(".lock").unlink(missing_ok=True)

    def _select(self, clause: str, *values: str) -> list[StoredTest]:
        with self.database.reading() as db:
            rows = db.execute(f"SELECT * FROM listening_tests {clause}", values).fetchall()
        return [self._test(row) for row in rows]

    def _test(self, row: sqlite3.Row) -> StoredTest:
        fields = {**dict(row), "plan": Plan.model_validate_json(row["plan"])}
        return StoredTest(**fields, folder=self.root / row["id"])


def _clip(row: sqlite3.Row) -> Clip:
    _, number, item, system, duration_s, error, doubts, setbacks, digest, left_out, stamp = row
    lists = json.loads(doubts), json.loads(setbacks)
    return Clip(number, item, system, duration_s, error, *lists, digest, bool(left_out), stamp)


def _save_clips(db: sqlite3.Connection, test: StoredTest, clips: Iterable[Clip]) -> None:
    rows = [(test.id, *_row(clip)) for clip in clips]
    db.executemany("REPLACE INTO listening_clips VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)


def _row(clip: Clip) -> tuple[object, ...]:
    made = clip.duration_s, clip.error, json.dumps(clip.doubts), json.dumps(clip.setbacks)
    return clip.number, clip.item, clip.system, *made, clip.digest, clip.left_out, clip.stamp


def left_out_items(clips: Iterable[Clip]) -> set[str]:
    return {clip.item for clip in clips if clip.left_out}


def unsettled(clips: Collection[Clip]) -> list[Clip]:
    """The failed and doubtful clips, but for those of sentences that the owner left out."""
    gone = left_out_items(clips)
    return [clip for clip in clips if clip.fault and clip.item not in gone]
