"""The answer to a text with nothing to say, such as the emoji that ends an agent's reply."""

import asyncio
import tempfile
from functools import cache
from pathlib import Path

from fastapi import Response

from voicebooth.api.speech.body import SpeechBody
from voicebooth.api.speech.events import delta_event, done_event
from voicebooth.api.speech.headers import finding_headers, naming, warning_headers
from voicebooth.api.speech.leniency import Concessions
from voicebooth.api.streaming import EVENT_STREAM, UNBUFFERED
from voicebooth.core.audio import Audio
from voicebooth.core.errors import writing_to_disk
from voicebooth.studio.audio.encode import FORMATS, write_audio

# Not none at all, since clients take a reply without audio for a failure.
_SILENCE_S = 0.25
_WARNING = "There was nothing to say, so this is a moment of silence."


async def silent_response(
    body: SpeechBody, model: str, rate_hz: int, made: Concessions
) -> Response:
    """No engine is asked, and there is no take."""
    audio = await asyncio.to_thread(_silence, body.response_format, rate_hz)
    warnings = [*made.warnings, _WARNING]
    headers = UNBUFFERED | naming(model=model) | warning_headers(warnings, made.left_out)
    if body.delivery == "sse":
        events = delta_event(audio) + done_event(body.input, _SILENCE_S, warnings)
        return Response(events, headers=headers, media_type=EVENT_STREAM)
    media_type = FORMATS[body.response_format].media_type
    return Response(audio, headers=headers | finding_headers([]), media_type=media_type)


@cache
def _silence(audio_format: str, rate_hz: int) -> bytes:
    with writing_to_disk(), tempfile.TemporaryDirectory(prefix="voicebooth-") as folder:
        path = Path(folder, "silence")
        write_audio(path, [Audio.silence(_SILENCE_S, rate_hz)], audio_format, rate_hz, {})
        return path.read_bytes()
