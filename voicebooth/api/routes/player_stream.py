"""A take as the events that the page's player reads.

`take` comes first and `end` last. Between them: `plan` (every segment), `segment` (where one
begins), `audio`, and `waiting`. Past the first stretch, `audio` gives only the length and the
waveform, and the player fetches samples as it nears them; so a chapter costs it little memory.
"""

import asyncio
import base64
from collections.abc import AsyncGenerator, Iterator
from contextlib import aclosing
from dataclasses import asdict
from functools import lru_cache

import numpy as np

from voicebooth.api.streaming import server_event
from voicebooth.api.views import part_view, take_heading, take_view
from voicebooth.core.audio import Audio
from voicebooth.core.errors import VoiceboothError
from voicebooth.core.people import SHOWCASE
from voicebooth.runtime.base import Waiting
from voicebooth.studio.takes.job import Job
from voicebooth.studio.takes.take import Take
from voicebooth.studio.takes.take_store import TakeStore
from voicebooth.studio.takes.timeline import Entered, Timeline

_PUSHED_S = 60
_SAMPLES_PER_PEAK = 1024


async def live_events(job: Job, start: int) -> AsyncGenerator[bytes]:
    take, writer, planned = job.take, _Writer(job.take, start), False
    yield server_event("take", **take_heading(take))
    try:
        async with aclosing(job.follow(start)) as events:
            async for event in events:
                if event:
                    yield writer.write(event)
                if job.is_planned and not planned:
                    planned = True
                    yield server_event(
                        "plan", segments=[part_view(part, take) for part in take.parts]
                    )
    except VoiceboothError as error:
        yield server_event("end", take=take_view(take) | {"error": error.message})
    else:
        yield server_event("end", take=take_view(take))


async def stored_events(take: Take, store: TakeStore, start: int) -> AsyncGenerator[bytes]:
    for event in _stored(take, store, start):
        yield event
        await asyncio.sleep(0)


@lru_cache(maxsize=16)
def showcase_events(take_id: str, store: TakeStore, start: int) -> bytes:
    """Worked out once for a whole crowd, since such a take is short and never changes."""
    return b"".join(_stored(store.get(SHOWCASE, take_id, verify=True), store, start))


def _stored(take: Take, store: TakeStore, start: int) -> Iterator[bytes]:
    writer, view = _Writer(take, start), take_view(take)
    yield server_event("take", **take_heading(take))
    yield server_event("plan", segments=view["segments"])
    try:
        for event in Timeline(take, store).events(start):
            if isinstance(event, Audio | Entered):
                yield writer.write(event)
    except VoiceboothError as error:
        view["error"] = error.message
    yield server_event("end", take=view)


async def progress_events(job: Job) -> AsyncGenerator[bytes]:
    """Only `waiting` and `end`."""
    async with aclosing(job.waits()) as waits:
        async for waiting in waits:
            yield server_event("waiting", **asdict(waiting))
    yield server_event("end", take=take_view(job.take))


class _Writer:
    def __init__(self, take: Take, start: int) -> None:
        self._take = take
        self._samples_to_push = _PUSHED_S * take.rate_hz - start

    def write(self, event: Audio | Entered | Waiting) -> bytes:
        if isinstance(event, Waiting):
            return server_event("waiting", **asdict(event))
        if isinstance(event, Entered):
            position = event.part.position
            before = part_view(self._take.parts[position - 1], self._take) if position else None
            return server_event("segment", position=position, start=event.start, before=before)
        pcm = base64.b64encode(event.pcm16()).decode() if self._samples_to_push > 0 else None
        self._samples_to_push -= len(event.samples)
        return server_event("audio", samples=len(event.samples), peaks=_peaks(event), pcm=pcm)


def _peaks(audio: Audio) -> list[int]:
    """From 0 to 100, spread evenly over the chunk."""
    starts = np.arange(0, len(audio.samples), _SAMPLES_PER_PEAK)
    peaks: list[int] = (np.maximum.reduceat(abs(audio.samples), starts) * 100).astype(int).tolist()
    return peaks
