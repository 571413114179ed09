"""Audio as a file or a stream in a common format, tagged as synthetic speech."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import soxr

from voicebooth.core.audio import Audio
from voicebooth.core.errors import InvalidInput, writing_to_disk
from voicebooth.studio.storage.files import partial_beside

# Raw samples have no header to give their rate, so it is the one that OpenAI's clients expect.
PCM_RATE_HZ = 24000


@dataclass(frozen=True)
class Format:
    """`container` and `codec` are FFmpeg's names; raw PCM needs neither."""

    media_type: str
    container: str = ""
    codec: str = ""
    bit_rate: int = 0
    file_options: Mapping[str, str] = field(default_factory=dict)
    # What keeps the container from holding audio back, or from promising a length.
    stream_options: Mapping[str, str] = field(default_factory=dict)


FORMATS = {
    "mp3": Format(
        "audio/mpeg",
        "mp3",
        "libmp3lame",
        96_000,
        {"id3v2_version": "3"},
        {"write_xing": "0"},
    ),
    "opus": Format("audio/ogg", "ogg", "libopus", 48_000, {}, {"page_duration": "20000"}),
    "aac": Format("audio/aac", "adts", "aac", 80_000, {"write_id3v2": "1"}),
    "flac": Format("audio/flac", "flac", "flac", 0, {}, {"metadata_header_padding": "0"}),
    "wav": Format("audio/wav", "wav", "pcm_s16le"),
    "pcm": Format("audio/pcm"),
}


def synthetic_speech_tags(model_title: str, licence: str) -> dict[str, str]:
    """Tags that players show. `licence` is the name of the model's licence."""
    return {
        "artist": f"{model_title} (synthetic speech)",
        "genre": "Synthetic speech",
        "comment": f"Synthetic speech made by {model_title} in Voicebooth. Licence: {licence}.",
    }


class StreamEncoder:
    """Bytes to send as soon as each chunk of audio allows."""

    def __init__(self, format: str, rate_hz: int, tags: Mapping[str, str]) -> None:
        self._pipe = _Pipe()
        self._writer = _writer(self._pipe, format, rate_hz, tags)

    def feed(self, audio: Audio) -> bytes:
        self._writer.write(audio)
        return self._pipe.drain()

    def finish(self) -> bytes:
        self._writer.close()
        return self._pipe.drain()


def write_audio(
    path: Path, chunks: Iterable[Audio], format: str, rate_hz: int, tags: Mapping[str, str]
) -> None:
    """Write a whole file. Until it is whole it has another name, and a failure removes it."""
    partial = partial_beside(path)
    try:
        with writing_to_disk(), partial.open("xb") as file:
            _write_all(_writer(file, format, rate_hz, tags), chunks)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


class _Pipe:
    """A file that cannot seek, which tells FFmpeg that it is streaming."""

    def __init__(self) -> None:
        self._parts: list[bytes] = []

    def write(self, data: bytes) -> int:
        self._parts.append(bytes(data))
        return len(data)

    def drain(self) -> bytes:
        parts, self._parts = self._parts, []
        return b"".join(parts)


class _PcmWriter:
    def __init__(self, file: BinaryIO | _Pipe, rate_hz: int) -> None:
        self._file, self._rate_hz = file, rate_hz
        self._resampler = rate_hz != PCM_RATE_HZ and soxr.ResampleStream(rate_hz, PCM_RATE_HZ, 1)

    def write(self, audio: Audio, last: bool = False) -> None:
        samples = audio.resampled(self._rate_hz).samples
        if self._resampler:
            samples = self._resampler.resample_chunk(samples.astype(np.float32, copy=False), last)
        self._file.write(Audio(samples, PCM_RATE_HZ).pcm16())

    def close(self) -> None:
        self.write(Audio.silence(0, self._rate_hz), last=True)


class _CodecWriter:
    def __init__(
        self, file: BinaryIO | _Pipe, format: Format, rate_hz: int, tags: Mapping[str, str]
    ) -> None:
        import av

        options = dict(format.file_options)
        if isinstance(file, _Pipe):
            options |= {"flush_packets": "1", **format.stream_options}
        self._container = av.open(file, "w", format.container, container_options=options)
        self._container.metadata.update({k: v.replace("\0", "") for k, v in tags.items()})
        rates = av.Codec(format.codec, "w").audio_rates or [rate_hz]
        rate = min((rate for rate in rates if rate >= rate_hz), default=max(rates))
        self._stream: Any = self._container.add_stream(
            format.codec, rate, layout="mono", bit_rate=format.bit_rate
        )
        self._container.start_encoding()
        self._rate_hz, self._written = rate_hz, 0

    def write(self, audio: Audio) -> None:
        from av import AudioFrame

        samples = np.frombuffer(audio.resampled(self._rate_hz).pcm16(), "<i2")
        if len(samples):
            frame = AudioFrame.from_ndarray(samples.reshape(1, -1), "s16", "mono")
            frame.sample_rate, frame.pts = self._rate_hz, self._written
            self._written += len(samples)
            self._container.mux(self._stream.encode(frame))

    def close(self) -> None:
        with self._container:
            self._container.mux(self._stream.encode(None))


def _writer(
    file: BinaryIO | _Pipe, format: str, rate_hz: int, tags: Mapping[str, str]
) -> _PcmWriter | _CodecWriter:
    if format not in FORMATS:
        raise InvalidInput(
            f"There is no format called {format!r}. Choose from {', '.join(FORMATS)}.",
            param="format",
        )
    if FORMATS[format].codec:
        return _CodecWriter(file, FORMATS[format], rate_hz, tags)
    return _PcmWriter(file, rate_hz)


def _write_all(writer: _PcmWriter | _CodecWriter, chunks: Iterable[Audio]) -> None:
    try:
        for chunk in chunks:
            writer.write(chunk)
    except BaseException:
        # FFmpeg must let go of the file while it is open, and the first failure is the one to tell.
        with suppress(Exception):
            writer.close()
        raise
    writer.close()
