"""Making a test's clips, or running an evaluation, while the server goes on with other things."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from voicebooth.core.errors import Conflict, VoiceboothError
from voicebooth.listening.making import Chooser, make_clips
from voicebooth.listening.plans.plan import Lineup
from voicebooth.listening.scores.evaluating import evaluate
from voicebooth.listening.scores.scorer import Scorers
from voicebooth.listening.scores.store import Evaluations, StoredEvaluation
from voicebooth.listening.store import Store, StoredTest
from voicebooth.studio.studio import Studio
from voicebooth.studio.synthesis.local import LocalSynthesizer

_log = logging.getLogger(__name__)

_Work = Callable[[], Awaitable[None]]


@dataclass
class Progress:
    stage: str
    done: int = 0
    total: int = 0

    def advance(self, stage: str, done: int, total: int) -> None:
        self.stage, self.done, self.total = stage, done, total

    def wait(self, reason: str) -> None:
        self.stage = reason


class Background:
    """`progress` has an entry for each at work. A test's stage is what it waits for, or empty."""

    def __init__(self, studio: Studio) -> None:
        self.evaluations = Evaluations(studio.database)
        self.progress: dict[str, Progress] = {}
        self._studio = studio
        self._tests = Store(studio.database)
        # Two evaluations would spoil each other's timings and hold their models twice.
        self._turn = asyncio.Lock()
        self._tasks: dict[str, asyncio.Task[None]] = {}

    def begin_test(self, test: StoredTest, again: Chooser = lambda _: False) -> None:
        if test.id in self._tasks or test.status != "draft":
            raise Conflict("This test's clips are being made already, or are frozen.")
        progress = Progress("")
        told = progress.wait, lambda *_: progress.wait("")
        work = partial(make_clips, self._studio, self._tests, test, again, *told)
        self._begin(test.id, progress, work, partial(self._tests.set_problem, test))

    def begin_evaluation(self, stored: StoredEvaluation, plan: Lineup, reuse: bool = False) -> None:
        if stored.id in self._tasks:
            raise Conflict("This evaluation is running already.")
        scorers = Scorers.of(self._studio.settings)
        progress = Progress("Waiting for another evaluation to end")
        set_problem = partial(self.evaluations.set_problem, stored.id)

        async def work() -> None:
            await asyncio.to_thread(set_problem, None)
            async with self._turn:
                progress.wait("Checking the plan")
                synthesizer = LocalSynthesizer(self._studio, progress.wait)
                await evaluate(synthesizer, plan, stored.folder, scorers, progress.advance, reuse)

        self._begin(stored.id, progress, work, set_problem)

    async def stop(self, key: str) -> None:
        if task := self._tasks.get(key):
            if not task.cancelling():
                task.cancel()
            await asyncio.wait([task])

    def _begin(
        self, key: str, progress: Progress, work: _Work, set_problem: Callable[[str], None]
    ) -> None:
        self.progress[key] = progress
        task = self._tasks[key] = asyncio.create_task(_run(key, work, set_problem))
        task.add_done_callback(lambda _: (self._tasks.pop(key), self.progress.pop(key)))


async def _run(key: str, work: _Work, set_problem: Callable[[str], None]) -> None:
    try:
        await work()
        return
    except VoiceboothError as error:
        problem = error.message
    except Exception:
        _log.exception("The test or evaluation %s met a fault", key)
        problem = "Voicebooth itself failed. Its log has the details."
    with suppress(VoiceboothError):
        await asyncio.to_thread(set_problem, problem)
