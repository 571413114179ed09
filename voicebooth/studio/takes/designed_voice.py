"""Keeping one designed voice across a text, by cloning it from the take's own opening."""

import numpy as np

from voicebooth.core.audio import Audio
from voicebooth.facts import get_preset
from voicebooth.studio.takes.take import Part, Take
from voicebooth.studio.takes.take_store import TakeStore

_ENOUGH_S = 5
_GAP_S = 0.3
# With one of these, the audio does not say what its text says.
_UNFIT = {"cut_off", "ran_on", "silent"}


def opening(take: Take) -> tuple[list[Part], Part | None]:
    """The first parts in the take's own voice, up to five seconds' worth, in their first versions.

    A heading alone is too short to clone well, so the reference grows until it is long enough.
    First versions are always kept, so no remake or update changes it. If it cannot be settled
    until another part is made, that part comes second in the result.
    """
    limits = get_preset(take.model).reference
    longest_s = limits.longest_s if limits else float("inf")
    parts: list[Part] = []
    total_s = 0.0
    retired = [part for part in take.retired if part.versions and part.versions[0].is_whole]
    for part in sorted(take.parts + retired, key=lambda part: part.key):
        if total_s >= _ENOUGH_S:
            break
        # No work will mend a first version that is damaged and not about to be made again.
        if part.segment.voice or (part.heard and part.versions[0].damaged):
            continue
        if not (part.versions and part.versions[0].is_whole):
            return parts, part
        first = part.versions[0]
        length_s = first.samples / take.rate_hz + _GAP_S
        if total_s + length_s <= longest_s and not _UNFIT & {f.kind for f in first.findings}:
            parts.append(part)
            total_s += length_s
    return parts, None


def reference_from(take: Take, parts: list[Part], store: TakeStore) -> tuple[Audio, str]:
    """The clip and transcript that these parts make."""
    gap = Audio.silence(_GAP_S, take.rate_hz).samples
    pieces = [store.audio(take, part, part.versions[0]).samples for part in parts]
    joined = np.concatenate([block for piece in pieces for block in (gap, piece)][1:])
    limits = get_preset(take.model).reference
    missing = round((limits.shortest_s if limits else 0) * take.rate_hz) - len(joined)
    clip = Audio(np.pad(joined, (0, max(0, missing))), take.rate_hz)
    return clip, " ".join(part.words_of(part.versions[0]) for part in parts)
