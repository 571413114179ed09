"""How a clip is delivered: its pitch, pitch range, pace and brightness."""

import math

import numpy as np

from voicebooth.core.audio import Audio
from voicebooth.core.text import spoken_length
from voicebooth.listening.score_sheet import Trait
from voicebooth.studio.audio.voice_activity import FRAME_S, Speech

_LOWEST_HZ, _HIGHEST_HZ = 60, 600
_ZERO_SEMITONES_HZ = 100
_WINDOW = 1024
# Twice librosa's own, which makes it four times as quick.
_STEP_SEMITONES = 0.2
_FEWEST_VOICED_FRAMES = 5
# The tracker's memory grows with what it hears at once.
_PIECE_S = 20
_DARK_HZ, _BRIGHT_HZ = 1000, 5000


def delivery_of(audio: Audio, text: str) -> dict[Trait, float]:
    """`audio` has speech in it. What cannot be measured is left out."""
    start, end = Speech.find(audio).span()
    frame = round(FRAME_S * audio.rate_hz)
    speech = Audio(audio.samples[start * frame : end * frame], audio.rate_hz)
    if len(speech.samples) < _WINDOW:
        return {}
    found: dict[Trait, float] = {"brightness": _brightness_db(speech)}
    if text:
        found["pace"] = spoken_length(text) / speech.duration_s
    if len(semitones := _semitones(speech)) >= _FEWEST_VOICED_FRAMES:
        low, middle, high = map(float, np.percentile(semitones, (10, 50, 90)))
        found |= {"pitch": middle, "pitch_range": high - low}
    return found


def _semitones(audio: Audio) -> list[float]:
    """Of each voiced frame."""
    from librosa import pyin

    found = []
    for piece in np.array_split(audio.samples, math.ceil(audio.duration_s / _PIECE_S)):
        pitch_hz, is_voiced, _ = pyin(
            piece,
            fmin=_LOWEST_HZ,
            fmax=_HIGHEST_HZ,
            sr=audio.rate_hz,
            frame_length=_WINDOW,
            resolution=_STEP_SEMITONES,
        )
        found += (12 * np.log2(pitch_hz[is_voiced] / _ZERO_SEMITONES_HZ)).tolist()
    return found


def _brightness_db(audio: Audio) -> float:
    from scipy.signal import welch

    at_hz, power = welch(audio.samples, audio.rate_hz, nperseg=_WINDOW)
    dark, bright = power[at_hz < _DARK_HZ], power[(at_hz >= _DARK_HZ) & (at_hz < _BRIGHT_HZ)]
    return 10 * math.log10((bright.sum() + 1e-20) / (dark.sum() + 1e-20))
