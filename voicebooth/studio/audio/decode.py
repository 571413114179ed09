"""Any recording, audio or video, as one channel of samples."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from itertools import chain, groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from voicebooth.core.audio import Audio
from voicebooth.core.errors import InvalidInput, TooLarge

if TYPE_CHECKING:
    from av import AudioFrame
    from av.container import InputContainer

Samples = NDArray[np.float32]

_OPTIONS = {
    # Only containers that hold their own audio. A playlist would have FFmpeg open what it names.
    "format_whitelist": (
        "wav,w64,aiff,caf,au,flac,mp3,aac,loas,ogg,mov,matroska,avi,asf,flv,mpeg,mpegts,mxf,"
        "amr,ac3,eac3,dts,wv,ape,tta,rm,voc,nistsphere,dss"
    ),
    "protocol_whitelist": "none",
    # Pictures are never needed, and a crafted one could fill the memory while it is probed.
    "max_pixels": "1",
}
_RATES_HZ = range(4000, 384_001)
_BLOCK_SAMPLES = 16384
# A channel whose loudest moment has less than this share of the loudest channel's power is empty.
_EMPTY_CHANNEL = 0.01
_OUT_OF_PHASE = -0.3
# Lossy codecs overshoot full scale. Far past that, a float file just uses another scale.
_LARGEST_OVERSHOOT = 4
_NO_SAMPLE = 1e10


def decode_recording(
    source: Path | BinaryIO, *, longest_s: float, rate_hz: int | None = 24000
) -> Audio:
    """Decode at `rate_hz`, or at the file's own rate. An open file must be able to seek."""
    with source.open("rb") if isinstance(source, Path) else nullcontext(source) as file:
        with _frames(file, longest_s) as frames:
            first = next(frames)
            rate_hz, weights = rate_hz or first.sample_rate, np.ones(1, np.float32)
            if first.layout.nb_channels > 1:
                # A pass of its own, so that only one channel is ever held in memory.
                weights = _channel_weights(_blocks(chain([first], frames), first, None))
        mixed = bytearray()
        with _frames(file, longest_s) as frames:
            for block in _blocks(frames, first, rate_hz):
                mixed += np.einsum("cs,c->s", block, weights).tobytes()
    return Audio(_within_full_scale(np.frombuffer(mixed, np.float32)), rate_hz)


def _within_full_scale(samples: Samples) -> Samples:
    """In place. Overshoot is clipped, but a file that is loud throughout is scaled down."""
    some = np.abs(samples[::97])
    if np.count_nonzero(some > _LARGEST_OVERSHOOT) > len(some) / 10:
        samples *= 0.9 / max(samples.max(), -samples.min())
    samples.clip(-1, 1, out=samples)
    return samples


@contextmanager
def _frames(file: BinaryIO, longest_s: float) -> Iterator[Iterator["AudioFrame"]]:
    import av

    file.seek(0)
    try:
        with av.open(_Unnamed(file), "r", options=_OPTIONS, metadata_errors="ignore") as container:
            yield _within(_decoded(container), longest_s)
    except (av.FFmpegError, ValueError, EOFError) as error:
        raise InvalidInput(
            "This file is not audio or video that can be read. Try a WAV, MP3, M4A, FLAC, Ogg, "
            "WebM or MP4 file."
        ) from error


class _Unnamed:
    """A file that FFmpeg must judge by its content, since names are often wrong."""

    def __init__(self, file: BinaryIO) -> None:
        self.read, self.tell, self._seek = file.read, file.tell, file.seek

    def seek(self, offset: int, whence: int = 0) -> int:
        try:
            return self._seek(offset, whence)
        except (OSError, ValueError, OverflowError):
            return -1  # A damaged header can point anywhere.


def _decoded(container: "InputContainer") -> Iterator["AudioFrame"]:
    """Frames of the main sound track. A damaged packet or a broken end loses only itself."""
    import av

    readable = [stream for stream in container.streams.audio if stream.codec_context]
    if not readable:
        raise InvalidInput("This file has no sound track that can be read. Choose another.")
    stream = next((s for s in readable if s.disposition & s.disposition.default), readable[0])
    try:
        for packet in container.demux(stream):
            try:
                yield from packet.decode()
            except av.FFmpegError:
                continue
    except (av.InvalidDataError, av.EOFError, IndexError):
        return


def _within(frames: Iterator["AudioFrame"], longest_s: float) -> Iterator["AudioFrame"]:
    """Headers lie or say nothing about length, so it is counted."""
    duration_s = 0.0
    for frame in frames:
        if frame.sample_rate not in _RATES_HZ:
            raise InvalidInput(
                f"This recording's sample rate is {frame.sample_rate:,} Hz. "
                f"Save it at {_RATES_HZ[0]:,} to {_RATES_HZ[-1]:,} Hz."
            )
        duration_s += frame.samples / frame.sample_rate
        # Encoders pad a recording by a few frames.
        if duration_s > longest_s + 0.2:
            limit = f"{longest_s / 60:g} minutes" if longest_s >= 120 else f"{longest_s:g} s"
            raise TooLarge(f"This recording is longer than {limit}. Trim it and try again.")
        yield frame
    if not duration_s:
        raise InvalidInput("This recording is empty, or too damaged to read. Record it again.")


def _blocks(
    frames: Iterator["AudioFrame"], like: "AudioFrame", rate_hz: int | None
) -> Iterator[Samples]:
    """Finite samples, a row for each channel. Joined files can change their format halfway."""
    from av import AudioResampler

    for _, alike in groupby(frames, lambda f: (f.format.name, f.layout.name, f.sample_rate)):
        resampler = AudioResampler("flt", like.layout, rate_hz or like.sample_rate, _BLOCK_SAMPLES)
        for frame in chain(alike, [None]):
            if frame:
                frame.pts = None
            for block in resampler.resample(frame):
                yield _finite(block.to_ndarray().reshape(-1, like.layout.nb_channels).T)


def _finite(block: NDArray[Any]) -> Samples:
    samples = np.array(block, np.float32, order="C")
    samples[~(np.abs(samples) < _NO_SAMPLE)] = 0
    return samples


def _channel_weights(blocks: Iterator[Samples]) -> Samples:
    """An average that leaves out empty channels and turns round those wired out of phase."""
    products, loudest = np.zeros((1, 1)), np.zeros(1)
    for block in blocks:
        centred = block - block.mean(axis=1, keepdims=True)
        # Not `@`, whose threads cost more than these small products.
        product = np.einsum("as,bs->ab", centred, centred).astype(np.float64)
        products, loudest = products + product, np.maximum(loudest, product.diagonal())
    energy = products.diagonal()
    lead = int(energy.argmax())
    opposed = products[lead] < _OUT_OF_PHASE * np.sqrt(energy * energy[lead])
    used = loudest >= _EMPTY_CHANNEL * loudest.max()
    weights: Samples = (np.where(opposed, -1, 1) * used / used.sum()).astype(np.float32)
    return weights
