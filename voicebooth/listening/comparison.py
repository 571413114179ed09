"""Takes made ready to be heard side by side: at one loudness and rate, each with its picture."""

import base64
import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from voicebooth.core.audio import Audio
from voicebooth.core.errors import Conflict, VoiceboothError
from voicebooth.listening.levels import match_loudness
from voicebooth.listening.limits import MAX_CLIP_S
from voicebooth.studio.audio.loudness import loudness_lufs
from voicebooth.studio.takes.export import require_undamaged
from voicebooth.studio.takes.take import Take
from voicebooth.studio.takes.take_store import TakeFiles, TakeStore
from voicebooth.studio.takes.timeline import Timeline

FEWEST_SYSTEMS = 2
MOST_SYSTEMS = 6

BANDS = 128
_MOST_COLUMNS = 1000
_WINDOW_S = 0.032
_SHORTEST_HOP_S = 0.008
# One scale for every picture, so that equal colours are equal levels.
_FLOOR_DBFS, _CEILING_DBFS = -90, -20
_MARKED_HZ = (1000, 4000, 8000)


@dataclass(frozen=True, eq=False)
class Matched:
    """`made_at_lufs` is the loudness before matching, or None if it could not be measured."""

    audio: Audio
    made_at_lufs: float | None
    spectrogram: NDArray[np.uint8]


@dataclass(frozen=True)
class Entry:
    """A take to compare. `facts` are passed on beside its sound."""

    take: Take
    files: TakeFiles
    facts: dict[str, Any]


def compared(entries: Sequence[Entry | str]) -> list[dict[str, Any]]:
    """For each entry, its clip as JSON, or the `error` that keeps it out. A text is an error."""
    excerpts: dict[str, Audio] = {}
    errors: dict[str, str] = {}
    for take_id, entry in {e.take.id: e for e in entries if isinstance(e, Entry)}.items():
        try:
            excerpts[take_id] = excerpt(entry.take, entry.files)
        except VoiceboothError as error:
            errors[take_id] = error.message
    sounds = dict(zip(excerpts, map(_as_json, matched_clips([*excerpts.values()])), strict=True))

    def described(entry: Entry | str) -> dict[str, Any]:
        if isinstance(entry, str):
            return {"error": entry}
        if entry.take.id in errors:
            return {"error": errors[entry.take.id]}
        return {"take": entry.facts, "cautions": cautions(entry.take), **sounds[entry.take.id]}

    return [*map(described, entries)]


def write_compared(entries: Sequence[Entry | str], path: Path) -> None:
    with path.open("w", encoding="ascii") as file:
        json.dump(compared(entries), file)


def _as_json(matched: Matched) -> dict[str, Any]:
    rate_hz = matched.audio.rate_hz
    marked = [hz for hz in _MARKED_HZ if hz < rate_hz / 2]
    return {
        "made_at_lufs": matched.made_at_lufs,
        "rate_hz": rate_hz,
        "pcm": base64.b64encode(matched.audio.pcm16()).decode(),
        "spectrogram": {
            "bands": BANDS,
            "levels": base64.b64encode(matched.spectrogram.tobytes()).decode(),
            "marks": [{"hz": hz, "height": height_of(hz, rate_hz)} for hz in marked],
        },
    }


def excerpt(take: Take, store: TakeStore | TakeFiles) -> Audio:
    """As much of the take as a comparison plays. The rest is never read."""
    if take.status == "running":
        raise Conflict("This take is still being made. Wait for it, then compare again.")
    require_undamaged(take)
    blocks, room = [], MAX_CLIP_S * take.rate_hz
    for block in Timeline(take, store).audio():
        blocks.append(block.samples[:room])
        if (room := room - len(block.samples)) <= 0:
            break
    if not blocks:
        raise Conflict("This take has no sound. Choose another.")
    return Audio(np.concatenate(blocks), take.rate_hz)


def cautions(take: Take) -> list[str]:
    """What the checks found, and anything else that makes the take unfair to judge."""
    found = [finding.message for part in take.parts for finding in part.findings]
    if take.status != "finished":
        found.insert(0, "This take is incomplete.")
    if take.duration_s > MAX_CLIP_S:
        found.insert(0, f"It lasts {take.duration_s:.0f} s. The first {MAX_CLIP_S} s are compared.")
    return list(dict.fromkeys(found + take.warnings))


def matched_clips(clips: Sequence[Audio]) -> list[Matched]:
    return [
        Matched(matched, loudness_lufs(clip), spectrogram(matched))
        for clip, matched in zip(clips, match_loudness(clips), strict=True)
    ]


def spectrogram(audio: Audio) -> NDArray[np.uint8]:
    """Rows are mel bands, from half the sample rate down to zero. Columns span the clip."""
    window = np.hanning(round(_WINDOW_S * audio.rate_hz))
    columns = min(_MOST_COLUMNS, int(audio.duration_s / _SHORTEST_HOP_S) + 1)
    centres = ((np.arange(columns) + 0.5) * len(audio.samples) / columns).astype(int)
    padded = np.pad(audio.samples, (len(window) // 2, len(window)))
    frames = np.lib.stride_tricks.sliding_window_view(padded, len(window))[centres]
    # Padded, so that even the narrowest band has a bin of its own.
    spectra = abs(np.fft.rfft(frames * window, 4 * len(window))) * 2 / window.sum()
    first_bins = _band_edges_hz(audio.rate_hz)[:-1] * 4 * len(window) / audio.rate_hz
    peaks = np.maximum.reduceat(spectra, first_bins.astype(int), axis=1)
    levels = np.interp(20 * np.log10(peaks + 1e-9), (_FLOOR_DBFS, _CEILING_DBFS), (0, 255))
    return np.asarray(levels.T[::-1], np.uint8)


def height_of(frequency_hz: float, rate_hz: int) -> float:
    """Where a frequency lies in a spectrogram, from 0 at the foot to 1 at the top."""
    return float(np.interp(frequency_hz, _band_edges_hz(rate_hz), np.linspace(0, 1, BANDS + 1)))


def _band_edges_hz(rate_hz: int) -> NDArray[np.float64]:
    """Evenly spaced in mels, which are the logarithm of the frequency plus 700 Hz."""
    return np.geomspace(700, 700 + rate_hz / 2, BANDS + 1, dtype=np.float64) - 700
