"""Where in some audio there is speech, judged by its level alone."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from voicebooth.core.audio import Audio

FRAME_S = 0.02
_DIGITAL_SILENCE_DB = -100
# A click or a knock is over within this many frames, so it does not set the level.
_KNOCK_FRAMES = 10
_SPEECH_RANGE_DB = 35
_BLOCK_FRAMES = 4096
# A gap shorter than this is a consonant; one this long or longer is as good as any.
_SHORTEST_PAUSE_FRAMES, _FULL_PAUSE_FRAMES = 4, 20


def frames_of(audio: Audio) -> NDArray[np.float32]:
    size = round(audio.rate_hz * FRAME_S)
    return audio.samples[: len(audio.samples) // size * size].reshape(-1, size)


def runs(flags: NDArray[np.bool_]) -> NDArray[np.intp]:
    """The start and the end of each run of true flags, one run a row."""
    return np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2)


@dataclass(frozen=True, eq=False)
class Speech:
    """Each frame's level in dB below full scale, and whether it stands out from the background."""

    levels_db: NDArray[np.float32]
    active: NDArray[np.bool_]
    loud_db: float
    floor_db: float

    @classmethod
    def find(cls, audio: Audio) -> Self:
        frames = frames_of(audio)
        if not len(frames):
            frames = np.zeros((1, 1), np.float32)
        # The variance ignores a constant offset. In blocks, since it copies its input.
        blocks = range(0, len(frames), _BLOCK_FRAMES)
        power = np.concatenate([frames[at : at + _BLOCK_FRAMES].var(axis=1) for at in blocks])
        levels = 10 * np.log10(np.nan_to_num(power) + np.float32(1e-12))
        ordered = np.sort(levels[levels > _DIGITAL_SILENCE_DB])
        if not len(ordered):
            return cls(levels, np.zeros(len(levels), bool), -120, -120)
        loud = float(ordered[-1 - min(_KNOCK_FRAMES, len(ordered) // 4)])
        floor = float(ordered[len(ordered) // 20])
        threshold = max(loud - _SPEECH_RANGE_DB, min(floor + 8, loud - 10))
        return cls(levels, _without_clicks(levels > threshold), loud, floor)

    def span(self, start: int = 0, end: int | None = None) -> tuple[int, int]:
        """From the first frame of speech in a range to just past the last; empty if none."""
        found = np.flatnonzero(self.active[start:end])
        return (start + int(found[0]), start + int(found[-1]) + 1) if len(found) else (start, start)

    def best_pause(self, start: int, end: int) -> int:
        """A frame at which to cut: early in a long, late pause, or else the quietest moment."""
        gaps = runs(~self.active[start : end + _FULL_PAUSE_FRAMES])
        gaps = gaps[(np.diff(gaps)[:, 0] >= _SHORTEST_PAUSE_FRAMES) & (gaps[:, 0] < end - start)]
        if not len(gaps):
            return self.quietest(start, end)
        lengths = np.minimum(np.diff(gaps)[:, 0], _FULL_PAUSE_FRAMES)
        best = int(np.argmax(lengths / _FULL_PAUSE_FRAMES + 0.5 * gaps[:, 0] / (end - start)))
        return min(end, start + int(gaps[best, 0] + lengths[best] // 2))

    def quietest(self, start: int, end: int) -> int:
        levels = self.levels_db[start:end]
        return start + int(np.argmin(levels)) if len(levels) else end


def _without_clicks(flags: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Drop a sound of under 80 ms that has a quarter of a second of quiet on both sides."""
    nearby = np.convolve(flags, np.ones(25, np.int8))[12:-12]
    return flags & (nearby >= 4)
