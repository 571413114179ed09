"""A take as one run of sound: its segments in order, with their pauses, joined without clicks."""

from collections.abc import Generator, Iterator
from dataclasses import dataclass
from itertools import count

import numpy as np

from voicebooth.core.audio import Audio
from voicebooth.studio.takes.segment_files import read_samples
from voicebooth.studio.takes.take import Part, Take, Version
from voicebooth.studio.takes.take_store import TakeFiles, TakeStore

_BLOCK_SAMPLES = 32_768
_RAMP_MS = 5


@dataclass(frozen=True)
class Entered:
    """The audio that follows belongs to `part`, which begins at sample `start`."""

    part: Part
    start: int


class Starved:
    """Nothing more can be read until more is made."""


class Timeline:
    """Reads from disk a block at a time, from any sample. It can follow a take being made."""

    def __init__(self, take: Take, store: TakeStore | TakeFiles, *, live: bool = False) -> None:
        self._take = take
        self._store = store
        self._live = live

    def audio(self, start: int = 0) -> Iterator[Audio]:
        """As much as has been made."""
        for event in self.events(start):
            if isinstance(event, Starved):
                return
            if isinstance(event, Audio):
                yield event

    def events(self, start: int) -> Generator[Audio | Entered | Starved]:
        take, cursor = self._take, 0
        for position in count():
            while not (version := self._begun(position)):
                if not (self._live and take.status == "running"):
                    return
                yield Starved()
            part = take.parts[position]
            before = take.samples_in(part.segment.pause_before_ms)
            yield from self._pause(before, start - cursor, 0)
            cursor += before
            yield Entered(part, cursor)
            last = yield from self._speech(part, version, max(0, start - cursor))
            if not version.is_whole:
                return
            cursor += version.samples
            after = take.samples_in(part.segment.pause_after_ms)
            yield from self._pause(after, start - cursor, last)
            cursor += after

    def _begun(self, position: int) -> Version | None:
        parts = self._take.parts
        version = parts[position].heard if position < len(parts) else None
        if not version or version.damaged:
            return None
        return version if version.samples or version.is_whole else None

    def _speech(
        self, part: Part, version: Version, offset: int
    ) -> Generator[Audio | Starved, None, float]:
        """Returns the last sample, from which the pause falls away."""
        ramp = self._take.samples_in(_RAMP_MS)
        # The take's very first samples are left as the model made them.
        fades_in = part.position > 0 or part.segment.pause_before_ms > 0
        while offset < version.samples or version.growing:
            if offset >= version.samples:
                yield Starved()
                continue
            audio = self._read(part, version, offset, min(_BLOCK_SAMPLES, version.samples - offset))
            if fades_in and offset < ramp:
                head = audio.samples[: ramp - offset]
                head *= np.arange(offset, offset + len(head), dtype=np.float32) / ramp
            offset += len(audio.samples)
            yield audio
        pause = self._take.samples_in(part.segment.pause_after_ms)
        if version.samples and offset < version.samples + min(ramp, pause):
            return float(self._read(part, version, version.samples - 1, 1).samples[0])
        return 0

    def _read(self, part: Part, version: Version, offset: int, samples: int) -> Audio:
        path = self._store.path(self._take, part, version)
        return Audio.from_pcm16(read_samples(path, part, offset, samples), self._take.rate_hz)

    def _pause(self, samples: int, offset: int, last: float) -> Iterator[Audio]:
        ramp = self._take.samples_in(_RAMP_MS)
        for begin in range(max(0, offset), samples, _BLOCK_SAMPLES):
            places = np.arange(begin, min(begin + _BLOCK_SAMPLES, samples), dtype=np.float32)
            fall = np.maximum(0, 1 - (places + 1) / ramp) * last
            yield Audio(fall.astype(np.float32), self._take.rate_hz)
