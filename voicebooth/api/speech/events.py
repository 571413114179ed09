"""The events of a reply that comes as an event stream."""

import base64
from collections.abc import Sequence
from typing import Any

from voicebooth.api.streaming import server_event
from voicebooth.studio.script.preparing import as_heard
from voicebooth.studio.takes.take import Part, Take


def timed(take: Take, part: Part, start: int) -> dict[str, Any]:
    """A segment that begins at sample `start`. While it is being made, it has no end."""
    end = start + part.heard.samples if part.heard and part.is_made else None
    return {
        "segment": part.position,
        "text": as_heard(part.text),
        "start_s": round(start / take.rate_hz, 3),
        "end_s": end and round(end / take.rate_hz, 3),
    }


def delta_event(chunk: bytes, segments: Sequence[dict[str, Any]] = ()) -> bytes:
    """Segments get no event of their own, since clients take all but the last event for audio."""
    begun = {"segments": segments} if segments else {}
    return server_event("speech.audio.delta", audio=base64.b64encode(chunk).decode(), **begun)


def done_event(
    text: str,
    duration_s: float,
    warnings: Sequence[str],
    findings: Sequence[dict[str, Any]] = (),
    segments: Sequence[dict[str, Any]] = (),
) -> bytes:
    # OpenAI's clients expect `usage`. We have no tokenizer, so these count other things.
    read, spoken = len(text), round(duration_s * 1000)
    usage = {"input_tokens": read, "output_tokens": spoken, "total_tokens": read + spoken}
    return server_event(
        "speech.audio.done", usage=usage, warnings=warnings, findings=findings, segments=segments
    )
