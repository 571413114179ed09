"""Putting the mark into one segment's sound, as it comes."""

import asyncio
from collections.abc import AsyncGenerator
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing
from functools import cache

import numpy as np
from threadpoolctl import ThreadpoolController

from voicebooth.core.audio import Audio
from voicebooth.runtime.base import Finished, SpeechEvent
from voicebooth.studio.watermark.network import Floats, layers_of, run_network
from voicebooth.studio.watermark.spectra import RANGE_DB, Frames

_NETWORK = "encoder.layers"
# How far the network hears on either side of a sample.
_CONTEXT_S = 0.2
_FADE_S = 0.005
# Less is held back for the next chunk. No model of ours sends so little before its last.
_LEAST_S = 0.075
# A long chunk goes in pieces, so that neither its own listener nor another waits for all of it.
_FIRST_S, _MOST_S = 0.5, 1.0


async def marked(events: AsyncGenerator[SpeechEvent], rate_hz: int) -> AsyncGenerator[SpeechEvent]:
    """The same events, with as many samples. No sample is passed on unmarked."""
    marker, loop = Marker(rate_hz), asyncio.get_running_loop()
    # The first time, this loads while the engine works.
    _thread().submit(_load)
    async with aclosing(events):
        async for event in events:
            if isinstance(event, Audio):
                marker.add(event)
            while marker.has_piece(is_last=isinstance(event, Finished)):
                yield await loop.run_in_executor(_thread(), marker.next_piece)
            if not isinstance(event, Audio):
                yield event


class Marker:
    """It never waits for what follows a chunk, so it fades from one guess at a join to the next."""

    def __init__(self, rate_hz: int) -> None:
        self._rate_hz = rate_hz
        self._frames = Frames(rate_hz)
        self._before = self._waiting = np.zeros(0, np.float32)
        # What the last piece would have added to the samples after it.
        self._overhang = np.zeros(round(_FADE_S * rate_hz), np.float32)

    def add(self, audio: Audio) -> None:
        self._waiting = np.concatenate([self._waiting, audio.samples])

    def has_piece(self, *, is_last: bool) -> bool:
        return len(self._waiting) > (0 if is_last else _LEAST_S * self._rate_hz)

    def next_piece(self) -> Audio:
        context, fade = round(_CONTEXT_S * self._rate_hz), len(self._overhang)
        most = round((_MOST_S if len(self._before) else _FIRST_S) * self._rate_hz)
        size = len(self._waiting) if len(self._waiting) <= most + context else most
        heard = np.concatenate([self._before, self._waiting[: size + context]])
        start, end = len(self._before), len(self._before) + size
        added = self._mark_for(heard)[start : end + fade]
        added[:fade] += (self._overhang - added[:fade]) * np.linspace(1, 0, fade)
        self._before, self._waiting = heard[:end][-context:], self._waiting[size:]
        self._overhang = added[size:]
        return Audio(heard[start:end] + added[:size], self._rate_hz)

    def _mark_for(self, samples: Floats) -> Floats:
        """The network says how much louder or softer to make each band of each frame."""
        spectra = self._frames.spectra(samples)
        # A matrix library's own threads would spin on every core between these small products.
        with _load().limit(limits=1, user_api="blas"):
            change = run_network(_NETWORK, self._frames.levels(spectra))
        return self._frames.samples(spectra * (10 ** (change * (RANGE_DB / 20)) - 1))


@cache
def _thread() -> ThreadPoolExecutor:
    """Streams take turns in it, so that marking uses one core and none of the loop's threads."""
    return ThreadPoolExecutor(1, thread_name_prefix="watermark")


@cache
def _load() -> ThreadpoolController:
    layers_of(_NETWORK)
    return ThreadpoolController()
