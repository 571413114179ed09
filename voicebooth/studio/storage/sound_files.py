"""Reading the library's sound files, and telling when one is not what was written."""

import zlib
from pathlib import Path

import soundfile

from voicebooth.core.audio import SAMPLE_BYTES, Audio

_RIFF_HEADER_BYTES = 8


def read_whole(path: Path) -> Audio | None:
    """A FLAC or WAV file's sound. None if the file is missing, cut short or unreadable."""
    if path.suffix == ".wav" and not is_whole_wav(path):
        return None
    try:
        with soundfile.SoundFile(path) as file:
            samples = file.read(dtype="float32")
            return Audio(samples, file.samplerate) if 0 < len(samples) == file.frames else None
    except (soundfile.SoundFileError, ValueError, MemoryError):
        return None


def is_whole_wav(path: Path) -> bool:
    """By its own header. libsndfile would read a short one as far as it goes, and say nothing."""
    try:
        with path.open("rb") as file:
            header = file.read(_RIFF_HEADER_BYTES)
        promised = _RIFF_HEADER_BYTES + int.from_bytes(header[4:], "little")
        return header.startswith(b"RIFF") and path.stat().st_size >= promised
    except OSError:
        return False


def is_as_written(path: Path, samples: int, checksum: int | None, was_silent: bool) -> bool:
    """For a segment's file. Of one that has no checksum, only its length and a zeroing show."""
    try:
        pcm = path.read_bytes()
    except OSError:
        return False
    looks_right = (was_silent or any(pcm)) if checksum is None else zlib.crc32(pcm) == checksum
    return looks_right and len(pcm) == samples * SAMPLE_BYTES


def size_of(path: Path) -> int:
    """A file that cannot be reached holds nothing."""
    try:
        return path.stat().st_size
    except OSError:
        return 0
