"""Mono audio, which always travels with its sample rate."""

import base64
import io
import wave
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import soxr
from numpy.typing import NDArray

FULL_SCALE = 32768
SAMPLE_BYTES = 2


@dataclass(frozen=True, eq=False)
class Audio:
    """Samples from -1 to 1. A round trip through 16-bit PCM leaves them unchanged."""

    samples: NDArray[np.float32]
    rate_hz: int

    @classmethod
    def from_pcm16(cls, pcm: bytes, rate_hz: int) -> Self:
        return cls(np.frombuffer(pcm, "<i2").astype(np.float32) / np.float32(FULL_SCALE), rate_hz)

    @classmethod
    def silence(cls, duration_s: float, rate_hz: int) -> Self:
        return cls(np.zeros(round(duration_s * rate_hz), np.float32), rate_hz)

    @classmethod
    def joined(cls, blocks: Sequence["Audio"]) -> Self:
        """There must be some, all at one rate."""
        return cls(np.concatenate([block.samples for block in blocks]), blocks[0].rate_hz)

    @property
    def duration_s(self) -> float:
        return len(self.samples) / self.rate_hz

    def pcm16(self) -> bytes:
        """Little-endian samples. Peaks past full scale are held there, never wrapped."""
        scaled = np.rint(self.samples * FULL_SCALE).clip(-FULL_SCALE, FULL_SCALE - 1)
        return bytes(scaled.astype("<i2").tobytes())

    def resampled(self, rate_hz: int) -> "Audio":
        if rate_hz == self.rate_hz:
            return self
        return Audio(soxr.resample(self.samples, self.rate_hz, rate_hz), rate_hz)

    def wav(self) -> bytes:
        buffer = io.BytesIO()
        with wave.open(buffer, "wb") as file:
            file.setparams((1, SAMPLE_BYTES, self.rate_hz, 0, "NONE", ""))
            file.writeframes(self.pcm16())
        return buffer.getvalue()

    @cached_property
    def data_url(self) -> str:
        """The only form in which audio reaches an engine, which would open any other URL."""
        return "data:audio/wav;base64," + base64.b64encode(self.wav()).decode()
