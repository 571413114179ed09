"""Sound as PerTh's networks take it: 64 ms frames every 10 ms, in 128 bands up to 2 kHz.

They were trained at 32 kHz. A frame of the same duration has the same bands at any rate, so nothing
is resampled.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from voicebooth.studio.watermark.network import Floats

Spectra = NDArray[np.complex64]

FRAMES_PER_S = 100
# A level of 0 stands for the floor, and one of 1 for this much more.
RANGE_DB = 195
_FLOOR = 1e-9
_FRAME_S = 0.064
_TRAINED_FRAME_SAMPLES = 2048
_BANDS = 128


class Frames:
    def __init__(self, rate_hz: int) -> None:
        self._size, self._hop = round(_FRAME_S * rate_hz), round(rate_hz / FRAMES_PER_S)
        self._window = np.hanning(self._size + 1)[:-1].astype(np.float32)

    def spectra(self, samples: Floats) -> Spectra:
        """A row for each frame. The first is centred on the first sample."""
        padded = np.pad(samples, (self._size // 2, self._size - self._size // 2))
        frames = sliding_window_view(padded, self._size)[:: self._hop]
        return np.fft.rfft(frames * self._window)[:, :_BANDS].astype(np.complex64)

    def levels(self, spectra: Spectra) -> Floats:
        above_floor = np.abs(spectra) * (_TRAINED_FRAME_SAMPLES / self._size / _FLOOR)
        return np.asarray(np.log10(np.maximum(above_floor, 1)) * (20 / RANGE_DB), np.float32)

    def samples(self, spectra: Spectra) -> Floats:
        """The way back. It runs on for half a frame past the last one's centre."""
        frames = np.fft.irfft(spectra, self._size) * self._window
        total = np.zeros(len(frames) * self._hop + self._size, np.float32)
        for number, frame in enumerate(frames):
            total[number * self._hop :][: self._size] += frame
        return total[self._size // 2 :] * (self._hop / float(np.square(self._window).sum()))
