"""Running an evaluation for a command or a notebook, and for the page in the background."""

import asyncio
import logging
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from voicebooth.core.errors import Conflict, VoiceboothError
from voicebooth.core.settings import Settings
from voicebooth.listening.plans.plan import Lineup
from voicebooth.listening.scores.evaluating import evaluate
from voicebooth.listening.scores.result import Evaluation
from voicebooth.listening.scores.scorer import Scorers
from voicebooth.listening.scores.store import Evaluations, StoredEvaluation
from voicebooth.studio.batch import OnProgress
from voicebooth.studio.storage.bucket.keeper import open_library
from voicebooth.studio.studio import Studio
from voicebooth.studio.synthesis.base import OnWait
from voicebooth.studio.synthesis.local import LocalSynthesizer
from voicebooth.studio.synthesis.opening import open_synthesizer

_log = logging.getLogger(__name__)


async def evaluate_into(
    settings: Settings,
    plan: Lineup,
    folder: Path,
    scorers: Scorers,
    on_progress: OnProgress,
    on_wait: OnWait,
    *,
    consent: bool = False,
) -> Evaluation:
    """Afterwards this machine's page lists it."""
    async with open_synthesizer(settings, on_wait, consent=consent) as synthesizer:
        result = await evaluate(synthesizer, plan, folder.absolute(), scorers, on_progress)
    with open_library(settings) as database:
        Evaluations(database).note(plan.title, folder)
    return result


@dataclass
class Progress:
    stage: str = "Starting"
    done: int = 0
    total: int = 0

    def advance(self, stage: str, done: int, total: int) -> None:
        self.stage, self.done, self.total = stage, done, total

    def wait(self, reason: str) -> None:
        self.stage = reason


class Background:
    """One at a time, since two would spoil each other's timings and hold their models twice."""

    def __init__(self, studio: Studio) -> None:
        self.store = Evaluations(studio.database)
        self.progress: dict[str, Progress] = {}
        self._studio = studio
        self._turn = asyncio.Lock()
        self._tasks: dict[str, asyncio.Task[None]] = {}

    def begin(self, stored: StoredEvaluation, plan: Lineup) -> None:
        if stored.id in self._tasks:
            raise Conflict("This evaluation is running already.")
        scorers = Scorers.of(self._studio.settings)
        self.progress[stored.id] = Progress("Waiting for another evaluation to end")
        task = self._tasks[stored.id] = asyncio.create_task(self._run(stored, plan, scorers))
        task.add_done_callback(lambda _: (self._tasks.pop(stored.id), self.progress.pop(stored.id)))

    async def stop(self, stored: StoredEvaluation) -> None:
        if task := self._tasks.get(stored.id):
            if not task.cancelling():
                task.cancel()
            await asyncio.wait([task])

    async def _run(self, stored: StoredEvaluation, plan: Lineup, scorers: Scorers) -> None:
        progress, problem = self.progress[stored.id], None
        try:
            await asyncio.to_thread(self.store.set_problem, stored.id, None)
            async with self._turn:
                progress.wait("Checking the plan")
                synthesizer = LocalSynthesizer(self._studio, progress.wait)
                await evaluate(synthesizer, plan, stored.folder, scorers, progress.advance)
        except VoiceboothError as error:
            problem = error.message
        except Exception:
            _log.exception("Evaluation %s met a fault", stored.id)
            problem = "Voicebooth itself failed. Its log has the details."
        with suppress(VoiceboothError):
            await asyncio.to_thread(self.store.set_problem, stored.id, problem)
