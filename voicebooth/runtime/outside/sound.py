"""The audio in an outside server's reply, whatever form it came in."""

import asyncio
import io
import struct
from collections.abc import AsyncGenerator, AsyncIterator
from dataclasses import dataclass

import numpy as np
import soxr

from voicebooth.core.audio import Audio
from voicebooth.core.limits import MEGABYTE

LONGEST_REPLY_S = 300
LARGEST_REPLY_MB = 128

_RATES_HZ = range(4000, 384_001)
_BLOCK_BYTES = 65536
_WHOLE_NUMBERS, _FLOATS, _EXTENSIBLE = 1, 3, 0xFFFE
_WIDTHS = {_WHOLE_NUMBERS: (1, 2, 3, 4), _FLOATS: (4, 8)}
# Samples with no header are, as OpenAI defines them, 16-bit mono at this rate.
_BARE_RATE_HZ = 24000
_BARE_TYPES = ("audio/pcm", "audio/x-pcm", "audio/raw")
_CONTAINERS = {
    # Only those that hold their own audio. A playlist would have FFmpeg open what it names.
    "format_whitelist": "flac,mp3,aac,ogg,mov,matroska",
    "protocol_whitelist": "none",
    "max_pixels": "1",
}


class BadSound(Exception):
    """Its words follow "failed while speaking:"."""


