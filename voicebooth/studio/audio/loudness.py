"""Loudness as ITU-R BS.1770 measures it."""

import math
from collections.abc import Iterable, Iterator

import numpy as np

from voicebooth.core.audio import Audio

PEAK_CEILING_DBFS = -1.0
SHORTEST_CLIP_S = 0.4

_PIECE_S = 30
_ABSOLUTE_GATE_LUFS, _RELATIVE_GATE_LU = -70, -10


def loudness_lufs(audio: Audio) -> float | None:
    """None for silence, or for a clip that is too short to measure."""
    return loudness_of([audio])


def loudness_of(blocks: Iterable[Audio]) -> float | None:
    """The meter wants all its samples at once, so a long run is metered in pieces, then gated."""
    import pyloudnorm

    levels: list[float] = []
    for piece in _pieces(blocks):
        if len(piece.samples) > SHORTEST_CLIP_S * piece.rate_hz:
            meter = pyloudnorm.Meter(piece.rate_hz)
            meter.integrated_loudness(piece.samples.astype(float))
            levels += meter.blockwise_loudness
    if not (audible := [level for level in levels if level > _ABSOLUTE_GATE_LUFS]):
        return None
    gate = _mean_lufs(audible) + _RELATIVE_GATE_LU
    return _mean_lufs([level for level in audible if level > gate])


def amplified(audio: Audio, gain_db: float) -> Audio:
    return Audio(audio.samples * np.float32(10 ** (gain_db / 20)), audio.rate_hz)


def peak_dbfs(audio: Audio) -> float:
    return 20 * math.log10(float(np.abs(audio.samples).max(initial=1e-9)))


def _mean_lufs(levels: list[float]) -> float:
    return float(10 * np.log10(np.mean(10 ** (np.array(levels) / 10))))


def _pieces(blocks: Iterable[Audio]) -> Iterator[Audio]:
    held: list[Audio] = []
    for block in blocks:
        if sum(each.duration_s for each in held) >= _PIECE_S:
            yield Audio.joined(held)
            held = []
        held.append(block)
    if held:
        yield Audio.joined(held)
