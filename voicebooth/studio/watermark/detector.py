"""Finding the mark in a recording, even in only a stretch of it. It is a job for a worker."""

import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from voicebooth.core.audio import Audio
from voicebooth.core.errors import InvalidInput
from voicebooth.studio.audio.decode import decode_recording
from voicebooth.studio.watermark.network import Floats, run_network
from voicebooth.studio.watermark.spectra import FRAMES_PER_S, Frames

# The mark lies below 2 kHz.
_RATE_HZ = 8000
# Each branch of the network hears the frames stretched by so much.
_BRANCHES = {"slow": 1.25, "normal": 1, "fast": 0.75}
_BLOCK_S = 30
_STRETCH_S = 4
# In less, the network often finds a mark that is not there.
_LEAST_SOUND_S = 2
_STEADY_FRAMES, _STEADY_SHARE = 10, 0.1
_THRESHOLD = 0.5


@dataclass(frozen=True)
class Detection:
    """`confidence` is from 0 to 1, for the stretch in which the mark is clearest."""

    marked: bool
    confidence: float


def detect_in_file(path: Path, longest_s: float) -> Detection:
    return detect(decode_recording(path, longest_s=longest_s, rate_hz=_RATE_HZ))


def detect(audio: Audio) -> Detection:
    frames = Frames(audio.rate_hz)
    blocks = np.array_split(audio.samples, 1 + int(audio.duration_s / _BLOCK_S))
    votes = np.concatenate([_votes(frames, samples) for samples in blocks])
    if (sound_s := len(votes) / FRAMES_PER_S) < _LEAST_SOUND_S:
        raise InvalidInput(
            f"This recording has too little sound to tell: {int(10 * sound_s) / 10:g} s, not "
            f"counting silence and steady tones. It takes {_LEAST_SOUND_S} s of speech."
        )
    stretch = min(len(votes), _STRETCH_S * FRAMES_PER_S)
    trust, belief = sliding_window_view(votes, stretch, axis=0).mean(axis=-1).T
    shares = np.exp(trust - trust.max(axis=0))
    confidence = float(((shares * belief).sum(axis=0) / shares.sum(axis=0)).max().clip(0, 1))
    return Detection(confidence > _THRESHOLD, round(confidence, 3))


def _votes(frames: Frames, samples: Floats) -> Floats:
    """For each frame that may be speech, each branch's weight and its belief in a mark."""
    spectra, votes = frames.spectra(samples), []
    levels = frames.levels(spectra)
    for branch, factor in _BRANCHES.items():
        stretched = _stretched(levels, math.ceil(len(levels) * factor))
        votes.append(_stretched(run_network(f"decoder.{branch}_layers", stretched), len(levels)))
    return np.stack(votes, axis=1)[_changing(np.abs(spectra))]


def _changing(magnitudes: Floats) -> NDArray[np.bool_]:
    """The network takes a beep or a hum for the mark. Speech never holds so still."""
    size = np.linalg.norm(magnitudes, axis=1)
    change = np.linalg.norm(magnitudes - np.roll(magnitudes, _STEADY_FRAMES, axis=0), axis=1)
    changing: NDArray[np.bool_] = (size > 0) & (change > _STEADY_SHARE * size)
    return changing


def _stretched(rows: Floats, count: int) -> Floats:
    places, known = np.linspace(0, len(rows) - 1, count), np.arange(len(rows))
    return np.array([np.interp(places, known, column) for column in rows.T], np.float32).T