class Body:
    """A reply's bytes as they come, up to a limit."""

    def __init__(self, pieces: AsyncIterator[bytes], most_mb: int = LARGEST_REPLY_MB) -> None:
        self._pieces = pieces
        self._most_mb = most_mb
        self._held = bytearray()
        self._received = 0

    async def peek(self, size: int) -> bytes:
        """Fewer than `size` only at the end."""
        while len(self._held) < size and (piece := await anext(self._pieces, b"")):
            self._received += len(piece)
            if self._received > self._most_mb * MEGABYTE:
                raise BadSound(f"its reply is larger than {self._most_mb} MB")
            self._held += piece
        return bytes(self._held[:size])

    async def take(self, size: int) -> bytes:
        taken = await self.peek(size)
        del self._held[:size]
        return taken

    async def take_ready(self, unit: int, most: int) -> bytes:
        """As many whole units as have come, after a wait for the first."""
        await self.peek(min(unit, most))
        return await self.take(min(len(self._held), most) // unit * unit)

    async def take_all(self) -> bytes:
        return await self.take(self._most_mb * MEGABYTE + 1)


@dataclass(frozen=True)
class _Layout:
    encoding: int
    channels: int
    rate_hz: int
    width: int

    def __post_init__(self) -> None:
        is_known = self.width in _WIDTHS.get(self.encoding, ())
        if not (is_known and self.channels and self.rate_hz in _RATES_HZ):
            raise BadSound("its WAV holds samples of a kind that cannot be read")

    @classmethod
    def of(cls, header: bytes) -> "_Layout":
        encoding, channels, rate_hz, bits, inner = struct.unpack_from(
            "<HHI6xH8xH", header.ljust(26, b"\0")
        )
        return cls(inner if encoding == _EXTENSIBLE else encoding, channels, rate_hz, bits // 8)

    def audio(self, frames: bytes) -> Audio:
        if self.encoding == _FLOATS:
            samples = np.nan_to_num(np.frombuffer(frames, f"<f{self.width}")).clip(-1, 1)
        else:
            # Each sample goes to the top of 32 bits, so that every width has one scale.
            wide = np.zeros((len(frames) // self.width, 4), np.uint8)
            wide[:, -self.width :] = np.frombuffer(frames, np.uint8).reshape(-1, self.width)
            if self.width == 1:
                wide[:, -1] ^= 0x80
            samples = wide.view("<i4") / 2**31
        mono = samples.reshape(-1, self.channels).mean(axis=1)
        return Audio(mono.astype(np.float32), self.rate_hz)


async def sound_of(body: Body, media_type: str, rate_hz: int) -> AsyncGenerator[Audio]:
    """Mono at `rate_hz`. WAV and bare samples come as they arrive, and other forms at the end."""
    resampler, source_hz, duration_s = None, 0, 0.0
    async for audio in _decoded(body, media_type):
        if not resampler:
            resampler, source_hz = soxr.ResampleStream(audio.rate_hz, rate_hz, 1), audio.rate_hz
        duration_s = _within_limit(duration_s + audio.duration_s)
        if len(samples := resampler.resample_chunk(audio.resampled(source_hz).samples)):
            yield Audio(samples, rate_hz)
    if not resampler:
        raise BadSound("it sent no audio")
    if len(samples := resampler.resample_chunk(np.zeros(0, np.float32), last=True)):
        yield Audio(samples, rate_hz)


async def _decoded(body: Body, media_type: str) -> AsyncGenerator[Audio]:
    """By the bytes themselves where they tell, since a server may mislabel what it sends."""
    if (opening := await body.peek(4)) == b"RIFF":
        pieces = _from_wav(body)
    elif media_type in _BARE_TYPES or not opening:
        pieces = _from_samples(body, _Layout(_WHOLE_NUMBERS, 1, _BARE_RATE_HZ, 2), None)
    else:
        pieces = _from_container(body)
    async for audio in pieces:
        yield audio


async def _from_wav(body: Body) -> AsyncGenerator[Audio]:
    """FFmpeg and libsndfile want a whole file, which would hide how soon the first audio came."""
    layout = None
    while len(heading := await body.take(8)) == 8:
        tag, size = struct.unpack("<4sI", heading)
        if tag == b"RIFF":
            # Some servers send a whole file for each sentence.
            await body.take(4)
        elif tag == b"data" and layout:
            # A server that streams cannot know the length, and writes nothing or far too much.
            is_known = 0 < size <= LARGEST_REPLY_MB * MEGABYTE
            async for audio in _from_samples(body, layout, size if is_known else None):
                yield audio
        elif not tag.replace(b" ", b"").replace(b"_", b"").isalnum():
            raise BadSound("its WAV is damaged")
        elif tag == b"fmt ":
            layout = _Layout.of(await body.take(size))
        else:
            await body.take(size)
        if size % 2 and await body.peek(1) == b"\0":
            await body.take(1)


async def _from_samples(body: Body, layout: _Layout, size: int | None) -> AsyncGenerator[Audio]:
    unit, left = layout.width * layout.channels, size or LARGEST_REPLY_MB * MEGABYTE + _BLOCK_BYTES
    while frames := await body.take_ready(unit, min(left, max(unit, _BLOCK_BYTES))):
        left -= len(frames)
        yield layout.audio(frames)
    if size and left >= unit:
        raise BadSound("its audio ended early")
    await body.take(left)


async def _from_container(body: Body) -> AsyncGenerator[Audio]:
    for audio in await asyncio.to_thread(_unpacked, await body.take_all()):
        yield audio


def _unpacked(content: bytes) -> list[Audio]:
    import av

    blocks, duration_s = [], 0.0
    planar = av.AudioResampler("fltp", frame_size=_BLOCK_BYTES)
    try:
        with av.open(io.BytesIO(content), "r", options=_CONTAINERS) as container:
            for frame in container.decode(audio=0):
                duration_s = _within_limit(duration_s + frame.samples / frame.sample_rate)
                frame.pts = None
                blocks += planar.resample(frame)
        blocks += planar.resample(None)
    except (av.FFmpegError, ValueError, EOFError, IndexError) as error:
        raise BadSound("what it sent is not audio that can be read") from error
    return [
        Audio(block.to_ndarray().mean(axis=0).astype(np.float32), block.sample_rate)
        for block in blocks
    ]


def _within_limit(duration_s: float) -> float:
    if duration_s > LONGEST_REPLY_S:
        raise BadSound(f"it sent more than {LONGEST_REPLY_S} s of audio for one segment")
    return duration_s
