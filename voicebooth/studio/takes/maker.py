"""Making one version of one segment: from the engine to its file, then its checks."""

import asyncio
import os
import time
import zlib
from collections.abc import Callable
from contextlib import aclosing
from dataclasses import dataclass

from voicebooth.core.audio import Audio
from voicebooth.core.errors import EngineFailed, writing_to_disk
from voicebooth.core.people import Person
from voicebooth.models.request import SpeechRequest
from voicebooth.runtime.base import Finished, Waiting
from voicebooth.runtime.pool import EnginePool
from voicebooth.studio.checks import Finding, check_segment
from voicebooth.studio.takes.segment_files import append_samples
from voicebooth.studio.takes.take import Part, Take, Version
from voicebooth.studio.takes.take_store import TakeStore
from voicebooth.studio.watermark.marker import marked
from voicebooth.studio.watermark.policy import Marking


@dataclass(frozen=True)
class Maker:
    """Audio goes to disk as it comes, so no reader can hold up an engine."""

    take: Take
    person: Person
    pool: EnginePool
    store: TakeStore
    marking: Marking
    # Called with each chunk's arrival and each new reason to wait.
    on_event: Callable[[Audio | Waiting], None]

    async def make(self, part: Part, request: SpeechRequest, seed: int | None) -> None:
        """Add a version."""
        version = part.begin(seed, request.sent)
        try:
            cut_off = await self._record(part, version, request)
            version.findings = await asyncio.to_thread(self._check, part, version, request, cut_off)
            part.chosen = version.number
        except BaseException:
            part.break_off(version)
            raise
        finally:
            version.growing = False
            part.waiting = None

    async def _record(self, part: Part, version: Version, request: SpeechRequest) -> bool:
        began, cut_off = time.monotonic(), False
        path = self.store.path(self.take, part, version)
        events = self.pool.speak(self.take.engine, request, self.person, take_id=self.take.id)
        if self.marking.covers(request):
            events = marked(events, self.take.rate_hz)
        async with aclosing(events):
            async for event in events:
                if isinstance(event, Finished):
                    cut_off, version.timing = event.cut_off, event.timing
                    continue
                if isinstance(event, Waiting):
                    part.waiting, began = event, time.monotonic()
                else:
                    pcm = event.pcm16()
                    self.store.admit_audio(self.take, len(pcm))
                    append_samples(path, part, version.samples, pcm)
                    part.waiting = None
                    version.samples += len(event.samples)
                    version.checksum = zlib.crc32(pcm, version.checksum or 0)
                    version.working_s = time.monotonic() - began
                self.on_event(event)
        if not version.samples:
            raise EngineFailed(
                f"{request.preset().title} returned no audio for “{part.wanted.text[:60]}”. "
                "Try again, or reword it."
            )
        return cut_off

    def _check(
        self, part: Part, version: Version, request: SpeechRequest, cut_off: bool
    ) -> list[Finding]:
        audio = self.store.audio(self.take, part, version)
        if self.take.kept:
            with writing_to_disk(), self.store.path(self.take, part, version).open("ab") as file:
                os.fsync(file.fileno())
        return check_segment(audio, part.words_of(version), cut_off=cut_off, pace=request.pace)
