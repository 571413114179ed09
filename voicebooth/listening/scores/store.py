"""The evaluations that the page lists. Their results lie in their folders. Every call blocks."""

import secrets
import shutil
import time
from dataclasses import dataclass
from pathlib import Path

from voicebooth.core.errors import NotFound
from voicebooth.listening.plans.plan import Lineup
from voicebooth.listening.scores.result import RESULT
from voicebooth.studio.storage.database import Database
from voicebooth.studio.storage.files import working_in


@dataclass(frozen=True)
class StoredEvaluation:
    """One that `is_ours` was begun on the page. Any other is in a folder of the user's."""

    id: str
    created_at: float
    title: str
    problem: str | None
    folder: Path
    is_ours: bool

    @property
    def is_finished(self) -> bool:
        return (self.folder / RESULT).exists()


class Evaluations:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._root = database.path.with_name("evaluations")

    def add(self, plan: Lineup) -> StoredEvaluation:
        return self._add(plan.title, None, plan.model_dump_json())

    def note(self, title: str, folder: Path) -> None:
        """List one that a command or a notebook has finished."""
        self._add(title, str(folder.resolve()), None)

    def all(self) -> list[StoredEvaluation]:
        return self._select("ORDER BY created_at DESC")

    def get(self, evaluation_id: str) -> StoredEvaluation:
        for found in self._select("WHERE id = ?", evaluation_id):
            return found
        raise NotFound("There is no such evaluation. It may have been deleted.")

    def plans(self) -> dict[str, Lineup]:
        """Those of the page's evaluations, by id."""
        with self._database.reading() as db:
            rows = db.execute("SELECT id, plan FROM evaluations WHERE plan IS NOT NULL").fetchall()
        return {row["id"]: Lineup.model_validate_json(row["plan"]) for row in rows}

    def set_problem(self, evaluation_id: str, problem: str | None) -> None:
        with self._database.writing() as db:
            db.execute("UPDATE evaluations SET problem = ? WHERE id = ?", (problem, evaluation_id))

    def delete(self, evaluation: StoredEvaluation) -> None:
        """A folder of the user's is only taken off the list."""
        if evaluation.is_ours:
            with working_in(evaluation.folder):
                shutil.rmtree(evaluation.folder, ignore_errors=True)
        query = "DELETE FROM evaluations WHERE id = ?"
        self._database.change(lambda db: db.execute(query, (evaluation.id,)))

    def _add(self, title: str, folder: str | None, plan: str | None) -> StoredEvaluation:
        with self._database.writing() as db:
            (evaluation_id,) = db.execute(
                "INSERT INTO evaluations VALUES (?, ?, ?, NULL, ?, ?) ON CONFLICT (folder) DO"
                " UPDATE SET created_at = excluded.created_at, title = excluded.title RETURNING id",
                (secrets.token_hex(4), time.time(), title, folder, plan),
            ).fetchone()
        return self.get(evaluation_id)

    def _select(self, clause: str, *values: str) -> list[StoredEvaluation]:
        query = f"SELECT id, created_at, title, problem, folder FROM evaluations {clause}"
        with self._database.reading() as db:
            rows = db.execute(query, values).fetchall()
        return [
            StoredEvaluation(key, at, title, problem, Path(folder or self._root / key), not folder)
            for key, at, title, problem, folder in rows
        ]
