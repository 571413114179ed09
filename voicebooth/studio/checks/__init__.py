"""Whether a segment came out right, judged by its sound and, on request, by what Whisper heard."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from voicebooth.core.audio import Audio
from voicebooth.core.text import expected_duration_s
from voicebooth.studio.audio.voice_activity import FRAME_S, Speech, runs
from voicebooth.studio.checks.words import differences

_SILENT_DB = -55
# Quieter than this below the loud parts is silence; a voice that fades is still above it.
_AUDIBLE_RANGE_DB = 45
_LONGEST_TAIL_S, _LONGEST_GAP_S = 1.5, 3.0
# Against the expected duration, which is already that of an unhurried reading.
_RAN_ON_FACTOR, _RAN_ON_MARGIN_S = 1.7, 2.0
_ENDED_EARLY_FACTOR, _ENDED_EARLY_MARGIN_S = 0.25, 0.5
_FULL_SCALE, _CLIPPED_SHARE = 0.985, 0.002
_FADED_DB, _SHORTEST_FADE_S = 14, 0.8
# Whisper makes small slips of its own, so those count only when they are this many.
_MISREAD_SHARE = 0.3
_MOST_DIFFERENCES_SHOWN = 6


@dataclass(frozen=True)
class Finding:
    """`kind` is cut_off, ran_on, silent, silent_tail, clipped, faded or misread."""

    kind: str
    message: str


@dataclass(frozen=True)
class Doubt:
    """What retries could not mend in a segment. Segments count from 1."""

    segment: int
    reasons: str
    is_cut_off: bool


def check_segment(audio: Audio, text: str, *, cut_off: bool, pace: float = 1.0) -> list[Finding]:
    """`cut_off`: the engine reached its length cap. `pace`: the speaking speed asked for.

    With an empty `text`, the length is not judged.
    """
    findings = []
    if cut_off:
        findings.append(Finding("cut_off", "It reached the length cap, so its end may be missing."))
    speech = Speech.find(audio)
    if speech.loud_db < _SILENT_DB or not speech.active.any():
        return [*findings, Finding("silent", "It is silent.")]
    start, end = speech.span()
    spoken_s, expected_s = (end - start) * FRAME_S, expected_duration_s(text) / pace
    if text and (not cut_off or spoken_s > expected_s):
        findings += _length_findings(spoken_s, expected_s)
    findings += _silence_findings(speech, min(pace, 1))
    if (share := clipped_share(audio)) > _CLIPPED_SHARE:
        findings.append(Finding("clipped", f"It is clipped: {share:.1%} of it is at full scale."))
    if (drop_db := _fade_db(speech, min(pace, 1))) > _FADED_DB:
        findings.append(Finding("faded", f"It fades out: its end is {drop_db:.0f} dB quieter."))
    return findings


def check_reading(text: str, heard: str) -> list[Finding]:
    """Compare a segment's text with its transcript, apart from case, punctuation and digits."""
    found, count = differences(text, heard)
    changed = sum(len(difference.written) for difference in found)
    if changed <= max(1, _MISREAD_SHARE * count) and not any(each.is_telling for each in found):
        return []
    shown = "; ".join(str(difference) for difference in found[:_MOST_DIFFERENCES_SHOWN])
    more = len(found) - _MOST_DIFFERENCES_SHOWN
    return [Finding("misread", f"It may be misread: {shown}{f'; and {more} more' * (more > 0)}.")]


def clipped_share(audio: Audio) -> float:
    """The share of samples at full scale. A peak that only touches it counts for next to none."""
    return np.count_nonzero(np.abs(audio.samples) >= _FULL_SCALE) / max(1, len(audio.samples))


def _length_findings(spoken_s: float, expected_s: float) -> Iterator[Finding]:
    lengths = f"{spoken_s:.1f} s of sound for a text of about {expected_s:.1f} s."
    if spoken_s > _RAN_ON_FACTOR * expected_s + _RAN_ON_MARGIN_S:
        yield Finding("ran_on", f"It ran on: {lengths}")
    elif spoken_s < _ENDED_EARLY_FACTOR * expected_s - _ENDED_EARLY_MARGIN_S:
        yield Finding("cut_off", f"It ended early: {lengths}")


def _silence_findings(speech: Speech, pace: float) -> Iterator[Finding]:
    for start, end in runs(~speech.active):
        silence_s = (end - start) * FRAME_S
        if end == len(speech.active) and silence_s > _LONGEST_TAIL_S / pace:
            yield Finding("silent_tail", f"It ends with {silence_s:.1f} s of silence.")
        elif silence_s > _LONGEST_GAP_S / pace:
            yield Finding(
                "silent", f"It is silent for {silence_s:.1f} s from {start * FRAME_S:.1f} s."
            )


def _fade_db(speech: Speech, pace: float) -> float:
    """How much quieter the loud frames of the last quarter are than those of the first half."""
    levels = speech.levels_db
    # A steady hiss after the speech is a silent tail, and a breath after a pause is no fade.
    levels = levels[levels > min(speech.floor_db + 6, speech.loud_db - 30)]
    levels = levels[levels > speech.loud_db - _AUDIBLE_RANGE_DB]
    tail = max(len(levels) // 4, round(_SHORTEST_FADE_S / pace / FRAME_S))
    if len(levels) < 2 * tail:
        return 0
    early, late = np.sort(levels[: len(levels) // 2]), np.sort(levels[-tail:])
    return float(early[len(early) * 9 // 10] - late[len(late) * 9 // 10])
