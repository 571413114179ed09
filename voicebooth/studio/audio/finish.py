"""Bringing audio to the loudness and sample rate that somebody wants in their file."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soxr

from voicebooth.core.audio import Audio
from voicebooth.core.errors import InvalidInput
from voicebooth.studio.audio.encode import FORMATS, write_audio
from voicebooth.studio.audio.loudness import PEAK_CEILING_DBFS, amplified, loudness_of, peak_dbfs

# Gives the audio from its start each time, so that none of it has to be held.
Blocks = Callable[[], Iterable[Audio]]

_QUIETEST_LUFS, _LOUDEST_LUFS = -60, -5
_LOWEST_HZ, _HIGHEST_HZ = 8000, 192_000
_NOTICED_DB = 0.1


@dataclass(frozen=True)
class Finish:
    """What is left out stays as the model made it."""

    loudness_lufs: float | None = None
    rate_hz: int | None = None

    def __post_init__(self) -> None:
        loudness, rate_hz = self.loudness_lufs, self.rate_hz
        if loudness is not None and not _QUIETEST_LUFS <= loudness <= _LOUDEST_LUFS:
            raise InvalidInput(
                f"A loudness is in LUFS, from {_QUIETEST_LUFS} to {_LOUDEST_LUFS}. "
                "Broadcast uses -23, and podcasts -16.",
                param="loudness",
            )
        if rate_hz is not None and not _LOWEST_HZ <= rate_hz <= _HIGHEST_HZ:
            raise InvalidInput(
                f"A rate is in Hz, from {_LOWEST_HZ} to {_HIGHEST_HZ}, such as 16000.", param="rate"
            )

    def check_format(self, audio_format: str) -> None:
        if self.rate_hz:
            import av

            rates = av.Codec(FORMATS[audio_format].codec, "w").audio_rates
            if rates and self.rate_hz not in rates:
                raise InvalidInput(
                    f"{audio_format} cannot hold {self.rate_hz} Hz. Write wav or flac, or choose "
                    f"from {', '.join(map(str, sorted(rates)))}.",
                    param="rate",
                )

    def applied(self, blocks: Blocks, rate_hz: int) -> tuple[Iterator[Audio], list[str]]:
        """The audio, and a note if it could not be made as loud as was asked."""

        def resampled() -> Iterable[Audio]:
            return _resampled(blocks(), rate_hz, self.rate_hz or rate_hz)

        gain_db, notes = self._gain_db(resampled)
        return (amplified(block, gain_db) for block in resampled()), notes

    def write(
        self, path: Path, blocks: Blocks, audio_format: str, rate_hz: int, tags: Mapping[str, str]
    ) -> list[str]:
        audio, notes = self.applied(blocks, rate_hz)
        write_audio(path, audio, audio_format, self.rate_hz or rate_hz, tags)
        return notes

    def _gain_db(self, blocks: Blocks) -> tuple[float, list[str]]:
        """Plain gain, since a limiter would change how the model sounds."""
        if self.loudness_lufs is None:
            return 0, []
        if (loudness := loudness_of(blocks())) is None:
            return 0, ["It is silent, or too short to measure, so its loudness is unchanged."]
        room_db = PEAK_CEILING_DBFS - max(map(peak_dbfs, blocks()))
        wanted_db = self.loudness_lufs - loudness
        if wanted_db <= room_db + _NOTICED_DB:
            return min(wanted_db, room_db), []
        return room_db, [
            f"It is at {loudness + room_db:.1f} LUFS, since any louder would put a peak above "
            f"{PEAK_CEILING_DBFS:g} dBFS."
        ]


AS_MADE = Finish()


def _resampled(blocks: Iterable[Audio], from_hz: int, to_hz: int) -> Iterator[Audio]:
    if from_hz == to_hz:
        yield from blocks
        return
    stream = soxr.ResampleStream(from_hz, to_hz, 1)
    for block in blocks:
        yield Audio(stream.resample_chunk(block.samples), to_hz)
    yield Audio(stream.resample_chunk(np.zeros(0, np.float32), last=True), to_hz)
