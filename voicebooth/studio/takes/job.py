"""One run of work on a take: making it, resuming it, or remaking a segment."""

import asyncio
import logging
import time
from collections import deque
from collections.abc import AsyncGenerator, Iterable, Iterator
from contextlib import closing

from voicebooth.core.audio import Audio
from voicebooth.core.errors import VoiceboothError
from voicebooth.core.people import Person
from voicebooth.facts import get_preset
from voicebooth.models.request import SpeechRequest
from voicebooth.runtime.base import Waiting
from voicebooth.runtime.pool import EnginePool
from voicebooth.studio.takes.audience import Audience
from voicebooth.studio.takes.cast import Cast
from voicebooth.studio.takes.designed_voice import opening, reference_from
from voicebooth.studio.takes.ledger import Ledger
from voicebooth.studio.takes.maker import Maker
from voicebooth.studio.takes.take import Part, Status, Take
from voicebooth.studio.takes.timeline import Entered, Starved, Timeline
from voicebooth.studio.watermark.policy import Marking

_log = logging.getLogger(__name__)

# More requests than this for one text would only crowd other people.
_MOST_AHEAD = 8

Work = tuple[Part, int | None]


class Job:
    """It runs by itself from the moment it is made. Any number of readers may follow it."""

    def __init__(
        self,
        ledger: Ledger,
        work: Iterable[Work],
        cast: Cast,
        person: Person,
        pool: EnginePool,
        marking: Marking,
        unattended_s: float | None,
    ) -> None:
        self.take: Take = ledger.take
        self.person = person
        self.error: VoiceboothError | None = None
        self._ledger = ledger
        self._cast = cast
        self._maker = Maker(self.take, person, pool, ledger.store, marking, self._on_event)
        self._ahead = min(pool.parallel(self.take.engine), _MOST_AHEAD)
        self._places = asyncio.Semaphore(self._ahead)
        self._in_hand: dict[int, Part] = {}
        self._taken_up: set[int] = set()
        self._reference: tuple[int, Audio, str] | None = None
        self._began = self._working_since = time.monotonic()
        self._last_audio_at: float | None = None
        self._stopped_as: Status = "stopped"
        self._audience = Audience(unattended_s, self.stop)
        self.take.status, self.take.error = "running", None
        self._playback = pool.enrol(self.take.engine, person, self.take.id, _to_say(self.take))
        self._making = asyncio.create_task(self._make_all(iter(work)))
        self._making.add_done_callback(lambda _: self._playback.end())
        self.task = asyncio.create_task(self._supervise())

    @property
    def is_planned(self) -> bool:
        """Whether `take.parts` holds every segment yet."""
        return self._ledger.is_planned

    def stop(self, status: Status = "stopped") -> None:
        if not self._making.cancelling():
            self._stopped_as = status
            self._making.cancel()

    async def wait(self) -> Take:
        """The take once it has ended and is stored. Raises what made it fail."""
        await asyncio.shield(self.task)
        if self.error:
            raise self.error
        return self.take

    async def follow(self, start: int = 0) -> AsyncGenerator[Audio | Entered | Waiting | None]:
        """The take from sample `start`, as it comes. `None` marks a change that is not audio."""
        timeline = Timeline(self.take, self._ledger.store, live=True)
        with (
            self._audience.attending(),
            self._playback.listening(),
            closing(timeline.events(start)) as events,
        ):
            told, changed = None, self._audience.changed
            for event in events:
                if not isinstance(event, Starved):
                    yield event
                    continue
                waiting = self._why_waiting()
                yield waiting if waiting != told else None
                await changed.wait()
                told, changed = waiting, self._audience.changed
            await asyncio.shield(self.task)

    async def waits(self) -> AsyncGenerator[Waiting]:
        """Follow the job to its end without its audio, hearing only why it waits."""
        with self._audience.attending():
            told = None
            while self.take.status == "running":
                changed = self._audience.changed
                if (waiting := self._why_waiting()) and waiting != told:
                    yield (told := waiting)
                await changed.wait()
            await asyncio.shield(self.task)

    def _why_waiting(self) -> Waiting | None:
        """Only the earliest unfinished segment keeps a listener waiting."""
        return self._in_hand[min(self._in_hand)].waiting if self._in_hand else None

    async def _supervise(self) -> None:
        filing = asyncio.create_task(self._file())
        await asyncio.wait([self._making])
        self._ledger.hurry()
        await filing
        for part in self.take.parts:
            part.restore_fragment()
        status: Status = "finished"
        if not all(part.is_made or part.is_damaged for part in self.take.parts):
            status = self._stopped_as
        if not self._making.cancelled() and (error := self._making.exception()):
            self._fail(error)
        if self._last_audio_at:
            self.take.working_s += self._last_audio_at - self._working_since
        try:
            await self._ledger.close("failed" if self.error and status != "finished" else status)
        except Exception as error:
            self._fail(error)
            self.take.status = "failed"
        self._audience.dismiss()

    async def _file(self) -> None:
        try:
            await self._ledger.open()
        except Exception as error:
            self._fail(error)
            self.stop()
        self._audience.announce()

    def _fail(self, error: BaseException) -> None:
        if not isinstance(error, VoiceboothError):
            _log.error("Take %s met a fault", self.take.id, exc_info=error)
            error = VoiceboothError("Voicebooth itself failed. Its log has the details.")
        self.error = self.error or error
        self.take.error = self.error.message

    async def _make_all(self, work: Iterator[Work]) -> None:
        """Awaited in order, so that a failure lets earlier segments finish and ends later ones."""
        await self._ledger.claimed()
        window: deque[asyncio.Task[None]] = deque()
        try:
            for part, seed in work:
                window.append(asyncio.create_task(self._make(part, seed)))
                window[-1].add_done_callback(lambda _: self._audience.announce())
                if get_preset(self.take.model).streams:
                    # The first request goes alone: the rest would only delay its first sound.
                    await self._audience.until(
                        lambda: bool(self._last_audio_at) or window[0].done()
                    )
                while window and (len(window) >= 2 * self._ahead or window[0].done()):
                    await window[0]
                    window.popleft()
            for task in window:
                await task
        finally:
            for task in window:
                task.cancel()
            await asyncio.gather(*window, return_exceptions=True)

    async def _make(self, part: Part, seed: int | None) -> None:
        self._in_hand[part.position] = part
        self._taken_up.add(part.key)
        try:
            async with self._places:
                request = await self._in_one_voice(part, self._cast.request(part.wanted, seed))
                await self._maker.make(part, request, seed)
        finally:
            del self._in_hand[part.position]
            part.restore_fragment()
            self._ledger.note(part)
            self._audience.announce()
        await self._ledger.flush()

    async def _in_one_voice(self, part: Part, request: SpeechRequest) -> SpeechRequest:
        if not request.invents_voice:
            return request

        def is_settled() -> bool:
            awaited = opening(self.take)[1]
            if awaited is None or awaited.key not in self._taken_up:
                return True
            return awaited.key >= part.key

        await self._audience.until(is_settled)
        if not (parts := opening(self.take)[0]):
            return request
        if not self._reference or self._reference[0] != len(parts):
            self._reference = (len(parts), *reference_from(self.take, parts, self._ledger.store))
        return request.cloned_from(*self._reference[1:]).sending(request.sent)

    def _on_event(self, event: Audio | Waiting) -> None:
        now = time.monotonic()
        if isinstance(event, Audio):
            if self.take.first_audio_ms is None:
                self.take.first_audio_ms = 1000 * (now - self._began)
            self._last_audio_at = now
        elif not self._last_audio_at and event is self._why_waiting():
            # Time in a queue, or for a model to load, is not the engine's work.
            self._working_since = now
        self._audience.announce()


def _to_say(take: Take) -> str:
    """The whole text of a new take, and what is missing of a stored one."""
    missing = (part.text for part in take.parts if not part.is_made)
    return " ".join(missing) if take.parts else take.text
