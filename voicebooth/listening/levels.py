"""Loudness matching, and the sounds that a test adds: anchors and attention checks."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from voicebooth.core.audio import Audio
from voicebooth.studio.audio.loudness import PEAK_CEILING_DBFS, amplified, loudness_lufs, peak_dbfs

TARGET_LUFS = -23.0
# Keeps a peak under the ceiling once it has been rounded to 16 bits.
_ROUNDING_DB = 0.01


@dataclass(frozen=True)
class Level:
    """The gain that brings a clip to the target, and the peak that it would then have."""

    gain_db: float
    peak_dbfs: float

    @property
    def excess_db(self) -> float:
        return max(self.peak_dbfs - PEAK_CEILING_DBFS + _ROUNDING_DB, 0.0)


def level_of(audio: Audio) -> Level | None:
    gain_db = 0.0
    # Twice, because gain moves the quiet parts of a clip across the meter's fixed gate.
    for _ in range(2):
        if (measured := loudness_lufs(amplified(audio, gain_db))) is None:
            return None
        gain_db += TARGET_LUFS - measured
    return Level(gain_db, peak_dbfs(audio) + gain_db)


def common_gains_db(levels: Sequence[Level]) -> list[float]:
    """If one clip cannot reach the target with its peak under the ceiling, all are lowered."""
    excess_db = max((level.excess_db for level in levels), default=0.0)
    return [level.gain_db - excess_db for level in levels]


def matching_gains_db(clips: Sequence[Audio]) -> list[float]:
    """Plain gain that makes the clips equally loud. One that cannot be measured gets no boost."""
    return common_gains_db([level_of(clip) or _unmeasured(clip) for clip in clips])


def match_loudness(clips: Sequence[Audio]) -> list[Audio]:
    """The clips at one loudness, and at the highest of their sample rates."""
    rate_hz = max((clip.rate_hz for clip in clips), default=0)
    resampled = [clip.resampled(rate_hz) for clip in clips]
    return list(map(amplified, resampled, matching_gains_db(resampled)))


def low_passed(audio: Audio, cutoff_hz: int) -> Audio:
    """Flat up to the cutoff, and 60 dB down at 8/7 of it: steeper than ITU-R BS.1534 asks."""
    from scipy import signal

    width_hz = cutoff_hz / 7
    length, beta = signal.kaiserord(60, width_hz / (audio.rate_hz / 2))
    taps = signal.firwin(
        length | 1, cutoff_hz + width_hz / 2, window=("kaiser", beta), fs=audio.rate_hz
    )
    filtered = signal.fftconvolve(audio.samples, taps, mode="same")
    return Audio(filtered.astype(np.float32), audio.rate_hz)


def noise_like(audio: Audio, seed: int) -> Audio:
    """Soft noise as long as `audio`. Only by listening can it be told from speech."""
    from scipy import signal

    white = np.random.default_rng(seed).standard_normal(len(audio.samples))
    soft = signal.lfilter([0.02], [1, -0.9], white) * signal.windows.tukey(len(white), 0.1)
    return Audio(soft.astype(np.float32), audio.rate_hz)


def _unmeasured(audio: Audio) -> Level:
    gain_db = -Level(0.0, peak_dbfs(audio)).excess_db
    return Level(gain_db, peak_dbfs(audio) + gain_db)
