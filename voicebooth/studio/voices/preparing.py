"""The costly steps from a recording to a reference, as jobs for a worker."""

from pathlib import Path

from voicebooth.studio.audio.decode import decode_recording
from voicebooth.studio.voices.clip_store import read_flac, write_flac
from voicebooth.studio.voices.reference import Reference, prepare_reference


def from_upload(
    source: Path, whole: Path | None, max_recording_s: float, longest_s: float
) -> tuple[Reference, float]:
    """Also gives the recording's length, and writes all of it to `whole`."""
    recording = decode_recording(source, longest_s=max_recording_s)
    reference = prepare_reference(recording, longest_s=longest_s)
    if whole:
        write_flac(whole, recording)
    return reference, recording.duration_s


def from_stretch(whole: Path, start_s: float, end_s: float | None, longest_s: float) -> Reference:
    return prepare_reference(read_flac(whole), longest_s=longest_s, start_s=start_s, end_s=end_s)
