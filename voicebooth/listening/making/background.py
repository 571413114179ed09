"""Making clips while the server goes on with other things."""

import asyncio
import logging
from contextlib import suppress

from voicebooth.core.errors import Conflict, VoiceboothError
from voicebooth.listening.making import Chooser, make_clips
from voicebooth.listening.store import Store, StoredTest
from voicebooth.studio.studio import Studio

_log = logging.getLogger(__name__)


class Background:
    """`waits` has an entry for each test at work: what it is waiting for, or an empty string."""

    def __init__(self, studio: Studio) -> None:
        self.waits: dict[str, str] = {}
        self._studio = studio
        self._store = Store(studio.database)
        self._tasks: dict[str, asyncio.Task[None]] = {}

    def begin(self, test: StoredTest, again: Chooser = lambda _: False) -> None:
        if test.id in self._tasks or test.status != "draft":
            raise Conflict("This test's clips are being made already, or are frozen.")
        self.waits[test.id] = ""
        task = self._tasks[test.id] = asyncio.create_task(self._run(test, again))
        task.add_done_callback(lambda _: (self._tasks.pop(test.id), self.waits.pop(test.id)))

    async def stop(self, test: StoredTest) -> None:
        if task := self._tasks.get(test.id):
            task.cancel()
            await asyncio.wait([task])

    async def _run(self, test: StoredTest, again: Chooser) -> None:
        def note(reason: str) -> None:
            self.waits[test.id] = reason

        try:
            await make_clips(self._studio, self._store, test, again, note, lambda _: note(""))
            return
        except VoiceboothError as error:
            problem = error.message
        except Exception:
            _log.exception("Listening test %s met a fault", test.id)
            problem = "Voicebooth itself failed. Its log has the details."
        with suppress(VoiceboothError):
            await asyncio.to_thread(self._store.set_problem, test, problem)
